//! A child process that cannot outlive its test.

use std::net::Ipv4Addr;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::NamedTempFile;
use tokio::net::TcpStream;

use crate::process_tree::ProcessTree;
use crate::{Port, eventually};

const LINES_SHOWN_ON_PANIC: usize = 30;

/// Dropping it kills it, and all that it has started.
///
/// What it prints is kept, and the end of that is shown if the test panics.
pub struct Process {
    name: String,
    child: Child,
    tree: ProcessTree,
    output: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self::spawn_with_stdin(command, Stdio::null())
    }

    pub fn spawn_with_stdin(command: &mut Command, stdin: Stdio) -> Self {
        let name = Path::new(command.get_program()).display().to_string();
        let output = NamedTempFile::new().expect("a file for the output");
        let writer = || output.as_file().try_clone().expect("a handle on the file");
        command.stdin(stdin).stdout(writer()).stderr(writer());
        let (tree, child) = ProcessTree::spawn(command)
            .unwrap_or_else(|error| panic!("{name} did not start: {error}"));
        Self { name, child, tree, output }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// All that it has written to stdout and stderr.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.output).unwrap_or_default()).into_owned()
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Fails a wait at once when what it waits for can no longer happen.
    pub fn assert_running(&mut self) {
        assert!(!self.has_ended(), "{} ended early", self.name);
    }

    pub async fn wait_until_listening(&mut self, port: &Port) {
        let what = format!("{} to listen on port {}", self.name, port.number());
        eventually(&what, async || {
            self.assert_running();
            TcpStream::connect((Ipv4Addr::LOCALHOST, port.number())).await
        })
        .await;
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Each fails only for what has ended already.
        let _ = self.tree.kill();
        let _ = self.child.kill();
        let _ = self.child.wait();

        if std::thread::panicking() {
            let output = self.output();
            let lines: Vec<_> = output.lines().collect();
            let end = &lines[lines.len().saturating_sub(LINES_SHOWN_ON_PANIC)..];
            if !end.is_empty() {
                eprintln!("--- last output of {}\n{}", self.name, end.join("\n"));
            }
        }
    }
}
