//! Seeded property tests of the readers of frames and responses.

use std::convert::Infallible;

use futures::StreamExt;
use futures::executor::block_on;
use proptest::prelude::*;
use reqwest::Body;
use serde_json::{Value, json};

use super::frames;
use super::outline::Outline;
use super::pipe::split_line;
use super::response::refusal;
use super::stream::events;
use super::torrent::Torrent;
use crate::model::{FaultKind, Millis};
use taskwatch_testkit::{any_json, seeded, soup};

const SYNTAX: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "\\",
    "\\\\",
    "\\u",
    "\\ud83d",
    "\\ude00",
    "d83d",
    "é",
    "1",
    "id",
    "method",
    "\"id\":",
    "\"jsonrpc\":\"2.0\"",
];
const STRAY_LINES: &[&str] = &[": comment", "keep-alive", "trace: 1", "id: 1", "retry: 1.5"];

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_frame_is_read_exactly_also_behind_a_banner(result in any_json(SYNTAX), banner in "[a-z é]{0,9}") {
        let frame = json!({ "jsonrpc": "2.0", "id": 1, "result": result });
        let line = format!("{banner}{frame}\r\n");
        let (junk, read) = split_line(line.as_bytes());
        prop_assert_eq!((junk.trim_ascii(), read), (banner.trim().as_bytes(), vec![frame]));
    }

    #[test]
    fn junk_is_logged_or_is_a_frame(text in soup(SYNTAX), tail in any::<Vec<u8>>()) {
        let line = [text.as_bytes(), &tail].concat();
        let (junk, read) = split_line(&line);
        let is_sound = if read.is_empty() { junk == line } else { read.iter().all(|it| it.get("jsonrpc").is_some()) };
        prop_assert!(is_sound);
    }

    #[test]
    fn any_run_of_surrogates_reads_as_javascript_would_show_it(
        units in prop::collection::vec(prop::sample::select(&[0x41_u16, 0x5c, 0xd83d, 0xde00, 0xe9][..]), 0..8),
    ) {
        let escape = |unit: &u16| if *unit == 0x5c { r"\\".to_owned() } else { format!("\\u{unit:04x}") };
        let text = format!(r#"{{"jsonrpc":"2.0","id":1,"result":"{}"}}"#, units.iter().map(escape).collect::<String>());
        prop_assert_eq!(&frames(text.as_bytes()).unwrap()[0]["result"], &String::from_utf16_lossy(&units));
    }

    #[test]
    fn an_outline_finds_the_frames_own_id_however_it_is_cut(result in any_json(SYNTAX), id: i64, size in 1..40_usize) {
        let text = format!("{:#}", json!({ "result": { "id": 0, "x": result }, "jsonrpc": "2.0", "id": id }));
        let mut outline = Outline::default();
        text.as_bytes().chunks(size).for_each(|part| outline.feed(part));
        let stand_in = outline.stand_in("why").unwrap();
        prop_assert_eq!((&stand_in["id"], stand_in["error"].is_object()), (&json!(id), true));
    }

    #[test]
    fn a_torrent_counts_all_that_it_merges_and_keeps_the_newest(
        tokens in prop::collection::vec(0..3_usize, 200..260),
        other in any_json(SYNTAX),
    ) {
        let line = |(at, token): (usize, &usize)| {
            let params = format!(r#"{{"progressToken":"{token}","progress":{at}}}"#);
            format!(r#"{{"method":"notifications/progress","params":{params}}}"#).into_bytes()
        };
        let mut torrent = Torrent::new();
        let passed = tokens.iter().enumerate().filter_map(|it| torrent.hold(line(it))).count();
        prop_assert!(torrent.hold(other.to_string().into_bytes()).is_some());
        let mut merged = 0;
        for (token, (newest, before)) in torrent.release() {
            let last = tokens.iter().enumerate().rfind(|(_, it)| it.to_string() == token);
            prop_assert_eq!(Some(newest), last.map(line));
            merged += before as usize + 1;
        }
        prop_assert_eq!(passed + merged, tokens.len());
    }

    #[test]
    fn every_event_is_read_among_stray_lines_however_the_stream_is_cut(
        sent in prop::collection::vec((any_json(SYNTAX), prop::sample::subsequence(STRAY_LINES, 0..=5)), 0..4),
        end in prop::sample::select(&["\n", "\r\n"][..]),
        size in 1..200_usize,
    ) {
        let event = |(data, stray): &(Value, Vec<&str>)| {
            let stray: String = stray.iter().flat_map(|line| [*line, end]).collect();
            format!("{stray}data: {data}{end}{stray}{end}")
        };
        let text: String = sent.iter().map(event).collect();
        let chunks: Vec<_> = text.as_bytes().chunks(size).map(|it| Ok::<_, Infallible>(it.to_vec())).collect();
        let response = http::Response::new(Body::wrap_stream(futures::stream::iter(chunks)));
        let read: Vec<_> = block_on(events(response.into()).collect());
        let data: Vec<_> = read.into_iter().filter_map(|event| event.unwrap().data).collect();
        prop_assert_eq!(data, Vec::from_iter(sent.iter().map(|(data, _)| data.to_string())));
    }

    #[test]
    fn no_body_makes_a_servers_failure_safe_to_repeat(
        status in 500..600_u16,
        error in any_json(&["message", "code", "session not found"]),
        seconds: u32,
    ) {
        let response = http::Response::builder().status(status).header("retry-after", seconds);
        let response = response.body(json!({ "error": error }).to_string()).unwrap();
        let fault = block_on(refusal(response.into(), "it", true));
        prop_assert_eq!((fault.kind, fault.retry_after), (FaultKind::Broken, Some(Millis::seconds(seconds.into()))));
    }
}
