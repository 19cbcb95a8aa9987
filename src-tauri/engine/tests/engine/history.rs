//! Searching, deleting and limiting the history, and saved calls.

use serde_json::{Value, json};
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::script::*;

/// A server whose result is its call's `result`. With none, the call becomes a task that goes on.
async fn obliging_server() -> (App, Script, ServerId) {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.task_is("working", json!({}));
    script.on("tools/call", |call| {
        let given = call.params()["arguments"].get("result");
        call.reply(given.cloned().unwrap_or_else(|| created(Era::Modern)));
    });
    (app, script, server)
}

async fn ended(app: &App, server: &ServerId, result: Value) -> RunId {
    let run = app.run(server, "work", json!({ "result": result })).await;
    app.result(&run).await;
    run
}

async fn live(app: &App, server: &ServerId) -> RunId {
    let run = app.work(server).await;
    app.task_id(&run).await;
    run
}

fn searching(words: &str) -> RunFilter {
    RunFilter { search: Some(words.into()), ..RunFilter::default() }
}

fn keep(days: Option<u32>, runs: Option<u32>) -> Command {
    Command::SetPreference { preference: Preference::Retention(Retention { days, runs }) }
}

#[tokio::test]
async fn history_is_searched_filtered_and_paged() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.on("tools/call", |call| {
        call.reply(text(&format!("Ärger {}", call.params()["arguments"]["n"])))
    });
    let mut runs = Vec::new();
    for n in ["100%", "it's", "a_b"] {
        runs.insert(0, app.run(&server, "work", json!({ "n": n })).await);
        app.result(&runs[0]).await;
    }
    let list = async |filter| app.ask::<Vec<RunSummary>>(Command::ListRuns { filter }).await;
    let search = async |words: &str| {
        list(RunFilter { search: Some(words.into()), ..RunFilter::default() }).await.len()
    };
    assert_eq!(
        [search("ärger WORK").await, search("%").await, search("'").await, search("a.b").await],
        [3, 1, 1, 0]
    );
    assert_eq!(
        list(RunFilter { states: vec![RunState::Failed], ..RunFilter::default() }).await,
        []
    );

    let page = list(RunFilter { limit: Some(2), ..RunFilter::default() }).await;
    let before = Some(page[1].id.clone());
    let rest = list(RunFilter { before, ..RunFilter::default() }).await;
    assert_eq!(page.into_iter().chain(rest).map(|run| run.id).collect::<Vec<_>>(), runs);
    assert_eq!(app.ask::<RunId>(Command::FindRun { prefix: runs[1].0[..8].into() }).await, runs[1]);
}

