//! A coding agent behind `taskwatch proxy`: `tests/servers/agent.mjs`, an official client.
//!
//! ```ignore
//! let agent = Agent::start(&cli, Era::Modern, "sample");
//! let call = agent.call("backfill", json!({ "seconds": 1 }));
//! assert!(call.text().contains("rows"));
//! ```

use std::cell::Cell;
use std::io::{PipeWriter, Write, pipe};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use taskwatch_testkit::{Process, eventually_blocking, servers_dir};

use super::{BINARY, Cli, Pid};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Era {
    Modern,
    Legacy,
}

impl Era {
    /// As the scripts in `tests/servers` take it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Modern => "modern",
            Self::Legacy => "legacy",
        }
    }

    pub fn protocol(self) -> &'static str {
        match self {
            Self::Modern => "2026-07-28",
            Self::Legacy => "2025-11-25",
        }
    }
}

pub struct AgentOptions {
    pub era: Era,
    /// The client's name for itself.
    pub name: &'static str,
    /// With none it declares no capability at all.
    pub roots: Option<Vec<PathBuf>>,
    /// The `taskwatch` that it starts.
    pub proxy: PathBuf,
}

impl From<Era> for AgentOptions {
    fn from(era: Era) -> Self {
        Self { era, name: Agent::NAME, roots: None, proxy: BINARY.into() }
    }
}

/// Dropping it kills the agent together with its proxy.
pub struct Agent {
    process: Process,
    orders: Option<PipeWriter>,
    last_id: Cell<u32>,
}

impl Agent {
    pub const NAME: &'static str = "test-agent";

    /// Works in the home folder, and returns once it has connected.
    pub fn start(cli: &Cli, era: Era, server: &str) -> Self {
        Self::start_with(cli.program("node"), era.into(), server)
    }

    /// `node` gives the agent its folder and environment.
    pub fn start_with(node: Command, options: AgentOptions, server: &str) -> Self {
        let protocol = options.era.protocol();
        let agent = Self::launch(node, options, server);
        assert_eq!(agent.connected()["protocol"], protocol);
        agent
    }

    /// Does not wait for it to connect.
    pub fn launch(mut node: Command, options: AgentOptions, server: &str) -> Self {
        let AgentOptions { era, name, roots, proxy } = options;
        let settings = json!({ "era": era.name(), "name": name, "roots": roots, "command": proxy, "server": server });
        node.arg(servers_dir().join("agent.mjs")).arg(settings.to_string());
        let (stdin, orders) = pipe().expect("a pipe for orders");
        let process = Process::spawn_with_stdin(&mut node, stdin.into());
        Self { process, orders: Some(orders), last_id: Cell::new(0) }
    }

    /// The `protocol`, and the server's `info`, `capabilities` and `instructions`.
    pub fn connected(&self) -> Value {
        let mut event = self.event("the agent to connect", |event| {
            event.get("connected").or(event.get("refused")).is_some()
        });
        assert!(event["refused"].is_null(), "{event}");
        event["connected"].take()
    }

    pub fn proxy(&self) -> Pid {
        let id = self.connected()["proxy"].as_u64().and_then(|id| id.try_into().ok());
        id.and_then(Pid::of).expect("the proxy is running")
    }

    /// Returns at once. The call asks for progress.
    pub fn call(&self, tool: &str, arguments: Value) -> Request<'_> {
        self.begin("tools/call", json!({ "name": tool, "arguments": arguments }), true)
    }

    /// Asks for no progress.
    pub fn request(&self, method: &str, params: Value) -> Request<'_> {
        self.begin(method, params, false)
    }

    /// Jumps to the moment at which its requests time out, which then depends on no machine's speed.
    pub fn run_out_timers(&self) {
        self.order(&json!({ "runOutTimers": true }));
    }

    pub fn change_roots(&self, roots: &[&Path]) {
        self.order(&json!({ "roots": roots }));
    }

    /// Closes its client, as an agent does when it exits.
    pub fn leave(mut self) {
        let proxy = self.proxy();
        self.orders = None;
        eventually_blocking("the agent to end", || self.process.has_ended() && !proxy.is_running());
    }

    /// Waits for the first event that passes the check.
    pub fn event(&self, what: &str, check: impl Fn(&Value) -> bool) -> Value {
        eventually_blocking(what, || self.events().into_iter().find(&check))
    }

    pub fn events(&self) -> Vec<Value> {
        self.process.output().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    fn begin(&self, method: &str, params: Value, progress: bool) -> Request<'_> {
        let id = self.last_id.get() + 1;
        self.last_id.set(id);
        self.order(&json!({ "id": id, "method": method, "params": params, "progress": progress }));
        Request { agent: self, id }
    }

    fn order(&self, order: &Value) {
        let mut orders = self.orders.as_ref().expect("the agent has not left");
        orders.write_all(format!("{order}\n").as_bytes()).expect("the agent is running");
    }
}

/// A request of the agent's, which may still be under way.
pub struct Request<'agent> {
    agent: &'agent Agent,
    id: u32,
}

impl Request<'_> {
    #[track_caller]
    pub fn result(&self) -> Value {
        self.ending("result")
    }

    /// The text of a tool's result.
    #[track_caller]
    pub fn text(&self) -> String {
        let result = self.result();
        let blocks = result["content"].as_array().into_iter().flatten();
        blocks.filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
    }

    /// Its `code`, `message` and `data`.
    #[track_caller]
    pub fn error(&self) -> Value {
        self.ending("error")
    }

    /// What it has heard so far.
    pub fn progress(&self) -> Vec<Value> {
        let own = self.agent.events().into_iter().filter(|event| event["id"] == self.id);
        own.filter_map(|event| event.get("progress").cloned()).collect()
    }

    pub fn cancel(&self) {
        self.agent.order(&json!({ "cancel": self.id }));
    }

    #[track_caller]
    fn ending(&self, expected: &str) -> Value {
        let is_ending = |event: &Value| event["id"] == self.id && event.get("progress").is_none();
        let event = self.agent.event("the agent to get a reply", is_ending);
        let Some(ending) = event.get(expected) else { panic!("no {expected} in {event}") };
        ending.clone()
    }
}
