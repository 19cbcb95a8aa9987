//! What front ends are told of a run: its effect, its time to live, its log and who waits for it.

use serde_json::json;
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::script::*;
use crate::tasks::following;

#[tokio::test]
async fn a_held_call_whose_deadline_passed_was_not_sent() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    app.edit(&server, |it| {
        it.agents.calls = Permission::Ask;
        it.limits.deadline = Some(Millis(1000));
    })
    .await;
    let run = app.agent_calls(&app.arrive("one", &server).await, json!({})).await.id;

    let ended = app.until(&run, "its deadline", |it| it.state == RunState::TimedOut).await;

    assert!(ended.never_sent && !ended.may_have_taken_effect);
    assert!(script.seen("tools/call").is_empty());
    let risk: String = app.ask(Command::FindRiskOfRepeating { run }).await;
    assert_has(&risk, "never let through");
}

#[tokio::test]
async fn a_lost_task_needs_a_look_before_it_is_run_again() {
    let (app, script, _, run) = following(Script::http(Era::Modern).await).await;
    script.on("tasks/get", |poll| poll.error(-32602, "Task T1 not found"));

    let lost = app.until(&run, "its loss", |it| it.state == RunState::Lost).await;

    assert!(lost.may_have_taken_effect);
    let risk: String = app.ask(Command::FindRiskOfRepeating { run }).await;
    assert_has(&risk, "The earlier run may have taken effect");
}

#[tokio::test]
async fn a_task_that_timed_out_can_be_followed_again() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let run = app.work_with(&server, |it| it.options.limits.deadline = Some(Millis(4000))).await;
    script.make_task().await;
    app.task_id(&run).await;
    app.ends(&run, RunState::TimedOut).await;

    app.ask::<RunSummary>(Command::FollowAgain { run: run.clone() }).await;

    eventually("the task to be followed", async || {
        app.events(&run).await.iter().any(|it| matches!(it, EventKind::Attached { .. }))
    })
    .await;
}

#[tokio::test]
async fn a_task_expires_its_time_to_live_after_it_was_made() {
    for era in [Era::Legacy, Era::Modern] {
        let (app, _script, _, run) = following(Script::http(era).await).await;
        // The script's task was made as 2026 began, to be kept for a second.
        let expires_at = app.detail(&run).await.task.unwrap().expires_at;
        assert_eq!(expires_at, Some(Timestamp(1_767_225_601_000)));
    }
}

#[tokio::test]
async fn a_call_asks_for_every_level_of_the_log_and_each_line_keeps_its_own() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let (run, call) = (app.work(&server).await, script.next("tools/call").await);
    assert_eq!(call.params()["_meta"]["io.modelcontextprotocol/logLevel"], "debug");
    let levels = ["debug", "info", "warning", "error"];
    for level in levels {
        let params = json!({ "level": level, "data": "Said" });
        call.send(json!({ "method": "notifications/message", "params": params }));
    }
    call.reply(text("done"));
    app.result(&run).await;

    let log = app.pages(|after| Command::RunLog { run: run.clone(), after }).await;
    let kept: Vec<_> = log.iter().map(|it| json!(it.kind)["line"]["level"].clone()).collect();
    assert_eq!(kept, levels);
}

#[tokio::test]
async fn a_task_that_its_agent_gave_up_is_awaited_again_once_it_is_joined() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let session = app.arrive("one", &server).await;
    let run = app.agent_calls(&session, json!({})).await.id;
    script.make_task().await;
    app.task_id(&run).await;
    let is_awaited = |run: &RunSummary| run.origin.as_ref().unwrap().waiter.is_some();

    app.agent_cancels(&run).await;
    app.until(&run, "the agent to stop waiting", |it| !is_awaited(it)).await;
    app.agent_calls(&session, json!({})).await;

    app.until(&run, "the agent to wait again", is_awaited).await;
    assert_eq!(app.overview().await.total_runs, 1);
}

#[tokio::test]
async fn the_count_of_resumed_runs_stays_dismissed_while_they_go_on() {
    let (mut app, script, _, run) = following(Script::http(Era::Modern).await).await;
    app.restart().await;
    assert_eq!(app.overview().await.resumed.live, 1);

    app.ask::<()>(Command::DismissResumed).await;

    script.sees_more(2, "tasks/get").await;
    assert_eq!(app.overview().await.resumed, Resumed::default());
    script.complete_task(text("done"));
    app.result(&run).await;
    assert_eq!(app.overview().await.resumed, Resumed::default());
}
