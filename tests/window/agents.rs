//! Agents in the window: an official client calls through the proxy, and the person decides.

use std::process::Command;

use fantoccini::key::Key;
use serde_json::{Value, json};
use taskwatch_testkit::{FastMcpOptions, HttpServer, servers_dir};

use crate::support::{Agent, App, Cli, Desktop, Era, Running};

#[tokio::test]
async fn the_question_of_an_agents_task_is_approved_in_the_window() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let cli = Cli::beside(&desktop);
    app.add_url_server("ship", &server.url()).await;

    for (era, version) in [(Era::Modern, "2.0.0"), (Era::Legacy, "1.0.0")] {
        let agent = Agent::start(&cli, era, "ship");
        let call = agent.call("deploy", json!({ "version": version }));

        app.wait_for_question(&format!("Deploy {version} to production?")).await;
        app.wait_for_question(&format!("deploy · version {version} · via {}", Agent::NAME)).await;
        app.click("Yes").await;

        assert_eq!(call.text(), format!("Deployed {version} (confirm: true)"));
    }
    assert_eq!(server.call_count("deploy"), 2);
}

#[tokio::test]
async fn a_held_call_is_declined_with_a_reason_and_another_approved() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let cli = Cli::beside(&desktop);
    app.add_url_server("ship", &server.url()).await;
    hold_every_call(&app).await;
    let agent = Agent::start(&cli, Era::Modern, "ship");

    let declined = agent.call("echo", json!({ "text": "on Friday" }));
    app.wait_for_question(&format!("{} in ", Agent::NAME)).await;
    app.wait_for_question("wants to call echo on ship").await;
    app.wait_for_question(desktop.home().to_str().unwrap()).await;
    app.wait_for_question("text on Friday").await;
    app.fill("Reason, if you decline", &format!("Wait for Monday{}", Key::Enter)).await;
    app.click("Decline").await;

    assert_eq!(declined.result()["isError"], true);
    assert!(declined.text().contains("Wait for Monday"), "{}", declined.text());
    assert_eq!(server.call_count("echo"), 0);

    let approved = agent.call("echo", json!({ "text": "on Monday" }));
    app.wait_for_question("on Monday").await;
    app.find("button", "Approve").await;
    assert_eq!(server.call_count("echo"), 0);
    app.click("Answer this way again").await;
    app.click("Approve").await;
    assert_eq!(approved.text(), "on Monday");

    assert_eq!(agent.call("echo", json!({ "text": "on Monday" })).text(), "on Monday");
    let cancelled = agent.call("echo", json!({ "text": "on Tuesday" }));
    app.wait_for_question("on Tuesday").await;
    cancelled.cancel();
    app.wait_in(".notices", "The question was withdrawn. The agent stopped waiting").await;
    assert_eq!(server.call_count("echo"), 2);
    app.click("Rules").await;
    app.wait_in(".rule", "text on Monday Approve").await;
    app.wait_in(".rule", "Last used Today").await;
}

#[tokio::test]
async fn an_edited_call_makes_a_policy_that_lets_the_next_one_through() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let cli = Cli::beside(&desktop);
    cli.json(&["server", "add", "sample", "--sample", "--calls", "ask"]);
    let agent = Agent::start(&cli, Era::Modern, "sample");

    let edited = agent.call("backfill", json!({ "rows": 900, "seconds": 0 }));
    app.click("Edit").await;
    app.fill("Arguments", r#"{"rows": "few"}"#).await;
    app.wait_in("dialog [role=status]", "rows: ").await;
    app.fill("Arguments", r#"{"rows": 3, "seconds": 0}"#).await;
    app.click("Allow backfill from now on, for calls like this").await;
    app.fill("The glob for rows", "?").await;
    app.wait_for_question("This would").await;
    app.click("Approve").await;
    assert!(edited.text().contains("Backfilled 3"), "{}", edited.text());
    app.wait_for_state("Completed").await;
    app.click("Arguments").await;
    app.wait_in(".detail", "before your edit rows 900").await;

    assert!(
        agent.call("backfill", json!({ "rows": 7, "seconds": 0 })).text().contains("Backfilled 7")
    );
    app.wait_for_count(".run-row", 2).await;
    app.click("Rules").await;
    app.wait_in(
        ".policies",
        "Allow backfill, when /rows is ? and /seconds is 0 sample · Last used: Today",
    )
    .await;
    app.click("Agents").await;
    app.wait_in(".agent-card", &format!("Live sessions {} sample", desktop.home().display())).await;
    app.click("backfill on sample").await;
    app.click("Timeline").await;
    app.wait_in(".timeline", "Allowed by the policy").await;
}

#[tokio::test]
async fn a_held_call_shows_its_arguments_exactly_and_as_text() {
    const MARKUP: &str = "<img src=x><marquee>loud</marquee>";
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_sample().await;
    app.click("sample").await;
    hold_every_call(&app).await;
    let long = "x".repeat(5000);
    let arguments =
        json!({ "id": u64::MAX, "__proto__": MARKUP, "file": "\u{202e}gpj.exe", "long": long });

    // As a proxy would, since a client in JavaScript cannot send such a number.
    app.arrive_as_agent(MARKUP).await;
    app.call_as_agent("held", "backfill", &arguments).await;

    app.wait_for_question(&format!("{MARKUP} in shop wants")).await;
    app.wait_for_question(&format!(
        r#"id 18446744073709551615 __proto__ {MARKUP} file "\u202egpj.exe" long {long}"#
    ))
    .await;
    assert_eq!(app.count("img, marquee").await, 0);
    let overflow = "const body = document.querySelector('.dialog-body');
        return body.scrollWidth - body.clientWidth";
    assert_eq!(app.eval(overflow, Value::Null).await, 0);
}

#[tokio::test]
async fn a_policy_set_on_the_page_survives_an_edit_and_decides_each_call() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let cli = Cli::beside(&desktop);
    app.add_url_server("ship", &server.url()).await;
    app.click("Approval").await;
    app.wait_for_text("no barrier to an agent that has your shell").await;

    app.click("Deny").await;
    for (count, tool) in (1..).zip(["echo", "wait_*", "greet"]) {
        app.click("Add policy").await;
        app.click("Allow").await;
        app.fill("Tool", tool).await;
        app.click("Add").await;
        app.wait_for_count(".policies li", count).await;
    }
    app.click("Remove the policy for greet").await;
    // The checkbox moves up when the row goes.
    app.wait_for_count(".policies li", 2).await;
    app.click("An agent's cancel also stops a task").await;
    app.wait_for_count(".agents input:checked", 1).await;
    app.click("Edit").await;
    app.fill("Name", "renamed").await;
    app.click("Save").await;
    app.wait_in(".snippet", "proxy renamed").await;

    let agent = Agent::start(&cli, Era::Legacy, "renamed");
    assert_eq!(agent.call("echo", json!({ "text": "let through" })).text(), "let through");
    assert_eq!(agent.call("greet", json!({})).result()["isError"], true);
    let task = agent.call("wait_for_file", json!({ "path": desktop.home().join("never") }));
    app.open_run("wait_for_file").await;
    app.wait_in(".detail", "Waiting for").await;
    task.cancel();
    app.wait_for_state("Cancelled").await;
    assert_eq!(server.calls(), ["echo", "wait_for_file"]);
}

