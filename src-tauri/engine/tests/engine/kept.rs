//! Work on a stdio server goes on without the host. A quit that keeps work tells the keeper nothing,
//! so to it and to the next host that is a crash.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use taskwatch_engine::model::*;
use taskwatch_keeper::Keepers;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::script::{Request, *};
use crate::tasks::following;

async fn in_flight(era: Era) -> (App, Script, ServerId, RunId, Request) {
    let (app, script, server) = with(Script::stdio(era).await).await;
    let run = app.work(&server).await;
    let call = script.next("tools/call").await;
    (app, script, server, run, call)
}

fn spools(app: &App) -> Vec<PathBuf> {
    let folders = fs::read_dir(app.path("keepers")).unwrap();
    folders.map(|folder| folder.unwrap().path().join("spool")).filter(|it| it.exists()).collect()
}

async fn until_spooled(app: &App, text: &str) {
    let has_it = |file| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).contains(text);
    eventually(&format!("{text} in the spool"), async || spools(app).into_iter().any(has_it)).await;
}

fn now() -> Timestamp {
    Timestamp(chrono::Utc::now().timestamp_millis())
}

fn log(text: &str) -> Value {
    json!({ "method": "notifications/message", "params": { "level": "info", "data": text } })
}

fn handshakes(script: &Script) -> usize {
    script.seen(if script.era == Era::Modern { "server/discover" } else { "initialize" }).len()
}

#[tokio::test]
async fn a_call_in_flight_goes_on_in_the_same_process_with_fresh_request_ids() {
    for era in [Era::Modern, Era::Legacy] {
        let (mut app, script, server, run, call) = in_flight(era).await;
        assert!(app.detail(&run).await.summary.can_be_kept);
        for step in 1..=3 {
            app.restart_keeping_work().await;
            call.progress(step, "on");
            let is_shown = |it: &RunSummary| {
                it.progress.as_ref().is_some_and(|it| it.value == f64::from(step))
            };
            app.until(&run, "progress", is_shown).await;
        }
        let next = app.work(&server).await;
        script.next("tools/call").await.reply(text("next"));
        call.reply(text("kept"));
        assert_has(&app.result(&run).await, "kept");
        assert_has(&app.result(&next).await, "next");

        let ids: Vec<_> =
            script.all_seen().iter().filter_map(|it| it.body["id"].as_i64()).collect();
        assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len(), "{ids:?}");
        assert_eq!((handshakes(&script), script.seen("tools/call").len()), (1, 2));
        assert!(script.seen("notifications/cancelled").is_empty());
    }
}

#[tokio::test]
async fn what_came_meanwhile_is_recorded_once_with_the_time_at_which_it_came() {
    let (mut app, script, server, run, call) = in_flight(Era::Legacy).await;
    call.progress(1, "before");
    call.send(log("said before"));
    script.print("junk before").await;
    eventually("the junk", async || app.server_log(&server).await.contains("junk before")).await;

    app.engine.shutdown(Quit::KeepWork).await;
    let closed_at = now();
    call.progress(2, "meanwhile");
    call.send(log("said meanwhile"));
    script.print("junk meanwhile").await;
    call.reply(text("the result"));
    until_spooled(&app, "the result").await;
    let spooled_at = now();
    tokio::time::sleep(Duration::from_millis(20)).await;
    app.reopen().await;

    let outcome = app.ends(&run, RunState::Completed).await;
    assert!(outcome.unwatched && (closed_at..=spooled_at).contains(&outcome.at), "{outcome:?}");
    assert_eq!(app.overview().await.resumed, Resumed { finished: 1, ..Resumed::default() });
    assert_eq!(app.log(&run).await, "junk before\nsaid before\njunk meanwhile\nsaid meanwhile");
    assert_eq!(app.server_log(&server).await, "junk before\njunk meanwhile");
    let events: Vec<Event> = app.ask(Command::RunEvents { run: run.clone(), after: None }).await;
    let progress = events.iter().filter(|it| matches!(it.kind, EventKind::Progress { .. }));
    assert_eq!(progress.map(|it| it.at >= closed_at).collect::<Vec<_>>(), [false, true]);
    assert!(events.iter().all(|event| event.at <= spooled_at), "{events:#?}");
    let frames: Vec<RecordedFrame> = app.ask(Command::RunFrames { run, after: None }).await;
    let bodies: HashSet<_> = frames.iter().map(|it| it.frame.body.as_str()).collect();
    assert!(bodies.len() == frames.len() && frames.iter().all(|it| it.at <= spooled_at));
    let reply = &frames.last().unwrap().frame;
    assert_eq!((reply.kind, reply.method.as_deref()), (FrameKind::Result, Some("tools/call")));
    eventually("the spool to go", async || spools(&app).is_empty()).await;
}

