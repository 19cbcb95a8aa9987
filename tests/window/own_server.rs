//! The loop for a server that is being written: edit, restart, run again, compare.

use taskwatch_testkit::eventually;

use crate::support::{App, Cli, Desktop, OwnServer};

async fn open_mine(app: &App<'_>) {
    app.find(".sidebar button", "mine").await.click().await.unwrap();
    app.wait_in(".detail h1", "mine").await;
}

#[tokio::test]
async fn an_edit_spares_the_live_run_and_shows_in_the_comparison_of_the_next() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let server = OwnServer::add(&cli, true);
    open_mine(&app).await;
    app.call("greet", &[("name", "Ada"), ("wait_for", &server.gate())]).await;
    app.wait_for_state("Working").await;

    server.edit("hello", "welcome");
    server.edit("Greets someone.", "Welcomes someone.");
    open_mine(&app).await;
    app.wait_for_text("1 changed").await;
    app.find("summary", "Latest change,").await.click().await.unwrap();
    app.wait_in(".diff-added", "description: Welcomes someone.").await;
    app.wait_in(".process-line", "Running since Today").await;
    app.open_run("greet").await;
    app.wait_for_state("Working").await;
    server.open_gate();
    app.wait_for_result("hello").await;

    app.keys(&["ctrl+r"]).await;
    app.wait_for_result("welcome").await;
    app.keys(&["ctrl+d"]).await;
    app.wait_in(".difference .diff-removed", "- hello").await;
    app.wait_in(".difference .diff-added", "+ welcome").await;
    app.wait_in(".comparison", "Arguments · no difference").await;

    if let Some(folder) = std::env::var_os("TASKWATCH_SCREENSHOTS") {
        app.screenshot(std::path::Path::new(&folder).join("compare.png")).await;
    }

    server.edit("welcome", "farewell");
    app.keys(&["ctrl+r"]).await;
    app.wait_in(".difference", "- welcome + farewell").await;
    assert_eq!(app.stored_runs("state").await.len(), 3);
}

#[tokio::test]
async fn a_broken_file_shows_its_traceback_until_it_is_mended() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let server = OwnServer::add(&cli, true);
    open_mine(&app).await;
    app.wait_for_state("Connected").await;

    server.edit("server = FastMCP(", "server = FastMPC(");
    app.wait_for_state("Failed").await;
    let banner = app.text_of(".detail [role=alert]").await;
    assert!(banner.starts_with("NameError: name 'FastMPC' is not defined"), "{banner}");
    app.wait_in(".process-line", "Tries again on a change to project").await;
    app.click("Log").await;
    app.click("Errors").await;
    app.wait_in(".log li:last-child .traceback", "NameError").await;
    let traceback = app.text_of(".log li:last-child .traceback").await;
    assert!(traceback.contains("Traceback (most recent call last): File"), "{traceback}");

    server.edit("FastMPC(", "FastMCP(");
    app.wait_for_state("Connected").await;
    app.wait_for_count(".detail [role=alert]", 0).await;
    app.call("greet", &[("name", "Ada")]).await;
    app.wait_for_result("hello").await;
}

#[tokio::test]
async fn old_code_is_pointed_out_and_a_restart_asks_about_live_runs() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let server = OwnServer::add(&cli, false);
    open_mine(&app).await;
    app.call("greet", &[("name", "Ada"), ("wait_for", &server.gate())]).await;
    app.wait_for_state("Working").await;
    server.edit("hello", "welcome");
    app.call("greet", &[("name", "Bo")]).await;
    app.wait_for_result("hello").await;

    app.click("Restart now").await;
    app.wait_in("dialog", "mine has a live run").await;
    app.click("Let them finish").await;
    app.wait_until_gone("old code").await;
    app.click("Run again").await;
    app.wait_for_result("Dear Bo, welcome").await;

    open_mine(&app).await;
    app.more("Stop").await;
    app.click("Interrupt them").await;
    app.wait_for_state("Stopped").await;
    app.wait_in(".run-row", "Interrupted").await;
    eventually("both processes to end", async || cli.keepers().is_empty()).await;
    app.click("Start").await;
    app.wait_for_state("Connected").await;
    app.click("About").await;
    app.wait_for_text("Greet before anything else.").await;
}

#[tokio::test]
async fn a_destructive_tool_gets_a_look_and_one_that_cannot_elicit_gets_the_legacy_protocol() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let _server = OwnServer::add(&cli, false);
    open_mine(&app).await;
    app.call("wipe", &[]).await;
    app.wait_for_result("Wiped").await;
    app.keys(&["ctrl+r"]).await;
    app.wait_in("dialog", "marks this tool as destructive").await;
    app.click("Close").await;
    assert_eq!(app.stored_runs("id").await.len(), 1);

    app.call("confirm", &[]).await;
    app.click("Use the legacy protocol").await;
    app.find(".callout button", "Run again").await.click().await.unwrap();
    app.wait_for_question("Really?").await;
}

#[tokio::test]
async fn tools_are_found_on_any_server_and_open_with_their_last_arguments() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let _server = OwnServer::add(&cli, false);
    cli.json(&["run", "mine", "greet", "--args", r#"{"name": "Ada"}"#]);
    cli.json(&["server", "stop", "mine"]);
    cli.add_sample();
    app.click("sample").await;

    app.click("Commands").await;
    app.fill("Find a command", "greets").await;
    app.wait_in(".palette", "Call greet on mine").await;
    app.keys(&["Escape"]).await;
    app.click("New run").await;
    app.fill("Search tools", "greet").await;
    app.wait_in(".tools-elsewhere", "greet mine").await;
    cli.run(&["server", "list"]).exits(0).prints("stopped");

    app.click("greet mine").await;
    assert_eq!(app.value_of("name").await, "Ada");
    app.click("Use the defaults").await;
    assert_eq!(app.value_of("name").await, "");
}
