//! Secrets, with a real keyring and with none.

use std::fs;
use std::path::Path;

use nix::sys::signal::Signal;
use serde_json::json;
use taskwatch_testkit::{Keyring, eventually_blocking};

use crate::support::{Agent, Cli, Era, Finished, Pid, id_of};
use crate::witness::Witness;

/// Every secret in these tests starts with it.
const MARK: &str = "hush-";

/// Runs a command as text and as JSON, and holds both to showing no secret.
fn look(cli: &Cli, args: &[&str]) {
    for args in [args, &[&["--json"], args].concat()] {
        let finished = cli.run(args).exits(0);
        assert!(!format!("{finished:?}").contains(MARK), "{finished:#?}");
    }
}

/// The tool "tell" echoes all that its server was given, and a result is kept as it was sent.
fn assert_an_echo_is_not_exported(cli: &Cli, call: &[&str], secrets: &[&str]) {
    let run = cli.json(call);
    for secret in secrets {
        assert!(run["result"].to_string().contains(&format!("{MARK}{secret}")), "{secret}: {run}");
    }
    let exported = cli.run(&["export", &id_of(&run)]).exits(0).json();
    assert!(exported["result"].to_string().contains("•••"), "{exported:#}");
    look(cli, &["export", &id_of(&run)]);
    look(cli, &["export", &id_of(&run), "--markdown"]);
    cli.json(&["quit"]);
    look(cli, &["export", &id_of(&run)]);
}

pub fn assert_absent_from(folder: &Path, mark: &str) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            assert_absent_from(&path, mark);
        } else if path.is_file() {
            let content = fs::read(&path).unwrap();
            assert!(!String::from_utf8_lossy(&content).contains(mark), "{}", path.display());
        }
    }
}

pub fn keyring_items(cli: &Cli) -> usize {
    let mut items = cli.program("dbus-send");
    items.args(["--session", "--print-reply", "--dest=org.freedesktop.secrets"]);
    items.args(["/org/freedesktop/secrets/aliases/default", "org.freedesktop.DBus.Properties.Get"]);
    let output = items.args(["string:org.freedesktop.Secret.Collection", "string:Items"]).output();
    let output = output.unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).matches("object path").count()
}

#[tokio::test]
async fn an_http_servers_secrets_live_in_the_keyring_alone() {
    let (mut cli, witness) = (Cli::new(Keyring::Unlocked), Witness::http().await);
    cli.env.push(("TASKWATCH_LOG", "trace".into()));
    let save = |version: &str| {
        let url = format!("{}?api_key={MARK}url-{version}", witness.url());
        let bearer = format!("Authorization: Bearer {MARK}bearer-{version}");
        let odd = format!("X-Team: {MARK}team-{version}");
        let add = ["server", "add", "web", "--replace", "--url", &url, "--header", &bearer];
        look(&cli, &[&add[..], &["--header", &odd, "--secret", "x-team"]].concat());
        cli.json(&["server", "list"])[0]["endpointId"].take()
    };
    let assert_server_gets = |version: &str| {
        let own = format!("X-Ticket: {MARK}ticket");
        look(&cli, &["run", "web", "note", "--header", &own, "--secret", "X-Ticket"]);
        let call = witness.last_call();
        assert_eq!(call["url"], format!("/mcp?api_key={MARK}url-{version}"));
        assert_eq!(call["headers"]["authorization"], format!("Bearer {MARK}bearer-{version}"));
        assert_eq!(call["headers"]["x-team"], format!("{MARK}team-{version}"));
        assert_eq!(call["headers"]["x-ticket"], format!("{MARK}ticket"));
    };

    let endpoint = save("old");
    assert_eq!(keyring_items(&cli), 3);
    assert_server_gets("old");
    cli.kill_host();
    assert_server_gets("old");
    assert_eq!(save("new"), endpoint);
    assert_server_gets("new");

    let run = cli.newest_run();
    for args in [&["server", "list"][..], &["list"], &["show", &run, "--log"], &["tools", "web"]] {
        look(&cli, args);
    }
    look(&cli, &["export", &run]);
    assert_absent_from(&cli.data_dir, MARK);
    assert_an_echo_is_not_exported(
        &cli,
        &["run", "web", "tell", "--header", &format!("X-Api-Key: {MARK}own")],
        &["url-new", "bearer-new", "team-new", "own"],
    );
    cli.json(&["server", "remove", "web"]);
    assert_eq!(keyring_items(&cli), 0);
}

