//! Bringing servers in: from other clients, and from one pasted line.

use std::fs;

use fantoccini::key::Key;
use serde_json::json;
use taskwatch_testkit::Keyring;

use crate::support::{BINARY, Desktop, DesktopOptions};

const SECRET: &str = "tangerine-4f1c9a77";

fn write(desktop: &Desktop, name: &str, content: impl ToString) {
    let path = desktop.home().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content.to_string()).unwrap();
}

#[tokio::test]
async fn the_first_launch_offers_what_other_clients_know() {
    let desktop = Desktop::start().await;
    let cursor = json!({ "mcpServers": {
        "builds": { "command": BINARY, "args": ["demo-server"], "env": { "CI_TOKEN": SECRET } },
        "old": { "command": "old-server", "args": ["--token", SECRET], "disabled": true },
        "chat": { "url": "ws://127.0.0.1:1" },
    } });
    let code = json!({
        "inputs": [{ "id": "key", "description": "Build key", "password": true }],
        "servers": { "tickets": { "url": "http://127.0.0.1:1/mcp?key=${input:key}" } },
    });
    write(&desktop, ".cursor/mcp.json", cursor);
    write(&desktop, ".config/Code/User/mcp.json", code);
    write(&desktop, ".codex/config.toml", "[mcp_servers.builds]\ncommand = 'other'");
    let app = desktop.launch().await;
    app.wait_for_text("4 servers found in VS Code, Cursor, and Codex").await;

    app.click("Import your servers").await;
    app.wait_in("dialog", "Its transport is ws").await;
    app.wait_in("dialog", "old-server --token •••").await;
    app.fill("Build key", SECRET).await;
    assert_eq!(app.value_of("Add builds as").await, "builds-2");
    app.fill("Add builds as", "codex-builds").await;
    app.click("Test the connections,").await;
    app.click("Add 3 servers").await;
    app.wait_for_text("Added 3 servers").await;
    app.wait_for_text("Tested 3 connections. Not working: tickets, codex-builds.").await;
    app.wait_in(".sidebar", "tickets failed builds codex-builds failed").await;

    app.click("Import servers").await;
    app.wait_in("dialog", "It is saved as codex-builds").await;
    app.wait_for_count("dialog input:checked", 0).await;
    app.click("Close").await;
    app.click("builds").await;
    app.wait_for_state("Connected").await;
}

#[tokio::test]
async fn a_fragment_and_a_file_are_imported_and_a_refusal_stops_no_other() {
    let options = DesktopOptions { keyring: Keyring::Absent, ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let app = desktop.launch().await;
    app.click("Import servers").await;
    app.wait_for_text("No other client's servers were found").await;
    app.click("Paste").await;
    app.fill("Settings to import", r#""a": { "command" "x" }"#).await;
    app.wait_in("dialog [role=alert]", "line 1, column 18").await;
    let fragment = r#""locked": {"command": "x --token y"}, "plain": {"command": "z"}"#;
    app.fill("Settings to import", fragment).await;
    app.click("Add 2 servers").await;
    app.wait_in("dialog li [role=alert]", "keyring is not available").await;
    app.wait_in("dialog", "It is saved as plain").await;

    write(&desktop, "list.toml", "[mcp_servers.filed]\ncommand = 'f'");
    app.click("From a file").await;
    app.click("Choose a file…").await;
    desktop.pick_file(&desktop.home().join("list.toml")).await;
    app.wait_in("dialog", "filed").await;
    app.click("Add 1 server").await;
    app.wait_for_count(".sidebar .dot", 2).await;
    app.wait_in(".sidebar", "filed").await;
}

#[tokio::test]
async fn a_pasted_line_fills_in_the_form_and_saving_tests_it() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.click("Add a server").await;
    app.fill("Paste a line", "http://localhost:1/mcp").await;
    app.find("input", "URL").await;
    app.fill("Paste a line", "MODE='a b").await;
    app.wait_for_text("A quote in the command is not closed").await;
    app.fill("Paste a line", "MODE='a b' shop-mcp-server \"x y\"").await;
    app.find("input", "Variable 1 value").await;
    app.press(Key::Enter).await;

    app.wait_in(".detail [role=alert]", "shop-mcp-server was not found").await;
    app.click("Change settings").await;
    assert_eq!(app.value_of("Name").await, "shop");
    assert_eq!(app.value_of("Command").await, "shop-mcp-server 'x y'");
    assert_eq!(app.value_of("Variable 1 value").await, "a b");
    app.fill("Command", &format!("'{BINARY}' demo-server")).await;
    app.click("Save").await;
    app.wait_for_state("Connected").await;
}
