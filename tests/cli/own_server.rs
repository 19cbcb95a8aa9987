//! The loop for a server that is being written: restart, logs, rerun and diff.

use serde_json::{Value, json};
use taskwatch_testkit::{Keyring, eventually_blocking};

use crate::support::{Agent, Cli, Era, OwnServer, Pid, id_of};

fn process(cli: &Cli) -> Pid {
    Pid::of(cli.run(&["run", "mine", "pid"]).exits(0).stdout.trim().parse().unwrap()).unwrap()
}

fn held_greeting(cli: &Cli, server: &OwnServer) -> String {
    let arguments = json!({ "name": "Ada", "wait_for": server.gate() });
    let run = cli.detach("mine", "greet", &arguments.to_string());
    cli.run_in_state(&run, "working");
    run
}

#[test]
fn a_restart_loads_the_edit_and_spares_live_runs_unless_it_is_forced() {
    let cli = Cli::new(Keyring::Absent);
    let server = OwnServer::add(&cli, false);
    let first = id_of(&cli.json(&["run", "mine", "greet", "--args", r#"{"name": "Ada"}"#]));
    cli.run(&["diff", &first]).exits(1).says("no earlier run");
    let old = process(&cli);
    server.edit("hello", "welcome");
    cli.run(&["rerun", &first]).exits(0).prints("hello").says("server.py was edited after");

    let live = held_greeting(&cli, &server);
    for command in ["restart", "stop"] {
        cli.run(&["server", command, "mine"]).exits(1).says(&live[..8]).says("--force");
    }
    assert!(old.is_running());
    cli.run(&["server", "restart", "mine", "--force"]).exits(0);
    assert!(!old.is_running());
    cli.run_in_state(&live, "interrupted");

    let again = cli.run(&["rerun", &first]).exits(0).prints("welcome");
    assert!(!again.stderr.contains("was edited"), "{again:?}");
    let newest = cli.newest_run();
    cli.run(&["diff", &first, &newest]).exits(0).prints("Arguments: the same").prints("+ welcome");
    let compared = cli.json(&["diff", &newest, &first]);
    assert_eq!((&compared["before"]["id"], &compared["same"]), (&json!(first), &json!(false)));
    assert_eq!(
        compared["result"],
        json!([{ "place": "text", "removed": ["hello"], "added": ["welcome"] }])
    );
    assert_eq!(cli.json(&["diff", &newest])["before"]["id"], live);

    let running = process(&cli);
    cli.run(&["server", "stop", "mine"]).exits(0);
    assert!(!running.is_running());
    cli.run(&["server", "list"]).exits(0).prints("stopped");
    assert!(process(&cli).is_running());
}

#[test]
fn a_watched_server_gives_new_calls_the_new_code_while_old_ones_finish_even_through_a_crash() {
    let cli = Cli::new(Keyring::Absent);
    let server = OwnServer::add(&cli, true);
    let old = process(&cli);
    let live = held_greeting(&cli, &server);

    server.edit("hello", "welcome");
    cli.run(&["run", "mine", "greet", "--args", r#"{"name": "Bo"}"#]).exits(0).prints("welcome");
    cli.run(&["logs", "--server", "mine"]).exits(0).prints("server.py has changed");
    cli.kill_host();
    assert_ne!(process(&cli).id, old.id);

    server.open_gate();
    cli.run(&["wait", &live]).exits(0).prints("hello");
    eventually_blocking("the old process to end", || !old.is_running());
    server.edit("welcome", "hi there");
    cli.run(&["rerun", &live]).exits(0).prints("hi there");
}

#[test]
fn a_connected_agent_hears_of_an_edit_and_of_the_mending_of_a_broken_one() {
    for era in [Era::Legacy, Era::Modern] {
        let cli = Cli::new(Keyring::Absent);
        let server = OwnServer::add(&cli, true);
        let agent = Agent::start(&cli, era, "mine");
        let greet = |tool| agent.call(tool, json!({ "name": "Ada" }));
        assert!(greet("greet").text().contains("hello"));

        server.edit("import os", "import os_missing");
        cli.run(&["tools", "mine"])
            .exits(1)
            .says("ModuleNotFoundError: No module named 'os_missing'");
        assert!(greet("greet").error().to_string().contains("os_missing"));
        server.edit("def greet", "def salute");
        let heard = agent.events().len();
        server.edit("import os_missing", "import os");
        eventually_blocking("the agent to hear of its tools", || {
            agent.events()[heard..].iter().any(|event| event["changed"] == "tools")
        });
        assert!(greet("salute").text().contains("hello"));
    }
}

#[test]
fn logs_tell_the_servers_lines_from_the_runs_and_can_be_followed() {
    let cli = Cli::new(Keyring::Absent);
    let server = OwnServer::add(&cli, false);
    let live = held_greeting(&cli, &server);
    let (of_run, of_server) =
        (cli.spawn(&["logs", &live, "--follow"]), cli.spawn(&["logs", "--server", "mine", "-f"]));
    let build = id_of(&cli.json(&["run", "mine", "build", "--args", r#"{"steps": 2500}"#]));
    eventually_blocking("the last line", || of_server.stdout().contains("built part 2499\n"));
    assert_eq!(of_server.stdout().matches("built part").count(), 2500);
    server.open_gate();
    of_run.finish().exits(0).prints("[server] stderr    built part 2499");

    let lines = cli.json(&["logs", &build]);
    let is_first = |it: &&Value| it["text"].as_str().unwrap().ends_with("part 0");
    let first = lines.as_array().unwrap().iter().find(is_first).unwrap();
    assert_eq!((&first["source"], &first["shared"]), (&json!("stderr"), &json!(true)));
    cli.run(&["logs"]).exits(2);
}

#[test]
fn a_tool_that_cannot_elicit_points_to_the_protocol() {
    let cli = Cli::new(Keyring::Absent);
    let _server = OwnServer::add(&cli, false);
    cli.run(&["run", "mine", "confirm"]).exits(1).says("--protocol legacy");
    let other = cli.run(&["run", "mine", "divide", "--args", r#"{"by": 0}"#]).exits(1);
    assert!(!other.stderr.contains("--protocol"), "{other:?}");
}

#[test]
fn only_what_is_there_can_be_watched_and_only_for_a_command() {
    let cli = Cli::new(Keyring::Absent);
    let add = |rest: &[&str]| cli.run(&[&["server", "add", "mine", "--watch"], rest].concat());
    add(&["nowhere.py", "--", "true"]).exits(2).says("nowhere.py cannot be watched");
    add(&[".", "--sample"]).exits(2);
    assert_eq!(cli.json(&["server", "list"]), json!([]));
}

#[test]
fn an_import_tests_its_servers_on_request() {
    let cli = Cli::new(Keyring::Absent);
    let file = cli.home().join("mcp.json");
    let servers = json!({ "mcpServers": {
        "good": { "command": crate::support::BINARY, "args": ["demo-server"] },
        "bad": { "command": "sh", "args": ["-c", "echo no luck >&2; exit 1"] },
    } });
    std::fs::write(&file, servers.to_string()).unwrap();
    let imported = cli.run(&["server", "import", file.to_str().unwrap(), "--test"]);
    imported.exits(1).prints("It works, and has").prints("no luck");
    assert_eq!(cli.json(&["server", "list"]).as_array().unwrap().len(), 2);
}
