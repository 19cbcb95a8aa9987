//! The approval dialog: every kind of question, and the rules that keep an answer deliberate.

use std::fs;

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
async fn after_a_visit_that_a_call_requires_the_person_retries_or_cancels() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    let require_a_visit = async |url| {
        app.new_run("trigger-url-elicitation").await;
        app.fill("url", url).await;
        app.click("errorPath").await;
        app.start_run().await;
        app.wait_for_question("It sends you to").await;
    };

    require_a_visit("https://first.invalid/").await;
    app.click("Cancel request").await;
    app.wait_for_state("Cancelled").await;

    require_a_visit("https://second.invalid/").await;
    app.click("Continue").await;
    app.wait_in(".address", "https://second.invalid/").await;
    app.click("Continue").await;
    app.wait_for_result("User completed the URL elicitation flow").await;
}

#[tokio::test]
async fn folders_are_refused_or_saved_and_saved_ones_answer_without_asking() {
    let desktop = Desktop::start().await;
    let folder = desktop.home().join("shop");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("LICENSE.md"), "").unwrap();
    let found = format!("1 licence file in {}", folder.display());
    let app = desktop.launch().await;
    app.try_sample().await;
    app.click("scan-licences").await;
    app.start_run().await;
    app.click("Share nothing").await;
    app.wait_for_state("Tool error").await;
    app.wait_in(".detail", "No folder was shared").await;

    app.call("scan-licences", &[]).await;
    app.click("Add folder…").await;
    desktop.pick_folder(&folder).await;
    app.click("Save for this server").await;
    app.wait_for_result(&found).await;

    app.call("scan-licences", &[]).await;
    app.wait_for_result(&found).await;
    app.click("sample").await;
    app.click("Roots").await;
    app.wait_in(".folders", folder.to_str().unwrap()).await;
}

#[tokio::test]
async fn questions_queue_and_later_keeps_what_was_typed() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    app.click("draft-notes").await;
    app.start_run().await;
    app.fill("Your reply", "Half a thought").await;
    app.press(Key::Escape).await;
    app.wait_for_count("dialog", 0).await;
    app.wait_for_state("Needs you").await;

    app.call("open-dashboard", &[]).await;
    app.wait_for_question("2 of 2").await;
    app.click("Previous question").await;
    assert_eq!(app.value_of("Your reply").await, "Half a thought");
    app.click("Send reply").await;

    app.wait_for_question("Open the releases dashboard").await;
    app.click("Decline").await;
    app.wait_for_result("You declined to open").await;
    app.open_run("draft-notes").await;
    app.wait_for_result("Half a thought").await;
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
async fn the_click_that_raises_the_window_answers_nothing() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    app.start_run().await;
    let approve = app.find("button", "Approve").await;

    // In the page, so that a busy machine cannot put a pause between the focus and the click.
    let raise = "return (async ([approve]) => {
        dispatchEvent(new Event('focus'));
        await Promise.resolve();
        approve.click();
    })(arguments)";
    app.eval(raise, json!(approve)).await;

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

#[tokio::test]
async fn a_question_waits_for_another_dialog_to_close() {
    let desktop = Desktop::start().await;
    let go = desktop.home().join("go");
    let app = desktop.launch().await;
    app.add_odd_server().await;
    app.call("ask_when_there", &[("path", go.to_str().unwrap())]).await;
    app.click("Add server").await;

    fs::write(go, "").unwrap();
    app.wait_for_state("Needs you").await;
    app.fill("Name", "undisturbed").await;
    assert_eq!(app.count("dialog").await, 1);

    app.click("Close").await;
    app.wait_for_question("Go on?").await;
    app.click("No").await;
    app.wait_for_result("{'go': False}").await;
}

#[tokio::test]
async fn a_question_that_is_withdrawn_or_answered_elsewhere_closes_with_the_reason() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    app.click("draft-notes").await;
    app.start_run().await;
    app.wait_for_question("Write release notes").await;

    app.execute(json!({ "type": "cancelRun", "run": app.oldest_input().await["run"] })).await;

    app.wait_for_count("dialog", 0).await;
    app.wait_in(".notices", "The question was withdrawn. The run").await;

    app.call("open-dashboard", &[]).await;
    app.wait_for_question("Open the releases dashboard").await;
    let input = app.oldest_input().await["id"].take();

    app.execute(json!({ "type": "answer", "input": input, "answer": { "type": "decline" } })).await;

    app.wait_for_count("dialog", 0).await;
    app.wait_in(".notices", "The question was answered elsewhere.").await;
}

#[tokio::test]
async fn a_question_that_two_runs_could_own_names_both() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything_that_may_ask_for_any_run().await;
    app.call("trigger-long-running-operation", &[("duration", "600")]).await;
    app.wait_for_state("Working").await;
    app.call("trigger-sampling-request", &[("prompt", "Whose is this?")]).await;

    app.wait_for_question("It did not say which of these runs is asking").await;
    app.wait_for_question("trigger-long-running-operation · duration 600").await;
    app.wait_for_question("trigger-sampling-request · prompt Whose is this?").await;
    app.fill("Your reply", "Mine").await;
    app.click("Send reply").await;

    app.wait_for_result("\"text\": \"Mine\"").await;
}

#[tokio::test]
async fn a_host_in_punycode_is_warned_of() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.call("trigger-url-elicitation", &[("url", "https://xn--exmple-4nf.invalid/")]).await;
    app.wait_for_question("This host is written in punycode").await;
}

#[tokio::test]
async fn a_question_waits_while_the_person_types() {
    let desktop = Desktop::start().await;
    let go = desktop.home().join("go");
    let app = desktop.launch().await;
    app.add_odd_server().await;
    app.call("ask_when_there", &[("path", go.to_str().unwrap())]).await;
    app.fill("Search runs", "ask").await;
    // In the page, so that a busy machine cannot put a pause between two keys.
    let type_on =
        "window.typing = setInterval(() => document.dispatchEvent(new Event('input')), 50)";
    app.eval(type_on, Value::Null).await;

    fs::write(go, "").unwrap();
    app.wait_for_state("Needs you").await;
    app.find("button", "Review").await;
    assert_eq!(app.count("dialog").await, 0);

    app.eval("clearInterval(window.typing)", Value::Null).await;
    app.wait_for_question("Go on?").await;
}
