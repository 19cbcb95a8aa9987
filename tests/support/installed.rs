//! The built programs in a folder of their own, as an installer leaves them.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Cli, Running};

pub struct Installed {
    folder: TempDir,
    programs: Vec<PathBuf>,
}

impl Installed {
    /// The folder has these programs and no others.
    pub fn new(programs: &[&str]) -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let installed = Self { folder, programs: programs.iter().map(PathBuf::from).collect() };
        installed.replace();
        installed
    }

    /// As with an upgrade, the files of processes that are running then count as deleted.
    pub fn replace(&self) {
        for program in &self.programs {
            let target = self.path(program.file_name().unwrap());
            fs::remove_file(&target).ok();
            fs::hard_link(program, target).unwrap();
        }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn spawn(&self, cli: &Cli, name: &str, args: &[&str]) -> Running {
        Running::spawn(cli.program(self.path(name).to_str().unwrap()).args(args))
    }
}
