//! What a person does with a run: cancel it, hand it off, take it up, find it again.

use std::fs;

use serde_json::Value;
use taskwatch_testkit::{FastMcpOptions, HttpServer, eventually};

use crate::support::Desktop;

#[tokio::test]
async fn a_call_and_a_task_are_cancelled() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    app.start_run().await;
    app.click("Later").await;
    app.call("backfill", &[("Seconds", "600")]).await;
    app.wait_in(".now", "of 50000 rows").await;

    for tool in ["backfill", "prepare-release"] {
        app.open_run(tool).await;
        app.click("Cancel run").await;
        app.wait_in("dialog", "Cancel this run?").await;
        app.click("Cancel run").await;
        app.wait_for_state("Cancelled").await;
    }
    app.wait_in(".timeline", "Question withdrawn").await;
}

#[tokio::test]
async fn a_deadline_ends_a_run_and_run_again_keeps_it() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.try_sample().await;
    app.click("backfill").await;
    app.fill("Seconds", "600").await;
    app.click("Advanced").await;
    app.fill("Deadline", "1500ms").await;
    app.fill("Context", r#"{"trace": 7}"#).await;
    app.start_run().await;

    app.wait_for_state("Timed out").await;
    app.more("Edit and run…").await;
    assert_eq!(app.value_of("Deadline").await, "1s 500ms");
    assert_eq!(app.value_of("Context").await, r#"{"trace":7}"#);
}

#[tokio::test]
async fn a_task_is_handed_off_and_resumed_on_another_desktop() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let (reference, done) = (desktop.home().join("handed.json"), desktop.home().join("done"));
    let app = desktop.launch().await;
    app.add_url_server("here", &server.url()).await;
    app.call("wait_for_file", &[("path", done.to_str().unwrap())]).await;
    app.click("Hand off").await;
    desktop.save_as(&reference).await;
    app.wait_in("dialog", reference.to_str().unwrap()).await;
    app.click("Done").await;
    app.wait_for_state("Handed off").await;

    let other_desktop = Desktop::start().await;
    let other = other_desktop.launch().await;
    other.add_url_server("there", &server.url()).await;
    other.command("Resume from file").await;
    other.click("Choose a file…").await;
    other_desktop.pick_file(&reference).await;
    eventually("the file's path", async || {
        other.value_of("Reference file").await.ends_with("handed.json")
    })
    .await;
    other.click("Resume").await;
    other.wait_for_state("Working").await;
    fs::write(&done, "").unwrap();
    other.wait_for_result(&format!("Found {}", done.display())).await;

    app.click("Follow again").await;
    app.wait_for_result(&format!("Found {}", done.display())).await;
    assert_eq!(server.call_count("wait_for_file"), 1);
}

#[tokio::test]
async fn a_task_in_a_child_process_is_handed_off_with_a_warning_and_attached_from_its_list() {
    let desktop = Desktop::start().await;
    let reference = desktop.home().join("handed.json");
    let app = desktop.launch().await;
    app.add_everything().await;
    app.start_ambiguous_research("tides").await;
    app.click("Later").await;
    app.click("Hand off").await;
    desktop.save_as(&reference).await;
    app.wait_in("dialog .callout", "process").await;
    app.click("Done").await;

    let written: Value = serde_json::from_slice(&fs::read(reference).unwrap()).unwrap();
    let task = written["taskId"].as_str().unwrap();
    app.click("everything").await;
    app.more("Attach a task…").await;
    app.click(task).await;
    assert_eq!(app.value_of("Task id").await, task);
    app.click("Attach").await;

    app.wait_in(".timeline", &format!("Following the task {task}")).await;
    assert_eq!(app.count(".run-row").await, 1);
}
