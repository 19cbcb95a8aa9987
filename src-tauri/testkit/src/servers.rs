//! The third-party MCP servers pinned in `tests/servers`. All listen on loopback only.

use std::path::Path;
use std::process::Command;

use tempfile::NamedTempFile;

use crate::tools::{installed, program, python, text};
use crate::{Port, Process};

const EVERYTHING: &str = "node_modules/@modelcontextprotocol/server-everything/dist/index.js";
const FILESYSTEM: &str = "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js";

/// The command and arguments that run server-everything on stdio.
pub fn everything_stdio() -> (String, Vec<String>) {
    let args = vec![text(&installed(EVERYTHING)), "stdio".to_owned()];
    (text(&program("node")), args)
}

/// The command and arguments that run server-filesystem on stdio, with access to `dirs`.
pub fn filesystem_stdio(dirs: &[&Path]) -> (String, Vec<String>) {
    let mut args = vec![text(&installed(FILESYSTEM))];
    args.extend(dirs.iter().copied().map(text));
    (text(&program("node")), args)
}

/// The command and arguments that run FastMCP on stdio. `calls` gets each call's tool on a line.
pub fn fastmcp_stdio(calls: &Path) -> (String, Vec<String>) {
    let args = vec![text(&installed("fastmcp_server.py")), "--calls".to_owned(), text(calls)];
    (text(&python()), args)
}

#[derive(Default)]
pub struct FastMcpOptions {
    /// Keeps tasks in the Redis at this URL, so that they survive a restart. Otherwise they are in memory.
    pub redis: Option<String>,
    /// Asks for a sign-in, whose access tokens last this many seconds.
    pub token_seconds: Option<u32>,
}

/// An MCP server on Streamable HTTP.
pub struct HttpServer {
    process: Option<Process>,
    command: Command,
    port: Port,
    call_log: Option<NamedTempFile>,
}

impl HttpServer {
    /// server-everything, which speaks the legacy protocol.
    pub async fn everything() -> Self {
        Self::everything_on("streamableHttp").await
    }

    /// server-everything on the old HTTP+SSE transport, with the address of its stream.
    pub async fn everything_sse() -> (Self, String) {
        let server = Self::everything_on("sse").await;
        let url = server.url().replace("/mcp", "/sse");
        (server, url)
    }

    async fn everything_on(transport: &str) -> Self {
        let port = Port::reserve();
        let mut command = Command::new(program("node"));
        command
            .arg("-r")
            .args([installed("loopback.cjs"), installed(EVERYTHING)])
            .arg(transport)
            .env("PORT", port.number().to_string());
        Self::start(command, port, None).await
    }

    /// `tests/servers/fastmcp_server.py`, which speaks the modern protocol with tasks.
    pub async fn fastmcp(options: FastMcpOptions) -> Self {
        let port = Port::reserve();
        let call_log = NamedTempFile::new().expect("a file for the calls");
        let mut command = Command::new(python());
        command
            .arg(installed("fastmcp_server.py"))
            .args(["--port", &port.number().to_string()])
            .args(["--calls", &text(call_log.path())]);
        if let Some(redis) = options.redis {
            command.args(["--redis", &redis]);
        }
        if let Some(seconds) = options.token_seconds {
            command.args(["--token-seconds", &seconds.to_string()]);
        }
        Self::start(command, port, Some(call_log)).await
    }

    async fn start(command: Command, port: Port, call_log: Option<NamedTempFile>) -> Self {
        let mut server = Self { process: None, command, port, call_log };
        server.restart().await;
        server
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/mcp", self.port.number())
    }

    /// Ends it with SIGKILL. Connections are refused until it is restarted.
    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Kills it if it runs, and starts it again on the same port.
    pub async fn restart(&mut self) {
        self.kill();
        let process = self.process.insert(Process::spawn(&mut self.command));
        process.wait_until_listening(&self.port).await;
    }

    /// The tool named by each `tools/call` that has arrived, across restarts. FastMCP only.
    pub fn calls(&self) -> Vec<String> {
        let log = self.call_log.as_ref().expect("only FastMCP counts calls");
        let names = std::fs::read_to_string(log).expect("the call log is readable");
        names.lines().map(str::to_owned).collect()
    }

    pub fn call_count(&self, tool: &str) -> usize {
        self.calls().iter().filter(|name| *name == tool).count()
    }
}
