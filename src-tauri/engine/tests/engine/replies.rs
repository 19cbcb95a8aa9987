//! Replies that bend the protocol. Each is read if it can be, and none leaves its run waiting.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::script::*;

const JSON: (&str, &str) = ("content-type", "application/json");
const EVENTS: (&str, &str) = ("content-type", "text/event-stream");

fn nameless_error() -> Value {
    json!({ "id": null, "error": { "code": -32700, "message": "Cannot read that" } })
}

#[tokio::test]
async fn an_error_with_no_id_ends_the_only_request_in_flight() {
    for script in Script::of_every_kind().await {
        script.on("tools/call", |call| call.send(nameless_error()));
        let (app, script, server) = with(script).await;
        assert_eq!(app.error(&app.work(&server).await, RunState::Failed).await, "Cannot read that");
        assert_eq!(script.seen("tools/call").len(), 1);
    }
}

#[tokio::test]
async fn an_error_with_no_id_is_not_guessed_among_several_calls() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let runs = [app.work(&server).await, app.work(&server).await];
    let calls = [script.next("tools/call").await, script.next("tools/call").await];
    script.push(nameless_error()).await;
    for run in &runs {
        assert_has(&app.problem(run).await, "Cannot read that");
    }
    calls.iter().for_each(|call| call.reply(text("done")));
    for run in &runs {
        app.result(run).await;
    }
}

#[tokio::test]
async fn an_error_with_no_id_that_answers_a_notification_ends_no_request() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    script.hold("tools/list");
    let run = app.work(&server).await;
    let listing = script.next("tools/list").await;
    script.next("notifications/initialized").await.send(nameless_error());
    listing.reply(
        json!({ "tools": [{ "name": "work", "execution": { "taskSupport": "required" } }] }),
    );

    let call = script.next("tools/call").await;
    assert!(call.params()["task"].is_object(), "the listing was read");
    call.send(nameless_error());
    app.ends(&run, RunState::Failed).await;
}

#[tokio::test]
async fn a_compressed_reply_is_asked_for_and_read() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    for (kind, before, after) in [(JSON, "", ""), (EVENTS, "data: ", "\n\n")] {
        let run = app.work(&server).await;
        let call = script.next("tools/call").await;
        assert_has(call.header("accept-encoding").unwrap_or_default(), "gzip");
        let reply = versioned(json!({ "id": call.body["id"], "result": text("unpacked") }));
        let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
        write!(packed, "{before}{reply}{after}").unwrap();
        call.status_with_bytes(
            200,
            &[kind, ("content-encoding", "gzip")],
            &packed.finish().unwrap(),
        );
        assert_has(&app.result(&run).await, "unpacked");
    }
}

#[tokio::test]
async fn text_that_is_not_unicode_loses_nothing_else_on_http() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    for (kind, before, after) in [(JSON, "", ""), (EVENTS, "data: ", "\n\n")] {
        let run = app.work(&server).await;
        let call = script.next("tools/call").await;
        let reply = versioned(json!({ "id": call.body["id"], "result": text("café | noir") }));
        let body = format!("{before}{reply}{after}");
        let body: Vec<_> =
            body.bytes().map(|byte| if byte == b'|' { 0xe9 } else { byte }).collect();
        call.status_with_bytes(200, &[kind], &body);
        assert_has(&app.result(&run).await, "café \u{fffd} noir");
    }

    let run = app.work(&server).await;
    let refusal = r#"{"jsonrpc": "2.0", "error": {"code": -32001, "message": "cut \ud83d"}}"#;
    script.next("tools/call").await.status(400, &[JSON], refusal);
    let error = app.ends(&run, RunState::Failed).await.error.unwrap();
    assert_eq!((error.rpc_code, error.message.as_str()), (Some(-32001), "cut \u{fffd}"));
}

#[tokio::test]
async fn a_result_of_an_unknown_type_is_a_protocol_error() {
    let deferred = || json!({ "resultType": "deferred", "content": [] });
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let plain = app.work(&server).await;
    script.next("tools/call").await.reply(deferred());
    let task = app.work(&server).await;
    script.make_task().await;
    script.complete_task(deferred());
    for run in [plain, task] {
        let error = app.ends(&run, RunState::Failed).await.error.unwrap();
        assert_eq!(error.code, ErrorCode::Protocol);
        assert_has(&error.message, "deferred");
    }

    script.on("prompts/get", move |request| request.reply(deferred()));
    let refusal = app.agent_asks(&app.arrive("one", &server).await, "prompts/get").await;
    assert_eq!(refusal.unwrap_err().code, ErrorCode::Protocol);
}

#[tokio::test]
async fn an_event_stream_is_known_in_any_case() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let (run, call) = (app.work(&server).await, script.next("tools/call").await);
    let reply = versioned(json!({ "id": call.body["id"], "result": text("read") }));
    call.status(200, &[("content-type", "Text/Event-Stream")], &format!("data: {reply}\n\n"));
    assert_has(&app.result(&run).await, "read");
}

#[tokio::test]
async fn an_event_past_the_limit_on_the_standing_stream_is_named_and_not_asked_for_again() {
    let (app, script, server) = with(Script::http(Era::Legacy).await).await;
    script.on("tools/call", |call| call.reply(text("done")));
    app.result(&app.work(&server).await).await;

    let standing = script.next("GET").await;
    standing.event("1", String::new());
    standing.event("2", "x".repeat(limits::LARGEST_FRAME));

    assert_eq!(script.next("GET").await.header("last-event-id"), None);
    eventually("a note", async || app.server_log(&server).await.contains("64 MiB")).await;
}
