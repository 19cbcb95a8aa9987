//! Seeded property tests of the socket's framing.

use std::io::ErrorKind;

use futures::executor::block_on;
use futures::future::join;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use taskwatch_api::{Command, Error};
use taskwatch_testkit::{seeded, soup};
use tokio::io::{AsyncWriteExt, DuplexStream, duplex};

use crate::protocol::{Connection, ToClient, ToHost};

const FRAMES: &[&str] =
    &["\n", "\r", "\r\n", "\u{2028}", "\"", "\\", "{", "}", r#"{"type":"quit"}"#, "é", "😀", "\0"];

fn order(text: &str) -> ToHost {
    let command = Box::new(Command::FindServer { name: text.to_owned() });
    ToHost::Execute { id: u32::MAX, command }
}

fn reply(text: &str) -> ToClient {
    ToClient::Executed { id: 0, outcome: Box::new(Err(Error::invalid(text))) }
}

/// What the host makes of these bytes, from a client that then goes.
fn received(bytes: &[u8]) -> (Vec<Value>, ErrorKind) {
    let (mut client, host) = duplex(bytes.len() + 1);
    block_on(client.write_all(bytes)).unwrap();
    drop(client);
    let (mut host, mut orders) = (Connection::new(host), Vec::new());
    loop {
        match block_on(host.receive::<ToHost>()) {
            Ok(order) => orders.push(json!(order)),
            Err(cause) => return (orders, cause.kind()),
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn both_ends_talk_at_once_through_a_pipe_of_any_width(
        texts in vec(soup(FRAMES), 1..5),
        width in 1..64_usize,
    ) {
        let [mut client, mut host] = <[DuplexStream; 2]>::from(duplex(width)).map(Connection::new);
        let asking = async {
            texts.iter().for_each(|text| client.queue(&order(text)).unwrap());
            let mut replies = Vec::new();
            for _ in &texts {
                replies.push(client.receive::<ToClient>().await.unwrap());
            }
            replies
        };
        let serving = async {
            let mut orders = Vec::new();
            for text in &texts {
                orders.push(host.receive::<ToHost>().await.unwrap());
                host.send(&reply(text)).await.unwrap();
            }
            orders
        };
        let (replies, orders) = block_on(join(asking, serving));
        prop_assert_eq!(json!(orders), texts.iter().map(|it| json!(order(it))).collect::<Value>());
        prop_assert_eq!(json!(replies), texts.iter().map(|it| json!(reply(it))).collect::<Value>());
    }

    #[test]
    fn a_message_that_is_cut_short_reads_as_its_sender_going(
        text in soup(FRAMES),
        cut: prop::sample::Index,
    ) {
        let line = json!(order(&text)).to_string();
        let bytes = [line.as_bytes(), b"\n", &line.as_bytes()[..cut.index(line.len())]].concat();
        prop_assert_eq!(received(&bytes), (vec![json!(order(&text))], ErrorKind::UnexpectedEof));
    }

    #[test]
    fn nothing_is_obeyed_after_a_line_that_cannot_be_read(rest in soup(FRAMES)) {
        let lines = format!("?{rest}\n{}\n", json!(ToHost::Quit { how: taskwatch_api::Quit::EndWork }));
        prop_assert_eq!(received(lines.as_bytes()), (Vec::new(), ErrorKind::InvalidData));
    }
}
