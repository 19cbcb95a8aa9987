//! Sampling: the person writes the reply, or reviews one that their own model has drafted.

mod endpoint;

use fantoccini::key::Key;
use serde_json::json;
use taskwatch_testkit::Keyring;

use self::endpoint::Endpoint;
use crate::disk::holds;
use crate::support::{App, Desktop, DesktopOptions};

const KEY: &str = "quince-90d2b7e1";

#[tokio::test]
async fn the_person_replies_in_place_of_a_model() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    ask_for_a_colour(&app).await;

    app.wait_for_question("It asks for at most 100 tokens.").await;
    app.wait_for_question("set up a model here or in Settings").await;
    app.fill("Your reply", "Ochre").await;
    app.click("Send reply").await;

    app.wait_for_result(r#""text": "Ochre""#).await;
    app.wait_for_result(r#""model": "human""#).await;
}

#[tokio::test]
async fn a_draft_is_made_with_the_key_from_the_keyring_and_goes_only_once_reviewed() {
    let endpoint = Endpoint::start().await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.click("Settings").await;
    save_model(&app, &endpoint, KEY).await;
    app.wait_for_text("Its key is saved in the keyring.").await;
    app.fill("Model name", "small").await;
    app.wait_for_text("Not saved yet").await;
    app.click("Save model").await;
    app.wait_in(".model-settings [role=status]", "Saved").await;
    app.sigkill();

    let app = desktop.launch().await;
    ask_for_a_colour(&app).await;
    app.click("Draft").await;
    let asked = endpoint.next().await;
    assert_eq!(asked.line, "POST /v1/chat/completions HTTP/1.1");
    assert_eq!(asked.authorization, Some(format!("Bearer {KEY}")));
    assert_eq!(asked.body["model"], "small");
    assert_eq!(asked.body["messages"][0]["role"], "system");
    assert!(asked.body["messages"][1].to_string().contains("Name a colour"), "{}", asked.body);
    asked.reply("Teal").await;

    app.wait_for_question("Drafted by small. Read it before you send it.").await;
    app.find("textarea", "Your reply").await.send_keys(", or ochre").await.unwrap();
    app.click("Send reply").await;
    app.wait_for_result(r#""text": "Teal, or ochre""#).await;
    app.wait_for_result(r#""model": "small""#).await;
    assert!(holds(&desktop.data_dir(), &endpoint.url()) && !holds(&desktop.data_dir(), KEY));
}

#[tokio::test]
async fn without_a_keyring_a_variable_holds_the_key_and_a_refusal_says_why() {
    let endpoint = Endpoint::start().await;
    let env = vec![("MODEL_KEY".to_owned(), KEY.to_owned())];
    let options = DesktopOptions { keyring: Keyring::Absent, env, ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let app = desktop.launch().await;
    set_up_a_model_in_the_dialog(&app, &endpoint, KEY).await;
    app.wait_in("dialog [role=alert]", "${env:NAME}").await;
    app.fill("API key", &format!("${{env:MODEL_KEY}}{}", Key::Enter)).await;

    app.click("Draft").await;
    let asked = endpoint.next().await;
    assert_eq!(asked.authorization, Some(format!("Bearer {KEY}")));
    asked.respond("404 Not Found", &json!({ "error": { "message": "No model tiny" } })).await;

    app.wait_in("dialog [role=alert]", "No model tiny").await;
    app.click("Change the model").await;
    app.click("Remove model").await;
    app.wait_for_question("set up a model here or in Settings").await;
}

/// The sample waits for as long as that takes. server-everything gives up after a minute.
async fn set_up_a_model_in_the_dialog(app: &App<'_>, endpoint: &Endpoint, key: &str) {
    app.try_sample().await;
    app.click("draft-notes").await;
    app.start_run().await;
    app.click("Set up a model").await;
    save_model(app, endpoint, key).await;
}

async fn ask_for_a_colour(app: &App<'_>) {
    app.call("trigger-sampling-request", &[("prompt", "Name a colour")]).await;
    app.wait_for_question("Name a colour").await;
}

async fn save_model(app: &App<'_>, endpoint: &Endpoint, key: &str) {
    app.fill("Model URL", &endpoint.url()).await;
    app.fill("Model name", "tiny").await;
    app.fill("API key", key).await;
    app.click("Save model").await;
}
