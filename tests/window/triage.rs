//! Going through what went wrong and what waits: marks, selections, menus and what a row says.

use std::fs;

use serde_json::{Value, json};

use crate::backdating::{backdate, past};
use crate::overview::three_runs;
use crate::steps::with_sample;
use crate::support::{Cli, Desktop};

#[tokio::test]
async fn what_went_wrong_is_new_until_it_is_opened_or_marked_and_that_is_kept() {
    let desktop = Desktop::start().await;
    let (app, _cli) = with_sample(&desktop).await;
    let wrong = |id| (id, "prepare-release", json!({ "version": "2" }));
    let runs = [wrong("one"), ("good", "backfill", json!({ "seconds": 0 })), wrong("two")];
    app.start_elsewhere("sample", &runs).await;
    app.start_elsewhere("sample", &[("failed", "flaky-migration", json!({}))]).await;

    app.click("Went wrong 3 new").await;
    app.wait_for_rows(&["failed", "two", "one"]).await;
    app.wait_for_count(".run-row .unseen", 3).await;
    app.open_run("prepare-release").await;
    app.wait_in(".tool-error", "The tool reported an error").await;
    app.wait_for_count("#run-two .unseen", 0).await;

    app.sigkill();
    let app = desktop.launch().await;
    app.click("Went wrong 2 new").await;
    app.click("Mark all as seen").await;
    app.wait_for_text("Nothing new since you last looked").await;
    app.wait_for_count(".unseen", 0).await;
    app.wait_for_rows(&["failed", "two", "one"]).await;
}

#[tokio::test]
async fn several_runs_are_selected_and_cancelled_or_deleted_together() {
    let desktop = Desktop::start().await;
    let (app, cli) = with_sample(&desktop).await;
    let backfill = |id, seconds: u32| (id, "backfill", json!({ "seconds": seconds }));
    let runs = [
        backfill("a", 0),
        backfill("b", 0),
        backfill("c", 0),
        backfill("d", 600),
        backfill("e", 600),
    ];
    app.start_elsewhere("sample", &runs).await;
    app.wait_for_count(".run-row [aria-label=Completed]", 3).await;
    app.wait_for_rows(&["e", "d", "c", "b", "a"]).await;
    let click = async |key: &str, row: &str| {
        app.point_at(row, "backfill").await;
        desktop.input(&["keydown", key, "click", "1", "keyup", key]);
    };

    app.open_run("backfill").await;
    click("shift", "#run-b").await;
    app.wait_for_text("4 runs selected").await;
    click("ctrl", "#run-c").await;
    app.wait_for_text("3 runs selected").await;
    app.click("Cancel 2 runs…").await;
    app.click("Cancel 2 runs").await;
    cli.run_in_state("d", "cancelled");
    cli.run_in_state("e", "cancelled");

    app.wait_for_count("dialog, .run-row [role=progressbar]", 0).await;
    app.open_run("backfill").await;
    app.keys(&["Down", "shift+Down", "shift+Down", "Delete"]).await;
    app.click("Delete 3 runs").await;
    app.wait_for_rows(&["e", "a"]).await;
    assert_eq!(app.stored_runs("id").await, ["e", "a"]);
}

#[tokio::test]
async fn a_right_click_gives_our_own_menus_and_never_the_browsers() {
    let desktop = Desktop::start().await;
    let (app, _cli) = with_sample(&desktop).await;
    app.start_elsewhere("sample", &three_runs()[..2]).await;
    app.wait_for_text("Failed: Could not lock").await;
    let watch = "window.browsers = 0;
        addEventListener('contextmenu', (it) => { browsers += !it.defaultPrevented; window.last = it.target.tagName })";
    app.eval(watch, Value::Null).await;

    app.right_click(".run-row", "flaky-migration").await;
    app.click("Copy as Markdown").await;
    let copied = app.pasted("### `flaky-migration` on `sample` failed").await;
    assert!(copied.contains("```text\nCould not lock orders"), "{copied}");

    app.right_click("h1", "flaky-migration").await;
    app.wait_for_value("return last", json!("H1")).await;
    app.right_click(".sidebar button", "sample").await;
    app.click("Edit…").await;
    app.wait_in("dialog", "Edit server").await;
    app.keys(&["Escape"]).await;
    app.wait_for_count("dialog", 0).await;

    app.open_run("backfill").await;
    app.keys(&["shift+F10"]).await;
    app.wait_for_count("[role=menu]:focus-within", 1).await;
    app.keys(&["End", "Return"]).await;
    app.wait_in("dialog", "Delete this run? backfill").await;
    app.keys(&["Escape"]).await;
    app.wait_for_count(".run-list:focus", 1).await;
    assert_eq!(app.eval("return browsers", Value::Null).await, 0);

    app.point_at("button", "Delete these runs").await;
    app.wait_in("[role=tooltip]", "Delete these runs").await;
}

