//! Redis, on loopback, for FastMCP's tasks to outlive their server in.

use std::os::unix::process::CommandExt;
use std::process::Command;

use tempfile::TempDir;

use crate::{Port, Process, program};

/// An empty Redis that saves nothing.
pub struct Redis {
    _process: Process,
    port: Port,
    _dir: TempDir,
}

impl Redis {
    pub async fn start() -> Self {
        let port = Port::reserve();
        let dir = TempDir::new().expect("a folder for Redis");
        let mut process = Process::spawn(
            // Redis is one binary that acts by the name it is called under. Debian ships it
            // under this one without the system service that redis-server brings.
            Command::new(program("redis-check-rdb"))
                .arg0("redis-server")
                .args(["--bind", "127.0.0.1", "--save", ""])
                .args(["--port", &port.number().to_string()])
                .current_dir(&dir),
        );
        process.wait_until_listening(&port).await;
        Self { _process: process, port, _dir: dir }
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}/0", self.port.number())
    }
}