#[tokio::test]
async fn an_open_question_stays_and_its_answer_is_delivered_once() {
    let (mut app, script, server, run, call) = in_flight(Era::Legacy).await;
    call.send(with_id(7, form("How many?")));
    let input = app.input(&run).await;
    // Had it been in flight when the question came, the question would have had no owner.
    let (other, other_call) = (app.work(&server).await, script.next("tools/call").await);

    app.restart_keeping_work().await;
    other_call.reply(text("other"));
    app.result(&other).await;
    assert_eq!(app.inputs().await, std::slice::from_ref(&input));
    app.answer(&input, accept(json!({ "n": 2 }))).await;
    assert_eq!(script.next("reply").await.body["result"]["content"], json!({ "n": 2 }));

    // As if the host had died between sending the answer and saving that it had.
    app.engine.shutdown(Quit::KeepWork).await;
    let undo = "UPDATE inputs SET status = json_set(status, '$.delivered', json('false'))";
    rusqlite::Connection::open(app.path("taskwatch.db")).unwrap().execute_batch(undo).unwrap();
    app.reopen().await;
    app.work(&server).await;
    script.next("tools/call").await;
    call.reply(text("answered"));
    app.result(&run).await;
    assert_eq!((script.seen("reply").len(), app.inputs().await), (1, Vec::new()));
}

#[tokio::test]
async fn answers_that_a_task_has_not_yet_acknowledged_are_not_sent_again() {
    let (mut app, script, _, run) = following(Script::stdio(Era::Modern).await).await;
    script.task_is("input_required", json!({ "inputRequests": { "k": form("How many?") } }));
    app.answer(&app.input(&run).await, accept(json!({ "n": 2 }))).await;
    let _unacknowledged = script.next("tasks/update").await;

    app.restart_keeping_work().await;
    let polls = script.seen("tasks/get").len();
    eventually("more polls", async || script.seen("tasks/get").len() > polls + 2).await;

    script.complete_task(text("done"));
    app.result(&run).await;
    assert_eq!(script.seen("tasks/update").len(), 1);
}

#[tokio::test]
async fn requests_that_come_with_no_host_are_answered_by_the_next() {
    let (mut app, script, _, run, call) = in_flight(Era::Legacy).await;
    app.engine.shutdown(Quit::KeepWork).await;
    call.send(json!({ "id": "p", "method": "ping" }));
    call.send(with_id(6, form("Taken back")));
    call.send(json!({ "method": "notifications/cancelled", "params": { "requestId": 6 } }));
    call.send(with_id(7, form("Still wanted")));
    until_spooled(&app, "Still wanted").await;
    app.reopen().await;

    assert_eq!(script.next("reply").await.body["id"], "p");
    let is_asked = |it: &RunSummary| it.activity.as_deref() == Some("Still wanted");
    app.until(&run, "the question", is_asked).await;
    app.restart_keeping_work().await;
    let [input] = &app.inputs().await[..] else { panic!("not one input") };
    app.answer(input, accept(json!({ "n": 1 }))).await;
    assert_eq!(script.next("reply").await.body["id"], 7);
}

#[tokio::test]
async fn a_question_that_no_run_owns_comes_back_too() {
    let (mut app, script, server, _, call) = in_flight(Era::Legacy).await;
    app.edit(&server, |settings| settings.on_ambiguous = OnAmbiguous::Ask).await;
    app.work(&server).await;
    script.next("tools/call").await;
    call.send(with_id(7, form("Whose?")));
    eventually("the question", async || app.inputs().await.pop()).await;

    app.restart_keeping_work().await;
    let input = eventually("the question again", async || app.inputs().await.pop()).await;
    assert_eq!(input.candidates.len(), 2);
    app.answer(&input, accept(json!({ "n": 1 }))).await;
    assert_eq!(script.next("reply").await.body["id"], 7);
}

