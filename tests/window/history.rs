//! Finding runs again, and getting rid of them.

use fantoccini::key::Key;
use serde_json::json;
use taskwatch_testkit::eventually;

use crate::support::{App, Desktop};

/// Two servers, with one run that stays live and then four that have ended.
async fn with_history(desktop: &Desktop) -> App<'_> {
    let app = desktop.launch().await;
    app.add_sample().await;
    app.add_everything().await;
    let live = ("live", "backfill", json!({ "rows": 4242, "seconds": 3600 }));
    let failing = ("failed", "flaky-migration", json!({ "table": "orders" }));
    app.start_elsewhere("sample", &[live, failing]).await;
    app.wait_in(".sidebar", "Active 1 Went wrong 1 new All runs 2").await;
    for run in [
        ("sum", "get-sum", json!({ "a": 4000, "b": 242 })),
        ("pear", "echo", json!({ "message": "ripe pear" })),
        ("plum", "echo", json!({ "message": "ripe plum" })),
    ] {
        let row = format!("#run-{}", run.0);
        app.start_elsewhere("everything", &[run]).await;
        app.wait_in(&row, "Completed").await;
    }
    app.click("All runs").await;
    app.wait_for_rows(&["live", "plum", "pear", "sum", "failed"]).await;
    app
}

#[tokio::test]
async fn runs_are_found_by_tool_argument_and_result_and_filtered_by_state_and_server() {
    let desktop = Desktop::start().await;
    let app = with_history(&desktop).await;

    app.fill("Search runs", "flaky").await;
    app.wait_for_rows(&["failed"]).await;
    app.fill("Search runs", "PEAR ripe").await;
    app.wait_for_rows(&["pear"]).await;
    // An argument of the live run, and only the result of the other.
    app.fill("Search runs", "4242").await;
    app.wait_for_rows(&["live", "sum"]).await;
    app.start_elsewhere("everything", &[("late", "echo", json!({ "message": "4242" }))]).await;
    app.wait_for_rows(&["live", "late", "sum"]).await;
    app.fill("Search runs", "\"% OR *").await;
    app.wait_for_text("No runs match").await;

    app.click("Clear filters").await;
    app.choose("Filter by server", "sample").await;
    app.wait_for_rows(&["live", "failed"]).await;
    app.toggle_states(&["Failed"]).await;
    app.wait_for_rows(&["failed"]).await;
    assert_eq!(app.text_of(".filter.chosen").await, "Failed sample");
    app.start_elsewhere("sample", &[("bad", "prepare-release", json!({ "version": "2" }))]).await;
    app.toggle_states(&["Tool error"]).await;
    app.wait_for_rows(&["bad", "failed"]).await;
    app.toggle_states(&["Failed"]).await;
    app.wait_for_rows(&["bad"]).await;
    app.choose("Filter by server", "Any server").await;
    app.toggle_states(&["Any state", "Completed"]).await;
    app.wait_for_rows(&["late", "plum", "pear", "sum"]).await;
    app.click("Active").await;
    app.wait_for_rows(&["live"]).await;
}

#[tokio::test]
async fn one_run_and_then_all_that_are_shown_are_deleted_after_a_question() {
    let desktop = Desktop::start().await;
    let app = with_history(&desktop).await;

    app.open_run("get-sum").await;
    app.press(Key::Delete).await;
    app.wait_in("dialog", "Delete this run? get-sum").await;
    app.click("Keep").await;
    assert_eq!(app.stored_runs("id").await.len(), 5);
    app.more("Delete…").await;
    app.click("Delete").await;
    app.wait_for_rows(&["live", "plum", "pear", "failed"]).await;
    app.wait_for_text("No run selected").await;

    app.fill("Search runs", "ripe").await;
    app.wait_for_rows(&["plum", "pear"]).await;
    app.open_run("echo").await;
    app.click("Delete these runs").await;
    app.wait_in("dialog", "Delete 2 runs?").await;
    app.click("Delete").await;
    app.wait_for_text("No runs match").await;
    app.wait_for_text("No run selected").await;
    assert_eq!(app.stored_runs("id").await, ["failed", "live"]);

    app.click("Clear search").await;
    app.click("Delete these runs").await;
    app.wait_in("dialog", "Delete 1 run? The whole history is deleted.").await;
    app.click("Delete").await;
    app.wait_for_rows(&["live"]).await;
    assert_eq!(app.stored_runs("id").await, ["live"]);
}

#[tokio::test]
async fn a_retention_limit_deletes_at_once_but_never_a_live_run() {
    let desktop = Desktop::start().await;
    let app = with_history(&desktop).await;
    app.click("Settings").await;
    app.fill("Runs to keep", "1,000").await;
    app.click("Apply limit").await;
    app.wait_for_text("Runs to keep: write a whole number").await;
    assert_eq!(app.stored_runs("id").await.len(), 5);

    app.fill("Runs to keep", "2").await;
    app.fill("Days to keep", "30").await;
    app.click("Apply limit").await;
    app.wait_for_text("Keeping the last 2 ended runs for 30 days.").await;
    app.wait_for_rows(&["live", "plum", "pear"]).await;
    app.click("Close").await;

    app.find(".run-row", "echo message ripe pear").await.click().await.unwrap();
    app.wait_for_result("ripe pear").await;
    app.start_elsewhere("everything", &[("fig", "echo", json!({ "message": "fig" }))]).await;
    app.wait_in("#run-fig", "Completed").await;
    app.set_preference("retention", json!({ "runs": 2 })).await;
    app.wait_for_text("No run selected").await;
    app.wait_for_rows(&["live", "fig", "plum"]).await;
}

#[tokio::test]
async fn a_long_history_is_paged_searched_and_walked_by_keyboard_after_a_reload() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    let waiting = json!({ "duration": 3600, "steps": 1 });
    app.start_elsewhere("everything", &[("live", "trigger-long-running-operation", waiting)]).await;
    let names: Vec<_> = (100..230).map(|number| format!("n{number}")).collect();
    let echoes = names.iter().map(|name| (name.as_str(), "echo", json!({ "message": name })));
    app.start_elsewhere("everything", &echoes.collect::<Vec<_>>()).await;
    app.wait_in(".sidebar", "Active 1 Went wrong All runs 131").await;

    app.reload().await;

    app.wait_in(".run-list", "Echo: n229").await;
    assert!(app.count(".run-row").await < 50);
    app.open_run("echo").await;
    eventually("the oldest run", async || {
        app.press(Key::End).await;
        app.text_of("[role=tabpanel]").await.contains("Echo: n100")
    })
    .await;
    app.press(Key::Up).await;
    app.wait_for_result("Echo: n101").await;

    // A deletion keeps the place, and so do the arrow keys.
    app.press(Key::Delete).await;
    app.click("Delete").await;
    app.wait_for_count("#run-n101", 0).await;
    app.press(Key::Up).await;
    app.wait_for_result("Echo: n102").await;

    app.fill("Search runs", "n17").await;
    app.wait_for_count(".run-row", 10).await;
    app.fill("Search runs", "n9").await;
    app.wait_for_text("No runs match").await;
    // The live run is older than a whole page of matches.
    app.fill("Search runs", "everything").await;
    app.wait_in(".run-list", "Active trigger-long-running-operation").await;
}
