//! A proxy or a `wait` that is running while Taskwatch is upgraded.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rusqlite::Connection;
use serde_json::{Value, json};
use taskwatch_testkit::eventually_blocking;

use crate::stage::Stranger;
use crate::support::{Agent, AgentOptions, BINARY, Cli, Era, HOST_BINARY, Installed, Pid};

/// What each released version added to the talk with its host. `"*"` stands for any value.
const CONVERSATIONS: [&str; 3] = [
    include_str!("protocol-5.jsonl"),
    include_str!("protocol-6.jsonl"),
    include_str!("protocol-7.jsonl"),
];

in_both_eras!(an_agent_that_waits_through_an_upgrade_gets_its_result);

/// Installs both programs, and leaves the folder with no host.
fn install(cli: &Cli) -> Installed {
    cli.json(&["quit"]);
    Installed::new(&[BINARY, HOST_BINARY])
}

fn start_agent(cli: &Cli, installed: &Installed, era: Era) -> Agent {
    let options = AgentOptions { proxy: installed.path("taskwatch"), ..era.into() };
    Agent::start_with(cli.program("node"), options, Stranger::NAME)
}

fn was_replaced(process: Pid) -> bool {
    let program = fs::read_link(format!("/proc/{}/exe", process.id)).unwrap();
    program.to_str().unwrap().ends_with(" (deleted)")
}

async fn an_agent_that_waits_through_an_upgrade_gets_its_result(era: Era) {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let installed = install(&cli);
    let agent = start_agent(&cli, &installed, era);
    let (server, call) = (Stranger::process(&agent), agent.call("wait", json!({})));
    eventually_blocking("the call", || stranger.frames("tools/call").len() == 2);

    installed.replace();
    installed.spawn(&cli, "taskwatch", &["quit", "--keep-work"]).finish().exits(0);
    installed.spawn(&cli, "taskwatch", &["list"]).finish().exits(0);
    stranger.finish_task();

    assert_eq!(call.text(), r#""waited""#);
    assert_eq!(Stranger::process(&agent), server);
    let replaced = [agent.proxy(), cli.keepers()[0], cli.host()].map(was_replaced);
    assert_eq!(replaced, [true, true, false]);
}

#[test]
fn a_proxy_whose_file_was_replaced_starts_a_host() {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let installed = install(&cli);
    let agent = start_agent(&cli, &installed, Era::Legacy);
    let call = agent.call("wait", json!({}));
    stranger.wait_for("tools/call");

    installed.replace();
    cli.kill_host();
    stranger.finish_task();

    assert_eq!(call.text(), r#""waited""#);
    assert!(was_replaced(agent.proxy()) && !was_replaced(cli.host()));
}

#[test]
fn a_run_command_whose_file_was_replaced_starts_a_host() {
    let (cli, stranger) = Stranger::new(Era::Legacy, &[]);
    let installed = install(&cli);
    let waiting = installed.spawn(&cli, "taskwatch", &["run", Stranger::NAME, "wait"]);
    stranger.wait_for("tools/call");
    cli.run_in_state(&cli.newest_run(), "working");

    installed.replace();
    assert!(was_replaced(waiting.pid()));
    cli.kill_host();
    stranger.finish_task();

    waiting.finish().exits(0).prints("waited");
}

#[test]
fn a_host_whose_file_was_replaced_starts_servers() {
    let (cli, _stranger) = Stranger::new(Era::Legacy, &[]);
    let installed = install(&cli);
    installed.spawn(&cli, "taskwatch", &["list"]).finish().exits(0);

    installed.replace();

    assert!(was_replaced(cli.host()));
    cli.run(&["run", Stranger::NAME, "where"]).exits(0).prints("pid");
}

/// Whether `today` says all that was `recorded`.
fn covers(today: &Value, recorded: &Value) -> bool {
    match (today, recorded) {
        (_, Value::String(any)) if any == "*" => true,
        (Value::Object(today), Value::Object(recorded)) => {
            recorded.iter().all(|(key, value)| today.get(key).is_some_and(|it| covers(it, value)))
        }
        (Value::Array(today), Value::Array(recorded)) => {
            recorded.iter().all(|value| today.iter().any(|it| covers(it, value)))
        }
        _ => today == recorded,
    }
}

#[test]
fn the_host_answers_each_released_proxy_and_wait_as_their_own_host_did() {
    for conversation in CONVERSATIONS {
        let (cli, _stranger) = Stranger::new(Era::Legacy, &[]);
        let database = Connection::open(cli.data_dir.join("taskwatch.db")).unwrap();
        let server: String =
            database.query_row("SELECT id FROM servers", [], |it| it.get(0)).unwrap();
        let mut socket = UnixStream::connect(cli.socket()).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let mut messages = BufReader::new(socket.try_clone().unwrap()).lines();
        let mut heard = Vec::<Value>::new();

        let home = cli.home().to_str().unwrap();
        for step in conversation.replace("SERVER", &server).replace("FOLDER", home).lines() {
            let step: Value = serde_json::from_str(step).unwrap();
            if let Some(message) = step.get("send") {
                writeln!(socket, "{message}").unwrap();
                continue;
            }
            while !heard.iter().any(|message| covers(message, &step["hear"])) {
                let Some(Ok(line)) = messages.next() else { panic!("no {step} in {heard:#?}") };
                heard.push(serde_json::from_str(&line).unwrap());
            }
        }
    }
}
