//! What a restart does to a run in each of its stages.

use std::collections::HashSet;

use serde_json::json;
use taskwatch_engine::model::*;

use crate::app::*;
use crate::calls::{set_header, with};
use crate::script::*;
use crate::tasks::following;

#[tokio::test]
async fn a_call_in_flight_is_interrupted_and_one_not_yet_sent_fails() {
    let (mut app, script, server) = with(Script::http(Era::Modern).await).await;
    let (sent, _call) = (app.work(&server).await, script.next("tools/call").await);
    let unsent = app.work(&app.add(shell("cat > /dev/null")).await).await;
    let on_quit = async |run| app.detail(run).await.summary.on_quit.unwrap();
    assert_eq!(
        (on_quit(&sent).await, on_quit(&unsent).await),
        (QuitEffect::Interrupted, QuitEffect::NotSent)
    );

    app.restart().await;
    assert_has(&app.error(&sent, RunState::Interrupted).await, "may have taken effect");
    assert_eq!(app.ends(&unsent, RunState::Failed).await.error.unwrap().code, ErrorCode::NotSent);
    assert_eq!(app.overview().await.resumed, Resumed { interrupted: 2, ..Resumed::default() });
    assert_eq!(script.seen("tools/call").len(), 1);
}

#[tokio::test]
async fn a_task_resumes_with_its_own_headers_context_and_schema() {
    let (mut app, script, server) = with(Script::http(Era::Modern).await).await;
    script.offer(json!({ "outputSchema": { "properties": { "rows": { "type": "integer" } } } }));
    let options = RunOptions {
        headers: vec![Setting::new("X-Trace", "t-1")],
        limits: Limits {
            timeout: Some(Millis::seconds(50)),
            deadline: Some(Millis::seconds(3600)),
        },
        context: Some(Json::of(&json!({ "trace": 1 }))),
    };
    let run = app.work_with(&server, |run| run.options = options.clone()).await;
    script.make_task().await;
    app.task_id(&run).await;
    let before = app.detail(&run).await;

    let result = json!({ "content": [], "structuredContent": { "rows": "many" } });
    app.restart_after(async {
        script.offer(json!({}));
        script.complete_task(result.clone());
    })
    .await;
    assert_eq!(app.result(&run).await, result.to_string());
    let after = app.detail(&run).await;
    assert_eq!((after.options, after.deadline_at), (options, before.deadline_at));
    assert_has(&after.warnings[0], "rows: Enter a whole number.");
    assert!(script.seen("tasks/get").iter().all(|poll| poll.header("x-trace") == Some("t-1")));
    assert_eq!(app.overview().await.resumed, Resumed { finished: 1, ..Resumed::default() });
    assert!(script.seen("tasks/cancel").is_empty());
}

#[tokio::test]
async fn an_unacknowledged_answer_is_sent_again_and_nobody_is_asked_twice() {
    let (mut app, script, _, run) = following(Script::http(Era::Modern).await).await;
    script.task_is("input_required", json!({ "inputRequests": { "k": form("How many?") } }));
    app.answer(&app.input(&run).await, accept(json!({ "n": 2 }))).await;
    let first = script.next("tasks/update").await;

    app.restart().await;
    let second = script.next("tasks/update").await;
    assert_eq!(second.params(), first.params());
    assert_eq!(app.inputs().await, []);
}

#[tokio::test]
async fn a_round_in_flight_is_interrupted_and_keeps_its_answers() {
    let (mut app, script, server) = with(Script::http(Era::Modern).await).await;
    let run = app.work(&server).await;
    script.next("tools/call").await.reply(asks(json!({ "k": form("How many?") }), "s"));
    app.answer(&app.input(&run).await, accept(json!({ "n": 2 }))).await;
    let _retry = script.next("tools/call").await;

    app.restart().await;
    app.ends(&run, RunState::Interrupted).await;
    assert!(app.events(&run).await.iter().any(|event| matches!(event, EventKind::Answered { .. })));
    assert_eq!(script.seen("tools/call").len(), 2);
}