#[tokio::test]
async fn a_question_that_we_answer_as_a_task_can_still_be_polled_and_collected() {
    let (mut app, script, _, run, call) = in_flight(Era::Legacy).await;
    let mut question = with_id(7, form("How many?"));
    question["params"]["task"] = json!({});
    call.send(question);
    let task = script.next("reply").await.body["result"]["task"]["taskId"].clone();
    let input = app.input(&run).await;

    app.restart_keeping_work().await;
    call.send(json!({ "id": 8, "method": "tasks/get", "params": { "taskId": task } }));
    assert_eq!(script.next("reply").await.body["result"]["status"], "working");
    app.answer(&input, accept(json!({ "n": 3 }))).await;
    app.restart_keeping_work().await;
    call.send(json!({ "id": 9, "method": "tasks/result", "params": { "taskId": task } }));
    assert_eq!(script.next("reply").await.body["result"]["content"], json!({ "n": 3 }));
}

#[tokio::test]
async fn each_round_of_a_call_is_sent_once() {
    let (mut app, script, _, run, first) = in_flight(Era::Modern).await;
    first.reply(asks(json!({ "k": form("How many?") }), "s"));
    let input = app.input(&run).await;
    app.restart_keeping_work().await;
    app.answer(&input, accept(json!({ "n": 2 }))).await;
    let second = script.next("tools/call").await;
    app.restart_keeping_work().await;
    second.reply(text("done"));
    assert_has(&app.result(&run).await, "done");
    assert_eq!((script.seen("tools/call").len(), handshakes(&script)), (2, 1));
}

#[tokio::test]
async fn a_task_of_either_generation_goes_on_even_if_it_was_made_with_no_host() {
    for era in [Era::Modern, Era::Legacy] {
        let (mut app, script, _, run, call) = in_flight(era).await;
        app.engine.shutdown(Quit::KeepWork).await;
        script.task_is("working", json!({}));
        call.reply(created(era));
        until_spooled(&app, "T1").await;
        app.reopen().await;
        app.task_id(&run).await;

        app.engine.shutdown(Quit::KeepWork).await;
        tokio::time::sleep(Duration::from_millis(20)).await;
        let ended_at = chrono::Utc::now();
        script.on("tasks/result", |request| request.reply(text("done")));
        script.task_is(
            "completed",
            json!({ "result": text("done"), "lastUpdatedAt": ended_at.to_rfc3339() }),
        );
        tokio::time::sleep(Duration::from_millis(20)).await;
        app.reopen().await;
        let outcome = app.ends(&run, RunState::Completed).await;
        assert_eq!((outcome.at, outcome.unwatched), (Timestamp(ended_at.timestamp_millis()), true));
        assert_eq!((script.seen("tools/call").len(), handshakes(&script)), (1, 1));
    }
}

#[tokio::test]
async fn a_result_outlives_its_server_and_its_keeper() {
    let (mut app, script, server, done, call) = in_flight(Era::Legacy).await;
    let (cut_off, _call) = (app.work(&server).await, script.next("tools/call").await);
    let task = app.work(&server).await;
    script.make_task().await;
    script.task_is("input_required", json!({}));
    let fetch = script.next("tasks/result").await;
    app.engine.shutdown(Quit::KeepWork).await;
    call.reply(text("of the call"));
    fetch.reply(text("of the task"));
    script.exit().await;
    until_spooled(&app, "The server exited").await;
    Keepers::of(&app.path("")).end_all().await;
    app.reopen().await;

    assert_has(&app.result(&done).await, "of the call");
    assert_has(&app.result(&task).await, "of the task");
    let message = app.error(&cut_off, RunState::Interrupted).await;
    assert_has(
        &message,
        "The server exited (exit status: 3). Its stderr ended with:\nthe script is over",
    );
    eventually("its folder to go", async || Keepers::of(&app.path("")).ids().is_empty()).await;
    assert_eq!(handshakes(&script), 1);
}

