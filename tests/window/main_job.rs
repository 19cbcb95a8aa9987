//! The main job: watch a tool, answer its question, lose the app, reopen it and finish.

use std::fs;

use serde_json::Value;
use taskwatch_testkit::{FastMcpOptions, HttpServer, eventually, filesystem_stdio};

use crate::support::{App, Desktop, DesktopOptions, DisplayServer};

#[tokio::test]
async fn the_sample_release_survives_a_kill_while_its_approval_is_open() {
    release_through_a_kill(Desktop::start().await).await;
}

#[tokio::test]
async fn the_sample_release_survives_a_kill_on_wayland() {
    let options = DesktopOptions { display_server: DisplayServer::Wayland, ..Default::default() };
    release_through_a_kill(Desktop::start_with(options).await).await;
}

async fn release_through_a_kill(desktop: Desktop) {
    let app = desktop.launch().await;
    app.click("Try the sample").await;
    app.click("Start run").await;
    app.wait_for_question("Publish 2.4.0 to production?").await;
    app.wait_in(".facts", "If you quit Resumes").await;

    app.sigkill();
    let app = desktop.launch().await;

    app.wait_for_question("Publish 2.4.0 to production?").await;
    app.wait_for_text("Resumed 1 run: 1 is live.").await;
    app.choose("Channel", "Beta").await;
    app.click("Approve").await;
    app.wait_for_result("Published 2.4.0 to beta, starting with 10% of users").await;
    app.click("Timeline").await;
    app.wait_in(".timeline", "Taskwatch was closed for").await;
    assert_eq!(app.text_of(".timeline").await.matches("Asked:").count(), 1);
    // The sample server makes a file for every call that it gets.
    assert_eq!(fs::read_dir(desktop.data_dir().join("sample-tasks")).unwrap().count(), 1);
}

#[tokio::test]
async fn the_sample_scan_reads_a_folder_picked_in_the_native_dialog() {
    let desktop = Desktop::start().await;
    let folder = desktop.home().join("shop");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("LICENSE.md"), "").unwrap();
    let app = desktop.launch().await;
    app.try_sample().await;
    app.click("scan-licences").await;
    app.start_run().await;

    app.wait_for_question("Which folders may it read?").await;
    app.click("Add folder…").await;
    desktop.pick_folder(&folder).await;
    app.click("Share once").await;

    app.wait_for_result(&format!("1 licence file in {} LICENSE.md", folder.display())).await;
}

#[tokio::test]
async fn a_fastmcp_task_is_approved_after_a_kill() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_url_server("fastmcp", &server.url()).await;
    app.call("deploy", &[("version", "1.2.3")]).await;
    // Which of its three messages a poll sees first depends on how busy the machine is.
    eventually("a status message", async || {
        let timeline = app.text_of(".timeline").await;
        ["Building 1.2.3", "Running checks", "Staging the release"]
            .iter()
            .any(|it| timeline.contains(it))
    })
    .await;

    app.sigkill();
    let app = desktop.launch().await;

    app.wait_for_question("Deploy 1.2.3 to production?").await;
    app.click("Yes").await;
    app.wait_for_result("Deployed 1.2.3 (confirm: true)").await;
    assert_eq!(server.call_count("deploy"), 1);
}

#[tokio::test]
async fn a_bar_moves_while_another_run_asks_and_completes() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.call("trigger-long-running-operation", &[("duration", "240"), ("steps", "240")]).await;
    app.start_ambiguous_research("python").await;

    app.wait_for_question("could have multiple interpretations").await;
    app.wait_for_question("simulate-research-query · topic python, ambiguous true").await;
    let before = eventually("a bar", async || bar(&app).await).await;
    eventually("the bar to move", async || bar(&app).await > Some(before)).await;
    app.choose("Clarification", "Python snake species").await;
    app.click("Approve").await;

    app.wait_for_result("Research Report: python (snake)").await;
}

#[tokio::test]
async fn the_filesystem_server_lists_a_picked_root_with_a_space_in_its_name() {
    let desktop = Desktop::start().await;
    let folder = desktop.home().join("My Project");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("plan.txt"), "").unwrap();
    let app = desktop.launch().await;
    app.add_command_server("files", filesystem_stdio(&[])).await;

    app.click("Choose a folder…").await;
    desktop.pick_folder(&folder).await;
    app.click("Log").await;
    app.wait_in(".log", "Updated allowed directories from MCP roots: 1 valid").await;
    app.call("list_directory", &[("path", folder.to_str().unwrap())]).await;

    app.wait_for_result("[FILE] plan.txt").await;
}

async fn bar(app: &App<'_>) -> Option<u64> {
    let script =
        "return Number(document.querySelector('.run-row [role=progressbar]')?.ariaValueNow)";
    app.eval(script, Value::Null).await.as_u64()
}