#[tokio::test]
async fn a_question_that_comes_while_a_menu_is_open_can_be_answered() {
    let desktop = Desktop::start().await;
    let (app, _cli) = with_sample(&desktop).await;
    let [good, _, asking] = three_runs();
    app.start_elsewhere("sample", &[good]).await;
    app.right_click(".run-row", "backfill").await;
    app.find("[role=menuitem]", "Copy as Markdown").await;

    app.start_elsewhere("sample", &[asking]).await;

    app.click("Decline").await;
    app.wait_for_count("dialog, [role=menu]", 0).await;
}

#[tokio::test]
async fn enter_opens_a_rows_question_with_its_last_steps() {
    let desktop = Desktop::start().await;
    let (app, _cli) = with_sample(&desktop).await;
    app.start_elsewhere("sample", &[("release", "prepare-release", json!({}))]).await;
    app.click("Later").await;

    app.open_run("prepare-release").await;
    app.keys(&["Return"]).await;

    app.wait_in(".last-steps", "Signing the packages").await;
}

#[tokio::test]
async fn a_run_with_no_total_says_how_long_it_usually_takes_and_when_it_is_much_slower() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    app.add_odd_server().await;
    let file = desktop.home().join("there");
    let call = |id| (id, "wait_for", json!({ "path": file }));
    fs::write(&file, "").unwrap();
    app.start_elsewhere("odd", &["a", "b", "c"].map(call)).await;
    for id in ["a", "b", "c"] {
        cli.run_in_state(id, "completed");
    }
    backdate(&desktop, &[("a", past(90.0, 1.0)), ("b", past(80.0, 1.2)), ("c", past(70.0, 1.4))]);
    app.wait_in("#run-c", "Completed: found true, tries 1").await;

    fs::remove_file(&file).unwrap();
    app.start_elsewhere("odd", &[call("slow")]).await;
    app.wait_in("#run-slow", "usually 1s").await;
    app.open_run("wait_for").await;

    app.wait_in(".detail", "Usually takes 1.2s, going by its last 3 good runs.").await;
    app.wait_in(".detail", "Much slower than usual").await;
    app.wait_in("#run-slow", "Much slower than usual").await;
}

#[tokio::test]
async fn notifications_are_set_and_their_command_is_tried_in_the_settings() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.click("Settings").await;
    app.click("Notifications").await;

    app.click("An agent's run goes wrong").await;
    app.choose("Any other run ends", "Never").await;
    app.fill("Command to run for each", "echo no such topic >&2; exit 7").await;
    app.click("Send a test").await;
    app.wait_for_text("The command ended with exit status: 7. no such topic").await;
    app.fill("Command to run for each", "cat > heard").await;
    app.click("Send a test").await;
    app.wait_for_text("The command ran").await;
    app.click("Save command").await;

    let heard: Value =
        serde_json::from_slice(&fs::read(desktop.home().join("heard")).unwrap()).unwrap();
    assert_eq!(heard["event"], "test");
    let wanted = json!({
        "needs": true, "problems": true, "agentsProblems": false, "endsAfter": null,
        "onDesktop": true, "command": "cat > heard",
    });
    app.wait_for_preference("notifications", |saved| *saved == wanted).await;
}
