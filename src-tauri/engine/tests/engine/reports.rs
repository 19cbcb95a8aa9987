//! What is counted of runs, and which of them are new to the person.

use serde_json::json;
use taskwatch_engine::model::*;

use crate::app::*;
use crate::calls::with;
use crate::script::*;

async fn unseen(app: &App) -> Vec<RunId> {
    let Unseen { count, runs } = app.ask(Command::ListUnseen).await;
    assert_eq!(count as usize, runs.len());
    runs
}

async fn tools(app: &App) -> Vec<ToolStats> {
    app.ask(Command::ListToolStats { since: None, server: None }).await
}

#[tokio::test]
async fn a_task_that_is_followed_again_is_counted_once_and_as_it_ends() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let run = app.work(&server).await;
    script.make_task().await;
    app.task_id(&run).await;
    let counts = async || Vec::from_iter(tools(&app).await.iter().map(|it| (it.runs, it.problems)));

    app.ask::<RunSummary>(Command::StopWaiting { run: run.clone() }).await;
    assert_eq!((counts().await, unseen(&app).await), (vec![(1, 1)], vec![]));

    app.ask::<RunSummary>(Command::FollowAgain { run: run.clone() }).await;
    assert_eq!(counts().await, [(1, 0)]);
    script.complete_task(json!({ "content": [], "isError": true }));
    app.result(&run).await;
    assert_eq!((counts().await, unseen(&app).await), (vec![(1, 1)], vec![run.clone()]));

    assert_eq!(
        app.ask::<u32>(Command::DeleteChosenRuns { runs: vec![run, "gone".into()] }).await,
        1
    );
    assert_eq!((counts().await, unseen(&app).await), (vec![], vec![]));
}

#[tokio::test]
async fn a_wait_and_the_tools_hints_outlive_a_restart() {
    let (mut app, script, server) = with(Script::http(Era::Modern).await).await;
    script.offer(json!({ "annotations": { "destructiveHint": true } }));
    let run = app.work(&server).await;
    script.next("tools/call").await.reply(asks(json!({ "k": form("Sure?") }), "state"));
    let asked_at = app.input(&run).await.asked_at;
    let period = Period { from: Timestamp(asked_at.0 - 60_000), to: asked_at + Millis(60_000) };
    let mark = async |app: &App| {
        let report: PeriodReport = app.ask(Command::ReportPeriod { period, cells: 100 }).await;
        report.lanes[0].marks[0].clone()
    };

    app.restart().await;

    let input = app.input(&run).await;
    assert!(input.tool_hints.destructive);
    assert_eq!(mark(&app).await.waiting_since, Some(asked_at));
    app.answer(&input, Answer::Decline).await;
    let (mark, waited) = (mark(&app).await, app.detail(&run).await.summary.waited);
    assert_eq!((mark.to, mark.waiting_since), (None, None));
    assert_eq!(mark.waits, [Period { from: asked_at, to: asked_at + waited }]);
}

#[tokio::test]
async fn the_usual_time_goes_by_the_runs_that_went_well() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let usual = async || {
        let command = Command::GetUsualTime { server: server.clone(), tool: "work".into() };
        app.ask::<Option<UsualTime>>(command).await.map(|usual| usual.runs)
    };
    for (is_error, counted) in [(false, None), (true, None), (false, None), (false, Some(3))] {
        let run = app.work(&server).await;
        script.next("tools/call").await.reply(json!({ "content": [], "isError": is_error }));
        app.result(&run).await;
        assert_eq!(usual().await, counted);
    }
    let cancelled = app.work(&server).await;
    let _call = script.next("tools/call").await;
    app.cancel(&cancelled).await;
    assert_eq!(usual().await, Some(3));
}

#[tokio::test]
async fn a_renamed_server_keeps_one_row_under_its_new_name() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.on("tools/call", |call| call.reply(text("done")));
    app.result(&app.work(&server).await).await;
    app.edit(&server, |it| it.name = "renamed".into()).await;
    app.result(&app.work(&server).await).await;

    let [row] = tools(&app).await.try_into().unwrap();
    assert_eq!((row.server.as_str(), row.runs, row.latest.len()), ("renamed", 2, 2));
}
