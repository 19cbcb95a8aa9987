//! A home folder for one test, and commands that see nothing of the user's.

use std::env;
use std::fs::DirBuilder;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::program;
use crate::tools::text;

#[cfg(unix)]
const FOLDERS: &[(&str, &str)] = &[
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
    ("XDG_RUNTIME_DIR", ".run"),
];
#[cfg(windows)]
const FOLDERS: &[(&str, &str)] =
    &[("APPDATA", "Roaming"), ("LOCALAPPDATA", "Local"), ("TEMP", "Temp")];

/// Programs on Windows fail without the last three.
const INHERITED: [&str; 4] = ["PATH", "COMSPEC", "PATHEXT", "SYSTEMROOT"];

pub struct Home(TempDir);

impl Home {
    pub fn create() -> Self {
        let home = TempDir::with_prefix("taskwatch-").expect("a home folder");
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        for (_, folder) in FOLDERS {
            let created = builder.recursive(true).create(home.path().join(folder));
            created.expect("a folder in the home folder");
        }
        Self(home)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The variables that put a process in this home folder.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        let own = (if cfg!(windows) { "USERPROFILE" } else { "HOME" }, text(self.path()));
        let below = FOLDERS.iter().map(|(name, folder)| (*name, text(&self.path().join(folder))));
        below.chain([own]).collect()
    }

    pub fn command(&self, name: &str) -> Command {
        let inherited = INHERITED.into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
        let mut command = Command::new(program(name));
        command.env_clear().envs(inherited).env("LANG", "C.UTF-8").envs(self.env());
        command.current_dir(self.path());
        command
    }
}
