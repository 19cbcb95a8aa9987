//! Agents' runs in the list and on their pages: whose they are, and what the agent did.

use std::fs;

use serde_json::json;
use taskwatch_testkit::{FastMcpOptions, HttpServer};

use crate::elsewhere::{TRACE, traced};
use crate::support::{Agent, AgentOptions, Cli, Desktop, Era};

fn agent_in(cli: &Cli, name: &'static str, folder: &str) -> Agent {
    let folder = cli.home().join(folder);
    fs::create_dir_all(&folder).unwrap();
    let mut node = cli.program("node");
    node.current_dir(folder);
    Agent::start_with(node, AgentOptions { name, ..Era::Modern.into() }, "sample")
}

#[tokio::test]
async fn the_list_names_agents_and_filters_by_client_folder_and_trace() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let cli = Cli::beside(&desktop);
    app.add_sample().await;
    app.click("All runs").await;
    let rows = |rows: u32| json!({ "rows": rows, "seconds": 0 });
    app.start_elsewhere("sample", &[("own", "backfill", rows(1))]).await;
    app.wait_in("#run-own", "Completed").await;
    assert_eq!(app.text_of(".filter").await, "Any state Any server");

    let coder = agent_in(&cli, "<b>coder</b>", "shop");
    coder.call("backfill", rows(2)).result();
    let call = json!({ "name": "backfill", "arguments": rows(3), "_meta": traced() });
    coder.request("tools/call", call).result();
    agent_in(&cli, "<b>coder</b>", "blog").call("backfill", rows(4)).result();
    agent_in(&cli, "helper", "shop").call("backfill", rows(5)).result();
    app.wait_in(".run-row", "via <b>coder</b> in blog").await;

    let listed = "return [...document.querySelectorAll('.run-row')]
        .map((it) => Number(/Backfilled (\\d)/.exec(it.innerText)?.[1]))";
    app.wait_for_value(listed, json!([5, 4, 3, 2, 1])).await;
    assert!(!app.text().await.contains("stopped waiting"));
    app.choose("Filter by agent", "<b>coder</b>").await;
    app.wait_for_value(listed, json!([4, 3, 2])).await;
    app.choose("Filter by folder", cli.home().join("shop").to_str().unwrap()).await;
    app.wait_for_value(listed, json!([3, 2])).await;
    app.choose("Filter by trace", TRACE).await;
    app.wait_for_value(listed, json!([3])).await;

    app.click("Delete these runs").await;
    app.wait_in("dialog", "Delete 1 run?").await;
    app.click("Delete").await;
    app.click("Clear filters").await;
    app.wait_for_value(listed, json!([5, 4, 2, 1])).await;
}

#[tokio::test]
async fn a_task_that_its_agent_gave_up_is_joined_and_then_cancelled_in_one_click() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_url_server("ci", &server.url()).await;
    app.call("echo", &[("text", "mine")]).await;
    app.arrive_as_agent("coder").await;
    let arguments = json!({ "path": desktop.home().join("never") });
    app.call_as_agent("first", "wait_for_file", &arguments).await;
    app.open_run("wait_for_file").await;
    app.wait_in(".facts", "Agent coder").await;
    app.wait_in(".facts", "shop Trace 4bf92f35…").await;
    app.wait_in(".timeline", "The server made it a task").await;

    app.execute(json!({ "type": "agentCancel", "run": "first" })).await;
    app.wait_in(".detail .callout", "The agent stopped waiting").await;
    app.call_as_agent("second", "wait_for_file", &arguments).await;
    app.wait_in(".timeline", "The agent called again").await;
    app.wait_for_count(".detail .callout", 0).await;

    app.execute(json!({ "type": "agentLeft", "session": "proxy" })).await;
    app.click("Cancel it").await;
    app.wait_for_state("Cancelled").await;
    assert_eq!(app.text_of(".timeline").await.matches("The agent stopped waiting").count(), 2);

    assert_eq!(app.count(".run-row").await, 2);
    app.click("4bf92f35…").await;
    app.wait_for_count(".run-row", 1).await;
    app.wait_in(".run-row", "wait_for_file").await;
}
