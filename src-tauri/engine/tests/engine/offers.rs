//! The person's reading of resources and prompts: pages, changes, and the questions that it raises.

use serde_json::json;
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::script::*;

fn read_prompt(server: &ServerId) -> Command {
    let reading = Reading::Prompt { name: "review".into(), arguments: Default::default() };
    Command::ReadOffer { server: server.clone(), reading }
}

async fn question(app: &App) -> InputView {
    let input = eventually("the question", async || app.inputs().await.pop()).await;
    assert_eq!((&input.run, input.reading.as_deref()), (&None, Some("the prompt review")));
    input
}

#[tokio::test]
async fn a_list_is_read_through_its_pages_and_a_change_to_it_is_told() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    script.on("initialize", |request| {
        let mut greeting = greeting();
        greeting["capabilities"]["resources"] = json!({ "listChanged": true });
        request.reply(greeting);
    });
    script.on("resources/list", |request| match request.params()["cursor"].as_str() {
        None => request.reply(json!({ "resources": [{ "uri": "a://1" }, 7], "nextCursor": "on" })),
        Some(_) => request.reply(json!({ "resources": [{ "uri": "a://2" }] })),
    });
    script.on("resources/templates/list", |request| request.error(-32601, "Method not found"));
    let keys = async |kind| {
        let offers: Vec<Offer> =
            app.ask(Command::ListOffers { server: server.clone(), kind }).await;
        Vec::from_iter(offers.into_iter().map(|offer| offer.key))
    };
    assert_eq!(keys(OfferKind::Resource).await, ["a://1", "a://2"]);
    assert!(keys(OfferKind::Template).await.is_empty() && keys(OfferKind::Prompt).await.is_empty());

    let before = app.server(&server).await.offers_revision;
    script.push(json!({ "method": "notifications/resources/list_changed" })).await;
    eventually("the news", async || app.server(&server).await.offers_revision > before).await;
}

#[tokio::test]
async fn a_legacy_servers_question_goes_to_the_inbox_and_ends_with_the_reading() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    let serve = async {
        let read = script.next("prompts/get").await;
        script.push(with_id(1, form("Which language?"))).await;
        app.answer(&question(&app).await, accept(json!({ "n": 3 }))).await;
        assert_eq!(script.next("reply").await.body["result"]["content"]["n"], 3);
        script.push(with_id(2, form("And?"))).await;
        question(&app).await;
        read.reply(json!({ "messages": [] }));
    };
    let (result, ()): (Json, _) = tokio::join!(app.ask(read_prompt(&server)), serve);
    assert_eq!(result.value(), json!({ "messages": [] }));
    assert_eq!(app.inputs().await, []);
    assert_eq!(script.next("reply").await.body["result"]["action"], "cancel");
}

#[tokio::test]
async fn a_modern_servers_reading_is_repeated_with_the_answer() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    let serve = async {
        script.next("prompts/get").await.reply(asks(json!({ "q": form("Which?") }), "state"));
        app.answer(&question(&app).await, accept(json!({ "n": 3 }))).await;
        let again = script.next("prompts/get").await;
        assert_eq!(again.params()["inputResponses"]["q"]["content"]["n"], 3);
        assert_eq!(again.params()["requestState"], "state");
        again.reply(json!({ "messages": [] }));
    };
    let (result, ()): (Json, _) = tokio::join!(app.ask(read_prompt(&server)), serve);
    assert_eq!(result.value()["messages"], json!([]));
}

#[tokio::test]
async fn a_reader_who_goes_away_leaves_no_question_behind() {
    let (app, script, server) = with(Script::http(Era::Modern).await).await;
    script.on("prompts/get", |request| request.reply(asks(json!({ "q": form("Which?") }), "s")));
    tokio::select! {
        early = app.try_to::<Json>(read_prompt(&server)) => panic!("{early:?}"),
        _ = question(&app) => {}
    }
    assert_eq!(app.inputs().await, []);
}
