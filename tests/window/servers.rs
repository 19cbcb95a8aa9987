//! Adding, changing and removing servers, and what becomes of their secrets.

use std::fs;

use serde_json::Value;
use taskwatch_testkit::{FastMcpOptions, HttpServer, everything_stdio, filesystem_stdio};

use crate::disk::holds;
use crate::support::{BINARY, Desktop};

const SECRET: &str = "tangerine-4f1c9a77";

#[tokio::test]
async fn a_server_is_added_edited_and_removed_and_its_history_stays() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let (node, args) = everything_stdio();
    app.click("Add server").await;
    app.fill("Name", "everything").await;
    app.fill("Command", &format!("'{node}' '{}'", args.join("' '"))).await;
    app.click("Save").await;
    app.wait_for_state("Connected").await;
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
async fn a_secret_header_goes_to_the_keyring_and_to_no_file() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.begin_url_server("team", &server.url()).await;
    app.click("Add header").await;
    app.fill("Header 1 name", "X-Team").await;
    app.fill("Header 1 value", SECRET).await;
    app.click("Secret").await;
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
