//! The approval dialog: every kind of question, and the rules that keep an answer deliberate.

use fantoccini::key::Key;
use serde_json::{Value, json};
use taskwatch_testkit::Port;

use crate::browser::Browser;
use crate::support::{Desktop, DesktopOptions};

#[tokio::test]
async fn a_form_with_every_type_of_field_is_checked_and_sent_as_typed_values() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.call("trigger-elicitation-request", &[]).await;
    app.wait_for_question("Please provide inputs").await;

    app.fill("String required", "Some name").await;
    app.click("Boolean").await;
    app.fill("String with email format", "nobody").await;
    app.fill("String with uri format", "https://example.com/").await;
    app.fill("String with date format", "2001-02-03").await;
    app.fill("Integer", "120").await;
    app.wait_for_question("Enter a whole number from 1 to 100.").await;
    app.click("Approve").await;
    app.wait_for_question("Enter an email address.").await;

    app.fill("String with email format", "nobody@example.com").await;
    app.fill("Integer", "7").await;
    app.fill("Number in range 1-1000", "").await;
    app.choose("Untitled Single Select Enum", "Joey").await;
    app.click("Piano").await;
    app.choose("Titled Single Select Enum", "Wonder Woman").await;
    app.click("Tuna").await;
    app.click("Trout").await;
    app.choose("Legacy Titled Single Select Enum", "Birds").await;
    app.click("Approve").await;

    app.wait_for_result("Raw result:").await;
    let shown = app.text_of(".result-block").await;
    let received: Value = serde_json::from_str(shown.split_once("Raw result:").unwrap().1).unwrap();
    let content = json!({
        "name": "Some name",
        "check": true,
        "firstLine": "It was a dark and stormy night.",
        "email": "nobody@example.com",
        "homepage": "https://example.com/",
        "birthdate": "2001-02-03",
        "integer": 7,
        "untitledSingleSelectEnum": "Joey",
        "untitledMultipleSelectEnum": ["Guitar", "Piano"],
        "titledSingleSelectEnum": "hero-3",
        "titledMultipleSelectEnum": ["fish-3"],
        "legacyTitledEnum": "pet-3",
    });
    assert_eq!(received, json!({ "action": "accept", "content": content }));
}

#[tokio::test]
async fn an_address_is_opened_only_on_a_click() {
    let browser = Browser::new();
    let env = browser.env();
    let desktop = Desktop::start_with(DesktopOptions { env, ..Default::default() }).await;
    let port = Port::reserve();
    let url = format!("http://127.0.0.1:{}/sign-in?next=1", port.number());
    let app = desktop.launch().await;
    app.add_everything().await;
    app.call("trigger-url-elicitation", &[("url", &url)]).await;

    app.wait_for_question(&url).await;
    app.wait_for_question("This address is plain HTTP").await;
    assert_eq!(app.text_of(".address strong").await, "127.0.0.1");
    app.find("button", "Continue").await;
    assert_eq!(browser.opened(), None);
    app.click("Open in browser").await;
    assert_eq!(browser.wait_until_opened().await, url);
    app.click("Continue").await;

    app.wait_for_result("User completed the URL elicitation flow").await;
}

#[tokio::test]
async fn keys_and_clicks_meant_for_something_else_answer_nothing() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    // A click that lands on Approve in the instant that the dialog appears.
    let ambush = "new MutationObserver((_, observer) => {
        const approve = document.querySelector('dialog:has(.asker) .primary');
        if (approve) { approve.click(); observer.disconnect(); }
    }).observe(document.body, { childList: true, subtree: true })";
    app.eval(ambush, Value::Null).await;
    app.start_run().await;

    app.find("button", "Approve").await;
    app.press(Key::Enter).await;
    app.press(Key::Space).await;
    app.fill("First rollout step", &format!("55{}", Key::Enter)).await;

    app.click("Decline").await;
    app.wait_for_result("You declined, so 2.4.0 was not published.").await;
}

#[tokio::test]
async fn the_list_of_a_choice_neither_closes_the_question_nor_puts_its_buttons_off() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    app.start_run().await;
    let watch = "window.seen = [];
        new MutationObserver(() => seen.push('dimmed')).observe(arguments[0], { attributes: true })";
    app.eval(watch, json!(app.find("button", "Approve").await)).await;

    app.point_at("[role=combobox]", "Channel").await;
    for keys in [&["Escape"][..], &["Down", "Return"]] {
        desktop.input(&["click", "1"]);
        app.wait_for_count("[role=option]:focus", 1).await;
        app.keys(keys).await;
        app.wait_for_count("dialog[open] [role=combobox][aria-expanded=false]:focus", 1).await;
    }

    assert_eq!(app.eval("return seen", Value::Null).await, json!([]));
    app.click("Approve").await;
    app.wait_for_result("Published 2.4.0 to beta").await;
}
