//! A FastMCP server in a folder of its own, for a test to edit.

use std::fs;
use std::path::PathBuf;

use taskwatch_testkit::servers_dir;
use tempfile::TempDir;

use super::Cli;

pub struct OwnServer(TempDir);

impl OwnServer {
    /// Saves it as `mine`.
    pub fn add(cli: &Cli, is_watched: bool) -> Self {
        let server = Self(tempfile::tempdir().unwrap());
        let folder = server.0.path().join("project");
        fs::create_dir(&folder).unwrap();
        fs::copy(servers_dir().join("own_server.py"), server.file()).unwrap();
        let python = servers_dir().join(".venv/bin/python");
        let (folder, python) = (folder.to_str().unwrap(), python.to_str().unwrap());
        let watch = if is_watched { &["--watch", folder][..] } else { &[] };
        let add = ["server", "add", "mine", "--cwd", folder];
        cli.json(&[&add, watch, &["--", python, "server.py"]].concat());
        server
    }

    /// As an editor saves: the new file takes the place of the old.
    pub fn edit(&self, from: &str, to: &str) {
        let (source, draft) =
            (fs::read_to_string(self.file()).unwrap(), self.0.path().join("draft"));
        assert!(source.contains(from), "the server has no {from:?}");
        fs::write(&draft, source.replace(from, to)).unwrap();
        fs::rename(draft, self.file()).unwrap();
    }

    /// As `wait_for`, it holds a greeting until [`Self::open_gate`].
    pub fn gate(&self) -> String {
        self.0.path().join("gate").display().to_string()
    }

    pub fn open_gate(&self) {
        fs::write(self.gate(), "").unwrap();
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("project/server.py")
    }
}