#[tokio::test]
async fn a_saved_request_state_that_is_now_rejected_says_so() {
    let (mut app, script, server) = with(Script::stdio(Era::Modern).await).await;
    let run = app.work(&server).await;
    script.next("tools/call").await.reply(asks(json!({ "k": form("How many?") }), "sealed"));
    let input = app.input(&run).await;

    app.restart().await;
    app.answer(&input, accept(json!({ "n": 2 }))).await;
    script.next("tools/call").await.error(-32602, "Invalid requestState");
    assert_has(
        &app.error(&run, RunState::Failed).await,
        "Run it again. It said: Invalid requestState",
    );
}

#[tokio::test]
async fn a_legacy_session_is_rejoined_with_its_open_question() {
    let (mut app, script, server, run) = following(Script::http(Era::Legacy).await).await;
    script.task_is("input_required", json!({}));
    let hanging = script.next("tasks/result").await;
    hanging.send(of_task("T1", with_id(7, form("How many?"))));
    let input = app.input(&run).await;

    app.restart().await;
    assert_eq!(
        script.next("notifications/cancelled").await.params()["requestId"],
        hanging.body["id"]
    );
    let fetch = script.next("tasks/result").await;
    app.answer(&input, accept(json!({ "n": 1 }))).await;
    let reply = script.next("reply").await;
    assert_eq!((&reply.body["id"], reply.header("mcp-session-id")), (&json!(7), Some("session-1")));
    fetch.reply(text("rejoined"));
    assert_has(&app.result(&run).await, "rejoined");

    app.work(&server).await;
    script.next("tools/call").await;
    let requests = script.all_seen().into_iter().filter(|frame| frame.method != "reply");
    let ids: Vec<_> = requests.filter_map(|frame| frame.body["id"].as_i64()).collect();
    assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len(), "{ids:?}");
    assert_eq!((script.seen("initialize").len(), script.seen("DELETE").len()), (1, 0));
}

#[tokio::test]
async fn a_legacy_tasks_progress_finds_its_run_after_a_restart() {
    let (mut app, script, server) = with(Script::http(Era::Legacy).await).await;
    let run = app.work(&server).await;
    let call = script.make_task().await;
    app.task_id(&run).await;
    app.restart().await;
    script.sees_more(2, "tasks/get").await;

    let params =
        json!({ "progressToken": call.params()["_meta"]["progressToken"], "progress": 40 });
    script.push(json!({ "method": "notifications/progress", "params": params })).await;
    assert_eq!(
        app.until(&run, "progress", |it| it.progress.is_some()).await.progress.unwrap().value,
        40.0
    );
}

#[tokio::test]
async fn a_handshake_that_outlasts_a_change_of_settings_displaces_no_session() {
    let (mut app, script, server) = with(Script::http(Era::Legacy).await).await;
    let greeting = json!({ "protocolVersion": "2025-11-25", "capabilities": { "logging": {} } });
    script.on("initialize", move |request| request.reply(greeting.clone()));
    let early = app.work(&server).await;
    let last_step = script.next("logging/setLevel").await;
    script.on("logging/setLevel", |request| request.reply(json!({})));

    app.edit(&server, |settings| set_header(settings, "X-Team", "blue")).await;
    script.on("tools/call", |call| match call.params()["arguments"].get("task") {
        Some(_) => call.reply(created(Era::Legacy)),
        None => call.reply(text("done")),
    });
    script.task_is("working", json!({}));
    app.task_id(&app.run(&server, "work", json!({ "task": true })).await).await;
    last_step.reply(json!({}));
    app.result(&early).await;

    app.restart().await;
    script.sees_more(2, "tasks/get").await;
    let stale = |method| script.seen(&format!("stale {method}")).len();
    assert_eq!((stale("tools/list"), stale("tasks/get")), (0, 0));
}

#[tokio::test]
async fn a_resumed_task_that_ends_later_is_no_longer_counted_as_live() {
    let (mut app, script, _, run) = following(Script::http(Era::Modern).await).await;
    app.restart().await;
    script.sees_more(3, "tasks/get").await;
    assert_eq!(app.overview().await.resumed, Resumed { live: 1, ..Resumed::default() });

    script.complete_task(text("done"));
    app.result(&run).await;

    assert_eq!(app.overview().await.resumed, Resumed::default());
}