#[tokio::test]
async fn a_search_reaches_deep_into_a_result_and_takes_any_text_literally() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let mut runs = Vec::new();
    for result in [
        text(&format!("{} needle", "hay ".repeat(2000))),
        json!({ "content": [], "structuredContent": { "id": 9_007_199_254_740_993_u64, "city": "東京都" } }),
        text(r#"say "x" OR NEAR(y*) -z"#),
        json!({ "content": [{ "type": "image", "data": "pixels", "mimeType": "image/png" }], "isError": true }),
    ] {
        runs.push(app.work(&server).await);
        script.next("tools/call").await.reply(result);
        app.result(runs.last().unwrap()).await;
    }
    for (words, found) in [
        ("EEDL hay", Some(0)),
        ("9007199254740993", Some(1)),
        ("東京", Some(1)),
        ("都", Some(1)),
        (r#""x" near(y*) -z"#, Some(2)),
        ("needle OR city", None),
        ("needle zq", None),
        ("pixels", None),
        ("say\0near(", Some(2)),
    ] {
        assert_eq!(
            app.list(searching(words)).await,
            Vec::from_iter(found.map(|it| runs[it].clone())),
            "{words}"
        );
    }
    let live = app.run(&server, "work", json!({ "in": "haystack" })).await;
    let states = RunState::LIVE.to_vec();
    assert_eq!(app.list(RunFilter { states, ..searching("HAY") }).await, [live]);
    let states = vec![RunState::Completed];
    assert_eq!(
        app.list(RunFilter { states, tool_error: Some(true), ..searching("work") }).await,
        runs[3..]
    );
    assert_eq!(
        app.list(RunFilter { before: Some(runs[1].clone()), ..searching("wo") }).await,
        runs[..1]
    );
}

#[tokio::test]
async fn a_deleted_run_leaves_nothing_in_the_file_and_a_live_one_is_refused() {
    let (app, _script, server) = obliging_server().await;
    let (doomed, live) = (ended(&app, &server, text("xylophone")).await, live(&app, &server).await);
    assert_eq!(
        app.refusal(Command::DeleteRun { run: live.clone() }).await.code,
        ErrorCode::Conflict
    );
    app.ask::<()>(Command::DeleteRun { run: doomed.clone() }).await;

    assert_eq!(app.list(RunFilter::default()).await, [live]);
    assert_eq!(app.list(searching("xylophone")).await, []);
    let overview = app.overview().await;
    assert_eq!((overview.total_runs, overview.deletions), (1, 1));
    app.engine.shutdown(Quit::EndWork).await;
    let file =
        String::from_utf8_lossy(&std::fs::read(app.path("taskwatch.db")).unwrap()).into_owned();
    assert!(!file.contains("xylophone") && !file.contains(&doomed.0));
}

#[tokio::test]
async fn deleting_by_a_filter_takes_every_page_and_spares_what_is_live_or_unmatched() {
    let (app, _script, server) = obliging_server().await;
    let first = live(&app, &server).await;
    let elsewhere = app.add(shell("exit 1")).await;
    let other = app.work(&elsewhere).await;
    app.ends(&other, RunState::Failed).await;
    app.edit(&server, |it| it.agents.calls = Permission::Deny).await;
    let session = app.arrive("one", &server).await;
    futures::future::join_all((0..450).map(|_| app.agent_calls(&session, json!({})))).await;
    let last = live(&app, &server).await;

    let filter = RunFilter { server: Some(server), ..RunFilter::default() };
    assert_eq!(app.ask::<u32>(Command::DeleteRuns { filter }).await, 450);
    assert_eq!(app.list(RunFilter::default()).await, [last, other, first]);
}

#[tokio::test]
async fn a_limit_on_runs_spares_live_ones_and_an_outcome_that_an_agent_may_come_for() {
    let (app, _script, server) = obliging_server().await;
    let live = live(&app, &server).await;
    let agents =
        app.agent_calls(&app.arrive("one", &server).await, json!({ "result": text("") })).await.id;
    app.result(&agents).await;
    ended(&app, &server, text("old")).await;
    let newest = ended(&app, &server, text("new")).await;

    assert_eq!(app.refusal(keep(None, Some(0))).await.code, ErrorCode::InvalidInput);
    app.ask::<()>(keep(None, Some(1))).await;
    assert_eq!(app.list(RunFilter::default()).await, [newest, agents, live]);
}

#[tokio::test]
async fn a_limit_on_days_is_applied_at_start_and_counts_from_a_runs_end() {
    let (mut app, _script, server) = obliging_server().await;
    let (live, old) = (live(&app, &server).await, ended(&app, &server, text("old")).await);
    let recent = ended(&app, &server, text("recent")).await;
    app.ask::<()>(keep(Some(2), None)).await;
    app.restart_with_sql(&format!(
        "UPDATE runs SET record = json_set(record, '$.createdAt', 0);
         UPDATE runs SET ended_at = ended_at - 86400000 * iif(id = '{old}', 3, 1) WHERE id <> '{live}'"
    ))
    .await;
    eventually("the old run to go", async || {
        app.list(RunFilter::default()).await == [recent.clone(), live.clone()]
    })
    .await;
}

#[tokio::test]
async fn a_saved_call_starts_as_it_was_saved_and_goes_with_its_server() {
    let (mut app, script, server) = obliging_server().await;
    let arguments = json!({ "result": text("ok"), "id": 9_007_199_254_740_993_u64 });
    let mut run = new_run(&server, "work", arguments.clone());
    run.options.headers = vec![Setting::new("X-Trace", "1")];
    assert_has(
        &app.refusal(Command::SaveCall { name: " ".into(), run: run.clone() }).await.message,
        "name",
    );
    app.ask::<SavedCall>(Command::SaveCall { name: "Draft".into(), run: run.clone() }).await;
    let saved: SavedCall = app.ask(Command::SaveCall { name: "Nightly".into(), run }).await;
    app.edit(&server, |it| it.limits.timeout = Some(Millis(90_000))).await;
    app.restart().await;
    assert_eq!(app.library().await.saved_calls, std::slice::from_ref(&saved));

    let run: RunId = random_id();
    for _twice in 0..2 {
        app.ask::<RunSummary>(Command::StartSavedCall { call: saved.id.clone(), run: run.clone() })
            .await;
    }
    app.result(&run).await;
    let [call] = script.seen("tools/call").try_into().unwrap();
    assert_eq!((&call.params()["arguments"], call.header("x-trace")), (&arguments, Some("1")));
    assert_eq!(app.detail(&run).await.options.limits.timeout, Some(Millis(90_000)));
    app.ask::<()>(Command::RemoveServer { server, force: false }).await;
    assert_eq!(app.library().await.saved_calls, []);
}
