//! The backlog, the spool and the relay, with streams in place of processes.

use std::sync::Arc;

use futures::executor::block_on;
use proptest::prelude::*;
use taskwatch_testkit::seeded;
use tokio::io::{AsyncWriteExt, DuplexStream, duplex};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use crate::backlog::{Backlog, KEPT_OF_EACH, THINNED_FROM};
use crate::protocol::{Ending, Hello, Kind, Record};
use crate::relay::Relay;
use crate::spool::{self, Spool};

const REPLY: &str = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;
const REQUEST: &str = r#"banner {"jsonrpc":"2.0","id":"a","method":"ping"}"#;

fn records_in(mut bytes: &[u8]) -> Vec<Record> {
    std::iter::from_fn(|| block_on(Record::read(&mut bytes))).collect()
}

fn bytes_of(record: &Record) -> Vec<u8> {
    [&record.header()[..], &record.body].concat()
}

fn numbers(records: &[Arc<Record>]) -> Vec<u64> {
    records.iter().map(|record| record.number).collect()
}

/// Keepers and spools of this version are about for as long as any user has not upgraded.
#[test]
fn version_1_of_the_protocol_is_still_read() {
    let bytes = b"\x03\x02\0\0\0\0\0\0\0\x01\x01\0\0\0\0\0\0\x02\0\0\0ok";
    let record = Record { kind: Kind::RECEIPT, number: 2, at: 257, body: b"ok".into() };
    assert_eq!((bytes_of(&record), records_in(bytes)), (bytes.to_vec(), vec![record]));
    let numbered =
        [Kind::STDOUT, Kind::STDERR, Kind::RECEIPT, Kind::TOO_LONG, Kind::THINNED, Kind::ENDED];
    assert_eq!(numbered.map(|kind| kind.0), [1, 2, 3, 4, 5, 6]);
    let passing = [Kind::HELLO, Kind::CAUGHT_UP, Kind::WRITTEN, Kind::ALL_READ, Kind::LOG];
    assert_eq!(passing.map(|kind| kind.0), [20, 21, 22, 23, 24]);
    let of_hosts = [Kind::LINE, Kind::ACKNOWLEDGE, Kind::HOLD, Kind::END, Kind::ASK_IF_READ];
    assert_eq!(of_hosts.map(|kind| kind.0), [40, 41, 42, 43, 44]);

    let hello = r#"{"version":1,"pid":7,"earlier_hosts":2,"secrets":["hunter22"],"later":0}"#;
    assert_eq!(serde_json::from_str::<Hello>(hello).unwrap().earlier_hosts, 2);
    assert!(serde_json::from_str::<Ending>(r#"{"cause":"Gone.","is_own":true}"#).unwrap().is_own);
}

#[cfg(unix)]
#[test]
fn version_1_of_a_launch_is_still_read() {
    let launch = r#"{"program":{"Unix":[115,104]},"args":[],"env":[["A","b"]],"cwd":null,
                     "secrets":[],"longest_alone":{"secs":5,"nanos":0}}"#;
    assert_eq!(serde_json::from_str::<crate::protocol::Launch>(launch).unwrap().program, "sh");
}

#[test]
fn a_flood_is_thinned_to_its_newest_lines_and_counted_and_replies_and_requests_stay() {
    let mut backlog = Backlog::default();
    let notification = r#"{"method":"notifications/message","params":{"data":{"id":1}}}"#;
    for round in 0..100_000 {
        backlog.push(Record::new(Kind::STDERR, "x".repeat(50)));
        backlog.push(Record::new(Kind::STDOUT, notification));
        if round % 10_000 == 0 {
            backlog.push(Record::new(Kind::STDOUT, REPLY));
            backlog.push(Record::new(Kind::STDOUT, REQUEST));
            backlog.push(Record::new(Kind::RECEIPT, "1 run"));
        }
    }
    let records = backlog.records();
    let count = |body: &str| records.iter().filter(|it| it.body == body.as_bytes()).count();
    assert_eq!((count(REPLY), count(REQUEST), count("1 run")), (10, 10, 10));
    assert!(records.iter().map(|it| bytes_of(it).len()).sum::<usize>() < THINNED_FROM);
    assert!(count(notification) > KEPT_OF_EACH / 200);

    let (notes, kept): (Vec<_>, Vec<_>) = records.iter().partition(|it| it.kind == Kind::THINNED);
    let left_out: u64 = notes.iter().filter_map(|note| note.json::<u64>()).sum();
    assert_eq!(left_out + kept.len() as u64, backlog.last());
    assert!(numbers(&records).is_sorted() && records.last().unwrap().number == backlog.last());
}

#[test]
fn a_host_gets_all_that_was_not_acknowledged_or_answered() {
    let mut backlog = Backlog::default();
    (0..6).for_each(|_| backlog.push(Record::new(Kind::STDOUT, REQUEST)));
    backlog.acknowledge(4, &[1, 3]);
    backlog.answered(3);
    backlog.answered(6);
    assert_eq!(numbers(&backlog.host_came()), [1, 5]);

    backlog.end("Over.", true);
    backlog.push(Record::new(Kind::STDOUT, REPLY));
    assert_eq!(numbers(&backlog.take_unsent()), [7]);
    assert!(!backlog.has_unsent());
}

#[test]
fn the_spool_follows_the_backlog_and_goes_with_its_last_record() {
    let (folder, mut backlog) = (tempfile::tempdir().unwrap(), Backlog::default());
    let (mut spool, file) = (Spool::new(folder.path()), spool::path_in(folder.path()));
    let on_disk =
        || Vec::from_iter(records_in(&std::fs::read(&file).unwrap()).iter().map(|it| it.number));
    for expected in [&[1][..], &[1, 2], &[1, 2, 3]] {
        backlog.push(Record::new(Kind::STDOUT, REPLY));
        spool.write(&backlog.records()).unwrap();
        assert_eq!(on_disk(), expected);
    }
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077, 0);

    backlog.push(Record::new(Kind::STDOUT, REPLY));
    backlog.acknowledge(2, &[1]);
    spool.trim(|| backlog.records()).unwrap();
    assert_eq!(on_disk(), [1, 3]);
    backlog.acknowledge(3, &[]);
    spool.trim(|| backlog.records()).unwrap();
    assert!(!file.exists());
}

