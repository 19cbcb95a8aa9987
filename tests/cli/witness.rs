//! `tests/servers/witness.mjs`, and what it wrote down.

use std::fs;
use std::process::Command;

use serde_json::Value;
use taskwatch_testkit::{Port, Process, program, servers_dir};
use tempfile::TempDir;

pub struct Witness {
    folder: TempDir,
    http: Option<(Process, Port)>,
}

impl Witness {
    pub fn stdio() -> Self {
        Self { folder: TempDir::new().unwrap(), http: None }
    }

    pub async fn http() -> Self {
        let (mut witness, port) = (Self::stdio(), Port::reserve());
        let (node, args) = witness.command();
        let mut process =
            Process::spawn(Command::new(node).args(args).arg(port.number().to_string()));
        process.wait_until_listening(&port).await;
        witness.http = Some((process, port));
        witness
    }

    pub fn command(&self) -> (String, Vec<String>) {
        let args = [servers_dir().join("witness.mjs"), self.folder.path().join("record")];
        (program("node").display().to_string(), args.map(|it| it.display().to_string()).into())
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/mcp", self.port())
    }

    pub fn port(&self) -> u16 {
        self.http.as_ref().expect("it serves HTTP").1.number()
    }

    pub fn finish_task(&self) {
        fs::write(self.folder.path().join("record.done"), "").unwrap();
    }

    /// The latest call's `method`, with its `url` and `headers`, or `env` and `cwd`.
    pub fn last_call(&self) -> Value {
        let record = fs::read_to_string(self.folder.path().join("record")).unwrap();
        serde_json::from_str(record.lines().last().expect("a call has arrived")).unwrap()
    }
}
