//! What front ends are told of a question: whether a rule may answer it, and how it was closed.

use serde_json::{Value, json};
use taskwatch_engine::model::*;
use taskwatch_testkit::{eventually, everything_stdio};

use crate::app::*;
use crate::calls::with;
use crate::script::*;

#[tokio::test]
async fn no_rule_is_offered_for_a_visit_or_for_a_form_that_two_runs_could_own() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    app.edit(&server, |it| it.on_ambiguous = OnAmbiguous::Ask).await;
    let (run, call) = (app.work(&server).await, script.next("tools/call").await);
    call.send(with_id(1, visit("https://shop.invalid/")));
    let address = app.input(&run).await;
    assert!(!address.can_be_remembered);
    app.answer(&address, Answer::Decline).await;
    script.next("reply").await;

    let (_other, _its_call) = (app.work(&server).await, script.next("tools/call").await);
    call.send(with_id(2, form("Whose?")));
    let unowned = eventually("the question", async || {
        app.inputs().await.into_iter().find(|it| it.run.is_none())
    })
    .await;
    assert!(!unowned.can_be_remembered);
}

#[tokio::test]
async fn the_feed_closes_an_answered_question_without_a_reason() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let run = app.work(&server).await;
    script.next("tools/call").await.reply(asks(json!({ "k": form("How many?") }), "state"));
    let input = app.input(&run).await;
    let mut feed = app.engine.subscribe(Interest::Everything);
    while feed.next().await.unwrap().opened.is_empty() {}

    app.answer(&input, Answer::Decline).await;

    let closed = loop {
        let closed = feed.next().await.unwrap().closed;
        if !closed.is_empty() {
            break closed;
        }
    };
    assert_eq!(closed, [ClosedInput { id: input.id, withdrawn: None }]);
}

#[tokio::test]
async fn the_timeline_has_the_persons_reason_for_declining_a_call() {
    let (app, _script, server) = with(Script::http(Era::Modern).await).await;
    app.edit(&server, |it| it.agents.calls = Permission::Ask).await;
    let run = app.agent_calls(&app.arrive("one", &server).await, json!({})).await.id;

    app.answer(&app.input(&run).await, Answer::Refuse { reason: "Not today".into() }).await;

    app.ends(&run, RunState::Cancelled).await;
    let events = json!(app.events(&run).await);
    let answered = events.as_array().unwrap().iter().find(|it| it["type"] == "answered").unwrap();
    let result: Value =
        serde_json::from_str(answered["response"]["result"].as_str().unwrap()).unwrap();
    assert_eq!(
        json!([answered["by"], answered["response"]["verdict"], result["reason"]]),
        json!(["person", "declined", "Not today"])
    );
}

#[tokio::test]
async fn a_call_of_server_everything_goes_on_after_the_visit_that_it_requires() {
    let app = App::new().await;
    let server = app.add(stdio(everything_stdio())).await;
    let arguments = json!({ "url": "https://shop.invalid/", "errorPath": true });
    let run = app.run(&server, "trigger-url-elicitation", arguments).await;

    app.answer(&app.input(&run).await, Answer::Accept { content: None }).await;
    let own = app.input(&run).await;
    assert_eq!(json!(own.question)["url"], "https://shop.invalid/");
    app.answer(&own, Answer::Accept { content: None }).await;

    assert_has(&app.result(&run).await, "User completed the URL elicitation flow");
    app.engine.shutdown(Quit::EndWork).await;
}
