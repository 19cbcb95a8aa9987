//! A model drafts the reply to a sampling request, and only the person sends it.

use serde_json::{Value, json};
use taskwatch_engine::model::*;

use crate::app::*;
use crate::calls::with;
use crate::script::{Request, *};

struct Scene {
    app: App,
    script: Script,
    model: Script,
    run: RunId,
    input: InputView,
}

fn set_model(url: &str, key: Option<String>) -> Command {
    let model = ModelSettings { url: url.into(), model: "tiny".into(), key };
    Command::SetPreference { preference: Preference::Model(Some(model)) }
}

impl Scene {
    async fn new(question: Value) -> Self {
        let (app, script, server) = with(Script::http(Era::Modern).await).await;
        let run = app.work(&server).await;
        script.next("tools/call").await.reply(asks(json!({ "k": question }), "state"));
        let (input, model) = (app.input(&run).await, Script::http(Era::Modern).await);
        let scene = Self { app, script, model, run, input };
        assert_has(&scene.draft().await.unwrap_err().message, "No model is set up");

        let Transport::Http { url, .. } = &scene.model.transport else { unreachable!() };
        std::fs::write(scene.app.path("key"), "sk-123456\n").unwrap();
        let key = format!("${{file:{}}}", scene.app.path("key").display());
        scene.app.ask::<()>(set_model(&url.replace("/mcp", "/v1/"), Some(key))).await;
        scene
    }

    async fn draft(&self) -> Result<Draft> {
        self.app.try_to(Command::DraftReply { input: self.input.id.clone() }).await
    }

    async fn request(&self) -> Request {
        self.model.next("/v1/chat/completions").await
    }

    /// Has the model give these replies in turn. Returns the outcome and the last request's body.
    async fn draft_with(&self, replies: &[(u16, Value)]) -> (Result<Draft>, Value) {
        let mut last = Value::Null;
        let replying = async {
            for (status, body) in replies {
                let request = self.request().await;
                last = request.body.clone();
                request.status(*status, &[], &body.to_string());
            }
            self.request().await.body.clone()
        };
        let draft = tokio::select! {
            draft = self.draft() => draft,
            more = replying => panic!("the model was asked once too often: {more}"),
        };
        (draft, last)
    }
}

#[tokio::test]
async fn a_draft_has_the_whole_request_and_goes_nowhere_until_it_is_sent() {
    let image = json!([{ "type": "text", "text": "And this?" }, { "type": "image", "mimeType": "image/png", "data": "AAAA" }]);
    let mut question = sampling();
    question["params"]["systemPrompt"] = "Be brief.".into();
    question["params"]["stopSequences"] = json!(["."]);
    question["params"]["messages"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "role": "user", "content": image }));
    let scene = Scene::new(question).await;
    let reply = json!({ "model": "tiny-1", "choices": [{ "message": { "content": "Ada" }, "finish_reason": "length" }] });
    let (draft, request) = tokio::join!(scene.draft(), async {
        let request = scene.request().await;
        request.status(200, &[], &reply.to_string());
        request
    });

    assert_eq!(
        draft.unwrap(),
        Draft { text: "Ada".into(), model: "tiny-1".into(), cut_short: true }
    );
    assert_eq!(request.header("authorization"), Some("Bearer sk-123456"));
    let parts = json!([{ "type": "text", "text": "And this?" }, { "type": "image_url", "image_url": { "url": "data:image/png;base64,AAAA" } }]);
    let messages = json!([{ "role": "system", "content": "Be brief." }, { "role": "user", "content": "Name it" }, { "role": "user", "content": parts }]);
    assert_eq!(
        request.body,
        json!({ "model": "tiny", "messages": messages, "stream": false, "max_tokens": 9, "stop": ["."] })
    );
    assert_eq!(scene.app.state(&scene.run).await, RunState::NeedsInput);

    scene
        .app
        .answer(
            &scene.input,
            Answer::Reply { text: "Ada L.".into(), model: Some("tiny-1".into()), cut_short: false },
        )
        .await;
    let retry = scene.script.next("tools/call").await;
    let sent = &retry.params()["inputResponses"]["k"];
    assert_eq!((&sent["content"]["text"], &sent["model"]), (&json!("Ada L."), &json!("tiny-1")));
}