#[test]
fn a_stdio_servers_secrets_live_in_the_keyring_alone() {
    let (cli, witness) = (Cli::new(Keyring::Unlocked), Witness::stdio());
    let (node, args) = witness.command();
    let (token, odd) = (format!("API_TOKEN={MARK}token"), format!("TEAM={MARK}a=b"));
    let add = ["server", "add", "local", "--replace", "--env", &token, "--env", &odd];
    look(&cli, &[&add[..], &["--secret", "TEAM", "--", &node, &args[0], &args[1]]].concat());
    cli.json(&["quit"]);

    look(&cli, &["run", "local", "note"]);

    let env = &witness.last_call()["env"];
    assert_eq!(
        json!([env["API_TOKEN"], env["TEAM"]]),
        json!([format!("{MARK}token"), format!("{MARK}a=b")])
    );
    look(&cli, &["server", "list"]);
    assert_absent_from(&cli.data_dir, MARK);
    assert_an_echo_is_not_exported(&cli, &["run", "local", "tell"], &["token", "a=b"]);
    assert_eq!(keyring_items(&cli), 2);
    cli.json(&["server", "remove", "local"]);
    assert_eq!(keyring_items(&cli), 0);
}

#[tokio::test]
async fn a_runs_secret_header_is_sent_again_after_a_restart() {
    let (cli, witness) = (Cli::new(Keyring::Unlocked), Witness::http().await);
    cli.json(&["server", "add", "web", "--url", &witness.url()]);
    let header = format!("X-Api-Key: {MARK}own");
    let run = id_of(&cli.json(&["run", "web", "task", "--header", &header, "--detach"]));
    cli.run_when(&run, |run| run["taskId"].is_string());

    cli.kill_host();
    witness.finish_task();

    look(&cli, &["wait", &run]);
    let poll = witness.last_call();
    assert_eq!(
        json!([poll["method"], poll["headers"]["x-api-key"]]),
        json!(["tasks/result", format!("{MARK}own")])
    );
    assert_absent_from(&cli.data_dir, MARK);
}

#[tokio::test]
async fn with_no_keyring_a_secret_is_refused_and_the_hosts_variables_serve() {
    let (mut cli, witness) = (Cli::new(Keyring::Absent), Witness::http().await);
    let url = witness.url();
    let add = |cli: &Cli, header: &str| {
        cli.run(&["server", "add", "web", "--url", &url, "--header", header])
    };

    let refused =
        add(&cli, &format!("Authorization: Bearer {MARK}plain")).exits(1).says("${env:NAME}");
    let misspelt = add(&cli, &format!("Authorization Bearer {MARK}user:plain")).exits(2);
    assert!(!format!("{refused:?} {misspelt:?}").contains(MARK));
    assert_eq!(cli.json(&["server", "list"]), json!([]));

    add(&cli, "Authorization: Bearer ${env:TOKEN}").exits(0);
    cli.env.push(("TOKEN", format!("{MARK}variable")));
    cli.run(&["tools", "web"]).exits(1).says("not set in the environment of the Taskwatch host");
    cli.json(&["quit"]);
    look(&cli, &["run", "web", "note"]);
    assert_eq!(witness.last_call()["headers"]["authorization"], format!("Bearer {MARK}variable"));
    assert_absent_from(&cli.data_dir, MARK);
    assert_an_echo_is_not_exported(&cli, &["run", "web", "tell"], &["variable"]);
}

fn add_with_token(cli: &Cli, witness: &Witness, token: &str) -> Finished {
    let header = format!("Authorization: Bearer {MARK}{token}");
    cli.run(&["server", "add", "web", "--replace", "--url", &witness.url(), "--header", &header])
}

