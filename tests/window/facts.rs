//! What the engine knows of a run is what the window and the terminal say.

use std::fs;

use serde_json::json;
use taskwatch_testkit::{FastMcpOptions, HttpServer};

use crate::support::{App, Cli, Desktop, id_of};

const WARNING: &str = "The earlier run may have taken effect";

/// Starts a task on the server `web` that works until the file `flag` is in the home folder.
async fn start_task(app: &App<'_>, cli: &Cli<'_>, server: &HttpServer, options: &[&str]) -> String {
    cli.json(&["server", "add", "web", "--url", &server.url()]);
    let arguments = json!({ "path": cli.home().join("flag") }).to_string();
    let run = ["run", "web", "wait_for_file", "--args", &arguments, "--detach"];
    let run = id_of(&cli.json(&[&run, options].concat()));
    app.open_run("wait_for_file").await;
    app.wait_in(".timeline", "The server made it a task").await;
    run
}

#[tokio::test]
async fn a_refused_question_is_named_and_one_click_has_the_server_ask() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    app.add_everything().await;
    app.call("trigger-long-running-operation", &[("duration", "600")]).await;
    app.wait_for_state("Working").await;
    app.call("trigger-elicitation-request", &[]).await;
    app.wait_for_state("Completed").await;

    app.wait_for_state("Question refused").await;
    app.wait_in(".run-row[aria-selected=true]", "Completed, but a question was refused").await;
    cli.run(&["show", &cli.newest_run()]).exits(0).prints("completed (question refused)");
    app.click("Ask me next time").await;
    app.find(".callout button", "Run again").await.click().await.unwrap();

    app.wait_for_question("It did not say which of these runs is asking").await;
}

#[tokio::test]
async fn a_held_call_whose_deadline_passed_was_not_sent() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    cli.json(&["server", "add", "sample", "--sample", "--calls", "ask", "--deadline", "1s"]);
    app.find("button", "sample").await;
    app.arrive_as_agent("coder").await;
    app.call_as_agent("held", "backfill", &json!({})).await;

    app.wait_in(".run-row", "Timed out. It was not sent").await;
    app.open_run("backfill").await;
    app.click("Run again").await;
    app.find("button", "Start run").await;
    assert!(!app.text_of("dialog").await.contains(WARNING));
}

#[tokio::test]
async fn a_lost_task_warns_before_it_is_run_again() {
    let desktop = Desktop::start().await;
    let mut server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let run = start_task(&app, &cli, &server, &[]).await;
    server.kill();
    server.restart().await;
    app.wait_for_state("Lost").await;

    app.click("Run again").await;

    app.wait_in("dialog", WARNING).await;
    app.wait_in(".run-row", "Lost. It may still have taken effect").await;
    cli.run(&["show", &run]).exits(0).prints("It may have taken effect");
}

#[tokio::test]
async fn a_task_that_timed_out_can_be_followed_again() {
    let desktop = Desktop::start().await;
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let run = start_task(&app, &cli, &server, &["--deadline", "8s"]).await;
    app.wait_for_state("Timed out").await;

    app.find("button", "Follow again").await;
    cli.run(&["show", &run]).exits(0).prints("taskwatch attach web ");
    app.click("Follow again").await;

    app.wait_in(".timeline", "Following the task").await;
}

#[tokio::test]
async fn a_run_that_only_the_person_can_release_is_under_needs_you() {
    let desktop = Desktop::start().await;
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let run = start_task(&app, &cli, &server, &[]).await;
    app.click("Needs you").await;
    app.wait_for_rows(&[]).await;

    cli.json(&["server", "add", "web", "--replace", "--url", &format!("{}?moved", server.url())]);

    app.wait_for_state("On hold").await;
    app.wait_for_rows(&[&run]).await;
    app.wait_in(".sidebar .urgent", "1").await;
    cli.run(&["list"]).exits(0).prints("working (needs you)");
    app.click("Active").await;
    app.wait_for_rows(&[]).await;
    app.click("Use the new address").await;
    app.wait_for_rows(&[&run]).await;
}

#[tokio::test]
async fn the_line_about_resumed_tasks_stays_dismissed() {
    let desktop = Desktop::start().await;
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    start_task(&app, &cli, &server, &[]).await;
    app.sigkill();
    let app = desktop.launch().await;
    app.wait_for_text("1 is live").await;

    app.click("Dismiss").await;
    app.wait_until_gone("1 is live").await;
    app.reload().await;

    app.find(".run-row", "wait_for_file").await;
    assert!(!app.text().await.contains("1 is live"));
    fs::write(desktop.home().join("flag"), "").unwrap();
    app.wait_in(".run-row", "Completed").await;
}
