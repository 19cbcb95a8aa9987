//! Every request of an agent's gets a reply, however odd or large it is.

use serde_json::{Value, json};

use crate::stage::{Stranger, assert_says};
use crate::support::Era;
use crate::wire::Wire;

in_both_eras!(a_request_that_cannot_be_read_is_refused_by_name);

/// The value is spliced in as bytes, and the id comes last, as the TypeScript clients send it.
fn call_with(wire: &mut Wire, id: u32, value: &[u8]) -> Value {
    let call = json!({ "name": "where", "arguments": { "a": "VALUE", "b": "kept" } });
    let params = wire.request(id, "tools/call", call)["params"].take();
    let frame = json!({ "method": "tools/call", "params": params, "jsonrpc": "2.0", "id": id });
    let line = format!("{frame}\n");
    let (before, after) = line.split_once(r#""VALUE""#).unwrap();
    wire.write(&[before.as_bytes(), value, after.as_bytes()].concat());
    wire.reply(id)
}

fn nested(depth: usize) -> Vec<u8> {
    ["[".repeat(depth), "]".repeat(depth)].concat().into()
}

fn text_of(mebibytes: usize) -> Vec<u8> {
    format!(r#""{}""#, "x".repeat(mebibytes << 20)).into()
}

async fn a_request_that_cannot_be_read_is_refused_by_name(era: Era) {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let mut wire = Wire::open(&cli, era, Stranger::NAME);
    let unreadable = [
        (nested(126), "127 levels"),
        (nested(200), "127 levels"),
        (b"1e999".into(), "out of range"),
    ];
    for (id, (value, cause)) in (1..).zip(unreadable) {
        let error = call_with(&mut wire, id, &value)["error"].take();
        assert_says(&error, cause);
        assert_eq!(error["data"], json!({ "outcome": "not_sent" }));
    }
    wire.write(b"not JSON\n{\"id\": 7, \"method\": \"ping\"}\n{\"jsonrpc\": \"2.0\", \"id\": 8, \"method\": 5}\n");
    assert_eq!([7, 8].map(|id| wire.reply(id)["error"]["code"].take()), [-32600, -32600]);
    assert!(wire.frames().iter().any(|it| it["id"].is_null() && it["error"]["code"] == -32700));
    assert_eq!(stranger.frames("tools/call").len(), 0);

    assert!(call_with(&mut wire, 9, &nested(124))["result"].is_object());
}

#[test]
fn text_that_is_not_unicode_loses_nothing_else() {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let mut wire = Wire::open(&cli, Era::Legacy, Stranger::NAME);
    for (id, value) in (1..).zip([&br#""cut \ud83d""#[..], b"\"cut \xff\""]) {
        assert!(call_with(&mut wire, id, value)["result"].is_object());
        let sent = stranger.frames("tools/call").pop().unwrap();
        assert_eq!(sent["params"]["arguments"], json!({ "a": "cut \u{fffd}", "b": "kept" }));
    }
}

#[test]
fn large_arguments_go_through_up_to_the_limit_which_is_named() {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let mut wire = Wire::open(&cli, Era::Legacy, Stranger::NAME);
    assert_says(&call_with(&mut wire, 1, &text_of(64))["error"], "over the limit of 64 MiB");
    assert!(call_with(&mut wire, 2, &text_of(17))["result"].is_object());
    let sent = stranger.frames("tools/call");
    assert_eq!(sent[0]["params"]["arguments"]["a"].as_str().unwrap().len(), 17 << 20);
}
