//! Following a task of either generation through thick and thin.

use serde_json::json;
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::script::{Request, *};

/// An engine that follows the script's task `T1`.
pub async fn following(script: Script) -> (App, Script, ServerId, RunId) {
    let (app, script, server) = with(script).await;
    let run = app.work(&server).await;
    script.make_task().await;
    app.task_id(&run).await;
    (app, script, server, run)
}

#[tokio::test]
async fn each_new_status_message_is_recorded_once() {
    for script in Script::of_every_kind().await {
        let (app, script, _, run) = following(script).await;
        for message in ["Building", "Signing"] {
            script.task_is("working", json!({ "statusMessage": message }));
            script.sees_more(3, "tasks/get").await;
        }
        let revision = app.detail(&run).await.summary.revision;
        script.sees_more(2, "tasks/get").await;
        assert_eq!(app.detail(&run).await.summary.revision, revision);

        script.complete_task(text("built"));
        assert_has(&app.result(&run).await, "built");
        assert_eq!(app.statuses(&run).await, ["Building", "Signing"]);
    }
}

#[tokio::test]
async fn pushed_status_is_used_without_a_poll() {
    for (era, method) in
        [(Era::Modern, "notifications/tasks"), (Era::Legacy, "notifications/tasks/status")]
    {
        let script = Script::stdio(era).await;
        script.hold("subscriptions/listen");
        let (app, script, _, run) = following(script).await;
        if era == Era::Modern {
            assert_eq!(
                script.next("subscriptions/listen").await.params()["notifications"]["taskIds"],
                json!(["T1"])
            );
        }
        script.complete_task(text("pushed"));
        script.hold("tasks/get");
        script.push(json!({ "method": method, "params": task(era, "completed", json!({ "result": text("pushed") })) })).await;
        assert_has(&app.result(&run).await, "pushed");
    }
}

#[tokio::test]
async fn what_overtakes_the_creation_reply_still_finds_its_run() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    script.hold("tasks/get");
    let (run, call) = (app.work(&server).await, script.next("tools/call").await);
    let (_other, _other_call) = (app.work(&server).await, script.next("tools/call").await);
    let status = task(Era::Legacy, "working", json!({ "statusMessage": "Early" }));
    call.send(json!({ "method": "notifications/tasks/status", "params": status }));
    call.send(of_task("T1", with_id(1, form("Early too?"))));
    call.reply(created(Era::Legacy));

    assert_eq!(app.input(&run).await.scope, Some(Scope::Task));
    assert_eq!(app.statuses(&run).await, ["Early"]);
}

