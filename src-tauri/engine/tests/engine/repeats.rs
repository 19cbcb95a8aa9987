//! Making a call again, and what is remembered for it.

use serde_json::{Value, json};
use taskwatch_engine::model::*;

use crate::app::*;
use crate::calls::with;
use crate::script::*;

async fn risk(app: &App, run: &RunId) -> Option<String> {
    app.ask(Command::FindRiskOfRepeating { run: run.clone() }).await
}

#[tokio::test]
async fn a_call_is_repeated_once_for_each_id_with_its_arguments_and_options() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.on("tools/call", |request| request.reply(text("done")));
    let first = app
        .work_with(&server, |run| {
            run.arguments = r#"{"id": 9007199254740993}"#.into();
            run.options.headers = vec![Setting::new("X-Team", "blue")];
        })
        .await;
    app.result(&first).await;
    assert_eq!(risk(&app, &first).await, None);

    for _ in 0..2 {
        app.ask::<RunSummary>(Command::RunAgain { run: first.clone(), id: "again".into() }).await;
        app.result(&"again".into()).await;
    }
    let calls = script.seen("tools/call");
    assert_eq!(calls.len(), 2);
    assert_eq!(calls[1].params()["arguments"], json!({ "id": 9_007_199_254_740_993_u64 }));
    assert_eq!(calls[1].header("x-team"), Some("blue"));
}

#[tokio::test]
async fn an_unknown_outcome_and_a_tool_that_has_become_destructive_need_a_look() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let unknown = app.work(&server).await;
    let _unanswered = script.next("tools/call").await;
    app.ask::<RunSummary>(Command::StopWaiting { run: unknown.clone() }).await;
    assert_has(&risk(&app, &unknown).await.unwrap(), "may have taken effect");

    let done = app.work(&server).await;
    script.next("tools/call").await.reply(text("done"));
    app.result(&done).await;
    script.offer(json!({ "annotations": { "destructiveHint": true } }));
    app.ask::<Value>(Command::ListTools { server }).await;
    assert_has(&risk(&app, &done).await.unwrap(), "destructive");
}

#[tokio::test]
async fn the_last_arguments_are_the_persons_own() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.on("tools/call", |request| request.reply(text("done")));
    for number in [1, 2] {
        app.result(&app.run(&server, "work", json!({ "n": number })).await).await;
    }
    let session = app.arrive("one", &server).await;
    app.result(&app.agent_calls(&session, json!({ "n": 3 })).await.id).await;

    let last: Value = app.ask(Command::ListLastArguments { server }).await;
    assert_eq!(last, json!([["work", r#"{"n":2}"#]]));
}

#[tokio::test]
async fn tools_and_their_latest_change_are_known_without_connecting() {
    let (mut app, script, server) = with(Script::http(Era::Modern).await).await;
    let changes = Command::GetToolChanges { server: server.clone() };
    for tools in [
        json!([{ "name": "old" }, { "name": "work" }]),
        json!([{ "name": "work" }, { "name": "old" }]),
    ] {
        script.on("tools/list", move |request| request.reply(json!({ "tools": tools })));
        app.ask::<Value>(Command::ListTools { server: server.clone() }).await;
    }
    assert_eq!(app.ask::<Option<ToolChanges>>(changes.clone()).await, None);
    let tools = json!([{ "name": "work", "description": "Works." }, { "name": "new" }]);
    script.on("tools/list", move |request| request.reply(json!({ "tools": tools })));
    app.ask::<Value>(Command::ListTools { server: server.clone() }).await;
    app.restart().await;

    let ToolChanges { added, removed, changed, .. } = app.ask(changes).await;
    assert_eq!((added, removed), (vec!["new".to_owned()], vec!["old".to_owned()]));
    assert_eq!(
        changed[0].lines,
        [DiffLine { kind: DiffKind::Added, text: "description: Works.".into() }]
    );
    let known: Vec<KnownTool> = app.ask(Command::ListKnownTools).await;
    assert_eq!(Vec::from_iter(known.iter().map(|tool| &tool.name)), ["new", "work"]);
    assert_eq!(app.server(&server).await.status, ServerStatus::Idle);

    app.ask::<()>(Command::RemoveServer { server, force: false }).await;
    assert_eq!(app.ask::<Vec<KnownTool>>(Command::ListKnownTools).await, []);
}
