//! Agents' runs in the list: whose they are, and the filters that come with them.

use std::fs;

use serde_json::json;

use crate::support::{Agent, AgentOptions, Cli, Desktop, Era};

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";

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
    app.try_sample().await;
    app.click("Close").await;
    app.click("All runs").await;
    let rows = |rows: u32| json!({ "rows": rows, "seconds": 0 });
    app.start_elsewhere("sample", &[("own", "backfill", rows(1))]).await;
    app.wait_in("#run-own", "Completed").await;
    assert_eq!(app.text_of(".filter > span").await, "Any state Any server");

    let coder = agent_in(&cli, "<b>coder</b>", "shop");
    coder.call("backfill", rows(2)).result();
    let meta = json!({ "traceparent": format!("00-{TRACE}-00f067aa0ba902b7-01") });
    let traced = json!({ "name": "backfill", "arguments": rows(3), "_meta": meta });
    coder.request("tools/call", traced).result();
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
async fn a_row_says_that_its_agent_stopped_waiting_until_it_calls_again() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    let cli = Cli::beside(&desktop);
    app.try_sample().await;
    app.click("Close").await;
    let agent = agent_in(&cli, "coder", "shop");
    let release = json!({ "version": "2.4.0" });
    let call = agent.call("prepare-release", release.clone());
    app.click("Later").await;

    call.cancel();

    app.wait_in(".run-row", "via coder in shop The agent stopped waiting").await;
    agent.call("prepare-release", release);
    app.wait_for_count(".run-agent .ask", 0).await;
    assert_eq!(app.count(".run-row").await, 1);
}
