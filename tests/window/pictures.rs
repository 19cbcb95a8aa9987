//! A busy window, which has to fit at every size. `scripts/screenshots` keeps its pictures.

use std::env;
use std::path::Path;

use serde_json::json;

use crate::support::{App, Desktop, DesktopOptions, Theme};

#[tokio::test]
async fn a_busy_window_fits_at_its_first_size() {
    let desktop = Desktop::start().await;
    let app = make_busy(&desktop).await;

    assert_fits(&app).await;
    keep(&app, "window.png").await;
}

#[tokio::test]
async fn the_dark_window_and_its_approval_fit_at_the_smallest_size() {
    let options = DesktopOptions { theme: Theme::Dark, ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let app = make_busy(&desktop).await;
    app.click("Review").await;
    app.find("button", "Approve").await;
    keep(&app, "approval.png").await;

    desktop.on_window("windowsize", &["300", "200"]);
    app.wait_for_value("return [innerWidth, innerHeight]", json!([900, 600])).await;

    assert_fits(&app).await;
    app.click("Later").await;
    assert_fits(&app).await;
    app.click("New run").await;
    app.find("button", "Start run").await;
    assert_fits(&app).await;
}

#[tokio::test]
async fn a_held_call_and_its_policy_fit_at_the_smallest_size() {
    let options = DesktopOptions { theme: Theme::Dark, ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let app = desktop.launch().await;
    app.add_sample().await;
    app.click("All runs").await;
    app.hold_calls().await;
    app.arrive_as_agent_in("claude-code", "/srv/shop".as_ref()).await;
    for (id, rows) in [("first", 500), ("second", 80_000), ("third", 500)] {
        app.call_as_agent(id, "backfill", &json!({ "rows": rows, "seconds": 0 })).await;
        app.wait_for_question(&format!("rows {rows}")).await;
        if id != "third" {
            app.click("Approve").await;
            app.wait_for_count("dialog", 0).await;
        }
    }
    app.click("Allow backfill from now on, for calls like this").await;
    app.wait_for_question("This would have allowed 2 of its last 3 calls.").await;
    if let Some(folder) = env::var_os("TASKWATCH_SCREENSHOTS") {
        app.find("button", "Approve").await;
        app.screenshot(Path::new(&folder).join("held-call.png")).await;
    }

    desktop.on_window("windowsize", &["300", "200"]);
    app.wait_for_value("return [innerWidth, innerHeight]", json!([900, 600])).await;
    assert_fits(&app).await;
}

/// Runs in many states, with a release that has lived through a kill and waits for approval.
async fn make_busy(desktop: &Desktop) -> App<'_> {
    let app = desktop.launch().await;
    app.try_sample().await;
    app.fill("Version", "2.4").await;
    app.start_run().await;
    app.wait_for_state("Tool error").await;
    app.call("flaky-migration", &[]).await;
    app.call("backfill", &[("Rows", "48112"), ("Seconds", "2")]).await;
    app.click("More actions").await;
    app.click("Save call…").await;
    app.fill("Name", "Backfill orders").await;
    app.click("Save").await;
    app.call("draft-notes", &[]).await;
    app.fill("Your reply", "Starts faster, and has a dark theme.").await;
    app.click("Send reply").await;
    app.call("prepare-release", &[]).await;
    app.click("Later").await;

    app.sigkill();
    let app = desktop.launch().await;

    app.click("Later").await;
    app.add_everything().await;
    app.call("trigger-long-running-operation", &[("duration", "90"), ("steps", "90")]).await;
    app.click("sample").await;
    app.call("scan-licences", &[]).await;
    app.click("Later").await;
    app.call("backfill", &[("Rows", "80000"), ("Seconds", "30")]).await;
    app.click("All runs").await;
    app.open_run("prepare-release").await;
    app.wait_in(".timeline", "Resumed").await;
    app
}

async fn assert_fits(app: &App<'_>) {
    assert_eq!(app.misfits().await, Vec::<String>::new());
}

async fn keep(app: &App<'_>, name: &str) {
    if let Some(folder) = env::var_os("TASKWATCH_SCREENSHOTS") {
        let well_along = "return [...document.querySelectorAll('[role=progressbar]')].some((bar) => bar.ariaValueNow > 60)";
        app.wait_for_value(well_along, json!(true)).await;
        app.screenshot(Path::new(&folder).join(name)).await;
    }
}
