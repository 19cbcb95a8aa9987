//! Timeouts and deadlines hold whatever the server does.

use futures::StreamExt;
use serde_json::json;
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;
use tokio::net::TcpListener;

use crate::app::*;
use crate::calls::with;
use crate::script::*;

const HOUR: u64 = 3_600_000;

fn deadline(millis: u64) -> impl Fn(&mut NewRun) {
    move |run| run.options.limits.deadline = Some(Millis(millis))
}

/// Shakes hands as a modern server with the tool `work`, and then reads nothing more.
fn deaf_server() -> Transport {
    let reply = |id, result| {
        format!("read line; echo '{}'", versioned(json!({ "id": id, "result": result })))
    };
    let discover = reply(0, json!({ "supportedVersions": ["2026-07-28"] }));
    shell(&format!(
        "{discover}; {}; exec sleep 600",
        reply(1, json!({ "tools": [{ "name": "work" }] }))
    ))
}

#[tokio::test]
async fn a_timeout_from_the_servers_default_ends_a_silent_call_and_tells_the_server() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    app.edit(&server, |settings| settings.limits.timeout = Some(Millis(300))).await;
    let (run, call) = (app.work(&server).await, script.next("tools/call").await);
    let message = app.error(&run, RunState::TimedOut).await;
    for part in
        ["timeout of 300ms", "the reply to the call", "had said nothing", "may still take effect"]
    {
        assert_has(&message, part);
    }
    assert_eq!(script.next("notifications/cancelled").await.params()["requestId"], call.body["id"]);
}

#[tokio::test]
async fn a_deadline_ends_a_task_and_cancels_it_also_across_a_restart() {
    let (mut app, script, server) = with(Script::http(Era::Modern).await).await;
    let run = app.work_with(&server, deadline(HOUR)).await;
    script.make_task().await;
    app.task_id(&run).await;
    app.restart_later(Millis(HOUR)).await;

    let message = app.error(&run, RunState::TimedOut).await;
    assert_has(&message, "deadline of 1h passed while waiting for the task to finish");
    assert_has(&message, "last heard from");
    let summary = app.detail(&run).await.summary;
    assert!(summary.may_have_taken_effect && summary.actions.contains(&RunAction::FollowAgain));
    assert_eq!(script.next("tasks/cancel").await.params()["taskId"], "T1");
}

#[tokio::test]
async fn a_stuck_server_holds_up_neither_a_deadline_nor_a_cancel_nor_other_servers() {
    let (app, healthy, other) = with(Script::stdio(Era::Modern).await).await;
    healthy.on("tools/call", |call| call.reply(text("fine")));
    let accepts_and_says_nothing = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let no_headers = Script::http(Era::Legacy).await;
    // More than a pipe holds.
    let arguments = json!({ "data": "x".repeat(1 << 20) }).to_string();

    for (transport, connects) in [
        (deaf_server(), true),
        (no_headers.transport.clone(), true),
        (shell("cat > /dev/null"), false),
        (http(format!("http://{}/mcp", accepts_and_says_nothing.local_addr().unwrap())), false),
    ] {
        let server = app.add(transport).await;
        let unlimited = app.work_with(&server, |run| run.arguments.clone_from(&arguments)).await;
        if connects {
            app.until(&unlimited, "the call to go out", |it| it.state == RunState::Working).await;
        }
        let message =
            app.error(&app.work_with(&server, deadline(500)).await, RunState::TimedOut).await;
        assert!(connects || message.ends_with("The call was not sent."), "{message}");
        assert_has(&app.result(&app.work(&other).await).await, "fine");
        assert_eq!(app.cancel(&unlimited).await.state, RunState::Cancelled);
    }
    app.engine.shutdown(Quit::EndWork).await;
}

#[tokio::test]
async fn a_call_that_waited_for_the_handshake_past_its_deadline_is_never_written() {
    let (app, script, server) = with(Script::stdio(Era::Modern).await).await;
    script.hold("tools/list");
    let run = app.work_with(&server, deadline(300)).await;
    app.ends(&run, RunState::TimedOut).await;
    assert!(!app.detail(&run).await.summary.may_have_taken_effect);
    script.offer(json!({}));
    app.run(&server, "work", json!({ "second": true })).await;
    assert_eq!(script.next("tools/call").await.params()["arguments"], json!({ "second": true }));
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_left_pending_after_10_000_timed_out_calls() {
    let app = App::new().await;
    let server = app.add(deaf_server()).await;
    let submissions = (0..10_000)
        .map(|_| app.work_with(&server, |run| run.options.limits.timeout = Some(Millis(20))));
    futures::stream::iter(submissions).buffer_unordered(200).count().await;

    eventually("nothing to be pending", async || {
        app.engine.pending() == 0 && !app.engine.holds_work()
    })
    .await;
    let filter = RunFilter { states: vec![RunState::TimedOut], ..RunFilter::default() };
    assert_eq!(app.ask::<Vec<RunSummary>>(Command::ListRuns { filter }).await.len(), 10_000);
    eventually("no task to be left but the session's own", async || {
        tokio::runtime::Handle::current().metrics().num_alive_tasks() < 20
    })
    .await;
    app.engine.shutdown(Quit::EndWork).await;
}