#[tokio::test]
async fn time_with_no_host_counts_towards_a_deadline_and_not_towards_a_timeout() {
    let (mut app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let mut started = Vec::new();
    for _ in 0..4 {
        let limits = Limits { timeout: Some(Millis::seconds(60)), deadline: None };
        let run = app.work_with(&server, |run| run.options.limits = limits).await;
        started.push((run, script.next("tools/call").await));
    }
    let [in_time, too_late, silent, patient] = &started[..] else { unreachable!() };
    app.engine.shutdown(Quit::KeepWork).await;
    in_time.1.reply(text("in time"));
    until_spooled(&app, "in time").await;
    let deadline = now() + Millis(1);
    tokio::time::sleep(Duration::from_millis(20)).await;
    too_late.1.reply(text("too late"));
    until_spooled(&app, "too late").await;
    let sql = format!(
        "UPDATE runs SET record = json_set(record, '$.deadlineAt', {}) WHERE id <> '{}';
         UPDATE runs SET record = json_set(record, '$.createdAt', 0) WHERE id = '{1}'",
        deadline.0, patient.0,
    );
    rusqlite::Connection::open(app.path("taskwatch.db")).unwrap().execute_batch(&sql).unwrap();
    app.reopen().await;

    assert_has(&app.result(&in_time.0).await, "in time");
    for (run, _) in [too_late, silent] {
        assert_eq!(app.ends(run, RunState::TimedOut).await.at, deadline);
    }
    assert_eq!(
        script.next("notifications/cancelled").await.params()["requestId"],
        silent.1.body["id"]
    );
    patient.1.reply(text("no timeout"));
    assert_has(&app.result(&patient.0).await, "no timeout");
}

#[tokio::test]
async fn cancelling_a_call_of_an_earlier_host_tells_the_server() {
    let (mut app, script, _, run, call) = in_flight(Era::Modern).await;
    app.restart_keeping_work().await;
    assert_eq!(app.cancel(&run).await.state, RunState::Cancelled);
    assert_eq!(script.next("notifications/cancelled").await.params()["requestId"], call.body["id"]);
    eventually("nothing to be pending", async || app.engine.pending() == 0).await;
}

#[tokio::test]
async fn a_marked_call_that_the_keeper_never_got_was_provably_not_sent() {
    let (mut app, script, _, run, call) = in_flight(Era::Legacy).await;
    app.engine.shutdown(Quit::KeepWork).await;
    let copy = "INSERT INTO runs (id, server, endpoint, state, tool_error, ended_at, record)
                    SELECT 'marked', server, endpoint, state, tool_error, ended_at,
                           json_set(record, '$.id', 'marked', '$.kept.call', NULL) FROM runs;
                INSERT INTO documents VALUES (last_insert_rowid(), 'arguments', '{}')";
    rusqlite::Connection::open(app.path("taskwatch.db")).unwrap().execute_batch(copy).unwrap();
    app.reopen().await;

    let outcome = app.ends(&"marked".into(), RunState::Failed).await;
    assert_eq!(outcome.error.unwrap().code, ErrorCode::NotSent);
    call.reply(text("done"));
    app.result(&run).await;
    assert_eq!(script.seen("tools/call").len(), 1);
}

#[tokio::test]
async fn a_process_of_older_settings_finishes_its_work_and_gets_no_more() {
    let (mut app, script, server, run, call) = in_flight(Era::Legacy).await;
    let change = |settings: &mut ServerSettings| {
        let Transport::Stdio { env, .. } = &mut settings.transport else { unreachable!() };
        env.push(Setting::new("MODE", "new"));
    };
    app.edit(&server, change).await;
    app.restart_keeping_work().await;

    app.work(&server).await;
    script.next("tools/call").await;
    assert_eq!(handshakes(&script), 2);
    call.reply(text("of the old process"));
    assert_has(&app.result(&run).await, "of the old process");
    eventually("the old one to end", async || Keepers::of(&app.path("")).ids().len() == 1).await;
}

#[tokio::test]
async fn a_task_that_was_handed_off_keeps_its_process() {
    let (mut app, script, _, run) = following(Script::stdio(Era::Modern).await).await;
    let file = app.path("reference.json");
    app.ask::<Value>(Command::HandOff { run: run.clone(), file }).await;
    app.restart_keeping_work().await;
    app.restart_keeping_work().await;

    script.complete_task(text("done"));
    app.ask::<Value>(Command::FollowAgain { run: run.clone() }).await;
    assert_has(&app.result(&run).await, "done");
    assert_eq!(handshakes(&script), 1);
}

#[tokio::test]
async fn a_server_with_no_live_work_is_not_kept() {
    let (app, _script, _, run, call) = in_flight(Era::Modern).await;
    call.reply(text("done"));
    app.result(&run).await;
    app.engine.shutdown(Quit::KeepWork).await;
    assert_eq!(Keepers::of(&app.path("")).ids(), [""; 0]);
}
