//! An agent that is nothing but frames, for what a JavaScript client would round or reorder.

use std::io::Write;
use std::process::{ChildStdin, Command, Stdio};

use serde_json::{Value, json};
use taskwatch_testkit::eventually_blocking;

use crate::support::{Cli, Era, Finished, Running};

pub struct Wire {
    era: Era,
    stdin: ChildStdin,
    proxy: Running,
}

impl Wire {
    pub fn open(cli: &Cli, era: Era, server: &str) -> Self {
        let mut wire = Self::launch(cli, era, &["proxy", server]);
        if era == Era::Legacy {
            wire.send(&[Self::initialize(0)]);
            assert!(wire.reply(0)["result"].is_object());
        }
        wire
    }

    /// A modern agent that passes on all of its variables, these among them.
    pub fn with_variables(cli: &Cli, server: &str, variables: &[(&str, &str)]) -> Self {
        Self::spawn(Era::Modern, cli.command(&["proxy", server]).envs(variables.iter().copied()))
    }

    pub fn launch(cli: &Cli, era: Era, args: &[&str]) -> Self {
        Self::spawn(era, &mut cli.command(args))
    }

    fn spawn(era: Era, command: &mut Command) -> Self {
        let mut proxy = Running::spawn(command.stdin(Stdio::piped()));
        Self { era, stdin: proxy.take_stdin(), proxy }
    }

    pub fn initialize(id: u32) -> Value {
        let params = json!({
            "protocolVersion": Era::Legacy.protocol(),
            "capabilities": {},
            "clientInfo": { "name": "wire", "version": "1" },
        });
        json!({ "jsonrpc": "2.0", "id": id, "method": "initialize", "params": params })
    }

    pub fn request(&self, id: u32, method: &str, mut params: Value) -> Value {
        if self.era == Era::Modern {
            let meta = &mut params["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = self.era.protocol().into();
            meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
        }
        json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
    }

    pub fn cancellation(id: u32) -> Value {
        let params = json!({ "requestId": id });
        json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params })
    }

    /// In one write.
    pub fn send(&mut self, frames: &[Value]) {
        let lines: String = frames.iter().map(|frame| format!("{frame}\n")).collect();
        self.write(lines.as_bytes());
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.stdin.write_all(bytes).unwrap();
    }

    /// Calls a tool with no arguments, and returns its text.
    pub fn call(&mut self, id: u32, tool: &str) -> String {
        let reply = self.ask(id, "tools/call", json!({ "name": tool }));
        reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}")).into()
    }

    /// Returns the whole reply.
    pub fn ask(&mut self, id: u32, method: &str, params: Value) -> Value {
        self.send(&[self.request(id, method, params)]);
        self.reply(id)
    }

    pub fn reply(&self, id: u32) -> Value {
        eventually_blocking("a reply", || self.frames().into_iter().find(|it| it["id"] == id))
    }

    /// Fails if anything else is on stdout.
    pub fn frames(&self) -> Vec<Value> {
        let stdout = self.proxy.stdout();
        let whole = stdout.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let frames: Vec<Value> = whole.map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(frames.iter().all(|frame| frame["jsonrpc"] == "2.0"), "{stdout}");
        frames
    }

    pub fn close(self) -> Finished {
        drop(self.stdin);
        self.proxy.finish()
    }
}
