//! A legacy server's question while a request for a prompt or a resource is in flight.

use serde_json::json;
use taskwatch_engine::model::*;
use taskwatch_testkit::eventually;

use crate::app::*;
use crate::calls::with;
use crate::script::*;

async fn assert_refused(script: &Script, id: u32) {
    let refusal = json!({ "jsonrpc": "2.0", "id": id, "result": { "action": "cancel" } });
    assert_eq!(script.next("reply").await.body, refusal);
}

#[tokio::test]
async fn the_only_call_is_not_given_what_a_read_may_have_asked() {
    for method in ["prompts/get", "resources/read"] {
        let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
        let session = app.arrive("one", &server).await;
        let run = app.agent_calls(&session, json!({})).await.id;
        let _call = script.next("tools/call").await;
        let serve = async {
            let read = script.next(method).await;
            script.push(with_id(1, form("Which language?"))).await;
            assert_refused(&script, 1).await;
            read.reply(json!({}));
        };
        tokio::join!(app.agent_asks(&session, method), serve).0.unwrap();
        assert_has(&app.problem(&run).await, "a request for a prompt or a resource");

        script.push(with_id(2, form("Yours"))).await;
        assert_eq!(app.input(&run).await.question.headline(), "Yours");
    }
}

#[tokio::test]
async fn a_question_on_a_reads_own_stream_concerns_no_call() {
    let (app, script, server) = with(Script::http(Era::Legacy).await).await;
    let session = app.arrive("one", &server).await;
    let run = app.agent_calls(&session, json!({})).await.id;
    let call = script.next("tools/call").await;
    let serve = async {
        let read = script.next("prompts/get").await;
        read.send(with_id(1, form("Which language?")));
        assert_refused(&script, 1).await;
        call.send(with_id(2, form("Yours")));
        assert_eq!(app.input(&run).await.question.headline(), "Yours");
        read.reply(json!({}));
    };
    tokio::join!(app.agent_asks(&session, "prompts/get"), serve).0.unwrap();
    assert_eq!(app.detail(&run).await.summary.refused_question, None);
}

#[tokio::test]
async fn a_cancelled_reads_last_question_does_not_land_on_a_call() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    script.hold("ping");
    let session = app.arrive("one", &server).await;
    let run = app.agent_calls(&session, json!({})).await.id;
    let _call = script.next("tools/call").await;
    let _read = tokio::select! {
        read = script.next("prompts/get") => read,
        early = app.agent_asks(&session, "prompts/get") => panic!("{early:?}"),
    };
    let ping = script.next("ping").await;
    script.push(with_id(1, form("Which language?"))).await;
    ping.reply(json!({}));
    script.push(with_id(2, form("Yours"))).await;

    assert_refused(&script, 1).await;
    assert_eq!(app.input(&run).await.question.headline(), "Yours");
}

#[tokio::test]
async fn on_request_the_person_is_asked_what_a_read_may_have_asked() {
    let (app, script, server) = with(Script::stdio(Era::Legacy).await).await;
    app.edit(&server, |settings| settings.on_ambiguous = OnAmbiguous::Ask).await;
    let session = app.arrive("one", &server).await;
    let run = app.agent_calls(&session, json!({})).await.id;
    let _call = script.next("tools/call").await;
    let serve = async {
        let read = script.next("prompts/get").await;
        script.push(with_id(1, form("Which language?"))).await;
        let input = eventually("the question", async || app.inputs().await.pop()).await;
        assert_eq!((&input.run, &input.candidates), (&None, &vec![run]));
        app.answer(&input, accept(json!({ "n": 3 }))).await;
        assert_eq!(script.next("reply").await.body["result"]["content"]["n"], 3);
        read.reply(json!({}));
    };
    tokio::join!(app.agent_asks(&session, "prompts/get"), serve).0.unwrap();
}