#[tokio::test]
async fn a_keyring_that_starts_after_the_hosts_first_use_of_it_is_used() {
    let (mut cli, witness) = (Cli::new(Keyring::Absent), Witness::http().await);
    let refused = add_with_token(&cli, &witness, "late").exits(1);
    let host = cli.host();

    cli.bus().start_keyring();

    add_with_token(&cli, &witness, "late").exits(0);
    look(&cli, &["run", "web", "note"]);
    assert_eq!(witness.last_call()["headers"]["authorization"], format!("Bearer {MARK}late"));
    assert!(host.is_running());
    refused.says("Start it");
}

#[tokio::test]
async fn a_keyring_that_restarts_is_read_and_written_at_the_next_use() {
    let (mut cli, witness) = (Cli::new(Keyring::Unlocked), Witness::http().await);
    add_with_token(&cli, &witness, "first").exits(0);
    let host = cli.host();

    cli.bus().stop_keyring();
    cli.bus().start_keyring();
    look(&cli, &["run", "web", "note"]);
    assert_eq!(witness.last_call()["headers"]["authorization"], format!("Bearer {MARK}first"));

    cli.bus().stop_keyring();
    cli.bus().start_keyring();
    add_with_token(&cli, &witness, "second").exits(0);
    look(&cli, &["run", "web", "note"]);
    assert_eq!(witness.last_call()["headers"]["authorization"], format!("Bearer {MARK}second"));
    assert!(host.is_running());
}

#[tokio::test]
async fn a_task_that_waits_for_the_keyring_goes_on_once_it_is_back() {
    let (mut cli, witness) = (Cli::new(Keyring::Unlocked), Witness::http().await);
    add_with_token(&cli, &witness, "kept").exits(0);
    let run = cli.detach("web", "task", "{}");
    cli.run_when(&run, |run| run["taskId"].is_string());
    cli.kill_host();
    cli.bus().stop_keyring();
    witness.finish_task();
    cli.run_when(&run, |run| run["hold"].to_string().contains("keyring"));

    cli.bus().start_keyring();

    cli.run_in_state(&run, "completed");
}

fn bus_connections(cli: &Cli) -> usize {
    let mut names = cli.program("dbus-send");
    names.args(["--session", "--print-reply", "--dest=org.freedesktop.DBus", "/"]);
    let listed = names.arg("org.freedesktop.DBus.ListNames").output().unwrap();
    String::from_utf8_lossy(&listed.stdout).matches("string \":").count()
}

/// A keyring that is stopped answers as little as one that waits for its password.
#[test]
fn a_keyring_that_does_not_answer_holds_up_only_the_save_that_needs_it() {
    let mut cli = Cli::new(Keyring::Unlocked);
    cli.add_sample();
    let (keyring, before) = (Pid::of(cli.bus().keyring_process()).unwrap(), bus_connections(&cli));
    keyring.signal(Signal::SIGSTOP);
    let mut saving = cli.spawn(&["server", "add", "slow", "--env", "API_TOKEN=t", "--", "true"]);
    eventually_blocking("the host to ask the keyring", || bus_connections(&cli) > before);

    let agent = Agent::start(&cli, Era::Modern, "sample");
    assert!(agent.call("backfill", json!({ "seconds": 0 })).text().contains("rows"));
    cli.json(&["server", "add", "plain", "--", "true"]);

    assert!(!saving.has_ended());
    keyring.signal(Signal::SIGCONT);
    saving.finish().exits(0);
}

#[test]
fn a_variable_named_like_a_secret_is_masked_also_as_a_bare_argument() {
    let mut cli = Cli::new(Keyring::Absent);
    cli.env.push(("DEPLOY_TOKEN", format!("{MARK}bare")));
    let script = r#"echo "given $0" >&2; exit 1"#;
    cli.json(&["server", "add", "own", "--", "sh", "-c", script, "${env:DEPLOY_TOKEN}"]);

    cli.run(&["tools", "own"]).exits(1).says("given •••");

    assert_absent_from(&cli.data_dir, MARK);
}
