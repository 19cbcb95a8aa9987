//! An agent gets its tools from a server that is slow to start, or down for a while.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use taskwatch_testkit::{Keyring, Port, Process, eventually_blocking, program, servers_dir};

use crate::stage::{Stranger, assert_says};
use crate::support::{Agent, Cli, Era};
use crate::wire::Wire;

in_both_eras!(a_server_that_comes_up_later_is_announced);

/// A server saved as `web`, behind a gateway that answers 502 until it is let through.
struct Gateway {
    record: PathBuf,
    _server: Process,
    _port: Port,
}

impl Gateway {
    fn closed() -> (Cli<'static>, Self) {
        let port = Port::reserve();
        let cli = Cli::with_web(&format!("http://127.0.0.1:{}/mcp", port.number()));
        let record = cli.home().join("record");
        fs::write(record.with_extension("down"), "").unwrap();
        let mut node = cli.program("node");
        node.arg(servers_dir().join("witness.mjs")).arg(&record).arg(port.number().to_string());
        let server = Process::spawn(&mut node);
        let connects = || std::net::TcpStream::connect(("127.0.0.1", port.number())).is_ok();
        eventually_blocking("the server to listen", connects);
        (cli, Self { record, _server: server, _port: port })
    }

    fn has_refused(&self) -> bool {
        self.record.exists()
    }

    fn open(&self) {
        fs::remove_file(self.record.with_extension("down")).unwrap();
    }
}

fn tool_count(listed: &Value) -> usize {
    listed["tools"].as_array().unwrap_or_else(|| panic!("{listed}")).len()
}

#[test]
fn a_short_outage_is_waited_out() {
    let (cli, gateway) = Gateway::closed();
    let agent = Agent::launch(cli.program("node"), Era::Legacy.into(), "web");
    eventually_blocking("a 502", || gateway.has_refused());
    gateway.open();
    assert_eq!(agent.connected()["info"]["name"], "witness");
    assert_eq!(tool_count(&agent.request("tools/list", json!({})).result()), 6);
}

async fn a_server_that_comes_up_later_is_announced(era: Era) {
    let (cli, gateway) = Gateway::closed();
    let agent = Agent::start(&cli, era, "web");
    assert_eq!(tool_count(&agent.request("tools/list", json!({})).result()), 0);
    let refusal = agent.call("note", json!({})).error();
    assert_says(&refusal, "502");
    assert_eq!(refusal["data"], json!({ "outcome": "not_sent" }));

    gateway.open();
    agent.event("word of the tools", |event| event["changed"] == "tools");
    assert_eq!(tool_count(&agent.request("tools/list", json!({})).result()), 6);
    assert_eq!(agent.request("prompts/list", json!({})).result()["prompts"], json!([]));
    assert_eq!(agent.call("note", json!({})).text(), "Noted");
}

#[test]
fn a_probe_that_the_agent_has_given_up_gets_no_late_reply() {
    let cli = Cli::new(Keyring::Absent);
    let script =
        r#"touch began; until [ -e go ]; do sleep 0.1; done; exec "$0" "$1" record legacy"#;
    let mut add = cli.command(&["server", "add", Stranger::NAME, "--", "sh", "-c", script]);
    add.args([program("node"), servers_dir().join("stranger.mjs")]);
    assert!(add.output().unwrap().status.success());

    let mut wire = Wire::launch(&cli, Era::Modern, &["proxy", Stranger::NAME]);
    wire.send(&[wire.request(1, "server/discover", json!({}))]);
    eventually_blocking("the server to be started", || cli.home().join("began").exists());
    wire.send(&[Wire::initialize(2)]);
    fs::write(cli.home().join("go"), "").unwrap();

    assert_eq!(wire.reply(2)["result"]["protocolVersion"], Era::Legacy.protocol());
    wire.send(&[json!({ "jsonrpc": "2.0", "id": 3, "method": "tools/list" })]);
    assert_eq!(tool_count(&wire.reply(3)["result"]), 9);
    assert_eq!(wire.frames().len(), 2);
}
