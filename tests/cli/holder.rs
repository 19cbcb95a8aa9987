//! `tests/servers/holder.mjs`, whose calls return when the test says so.

use std::fs;
use std::process::Command;

use taskwatch_testkit::{Port, Process, eventually_blocking, program, servers_dir};
use tempfile::TempDir;

use crate::support::{Cli, Pid};

pub struct Holder {
    folder: TempDir,
    _http: Option<(Process, Port)>,
}

impl Holder {
    /// Saves it as a stdio server of this name.
    pub fn stdio(cli: &Cli, name: &str) -> Self {
        let folder = TempDir::new().unwrap();
        cli.add_stdio(name, command(&folder));
        Self { folder, _http: None }
    }

    /// Like [`Self::stdio`], within a shell script that runs it as `"$0" "$@"`.
    pub fn in_shell(cli: &Cli, name: &str, script: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let (node, args) = command(&folder);
        let before = ["-c".to_owned(), script.to_owned(), node];
        cli.add_stdio(name, ("sh".into(), [before.as_slice(), &args].concat()));
        Self { folder, _http: None }
    }

    /// The server's, and its shell's if it has one.
    pub fn processes(&self) -> Vec<Pid> {
        Pid::naming(self.folder.path())
    }

    /// Starts it on HTTP, and saves it under this name.
    pub async fn http(cli: &Cli<'_>, name: &str) -> Self {
        let (folder, port) = (TempDir::new().unwrap(), Port::reserve());
        let (node, args) = command(&folder);
        let mut process =
            Process::spawn(Command::new(node).args(args).arg(port.number().to_string()));
        process.wait_until_listening(&port).await;
        let url = format!("http://127.0.0.1:{}/mcp", port.number());
        cli.json(&["server", "add", name, "--url", &url]);
        Self { folder, _http: Some((process, port)) }
    }

    pub fn wait_until_holding(&self, calls: usize) {
        self.wait_for_lines("held", calls);
    }

    /// Returns once this many replies have been written.
    pub fn answer(&self, calls: usize) {
        fs::write(self.folder.path().join("go"), "").unwrap();
        self.wait_for_lines("answered", calls);
    }

    fn wait_for_lines(&self, file: &str, wanted: usize) {
        eventually_blocking(&format!("{wanted} calls to be {file}"), || {
            let count = fs::read(self.folder.path().join(file)).map_or(0, |lines| lines.len());
            if count == wanted { Ok(()) } else { Err(count) }
        });
    }
}

pub fn command(folder: &TempDir) -> (String, Vec<String>) {
    let args = [servers_dir().join("holder.mjs"), folder.path().to_owned()];
    (program("node").display().to_string(), args.map(|it| it.display().to_string()).into())
}
