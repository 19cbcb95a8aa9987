//! What an agent hears when the host dies or is quit, or the server cannot be had.

use nix::sys::signal::Signal;
use serde_json::json;
use taskwatch_testkit::{Keyring, eventually_blocking};

use crate::stage::{Gate, Stranger, assert_says, newest_task, with_fastmcp};
use crate::support::{Agent, Cli, Era, Pid};
use crate::wire::Wire;

in_both_eras!(
    a_task_during_which_the_host_is_killed_is_still_delivered,
    a_plain_call_on_stdio_is_delivered_through_a_kill_and_a_quit_that_keeps_work,
    a_plain_call_whose_server_dies_with_the_host_has_an_unknown_outcome,
    a_quit_is_not_undone_and_the_next_start_mends_it,
    a_server_that_cannot_be_had_is_named_to_the_agent_and_on_stderr,
);

async fn a_task_during_which_the_host_is_killed_is_still_delivered(era: Era) {
    let (cli, server) = with_fastmcp().await;
    let (agent, gate) = (Agent::start(&cli, era, "web"), Gate::of(&cli));
    let call = agent.call(Gate::TOOL, gate.arguments());
    newest_task(&cli);

    cli.kill_host();
    assert!(cli.host().is_running(), "the proxy starts it");
    gate.open();
    cli.kill_host();

    assert!(call.text().starts_with("Found"));
    assert_eq!(server.calls(), [Gate::TOOL]);
}