#[tokio::test]
async fn every_snippet_starts_the_proxy_for_a_server_with_an_awkward_name() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.click("Add server").await;
    app.fill("Name", r#"-it's "$odd" \ `one`;"#).await;
    app.click("Sample").await;
    app.click("Save").await;
    app.click("Approval").await;
    let snippet = async |agent, place| {
        app.click(agent).await;
        app.wait_in(".agents", place).await;
        let text = app.eval("return document.querySelector('.snippet').textContent", Value::Null);
        text.await.as_str().unwrap().to_owned()
    };
    let read_json = |text: String| serde_json::from_str::<Value>(&text).unwrap();

    let claude = snippet("Claude Code", "Run this in").await;
    app.click("Copy").await;
    app.wait_in(".notices", "Copied the snippet").await;
    assert_eq!(app.pasted("claude mcp add").await, claude);
    let cursor = read_json(snippet("Cursor", "~/.cursor/mcp.json").await);
    let vs_code = read_json(snippet("VS Code", ".vscode/mcp.json").await);
    let codex = read_toml(&desktop, &snippet("Codex", "~/.codex/config.toml").await);

    let name = "it-s-odd-one";
    for entry in [
        &read_claude_command(&desktop, &claude, name),
        &cursor["mcpServers"][name],
        &vs_code["servers"][name],
        &codex["mcp_servers"][name],
    ] {
        let tools = tools_through(&desktop, entry);
        assert!(tools.contains("prepare-release"), "{entry} gave {tools}");
    }
}

/// From the server's page.
async fn hold_every_call(app: &App<'_>) {
    app.click("Approval").await;
    app.click("Ask").await;
    app.wait_for_text("Each call waits for your approval.").await;
}

/// The entry that `claude mcp add` would make of the words that a real shell gives it.
fn read_claude_command(desktop: &Desktop, line: &str, name: &str) -> Value {
    let script = format!("claude() {{ printf '%s\\n' \"$@\"; }}\n{line}");
    let printed = output_of(desktop.command("sh").args(["-c", &script]));
    let words: Vec<_> = printed.lines().collect();
    let ["mcp", "add", "--env", variable, "--transport", "stdio", named, "--", command, args @ ..] =
        words.as_slice()
    else {
        panic!("{words:?}");
    };
    assert_eq!(*named, name);
    let (key, value) = variable.split_once('=').unwrap();
    json!({ "command": command, "args": args, "env": { key: value } })
}

fn read_toml(desktop: &Desktop, text: &str) -> Value {
    let python = servers_dir().join(".venv/bin/python");
    let script = "import json, sys, tomllib; print(json.dumps(tomllib.loads(sys.argv[1])))";
    let printed = output_of(desktop.command(python.to_str().unwrap()).args(["-c", script, text]));
    serde_json::from_str(&printed).unwrap()
}

/// Has the official client start an entry. It passes on none of its own `TASKWATCH_HOME`.
fn tools_through(desktop: &Desktop, entry: &Value) -> String {
    let script = "import { Client } from '@modelcontextprotocol/sdk/client/index.js';
        import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
        const client = new Client({ name: 'pasted', version: '1' });
        await client.connect(new StdioClientTransport(JSON.parse(process.argv[1])));
        console.log((await client.listTools()).tools.map((tool) => tool.name).join());
        await client.close();";
    let mut node = desktop.command("node");
    node.current_dir(servers_dir()).args(["--input-type=module", "-e", script, &entry.to_string()]);
    output_of(&mut node)
}

fn output_of(command: &mut Command) -> String {
    Running::spawn(command).finish().exits(0).stdout
}
