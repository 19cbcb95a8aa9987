//! Rules: made in the approval dialog, and listed in their own view.

use serde_json::Value;
use taskwatch_testkit::{FastMcpOptions, HttpServer};

use crate::support::Desktop;

#[tokio::test]
async fn a_rule_answers_with_no_dialog_shows_in_the_timeline_and_stops_once_removed() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_url_server("greeter", &server.url()).await;
    app.call("greet", &[]).await;
    app.fill("name", "Ada").await;
    app.click("Answer this way again").await;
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
    let rule = app.library("rules").await[0]["id"].as_str().unwrap()[..8].to_owned();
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
