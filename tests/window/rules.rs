//! Rules: made in the approval dialog, listed in their own view, and never made by accident.

use serde_json::{Value, json};
use taskwatch_testkit::{FastMcpOptions, HttpServer};

use crate::support::{App, Desktop};

const REMEMBER: &str = "Answer this way again";

#[tokio::test]
async fn a_rule_answers_with_no_dialog_shows_in_the_timeline_and_stops_once_removed() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_url_server("greeter", &server.url()).await;
    app.call("greet", &[]).await;
    app.fill("name", "Ada").await;
    app.click(REMEMBER).await;
    app.choose("For how long", "until removed").await;
    app.click("Approve").await;
    app.wait_for_result("Hello, Ada").await;
    app.sigkill();

    let app = desktop.launch().await;
    let watch = "window.asked = false; new MutationObserver(() => {
        window.asked ||= document.querySelector('.asker') !== null;
    }).observe(document.body, { childList: true, subtree: true })";
    app.eval(watch, Value::Null).await;
    app.call("greet", &[]).await;
    app.wait_for_result("Hello, Ada").await;
    assert_eq!(app.eval("return window.asked", Value::Null).await, false);
    app.click("Timeline").await;
    let rule = rules(&app).await[0]["id"].as_str().unwrap()[..8].to_owned();
    app.wait_in(".timeline", &format!("The rule {rule} answered")).await;

    app.click("Rules").await;
    app.wait_in(".rule", "What is your name?").await;
    app.wait_in(".rule", r#"Approve name: "Ada" Server greeter Tool greet Lasts Until removed"#)
        .await;
    app.click("Remove the rule for greet").await;
    app.wait_for_text("To make one, tick “Answer this way again”").await;

    app.click("All runs").await;
    app.call("greet", &[]).await;
    app.wait_for_question("What is your name?").await;
}

#[tokio::test]
async fn a_rule_for_15_minutes_declines_the_same_question_and_no_other() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    app.start_run().await;
    app.click(REMEMBER).await;
    app.click("Decline").await;
    app.wait_for_result("You declined, so 2.4.0").await;

    app.call("prepare-release", &[]).await;
    app.wait_for_result("You declined, so 2.4.0").await;
    app.call("prepare-release", &[("Version", "2.5.0")]).await;
    app.wait_for_question("Publish 2.5.0 to production?").await;

    app.click("Later").await;
    app.click("Rules").await;
    app.wait_in(".rule", "Decline Server sample Tool prepare-release Lasts 1").await;
    let rule = &rules(&app).await[0];
    let time = |key: &str| rule[key].as_i64().unwrap();
    assert_eq!(time("expiresAt") - time("createdAt"), 15 * 60 * 1000);
}

#[tokio::test]
async fn a_rule_shares_the_same_folder_again() {
    let desktop = Desktop::start().await;
    let folder = desktop.home().join("shop");
    std::fs::create_dir(&folder).unwrap();
    let found = format!("in {}", folder.display());
    let app = desktop.launch().await;
    app.try_sample().await;
    app.click("scan-licences").await;
    app.start_run().await;
    app.click("Add folder…").await;
    desktop.pick_folder(&folder).await;
    app.click(REMEMBER).await;
    app.click("Share once").await;
    app.wait_for_result(&found).await;

    app.call("scan-licences", &[]).await;

    app.wait_for_result(&found).await;
    app.click("Rules").await;
    app.wait_in(".rule", &format!("Share 1 folder {}", folder.display())).await;
}

#[tokio::test]
async fn no_rule_is_made_unasked_or_of_a_cancel_or_offered_for_an_address_or_a_reply() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    app.click("scan-licences").await;
    app.start_run().await;
    app.click("Share nothing").await;
    app.wait_for_count("dialog", 0).await;

    app.call("scan-licences", &[]).await;
    app.click(REMEMBER).await;
    app.click("Cancel request").await;
    app.wait_for_count("dialog", 0).await;
    assert_eq!(rules(&app).await, json!([]));

    for (tool, question) in [("open-dashboard", "Open the releases"), ("draft-notes", "Write")] {
        app.call(tool, &[]).await;
        app.wait_for_question(question).await;
        assert!(!app.text_of("dialog").await.contains(REMEMBER), "{tool}");
        app.click("Decline").await;
        app.wait_for_count("dialog", 0).await;
    }
}

#[tokio::test]
async fn no_rule_is_offered_for_a_form_that_two_runs_could_own() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything_that_may_ask_for_any_run().await;
    app.call("trigger-long-running-operation", &[("duration", "600")]).await;
    app.wait_for_state("Working").await;

    app.call("trigger-elicitation-request", &[]).await;

    app.wait_for_question("It did not say which of these runs is asking").await;
    assert!(!app.text_of("dialog").await.contains(REMEMBER));
}

#[tokio::test]
async fn a_rule_lapses_when_its_server_becomes_another() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.call("trigger-elicitation-request", &[]).await;
    app.click(REMEMBER).await;
    app.click("Decline").await;
    app.click("Rules").await;
    app.wait_for_count(".rule", 1).await;

    app.click("everything").await;
    app.click("Edit").await;
    app.click("Advanced").await;
    app.fill("Tenant", "another account").await;
    app.click("Save").await;

    app.call("trigger-elicitation-request", &[]).await;
    app.wait_for_question("Please provide inputs").await;
    app.click("Later").await;
    app.click("Rules").await;
    app.wait_for_text("No rules").await;
}

async fn rules(app: &App<'_>) -> Value {
    app.library("rules").await
}
