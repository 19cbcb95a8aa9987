//! A call is an ordinary run: marked with its agent, cancellable, and honest about its outcome.

use serde_json::{Value, json};
use taskwatch_testkit::eventually_blocking;

use crate::stage::{Gate, Stranger, assert_says, newest_task, with_everything, with_fastmcp};
use crate::support::{Agent, AgentOptions, Era, id_of};
use crate::wire::Wire;

const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";

in_both_eras!(
    a_run_is_marked_with_its_agent_and_the_list_filters_by_that,
    the_servers_progress_is_passed_on,
    a_cancel_reaches_the_server_while_a_slow_read_hangs,
    a_cancel_in_taskwatch_ends_the_agents_wait,
    a_run_that_is_let_go_has_an_unknown_outcome,
);

async fn a_run_is_marked_with_its_agent_and_the_list_filters_by_that(era: Era) {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let folder = cli.home().join("project");
    std::fs::create_dir(&folder).unwrap();
    let mut node = cli.program("node");
    node.current_dir(&folder);
    let named = AgentOptions { name: "coder", ..era.into() };
    let coder = Agent::start_with(node, named, Stranger::NAME);
    let traceparent = format!("00-{TRACE}-00f067aa0ba902b7-01");
    let meta = json!({ "traceparent": traceparent, "x.test/own": 1 });

    coder.request("tools/call", json!({ "name": "where", "_meta": meta })).result();

    let traced = cli.newest_run();
    let sent = stranger.wait_for("tools/call")["params"]["_meta"].take();
    assert_eq!([&sent["traceparent"], &sent["x.test/own"]], [&json!(traceparent), &json!(1)]);
    assert_eq!(
        cli.json(&["show", &traced])["agent"],
        json!({ "client": "coder", "folder": folder, "traceId": TRACE, "waiting": false })
    );
    cli.run(&["show", &traced]).exits(0).prints("coder, in /").prints(TRACE);

    Stranger::ask(&coder, "where");
    let untraced = cli.newest_run();
    Stranger::ask(&Agent::start(&cli, era, Stranger::NAME), "where");
    let others = cli.newest_run();
    assert_eq!(cli.json(&["run", Stranger::NAME, "where"]).get("agent"), Some(&Value::Null));

    let listed = |filter: &[&str]| -> Vec<String> {
        cli.json(&[&["list"], filter].concat()).as_array().unwrap().iter().map(id_of).collect()
    };
    assert_eq!(listed(&["--client", "coder"]), [&*untraced, &*traced]);
    assert_eq!(listed(&["--folder", "project/"]), [&*untraced, &*traced]);
    assert_eq!(listed(&["--folder", "."]), [others]);
    assert_eq!(listed(&["--client", "coder", "--trace", TRACE]), [traced]);
    assert_eq!(listed(&["--client", "nobody"]), [""; 0]);
    cli.run(&["list"]).exits(0).prints("AGENT").prints("coder");
}

async fn the_servers_progress_is_passed_on(era: Era) {
    let cli = with_everything();
    let agent = Agent::start(&cli, era, "everything");

    let arguments = json!({ "duration": 1000, "steps": 5000 });
    let call = agent.call("trigger-long-running-operation", arguments);

    let progress =
        eventually_blocking("two steps", || Some(call.progress()).filter(|it| it.len() > 1));
    let step = |index: usize| progress[index]["progress"].as_u64().expect("the server's own count");
    assert!(0 < step(0) && step(0) < step(1), "{progress:?}");
    assert_eq!(progress[0]["total"], 5000);
}

async fn a_cancel_reaches_the_server_while_a_slow_read_hangs(era: Era) {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let agent = Agent::start(&cli, era, Stranger::NAME);
    let call = agent.call("hang", json!({}));
    let sent = stranger.wait_for("tools/call");
    agent.request("resources/read", json!({ "uri": "test://slow" }));
    stranger.wait_for("resources/read");

    call.cancel();

    assert_eq!(stranger.wait_for("notifications/cancelled")["params"]["requestId"], sent["id"]);
    cli.run_in_state(&cli.newest_run(), "cancelled");
    assert_eq!(Stranger::ask(&agent, "where")["calls"], 2);
}

async fn a_cancel_in_taskwatch_ends_the_agents_wait(era: Era) {
    let (cli, _server) = with_fastmcp().await;
    let agent = Agent::start(&cli, era, "web");
    let call = agent.call(Gate::TOOL, Gate::of(&cli).arguments());

    cli.json(&["cancel", &newest_task(&cli)]);

    assert_says(&call.error(), "cancelled");
}

async fn a_run_that_is_let_go_has_an_unknown_outcome(era: Era) {
    let (cli, _stranger) = Stranger::new(Era::Legacy, &[]);
    let agent = Agent::start(&cli, era, Stranger::NAME);
    let call = agent.call("task", json!({}));
    let run = newest_task(&cli);

    cli.json(&["handoff", &run, "task.json"]);

    assert_says(&call.error(), "outcome of this call is unknown. Its task was handed off");
    assert_eq!(call.error()["data"], json!({ "outcome": "unknown", "run": run }));
}

#[test]
fn the_servers_deadline_holds_for_an_agent() {
    let (cli, _stranger) = Stranger::new(Era::Legacy, &["--deadline", "1s"]);
    let agent = Agent::start(&cli, Era::Legacy, Stranger::NAME);

    let error = agent.call("hang", json!({})).error();

    assert_says(&error, "outcome of this call is unknown. The deadline of 1");
}

#[test]
fn many_large_calls_at_once_each_get_their_own_result() {
    let cli = with_everything();
    let mut wire = Wire::open(&cli, Era::Modern, "everything");
    // Each is more than a socket holds, in both directions.
    let message = |id: u32| format!("{id:03}").repeat(100_000);
    let call = |id| {
        let params = json!({ "name": "echo", "arguments": { "message": message(id) } });
        wire.request(id, "tools/call", params)
    };

    wire.send(&(1..=8).map(call).collect::<Vec<_>>());

    for id in 1..=8 {
        let echoed = wire.reply(id)["result"]["content"][0]["text"].take();
        assert!(echoed == format!("Echo: {}", message(id)), "call {id}");
    }
}

#[test]
fn a_cancel_is_delivered_even_if_the_agent_exits_at_once() {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let mut wire = Wire::open(&cli, Era::Legacy, Stranger::NAME);
    wire.send(&[wire.request(1, "tools/call", json!({ "name": "hang" }))]);
    stranger.wait_for("tools/call");

    wire.send(&[Wire::cancellation(1)]);
    wire.close().exits(0);

    cli.run_in_state(&cli.newest_run(), "cancelled");
}
