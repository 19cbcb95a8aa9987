//! A rule answers the question that it was made for, and nothing else.

use serde_json::{Value, json};
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::script::*;

fn remember(input: &InputView, answer: Answer, span: RuleSpan) -> Command {
    Command::AnswerAndRemember { input: input.id.clone(), answer, span }
}

/// A server that asks whatever its call's `ask` holds, and gives back the answer.
async fn asking_server() -> (App, Script, ServerId) {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.on("tools/list", |it| {
        it.reply(json!({ "tools": [{ "name": "work" }, { "name": "other" }] }))
    });
    script.on("tools/call", |call| match call.params().get("inputResponses") {
        Some(answers) => call.reply(text(&answers["k"].to_string().replace('"', ""))),
        None => call.reply(asks(json!({ "k": call.params()["arguments"]["ask"] }), "state")),
    });
    (app, script, server)
}

async fn asked(app: &App, server: &ServerId, question: Value) -> RunId {
    app.run(server, "work", json!({ "ask": question })).await
}

async fn with_rule(span: RuleSpan) -> (App, Script, ServerId) {
    let (app, script, server) = asking_server().await;
    let run = asked(&app, &server, form("How many?")).await;
    app.ask::<()>(remember(&app.input(&run).await, accept(json!({ "n": 3 })), span)).await;
    app.result(&run).await;
    (app, script, server)
}

#[tokio::test]
async fn a_rule_answers_again_also_after_a_restart_until_it_is_removed() {
    let (mut app, _script, server) = with_rule(RuleSpan::UntilRemoved).await;
    app.restart().await;
    let run = asked(&app, &server, form("How many?")).await;
    assert_has(&app.result(&run).await, "content:{n:3}");
    assert!(
        app.events(&run)
            .await
            .iter()
            .any(|it| matches!(it, EventKind::Answered { by: Answerer::Rule, .. }))
    );

    app.ask::<()>(Command::RemoveRule { rule: app.library().await.rules[0].id.clone() }).await;
    app.input(&asked(&app, &server, form("How many?")).await).await;
}

#[tokio::test]
async fn a_new_rule_answers_the_same_question_where_it_is_already_waiting() {
    let (app, _script, server) = asking_server().await;
    let [first, second] = [
        asked(&app, &server, form("How many?")).await,
        asked(&app, &server, form("How many?")).await,
    ];
    app.input(&second).await;
    app.ask::<()>(remember(&app.input(&first).await, Answer::Decline, RuleSpan::FifteenMinutes))
        .await;
    assert_has(&app.result(&second).await, "action:decline");
}

#[tokio::test]
async fn another_question_schema_tool_or_server_is_put_to_the_person() {
    let (app, script, server) = with_rule(RuleSpan::UntilRemoved).await;
    let mut narrower = form("How many?");
    narrower["params"]["requestedSchema"]["properties"]["n"]["maximum"] = 2.into();
    for run in [
        asked(&app, &server, form("How many to delete?")).await,
        asked(&app, &server, narrower).await,
        app.run(&server, "other", json!({ "ask": form("How many?") })).await,
        asked(&app, &app.add(script.transport.clone()).await, form("How many?")).await,
    ] {
        app.input(&run).await;
    }
}

#[tokio::test]
async fn a_rule_lapses_for_good_when_the_endpoint_changes() {
    let (app, _script, server) = with_rule(RuleSpan::UntilRemoved).await;
    app.edit(&server, |it| it.name = "renamed".into()).await;
    assert_eq!(app.library().await.rules.len(), 1);
    app.edit(&server, |it| it.tenant = Some("production".into())).await;
    app.edit(&server, |it| it.tenant = None).await;
    assert_eq!(app.library().await.rules, []);
    app.input(&asked(&app, &server, form("How many?")).await).await;
}

#[tokio::test]
async fn a_rule_for_15_minutes_is_gone_after_them() {
    let (mut app, _script, server) = with_rule(RuleSpan::FifteenMinutes).await;
    let rule = app.library().await.rules.remove(0);
    assert_eq!(rule.expires_at.unwrap().since(rule.created_at), Millis::seconds(900));
    app.restart_with_sql("UPDATE library SET record = json_set(record, '$.rules[0].expiresAt', record ->> '$.rules[0].createdAt')").await;
    app.input(&asked(&app, &server, form("How many?")).await).await;
    eventually("the rule to go", async || app.library().await.rules.is_empty()).await;
}

#[tokio::test]
async fn a_stored_answer_that_does_not_fit_is_never_sent() {
    let (mut app, _script, server) = with_rule(RuleSpan::UntilRemoved).await;
    app.restart_with_sql(
        r#"UPDATE library SET record = json_set(record, '$.rules[0].answer.content', '{"n":4}')"#,
    )
    .await;
    app.input(&asked(&app, &server, form("How many?")).await).await;
}

#[tokio::test]
async fn a_rule_for_roots_asks_again_once_its_folder_has_vanished() {
    let (app, _script, server) = asking_server().await;
    let folder = app.path("shared");
    std::fs::create_dir(&folder).unwrap();
    let input = app.input(&asked(&app, &server, roots()).await).await;
    app.ask::<()>(remember(&input, share(&folder, false), RuleSpan::UntilRemoved)).await;
    assert_has(&app.result(&asked(&app, &server, roots()).await).await, "name:shared");
    std::fs::remove_dir(&folder).unwrap();
    app.input(&asked(&app, &server, roots()).await).await;
}

#[tokio::test]
async fn no_rule_is_made_for_a_visit_a_models_reply_or_a_misfit() {
    let (app, _script, server) = asking_server().await;
    for (question, answer) in [
        (visit("https://example.com/"), Answer::Accept { content: None }),
        (sampling(), Answer::Reply { text: "Ada".into(), model: None, cut_short: false }),
        (form("How many?"), accept(json!({ "n": 4 }))),
    ] {
        let run = asked(&app, &server, question).await;
        let error =
            app.refusal(remember(&app.input(&run).await, answer, RuleSpan::UntilRemoved)).await;
        assert_eq!(
            (error.code, app.state(&run).await),
            (ErrorCode::InvalidInput, RunState::NeedsInput)
        );
    }
    assert_eq!(app.library().await.rules, []);
}

#[tokio::test]
async fn a_question_that_two_runs_could_own_neither_meets_nor_makes_a_rule() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    app.edit(&server, |it| it.on_ambiguous = OnAmbiguous::Ask).await;
    let (run, call) = (app.work(&server).await, script.next("tools/call").await);
    call.send(with_id(1, form("How many?")));
    app.ask::<()>(remember(
        &app.input(&run).await,
        accept(json!({ "n": 1 })),
        RuleSpan::UntilRemoved,
    ))
    .await;
    script.next("reply").await;

    let (_other, _its_call) = (app.work(&server).await, script.next("tools/call").await);
    call.send(with_id(2, form("How many?")));
    let input = eventually("the question", async || app.inputs().await.pop()).await;
    let error =
        app.refusal(remember(&input, accept(json!({ "n": 2 })), RuleSpan::UntilRemoved)).await;
    assert_has(&error.message, "no single run");
    assert_eq!(script.seen("reply").len(), 1);
}
