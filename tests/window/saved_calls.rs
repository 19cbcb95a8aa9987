//! Calls that are saved, and started again with one click.

use fantoccini::key::Key;
use serde_json::{Value, json};
use taskwatch_testkit::{FastMcpOptions, HttpServer};

use crate::support::{App, Desktop};

/// The arguments of every run, newest first.
async fn calls(app: &App<'_>) -> Vec<Value> {
    app.stored_runs("argumentsPreview").await
}

#[tokio::test]
async fn a_call_saved_in_new_run_outlives_a_kill_and_a_double_click_starts_it_once() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    app.click("backfill").await;
    app.fill("Rows", "77").await;
    app.fill("Seconds", "0").await;
    app.click("Save call…").await;
    app.wait_in("dialog", "Save this call").await;
    app.keys(&["Escape"]).await;
    app.wait_for_count("dialog", 1).await;
    app.click("Save call…").await;
    app.fill("Name", "<b>Nightly</b>").await;
    app.click("Save").await;
    app.wait_in(".saved-call", "<b>Nightly</b>").await;
    assert_eq!(app.value_of("Rows").await, "77");
    assert_eq!(calls(&app).await.len(), 0);

    app.sigkill();
    let app = desktop.launch().await;

    let name = "Start <b>Nightly</b>";
    app.point_at("button", name).await;
    desktop.input(&["click", "--repeat", "2", "--delay", "150", "1"]);
    app.wait_for_result("Backfilled 77 rows.").await;
    app.wait_in(".sidebar", "Active Went wrong All runs 1 ").await;
    let start = app.find("button", name).await;
    app.eval("arguments[0].click(); arguments[0].click()", json!(start)).await;
    app.wait_in(".sidebar", "Active Went wrong All runs 2 ").await;
    assert_eq!(calls(&app).await, ["rows 77, seconds 0"; 2]);
}

#[tokio::test]
async fn a_call_saved_from_a_run_keeps_its_digits_and_is_replaced_by_name_and_removed() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    for (number, button) in [("1", "Save"), ("9007199254740993", "Replace")] {
        app.call("get-sum", &[("a", number), ("b", "0")]).await;
        app.wait_for_state("Completed").await;
        app.more("Save call…").await;
        app.fill("Name", "Total").await;
        app.click(button).await;
        app.wait_for_count("dialog", 0).await;
    }
    app.wait_for_count(".saved-call", 1).await;

    app.click("Commands").await;
    app.fill("Find a command", "total").await;
    app.click("Start Total").await;
    app.wait_for_count(".run-row", 3).await;
    assert_eq!(calls(&app).await[0], "a 9007199254740993, b 0");

    reveal_buttons(&app, "Total").await;
    app.click("Remove Total").await;
    app.wait_in("dialog", "9007199254740993").await;
    app.click("Remove").await;
    app.wait_until_gone("Saved calls").await;
    assert_eq!(calls(&app).await.len(), 3);
}

#[tokio::test]
async fn a_saved_call_is_renamed_and_stays_the_same_call() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    app.click("backfill").await;
    app.fill("Rows", "77").await;
    app.click("Advanced").await;
    app.fill("Deadline", "5m").await;
    app.fill("Context", "9007199254740993").await;
    app.choose("Run as a task", "Never").await;
    save_as(&app, "First").await;
    save_as(&app, "Second one").await;
    app.click("Close").await;
    let mut wanted = app.library("savedCalls").await;

    rename(&app, "First", &format!("Unmeant{}", Key::Escape)).await;
    app.wait_for_count("[aria-label='Rename First']:focus", 1).await;
    rename(&app, "First", &format!("Second  one{}", Key::Enter)).await;
    app.wait_in(".notices", "Another saved call has this name.").await;
    app.fill("New name for First", &format!(" {}", Key::Enter)).await;
    app.wait_in(".notices", "Give the call a name.").await;
    app.fill("New name for First", &format!("Nightly{}", Key::Enter)).await;

    app.wait_for_count("[aria-label='Rename Nightly']:focus", 1).await;
    wanted[0]["name"] = json!("Nightly");
    assert_eq!(app.library("savedCalls").await, wanted);
    assert_eq!(calls(&app).await.len(), 0);
}

#[tokio::test]
async fn a_call_with_a_secret_header_is_renamed_and_still_starts() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_url_server("ci", &server.url()).await;
    app.new_run("echo").await;
    app.fill("text", "still here").await;
    app.click("Advanced").await;
    app.click("Add header").await;
    app.fill("Header 1 name", "X-Api-Key").await;
    app.fill("Header 1 value", "tangerine-4f1c9a77").await;
    save_as(&app, "Locked").await;
    app.click("Close").await;

    rename(&app, "Locked", &format!("Other{}", Key::Enter)).await;

    app.wait_in(".saved-call", "Other").await;
    app.click("All runs").await;
    app.click("Start Other").await;
    app.wait_for_result("still here").await;
}

/// From New run, which stays open.
async fn save_as(app: &App<'_>, name: &str) {
    app.click("Save call…").await;
    app.fill("Name", name).await;
    app.click("Save").await;
    app.wait_in(".saved-call", name).await;
    app.wait_for_count("dialog", 1).await;
}

async fn rename(app: &App<'_>, name: &str, keys: &str) {
    reveal_buttons(app, name).await;
    app.click(&format!("Rename {name}")).await;
    app.fill(&format!("New name for {name}"), keys).await;
}

async fn reveal_buttons(app: &App<'_>, name: &str) {
    app.point_at("button", &format!("Start {name}")).await;
    let opacities = format!(
        "return [...document.querySelectorAll('.saved-call .icon[aria-label$={name}]')]
            .map((it) => getComputedStyle(it).opacity)"
    );
    app.wait_for_value(&opacities, json!(["1", "1"])).await;
}
