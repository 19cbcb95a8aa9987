//! Drives the real server over an in-memory stream, frame by frame.

mod calls;
mod tasks;

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines, duplex};
use tokio::task::JoinHandle;

struct Client {
    /// The `_meta` of every request.
    meta: Value,
    notifications: Vec<Value>,
    last_id: u64,
    to_server: DuplexStream,
    from_server: Lines<BufReader<DuplexStream>>,
    server: JoinHandle<Result<(), crate::Error>>,
}

const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

impl Client {
    fn connect(dir: &Path) -> Self {
        let (to_server, input) = duplex(1 << 16);
        let (output, from_server) = duplex(1 << 16);
        Self {
            meta: json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
                CAPABILITIES: {
                    "elicitation": { "form": {}, "url": {} },
                    "roots": {},
                    "sampling": {},
                    "extensions": { "io.modelcontextprotocol/tasks": {} },
                },
            }),
            notifications: Vec::new(),
            last_id: 0,
            to_server,
            from_server: BufReader::new(from_server).lines(),
            server: tokio::spawn(crate::serve(dir.to_owned(), input, output)),
        }
    }

    /// Closes the server's input, and waits for it to end without an error.
    async fn close(self) {
        drop(self.to_server);
        patiently(self.server).await.unwrap().unwrap();
    }

    async fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.result("tools/call", json!({ "name": tool, "arguments": arguments })).await
    }

    async fn result(&mut self, method: &str, params: Value) -> Value {
        let reply = self.request(method, params).await;
        reply.get("result").unwrap_or_else(|| panic!("{method}: {reply}")).clone()
    }

    async fn error(&mut self, method: &str, params: Value) -> Value {
        let reply = self.request(method, params).await;
        reply.get("error").unwrap_or_else(|| panic!("{method}: {reply}")).clone()
    }

    async fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send_request(method, params).await;
        loop {
            let frame = self.receive().await;
            if frame["id"] == id {
                return frame;
            }
            self.notifications.push(frame);
        }
    }

    async fn send_request(&mut self, method: &str, mut params: Value) -> u64 {
        self.last_id += 1;
        params["_meta"] = self.meta.clone();
        self.send(json!({ "id": self.last_id, "method": method, "params": params })).await;
        self.last_id
    }

    async fn send(&mut self, mut frame: Value) {
        frame["jsonrpc"] = json!("2.0");
        self.to_server.write_all(format!("{frame}\n").as_bytes()).await.unwrap();
    }

    async fn receive(&mut self) -> Value {
        let line = patiently(self.from_server.next_line()).await.unwrap();
        serde_json::from_str(&line.expect("the server is running")).unwrap()
    }
}

async fn patiently<T>(future: impl Future<Output = T>) -> T {
    let outcome = tokio::time::timeout(Duration::from_secs(60), future).await;
    outcome.expect("the server answers")
}

fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}"))
}