async fn read_until_caught_up(mut host: DuplexStream) -> Vec<Record> {
    let mut records = Vec::new();
    while let Some(record) = Record::read(&mut host).await.filter(|it| it.kind != Kind::CAUGHT_UP) {
        records.push(record);
    }
    records
}

#[tokio::test]
async fn half_a_line_from_a_host_that_died_reaches_nobody_and_has_no_receipt() {
    let [whole, half] =
        ["first\n1\n", "second\n2\n"].map(|it| bytes_of(&Record::new(Kind::LINE, it)));
    let unknown = bytes_of(&Record::new(Kind(200), "from a newer host"));
    for cut in 0..half.len() {
        let backlog = watch::Sender::default();
        let ((to_server, mut queue), (_, log)) =
            (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let (gone, told) = (CancellationToken::new(), CancellationToken::new());
        let mut relay = Relay::new(&backlog, Hello::default(), to_server, log, gone, told);
        let (mut dying, ours) = duplex(4096);
        dying.write_all(&[&unknown, &whole, &half[..cut]].concat()).await.unwrap();
        drop(dying);
        relay.serve(ours, None).await;
        assert_eq!(queue.try_recv().unwrap().0.body, b"1\n");
        assert!(queue.is_empty());

        let (next, ours) = duplex(4096);
        let (records, ()) = tokio::join!(read_until_caught_up(next), relay.serve(ours, None));
        let [hello, receipt] = &records[..] else { panic!("{records:?}") };
        assert_eq!(hello.json::<Hello>().unwrap().earlier_hosts, 1);
        assert_eq!((receipt.kind, &receipt.body[..]), (Kind::RECEIPT, &b"first"[..]));
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_spool_that_is_torn_anywhere_gives_its_whole_records(
        bodies in prop::collection::vec(any::<Vec<u8>>(), 1..5),
        cut: prop::sample::Index,
    ) {
        let records = Vec::from_iter(bodies.into_iter().map(|body| Record::new(Kind::STDOUT, body)));
        let bytes: Vec<u8> = records.iter().flat_map(bytes_of).collect();
        let torn = &bytes[..cut.index(bytes.len() + 1)];
        let read = records_in(torn);
        let rest = &torn[read.iter().map(|it| bytes_of(it).len()).sum()..];
        prop_assert!(records.starts_with(&read) && !Record::is_whole_in(rest));
    }
}
