//! Calls that are saved, and started again with one click.

use serde_json::{Value, json};

use crate::support::{App, Desktop};

/// The arguments of every run, newest first.
async fn calls(app: &App<'_>) -> Vec<Value> {
    let runs = app.execute(json!({ "type": "listRuns", "filter": { "states": [] } })).await;
    runs.as_array().unwrap().iter().map(|run| run["argumentsPreview"].clone()).collect()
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
    app.wait_in(".sidebar", "Active All runs 1 ").await;
    let start = app.find("button", name).await;
    app.eval("arguments[0].click(); arguments[0].click()", json!(start)).await;
    app.wait_in(".sidebar", "Active All runs 2 ").await;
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
        app.click("More actions").await;
        app.click("Save call…").await;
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

    app.point_at("button", "Start Total").await;
    app.click("Remove Total").await;
    app.wait_in("dialog", "9007199254740993").await;
    app.click("Remove").await;
    app.wait_until_gone("Saved calls").await;
    assert_eq!(calls(&app).await.len(), 3);
}