async fn a_plain_call_on_stdio_is_delivered_through_a_kill_and_a_quit_that_keeps_work(era: Era) {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let agent = Agent::start(&cli, era, Stranger::NAME);
    let (server, call) = (Stranger::process(&agent), agent.call("wait", json!({})));
    eventually_blocking("the call", || stranger.frames("tools/call").len() == 2);
    let handshakes = stranger.frames("initialize").len();

    cli.kill_host();
    cli.host();
    cli.json(&["quit", "--keep-work"]);
    stranger.finish_task();
    assert_eq!(cli.json(&["quit", "--keep-work"])["wasRunning"], false);
    let _serving = cli.spawn(&["serve"]);

    assert_eq!(call.text(), r#""waited""#);
    assert_eq!(Stranger::process(&agent), server);
    assert_eq!(stranger.frames("initialize").len(), handshakes);
}

#[test]
fn a_call_that_waits_for_kept_work_hears_when_that_is_ended() {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let agent = Agent::start(&cli, Era::Legacy, Stranger::NAME);
    let call = agent.call("hang", json!({}));
    stranger.wait_for("tools/call");
    cli.json(&["quit", "--keep-work"]);

    cli.json(&["quit"]);

    assert_says(&call.error(), "outcome of this call is unknown. Taskwatch was quit.");
}

async fn a_plain_call_whose_server_dies_with_the_host_has_an_unknown_outcome(era: Era) {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let agent = Agent::start(&cli, era, Stranger::NAME);
    let call = agent.call("hang", json!({}));
    stranger.wait_for("tools/call");

    let host = cli.host();
    host.signal(Signal::SIGSTOP);
    let all = Pid::descendants_of(host.id).into_iter().chain([host]);
    all.for_each(|process| process.signal(Signal::SIGKILL));

    assert_says(&call.error(), "The outcome of this call is unknown.");
    assert_eq!(call.error()["data"], json!({ "outcome": "unknown", "run": cli.newest_run() }));
    agent.event("word that the new server may differ", |event| event["changed"] == "tools");
    Stranger::ask(&agent, "where");
    assert_eq!(stranger.frames("tools/call").len(), 2, "the first was not repeated");
}

#[test]
fn a_call_that_a_killed_host_had_not_sent_says_so() {
    let (cli, stranger) = Stranger::new(Era::Legacy, &["--calls", "ask"]);
    let agent = Agent::start(&cli, Era::Legacy, Stranger::NAME);
    let call = agent.call("where", json!({}));
    cli.input();

    cli.kill_host();

    assert_says(&call.error(), "Nothing was done. Taskwatch was closed before the call was sent.");
    assert_eq!(call.error()["data"], json!({ "outcome": "not_sent" }));
    assert_eq!(stranger.frames("tools/call").len(), 0);
}

#[test]
fn a_quit_leaves_no_held_call_to_be_approved_later() {
    let (cli, _stranger) = Stranger::new(Era::Legacy, &["--calls", "ask"]);
    let agent = Agent::start(&cli, Era::Legacy, Stranger::NAME);
    let call = agent.call("where", json!({}));
    cli.input();

    cli.json(&["quit"]);

    assert_says(&call.error(), "Taskwatch");
    assert_eq!(cli.json(&["inbox"]), json!([]));
    assert_eq!(cli.json(&["list"])[0]["state"], "cancelled");
}

async fn a_quit_is_not_undone_and_the_next_start_mends_it(era: Era) {
    let (cli, server) = with_fastmcp().await;
    let (agent, gate) = (Agent::start(&cli, era, "web"), Gate::of(&cli));
    let cut_short = agent.call(Gate::TOOL, gate.arguments());
    let run = newest_task(&cli);

    cli.json(&["quit"]);

    assert_says(&cut_short.error(), "outcome of this call is unknown. Taskwatch was quit.");
    let refused = agent.call("echo", json!({ "text": "anyone?" })).error();
    assert_says(&refused, "Nothing was done. Taskwatch was quit.");
    assert_says(&agent.request("prompts/list", json!({})).error(), "Taskwatch was quit.");
    assert_eq!(cli.json(&["quit"])["wasRunning"], false);

    gate.open();
    cli.run(&["wait", &run]).exits(0);

    assert!(agent.call(Gate::TOOL, gate.arguments()).text().starts_with("Found"));
    assert_eq!(agent.call("echo", json!({ "text": "again" })).text(), "again");
    assert_eq!(server.calls(), [Gate::TOOL, "echo"]);
}

async fn a_server_that_cannot_be_had_is_named_to_the_agent_and_on_stderr(era: Era) {
    let cli = Cli::new(Keyring::Absent);
    cli.json(&["server", "add", "broken", "--", "no-such-program"]);
    for (server, cause) in [("brokn", "\"brokn\""), ("broken", "no-such-program was not found")] {
        let agent = Agent::launch(cli.program("node"), era.into(), server);

        let refusal = agent.event("a refusal", |event| event["refused"].is_object());

        assert_says(&refusal["refused"], cause);
        agent.event("the cause on stderr", |event| {
            event["stderr"].as_str().is_some_and(|line| line.contains(cause))
        });
    }
}

#[test]
fn a_failure_puts_nothing_but_frames_on_stdout() {
    let cli = Cli::with_sample();
    let mut wire = Wire::launch(&cli, Era::Modern, &["--json", "proxy", "smaple"]);

    let reply = wire.ask(1, "tools/list", json!({}));

    assert_says(&reply["error"], &cli.data_dir.display().to_string());
    assert_eq!(wire.close().exits(2).says("smaple").json(), reply);
}

#[test]
fn an_agent_that_ends_all_its_descendants_ends_nobody_elses_work() {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    cli.json(&["quit"]);
    let starter = Agent::start(&cli, Era::Legacy, Stranger::NAME);
    let (host, other) = (cli.host(), Agent::start(&cli, Era::Modern, Stranger::NAME));
    let call = other.call("task", json!({}));
    stranger.wait_for("tasks/get");

    let mut family = Pid::descendants_of(starter.proxy().id);
    family.push(starter.proxy());
    family.iter().for_each(|process| process.signal(Signal::SIGTERM));
    eventually_blocking("them to end", || family.iter().all(|process| !process.is_running()));

    stranger.finish_task();
    assert_eq!(call.text(), r#""dug""#);
    assert_eq!(cli.host(), host);
}

#[tokio::test]
async fn a_call_to_a_server_that_has_gone_away_says_that_nothing_was_done() {
    let (cli, server) = with_fastmcp().await;
    let [listed, unlisted] = [(); 2].map(|()| Agent::start(&cli, Era::Legacy, "web"));
    assert_eq!(listed.call("echo", json!({ "text": "there" })).text(), "there");
    drop(server);
    for agent in [listed, unlisted] {
        let error = agent.call("echo", json!({ "text": "gone" })).error();
        assert_says(&error, "Nothing was done. Could not reach");
        assert_eq!(error["data"], json!({ "outcome": "not_sent" }));
    }
}

#[test]
fn a_held_call_that_runs_out_of_time_or_is_cancelled_says_that_nothing_was_done() {
    for options in [&["--calls", "ask", "--deadline", "200ms"][..], &["--calls", "ask"]] {
        let (cli, _stranger) = Stranger::new(Era::Legacy, options);
        let agent = Agent::start(&cli, Era::Legacy, Stranger::NAME);
        let call = agent.call("where", json!({}));
        if !options.contains(&"--deadline") {
            cli.json(&["cancel", &cli.newest_run()]);
        }
        assert_says(&call.error(), "Nothing was done.");
        assert_eq!(call.error()["data"], json!({ "outcome": "not_sent" }));
    }
}
