//! More HTTP calls at once than the limit on open files allows.

use std::fs;
use std::io::Write;
use std::process::{ChildStdin, Stdio};

use serde_json::{Value, json};
use taskwatch_testkit::{Keyring, eventually_blocking};
use tempfile::TempDir;

use crate::holder::{self, Holder};
use crate::support::{BINARY, Cli, Running};

const CALLS: usize = 1050;

/// `limit` is what `ulimit` is given.
fn serve_under(cli: &Cli, limit: &str) -> Running {
    let script = format!("ulimit {limit} && exec \"$0\" serve");
    let host = Running::spawn(cli.program("sh").args(["-c", &script, BINARY]));
    cli.host();
    host
}

/// An agent that has sent all its calls at once.
struct Agent {
    proxy: Running,
    _stdin: ChildStdin,
}

impl Agent {
    fn calling(cli: &Cli, server: &str, calls: usize) -> Self {
        let mut proxy = Running::spawn(cli.command(&["proxy", server]).stdin(Stdio::piped()));
        let mut stdin = proxy.take_stdin();
        let mut send = |mut frame: Value| {
            frame["jsonrpc"] = "2.0".into();
            writeln!(stdin, "{frame}").unwrap();
        };
        let client = json!({ "name": "agent", "version": "1" });
        let params =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        send(json!({ "id": "hello", "method": "initialize", "params": params }));
        eventually_blocking("the proxy's greeting", || proxy.stdout().contains("hello"));
        send(json!({ "method": "notifications/initialized" }));
        for id in 0..calls {
            send(json!({ "id": id, "method": "tools/call", "params": { "name": "hold" } }));
        }
        Self { proxy, _stdin: stdin }
    }

    fn wait_for_replies(&self, saying: &str, wanted: usize) {
        eventually_blocking(&format!("{wanted} replies that say {saying:?}"), || {
            let said = self.proxy.stdout();
            let count = said.lines().filter(|line| line.contains(saying)).count();
            let last = said.lines().last().unwrap_or_default();
            if count == wanted {
                Ok(())
            } else {
                Err(format!("{count} do, and the last is {last}"))
            }
        });
    }
}

#[tokio::test]
async fn a_low_soft_limit_holds_no_call_back() {
    let cli = Cli::new(Keyring::Absent);
    let _host = serve_under(&cli, "-Sn 1024");
    let web = Holder::http(&cli, "web").await;
    let agent = Agent::calling(&cli, "web", CALLS);
    web.wait_until_holding(CALLS);
    web.answer(CALLS);
    agent.wait_for_replies("Done", CALLS);
}

#[test]
fn a_server_gets_the_limit_that_the_host_was_started_with() {
    let (cli, folder) = (Cli::new(Keyring::Absent), TempDir::new().unwrap());
    let _host = serve_under(&cli, "-Sn 1000");
    // Node raises its own limit, so a shell looks first.
    let (node, args) = holder::command(&folder);
    let script = ["-c", "ulimit -Sn > \"$2/limit\" && exec \"$0\" \"$@\"", &node].map(String::from);
    cli.add_stdio("local", ("sh".into(), [script.as_slice(), &args].concat()));
    cli.run(&["run", "local", "task"]).exits(0);
    assert_eq!(fs::read_to_string(folder.path().join("limit")).unwrap(), "1000\n");
}

#[tokio::test]
async fn past_the_hard_limit_calls_are_refused_and_the_rest_works() {
    let cli = Cli::new(Keyring::Absent);
    let host = serve_under(&cli, "-n 1024");
    let (web, other) = (Holder::http(&cli, "web").await, Holder::http(&cli, "other").await);
    let other_agent = Agent::calling(&cli, "other", 1);
    other.wait_until_holding(1);

    let (agent, sent) = (Agent::calling(&cli, "web", CALLS), 1024 / 2 - 1);
    agent.wait_for_replies("the limit of 1024 open files", CALLS - sent);
    web.wait_until_holding(sent);
    let refused = cli.run(&["run", "web", "hold"]).exits(1).says("the limit of 1024 open files");
    assert!(!refused.stderr.contains("taken effect"), "{refused:?}");

    cli.run(&["list"]).exits(0).prints("hold");
    cli.run(&["tools", "web"]).exits(0).prints("hold");
    let _local = Holder::stdio(&cli, "local");
    cli.run(&["run", "local", "task"]).exits(0).prints("Done");
    other.answer(1);
    other_agent.wait_for_replies("Done", 1);
    cli.run(&["run", "web", "task"]).exits(0).prints("Done");
    cli.run(&["quit"]).exits(0);
    host.finish().exits(0);
}