#[tokio::test]
async fn a_failed_task_shows_its_details() {
    let (app, script, _, run) = following(Script::http(Era::Modern).await).await;
    script.task_is(
        "failed",
        json!({ "error": { "code": -32603, "message": "Disk full", "data": { "free": 0 } } }),
    );
    let error = app.ends(&run, RunState::Failed).await.error.unwrap();
    assert_eq!(
        (error.message.as_str(), error.rpc_code, error.detail.as_deref()),
        ("Disk full", Some(-32603), Some(r#"{"free":0}"#))
    );

    let (app, script, _, run) = following(Script::http(Era::Legacy).await).await;
    script.task_is("failed", json!({}));
    script.next("tasks/result").await.error(-32000, "Quota exceeded");
    assert_eq!(app.error(&run, RunState::Failed).await, "Quota exceeded");

    let (app, script, _, run) = following(Script::http(Era::Legacy).await).await;
    script.task_is("failed", json!({}));
    script
        .next("tasks/result")
        .await
        .reply(json!({ "content": [{ "type": "text", "text": "Bad tag" }], "isError": true }));
    let outcome = app.ends(&run, RunState::Completed).await;
    assert_eq!((outcome.tool_error, outcome.preview.as_deref()), (true, Some("Bad tag")));
}

#[tokio::test]
async fn an_outage_only_makes_a_task_wait() {
    type Trouble = fn(Request);
    let troubles: [(Trouble, _); 5] = [
        (
            |poll| poll.status(500, &[], r#"{"error":{"code":-32602,"message":"no"}}"#),
            HoldReason::Unreachable,
        ),
        (|poll| poll.status(429, &[("retry-after", "1")], ""), HoldReason::Unreachable),
        (|poll| poll.status(401, &[], ""), HoldReason::SignInNeeded),
        (|poll| poll.error(-32603, "Database is down"), HoldReason::ServerError),
        (drop, HoldReason::Unreachable),
    ];
    let (app, script, _, run) = following(Script::http(Era::Modern).await).await;
    for (trouble, reason) in troubles {
        script.on("tasks/get", trouble);
        app.held(&run, reason).await;
        script.task_is("working", json!({}));
        app.until(&run, "the hold to end", |it| it.hold.is_none()).await;
    }
    script.complete_task(text("at last"));
    assert_has(&app.result(&run).await, "at last");
}

#[tokio::test]
async fn a_task_that_the_server_denies_is_lost_and_never_asked_for_again() {
    let (mut app, script, server, run) = following(Script::http(Era::Modern).await).await;
    script.on("tasks/get", |poll| poll.error(-32602, "Task T1 not found"));
    assert_eq!(
        app.error(&run, RunState::Lost).await,
        "The server no longer knows this task. It may have taken effect."
    );
    let polls = script.seen("tasks/get").len();

    app.restart().await;
    let attach = Command::Attach {
        server: server.clone(),
        task: "T1".into(),
        options: RunOptions::default(),
    };
    assert_eq!(app.ask::<RunSummary>(attach).await.state, RunState::Lost);
    script.on("tools/call", |call| call.reply(text("afresh")));
    let next = app.work(&server).await;
    app.result(&next).await;
    assert_eq!(script.seen("tasks/get").len(), polls);
    let listed: Vec<RunSummary> = app.ask(Command::ListRuns { filter: RunFilter::default() }).await;
    assert_eq!(listed.into_iter().map(|run| run.id).collect::<Vec<_>>(), [next, run]);
}

#[tokio::test]
async fn after_a_dead_session_the_task_is_asked_for_in_a_new_one() {
    let (mut app, script, _, run) = following(Script::http(Era::Legacy).await).await;
    script.forget_session();
    let session_of_last_poll =
        || script.seen("tasks/get").pop()?.header("mcp-session-id").map(str::to_owned);
    eventually("a poll in a new session", async || {
        session_of_last_poll().as_deref() == Some("session-2")
    })
    .await;
    app.restart().await;
    script.complete_task(text("kept"));
    assert_has(&app.result(&run).await, "kept");
    assert_eq!((script.seen("stale tasks/get").len(), script.seen("initialize").len()), (1, 2));
}

#[tokio::test]
async fn a_process_that_exits_is_restarted_for_its_task() {
    let (app, script, _, run) = following(Script::stdio(Era::Modern).await).await;
    tokio::join!(script.sees_more(1, "server/discover"), script.exit());
    script.complete_task(text("from disk"));
    assert_has(&app.result(&run).await, "from disk");
    assert_eq!(script.seen("tools/call").len(), 1);
}

#[tokio::test]
async fn a_cancel_survives_an_outage_and_a_restart_and_the_server_still_decides() {
    let (mut app, script, _, run) = following(Script::http(Era::Modern).await).await;
    script.on("tasks/cancel", |cancel| cancel.status(503, &[], ""));
    let asked = app.cancel(&run).await;
    assert_eq!((asked.state, asked.cancel_requested), (RunState::Working, true));

    app.restart_after(async { script.hold("tasks/cancel") }).await;
    script.next("tasks/cancel").await.reply(json!({}));
    script.sees_more(2, "tasks/get").await;
    assert!(app.detail(&run).await.summary.cancel_requested);
    script.complete_task(text("too quick"));
    assert_has(&app.result(&run).await, "too quick");
}

#[tokio::test]
async fn a_refused_cancel_is_shown_and_the_run_keeps_its_true_state() {
    let (app, script, _, run) = following(Script::http(Era::Legacy).await).await;
    app.cancel(&run).await;
    script.next("tasks/cancel").await.error(-32603, "Past the point of no return");
    assert_has(&app.problem(&run).await, "Past the point of no return");
    assert_eq!(
        app.until(&run, "the request to lapse", |it| !it.cancel_requested).await.state,
        RunState::Working
    );

    assert_eq!(
        app.ask::<RunSummary>(Command::StopWaiting { run: run.clone() }).await.state,
        RunState::Interrupted
    );
    script.complete_task(text("went on"));
    app.ask::<RunSummary>(Command::FollowAgain { run: run.clone() }).await;
    assert_has(&app.result(&run).await, "went on");
}

#[tokio::test]
async fn a_changed_address_holds_the_task_until_the_person_decides() {
    let (app, script, server, run) = following(Script::http(Era::Modern).await).await;
    let endpoint = app.server(&server).await.endpoint;
    let renamed = app.edit(&server, |settings| {
        settings.name = "renamed".into();
        crate::calls::set_header(settings, "X-Team", "blue");
    });
    assert_eq!(renamed.await.endpoint, endpoint);
    eventually("the new header", async || {
        script.seen("tasks/get").pop().is_some_and(|poll| poll.header("x-team").is_some())
    })
    .await;

    let moved = Script::http(Era::Modern).await;
    moved.complete_task(text("moved"));
    app.edit(&server, |settings| settings.transport = moved.transport.clone()).await;
    app.held(&run, HoldReason::AddressChanged).await;
    assert!(moved.all_seen().is_empty());
    app.ask::<RunSummary>(Command::AcceptNewAddress { run: run.clone() }).await;
    assert_has(&app.result(&run).await, "moved");
}
