//! Adding, changing and removing servers, and what becomes of their secrets.

use std::fs;

use serde_json::{Value, json};
use taskwatch_testkit::{FastMcpOptions, HttpServer, Keyring, filesystem_stdio};

use crate::disk::holds;
use crate::support::{App, BINARY, Cli, Desktop, DesktopOptions};

const SECRET: &str = "tangerine-4f1c9a77";

#[tokio::test]
async fn a_server_is_added_edited_and_removed_and_its_history_stays() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;
    app.call("echo", &[("message", "hello")]).await;
    app.wait_for_result("Echo: hello").await;

    app.click("everything").await;
    app.click("Edit").await;
    app.fill("Name", "renamed").await;
    app.click("Advanced").await;
    app.fill("Timeout", "soon").await;
    app.click("Save").await;
    app.wait_for_text("Timeout: write a span of time").await;
    app.fill("Timeout", "90").await;
    app.click("Save").await;
    app.wait_in(".sidebar", "renamed").await;
    app.click("Edit").await;
    app.click("Advanced").await;
    assert_eq!(app.value_of("Timeout").await, "1m 30s");
    app.click("Close").await;

    app.click("Remove").await;
    app.click("Remove server").await;
    app.wait_for_count(".sidebar .dot", 0).await;
    app.open_run("echo").await;
    app.wait_for_result("Echo: hello").await;
    app.wait_in(".facts", "(removed)").await;
}

#[tokio::test]
async fn no_control_of_a_servers_page_moves_when_it_connects() {
    let desktop = Desktop::start().await;
    let go = desktop.home().join("go");
    let app = desktop.launch().await;
    app.click("Add server").await;
    app.resize(900, 600).await;
    app.fill("Name", "slow").await;
    let script = format!("until [ -e {} ]; do sleep 0.1; done; exec $0 demo-server", go.display());
    app.fill("Command", &format!("sh -c '{script}' '{BINARY}'")).await;
    app.click("Save").await;
    app.wait_for_state("Connecting").await;
    let places = "return [...document.querySelectorAll('.detail > header button, [role=tab]')]
        .map((it) => [it.firstChild.data, it.offsetLeft, it.getBoundingClientRect().top])";
    let before = app.eval(places, Value::Null).await;

    fs::write(go, "").unwrap();

    app.wait_for_state("Connected").await;
    app.wait_in(".offer-list", "prepare-release").await;
    assert_eq!(app.eval(places, Value::Null).await, before);
    app.click("About").await;
    app.wait_in("[role=tabpanel]", "Protocol 2026-07-28").await;
}

#[tokio::test]
async fn a_command_that_does_not_exist_is_named() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.click("Add a server").await;
    app.fill("Name", "typo").await;
    app.fill("Command", "no-such-program --flag").await;
    app.click("Save").await;

    app.wait_for_state("Failed").await;
    app.wait_in(".detail [role=alert]", "no-such-program").await;
    app.wait_in(".sidebar", "typo failed").await;
}

#[tokio::test]
async fn a_secret_header_goes_to_the_keyring_and_to_no_file() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    begin_server_with_secret(&app, &server).await;
    app.click("Save").await;
    app.wait_for_state("Connected").await;

    app.click("Edit").await;
    app.wait_for_text("Saved in the keyring").await;
    app.fill("Name", "renamed").await;
    app.click("Save").await;
    app.wait_in(".sidebar", "renamed").await;
    app.sigkill();

    // It could not connect without reading the secret back.
    let app = desktop.launch().await;
    app.call("echo", &[("text", "still here")]).await;
    app.wait_for_result("still here").await;
    assert!(holds(&desktop.data_dir(), "X-Team") && !holds(&desktop.data_dir(), SECRET));
}

#[tokio::test]
async fn without_a_keyring_a_secret_is_refused_and_a_variable_works() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let env = vec![("TEAM_KEY".to_owned(), SECRET.to_owned())];
    let options = DesktopOptions { keyring: Keyring::Absent, env, ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let app = desktop.launch().await;
    begin_server_with_secret(&app, &server).await;
    app.click("Save").await;

    app.wait_in("dialog [role=alert]", "write ${env:NAME} in its place").await;
    assert_eq!(app.value_of("URL").await, server.url());
    assert_eq!(app.value_of("Header 1 value").await, SECRET);

    app.fill("Header 1 value", "${env:TEAM_KEY}").await;
    app.click("Save").await;
    app.wait_for_state("Connected").await;
    assert!(holds(&desktop.data_dir(), "X-Team") && !holds(&desktop.data_dir(), SECRET));
}

#[tokio::test]
async fn a_secret_variable_reaches_the_servers_process() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_odd_server().await;
    app.click("Edit").await;
    app.click("Add variable").await;
    app.fill("Variable 1 name", "ODD_TOKEN").await;
    app.fill("Variable 1 value", SECRET).await;
    app.click("Save").await;

    app.call("token_length", &[]).await;

    app.wait_for_result(&format!("{} characters", SECRET.len())).await;
    assert!(!holds(&desktop.data_dir(), SECRET));
}

#[tokio::test]
async fn a_root_that_has_vanished_is_flagged() {
    let desktop = Desktop::start().await;
    let folder = desktop.home().join("scratch");
    fs::create_dir(&folder).unwrap();
    let app = desktop.launch().await;
    app.add_command_server("files", filesystem_stdio(&[])).await;
    app.click("Edit").await;
    app.click("Add folder…").await;
    desktop.pick_folder(&folder).await;
    app.wait_in("dialog", "scratch").await;
    app.click("Save").await;
    app.wait_for_text("Roots 1").await;
    app.sigkill();

    fs::remove_dir(&folder).unwrap();
    let app = desktop.launch().await;

    app.click("files").await;
    app.wait_for_state("Connected").await;
    app.click("Roots").await;
    app.wait_in(".folders", &format!("{} Missing, left out", folder.display())).await;
}

async fn begin_server_with_secret(app: &App<'_>, server: &HttpServer) {
    app.begin_url_server("team", &server.url()).await;
    app.click("Add header").await;
    app.fill("Header 1 name", "X-Team").await;
    app.fill("Header 1 value", SECRET).await;
    app.click("Secret").await;
}

#[tokio::test]
async fn saving_changes_only_what_was_edited() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    cli.add_sample();
    app.click("sample").await;
    app.click("Edit").await;
    app.fill("Name", "renamed").await;

    let replace = ["--replace", "--calls", "deny", "--timeout", "7s"];
    cli.json(&[["server", "add", "sample", "--sample"].as_slice(), &replace].concat());
    app.click("Save").await;

    app.find("h1", "renamed").await;
    let saved = cli.json(&["server", "list"])[0].take();
    assert_eq!((&saved["calls"], &saved["timeoutMs"]), (&json!("deny"), &json!(7000)));
}

#[tokio::test]
async fn a_folder_joins_the_roots_that_were_saved_while_it_was_being_chosen() {
    let desktop = Desktop::start().await;
    let (app, cli) = (desktop.launch().await, Cli::beside(&desktop));
    let [chosen, other] = ["chosen", "other"].map(|name| desktop.home().join(name));
    [&chosen, &other].map(fs::create_dir).into_iter().for_each(Result::unwrap);
    cli.add_sample();
    app.click("sample").await;
    app.click("Roots").await;
    app.click("Add folder…").await;

    cli.json(&["server", "add", "sample", "--sample", "--replace", "--root", "other"]);
    desktop.pick_folder(&chosen).await;

    app.wait_in(".folders", "chosen").await;
    assert_eq!(cli.json(&["server", "list"])[0]["roots"], json!([chosen, other]));
}
