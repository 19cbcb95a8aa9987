//! An agent's variables reach its own servers, and nobody else's.

use std::fs;

use serde_json::{Value, json};
use taskwatch_testkit::{Keyring, program, servers_dir};

use crate::stage::assert_says;
use crate::support::Cli;
use crate::wire::Wire;

const KEY: &str = "sk-of-the-first-agent";

/// With a server saved as `db`, whose tool `tell` gives its environment, and no host running.
fn with_witness(options: &[&str]) -> Cli<'static> {
    let cli = Cli::new(Keyring::Absent);
    let mut add = cli.command(&[&["server", "add", "db"], options, &["--"]].concat());
    add.args([program("node"), servers_dir().join("witness.mjs"), cli.home().join("record")]);
    assert!(add.output().unwrap().status.success());
    cli.json(&["quit"]);
    cli
}

fn variables(told: &str) -> Value {
    serde_json::from_str::<Value>(told).unwrap()["env"].take()
}

#[test]
fn each_agents_server_gets_its_own_variables_and_the_persons_gets_neither() {
    let cli = with_witness(&[]);
    fs::write(cli.home().join(".profile"), "export FROM_LOGIN=yes\n").unwrap();
    let path = format!("/first/bin:{}", std::env::var("PATH").unwrap());
    let own = [("DATABASE_URL", "a"), ("API_KEY", KEY), ("PATH", &path), ("SHELL", "/bin/sh")];
    let mut first = Wire::with_variables(&cli, "db", &own);
    let firsts = variables(&first.call(1, "tell"));
    let mut second = Wire::with_variables(&cli, "db", &[("DATABASE_URL", "b")]);
    let seconds = variables(&second.call(1, "tell"));
    let persons = variables(&cli.run(&["run", "db", "tell"]).exits(0).stdout);

    let seen = [firsts, seconds, persons].map(|it| {
        let has_path = it["PATH"].as_str().unwrap().contains("/first/bin");
        json!([it["DATABASE_URL"], it["API_KEY"], has_path, it["FROM_LOGIN"]])
    });
    assert_eq!(
        json!(seen),
        json!([["a", KEY, true, "yes"], ["b", null, false, "yes"], [null, null, false, "yes"]])
    );

    cli.kill_host();
    assert_eq!(variables(&second.call(2, "tell"))["DATABASE_URL"], "b", "a new host is told too");
}

#[test]
fn a_reference_is_read_from_the_agents_own_variables_whoever_started_the_host() {
    let cli = with_witness(&["--env", "DATABASE_URL=${env:PROJECT_DB}"]);
    let mut agents = [None, Some("one"), None, Some("two")].map(|value| {
        Wire::with_variables(&cli, "db", &Vec::from_iter(value.map(|it| ("PROJECT_DB", it))))
    });
    assert_eq!(variables(&agents[1].call(1, "tell"))["DATABASE_URL"], "one");
    assert_eq!(variables(&agents[3].call(1, "tell"))["DATABASE_URL"], "two");
    let refusal = agents[0].ask(1, "tools/call", json!({ "name": "tell" }));
    assert_says(&refusal["error"], "PROJECT_DB is not set in the environment that the agent");
}

#[test]
fn an_agents_variables_are_not_written_down() {
    let cli = Cli::new(Keyring::Absent);
    let script = r#"echo "my key is $API_KEY" >&2; exec "$0" "$1" record"#;
    let server = [program("node"), servers_dir().join("witness.mjs")];
    let mut add = cli.command(&["server", "add", "db", "--", "sh", "-c", script]);
    assert!(add.args(server).output().unwrap().status.success());

    let mut agent = Wire::with_variables(&cli, "db", &[("API_KEY", KEY), ("PLAIN", "unheard-of")]);
    assert_eq!(agent.call(1, "note"), "Noted");
    cli.json(&["quit"]);

    let logs = fs::read_dir(cli.data_dir.join("logs")).unwrap().map(|it| it.unwrap().path());
    let files = logs.chain([cli.data_dir.join("taskwatch.db")]).map(|it| fs::read(it).unwrap());
    let written = String::from_utf8_lossy(&files.flatten().collect::<Vec<_>>()).into_owned();
    assert!(written.contains("my key is •••"));
    assert!(!written.contains(KEY) && !written.contains("unheard-of"));
}
