//! Taskwatch's two programs, which are installed side by side.

use std::env;
use std::path::{Path, PathBuf};

use taskwatch_api::{Error, ErrorCode, ProxyLaunch, Result};

use crate::data_dir;

#[derive(Clone, Copy)]
pub enum Program {
    Command,
    Host,
}

impl Program {
    /// Looks beside the program that is running, and never on `PATH`, where another version may be.
    pub fn find(self) -> Result<PathBuf> {
        let name = match self {
            Self::Command => "taskwatch",
            Self::Host => "taskwatch-host",
        };
        let path = own_path()?.with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX));
        if path.is_file() {
            return Ok(path);
        }
        let message = format!(
            "The program {} is missing. Taskwatch needs taskwatch and taskwatch-host in one folder. \
             Install it again, or copy both.",
            path.display()
        );
        Err(Error::new(ErrorCode::Internal, message))
    }
}

pub fn proxy_launch(home: &Path) -> Result<ProxyLaunch> {
    // Agents pass on few variables, so a folder that one of them chose must be named.
    let is_chosen =
        ["TASKWATCH_HOME", "XDG_DATA_HOME"].iter().any(|name| env::var_os(name).is_some());
    let home = (is_chosen || data_dir::usual().as_deref() != Some(home)).then(|| home.to_owned());
    Ok(ProxyLaunch { command: Program::Command.find()?, home })
}

fn own_path() -> Result<PathBuf> {
    let path = env::current_exe().map_err(|cause| Error::internal(&cause))?;
    // Linux has followed the links already, and there the file may since have been replaced.
    // Windows would give a form of path that other programs refuse, so only a link is followed.
    if path.is_symlink() {
        return path.canonicalize().map_err(|cause| Error::internal(&cause));
    }
    Ok(path)
}
