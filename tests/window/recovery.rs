//! What the window says when a run cannot go on, and the way out that it offers.

use std::fs;

use taskwatch_testkit::{FastMcpOptions, HttpServer};

use crate::support::{App, Desktop};

/// Opens the app on a FastMCP task that works until the file `flag` is in the home folder.
async fn waiting_task(desktop: &Desktop) -> (App<'_>, HttpServer) {
    let (server, app) =
        (HttpServer::fastmcp(FastMcpOptions::default()).await, desktop.launch().await);
    app.add_url_server("fastmcp", &server.url()).await;
    app.call("wait_for_file", &[("path", desktop.home().join("flag").to_str().unwrap())]).await;
    app.wait_in(".timeline", "The server made it a task").await;
    (app, server)
}

#[tokio::test]
async fn an_outage_holds_a_task_and_its_cancel_until_the_person_stops_waiting() {
    let desktop = Desktop::start().await;
    let (app, mut server) = waiting_task(&desktop).await;

    server.kill();

    app.wait_for_state("On hold").await;
    app.wait_in(".run-row", "Server unreachable").await;
    app.click("Cancel run").await;
    app.wait_in("dialog", "Cancel this run?").await;
    app.click("Cancel run").await;
    app.wait_for_text("The server decides, and the task may still complete.").await;
    app.click("Stop waiting").await;
    app.wait_in("dialog", "Stop waiting for this run?").await;
    app.click("Stop waiting").await;
    app.wait_for_state("Interrupted").await;
}

#[tokio::test]
async fn a_changed_address_holds_a_task_until_it_is_accepted() {
    let desktop = Desktop::start().await;
    let (app, server) = waiting_task(&desktop).await;
    app.click("fastmcp").await;
    app.click("Edit").await;
    app.fill("URL", &format!("{}?moved", server.url())).await;
    app.click("Save").await;
    app.wait_for_count("dialog", 0).await;

    app.open_run("wait_for_file").await;
    app.wait_for_state("On hold").await;
    fs::write(desktop.home().join("flag"), "").unwrap();
    app.click("Use the new address").await;
    app.wait_for_result("Found").await;
}

#[tokio::test]
async fn a_store_that_cannot_be_written_is_announced_until_it_can() {
    let desktop = Desktop::start().await;
    let (app, _server) = waiting_task(&desktop).await;
    let blocker = rusqlite::Connection::open(desktop.data_dir().join("taskwatch.db")).unwrap();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    fs::write(desktop.home().join("flag"), "").unwrap();
    app.wait_for_text("Taskwatch cannot save.").await;

    drop(blocker);
    app.wait_for_result("Found").await;
    app.wait_until_gone("Taskwatch cannot save.").await;
}
