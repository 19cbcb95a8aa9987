//! The servers that these tests put behind the proxy.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use taskwatch_testkit::{
    FastMcpOptions, HttpServer, Keyring, eventually_blocking, everything_stdio, program,
    servers_dir,
};

use crate::support::{Agent, Cli, Era, Pid, id_of};

/// With FastMCP saved as `web`.
pub async fn with_fastmcp() -> (Cli<'static>, HttpServer) {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    (Cli::with_web(&server.url()), server)
}

/// With server-everything saved as `everything`.
pub fn with_everything() -> Cli<'static> {
    let cli = Cli::new(Keyring::Absent);
    cli.add_stdio("everything", everything_stdio());
    cli
}

/// What FastMCP's `wait_for_file` waits for.
pub struct Gate(PathBuf);

impl Gate {
    pub const TOOL: &'static str = "wait_for_file";

    pub fn of(cli: &Cli) -> Self {
        Self(cli.home().join("gate"))
    }

    pub fn arguments(&self) -> Value {
        json!({ "path": self.0 })
    }

    pub fn open(&self) {
        fs::write(&self.0, "").unwrap();
    }
}

/// Waits until the newest run has become a task, and returns its id.
pub fn newest_task(cli: &Cli) -> String {
    id_of(&cli.run_when(&cli.newest_run(), |run| run["taskId"].is_string()))
}

pub fn run_count(cli: &Cli) -> usize {
    cli.json(&["list"]).as_array().unwrap().len()
}

#[track_caller]
pub fn assert_says(error: &Value, text: &str) {
    assert!(error["message"].as_str().unwrap().contains(text), "no {text:?} in {error}");
}

/// `tests/servers/stranger.mjs`, and what it received.
pub struct Stranger {
    record: PathBuf,
}

impl Stranger {
    pub const NAME: &'static str = "stranger";

    /// Saves it, with more `options` for `server add`.
    pub fn new(era: Era, options: &[&str]) -> (Cli<'static>, Self) {
        let cli = Cli::new(Keyring::Absent);
        let record = cli.home().join("record");
        let mut add = cli.command(&[&["server", "add", Self::NAME], options, &["--"]].concat());
        add.args([program("node"), servers_dir().join("stranger.mjs"), record.clone()])
            .arg(era.name());
        let added = add.output().unwrap();
        assert!(added.status.success(), "{added:?}");
        (cli, Self { record })
    }

    pub fn frames(&self, method: &str) -> Vec<Value> {
        let record = fs::read_to_string(&self.record).unwrap_or_default();
        let frames = record.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        frames.filter(|frame| frame["method"] == method).collect()
    }

    /// Returns the first such frame.
    pub fn wait_for(&self, method: &str) -> Value {
        eventually_blocking(method, || self.frames(method).into_iter().next())
    }

    pub fn finish_task(&self) {
        fs::write(self.record.with_extension("done"), "").unwrap();
    }

    /// Calls a tool of its that answers with JSON.
    pub fn ask(agent: &Agent, tool: &str) -> Value {
        serde_json::from_str(&agent.call(tool, json!({})).text()).unwrap()
    }

    /// The process that serves this agent.
    pub fn process(agent: &Agent) -> Pid {
        let id = Self::ask(agent, "where")["pid"].as_u64().unwrap();
        Pid::of(id.try_into().unwrap()).unwrap()
    }
}