#[tokio::test]
async fn the_model_call_stops_when_asked_to_and_when_the_input_is_withdrawn() {
    let scene = Scene::new(sampling()).await;
    for (stop, said) in [
        (Command::StopDraft { input: scene.input.id.clone() }, "was stopped"),
        (Command::CancelRun { run: scene.run.clone() }, "no longer open"),
    ] {
        let (draft, ()) = tokio::join!(scene.draft(), async {
            let request = scene.request().await;
            scene.app.ask::<Value>(stop).await;
            request.closed_by_client().await;
        });
        assert_has(&draft.unwrap_err().message, said);
    }
}

#[tokio::test]
async fn a_models_refusal_names_the_cause_and_not_the_key() {
    let scene = Scene::new(sampling()).await;
    for (status, body, said) in [
        (
            401,
            r#"{"error":{"message":"Bad key sk-123456"}}"#,
            "Check its key. It said: Bad key •••",
        ),
        (404, r#"{"error":"model 'tiny' not found"}"#, "model 'tiny' not found"),
        (200, "<html>", "OpenAI-compatible"),
    ] {
        let (draft, ()) =
            tokio::join!(scene.draft(), async { scene.request().await.status(status, &[], body) });
        assert_has(&draft.unwrap_err().message, said);
    }
    assert_has(&scene.app.refusal(set_model("localhost", None)).await.message, "like http://");
}

fn demanding() -> Value {
    let mut question = sampling();
    question["params"]["systemPrompt"] = "Be brief.".into();
    question["params"]["temperature"] = 0.2.into();
    question["params"]["stopSequences"] = json!(["."]);
    question
}

fn refused(param: Option<&str>, message: &str) -> (u16, Value) {
    (400, json!({ "error": { "message": message, "param": param } }))
}

fn written(content: Value, finish_reason: &str) -> (u16, Value) {
    let choice = json!({ "message": { "content": content }, "finish_reason": finish_reason });
    (200, json!({ "choices": [choice] }))
}

#[tokio::test]
async fn a_parameter_that_the_model_refuses_is_renamed_or_dropped() {
    let scene = Scene::new(demanding()).await;
    let replies = [
        refused(Some("max_tokens"), "Use 'max_completion_tokens' instead."),
        refused(None, "Argument not supported on this model: stop"),
        (422, json!({ "detail": [{ "loc": ["body", "temperature"], "msg": "Not permitted" }] })),
        refused(Some("messages[0].role"), "This model does not support 'system'."),
        written("Ada".into(), "stop"),
    ];

    let (draft, request) = scene.draft_with(&replies).await;

    assert_eq!(draft.unwrap().text, "Ada");
    let messages = json!([{ "role": "user", "content": "Be brief." }, { "role": "user", "content": "Name it" }]);
    assert_eq!(
        request,
        json!({ "model": "tiny", "messages": messages, "stream": false, "max_completion_tokens": 9 })
    );
}

#[tokio::test]
async fn the_token_limit_is_never_dropped_and_no_other_refusal_is_tried_again() {
    let scene = Scene::new(demanding()).await;
    let limit = ["max_tokens", "max_completion_tokens"].map(|it| refused(Some(it), "No limits"));
    for replies in [&limit[..], &[refused(None, "No limits, nonstop")]] {
        let message = scene.draft_with(replies).await.0.unwrap_err().message;
        assert_has(&message, "It said: No limits");
        assert!(!message.contains("Try again"), "{message}");
    }
}

#[tokio::test]
async fn a_reasoning_models_text_is_told_from_its_thoughts() {
    let scene = Scene::new(sampling()).await;
    let parts =
        json!([{ "type": "thinking", "thinking": "Hm" }, { "type": "text", "text": "Ada" }]);
    assert_eq!(scene.draft_with(&[written(parts, "stop")]).await.0.unwrap().text, "Ada");

    for nothing in [json!(""), Value::Null] {
        let (draft, _) = scene.draft_with(&[written(nothing, "length")]).await;
        assert_has(&draft.unwrap_err().message, "token limit");
    }
}

#[tokio::test]
async fn the_server_is_told_that_a_draft_was_cut_short() {
    let scene = Scene::new(sampling()).await;
    let answer = Answer::Reply { text: "Ad".into(), model: Some("tiny".into()), cut_short: true };
    scene.app.answer(&scene.input, answer).await;
    let retry = scene.script.next("tools/call").await;
    assert_eq!(retry.params()["inputResponses"]["k"]["stopReason"], "maxTokens");
}
