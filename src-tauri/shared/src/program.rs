//! Taskwatch's two programs, which are installed side by side.

use std::env;
use std::path::PathBuf;

use taskwatch_api::{Error, ErrorCode, Result};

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

fn own_path() -> Result<PathBuf> {
    let path = env::current_exe().map_err(|cause| Error::internal(&cause))?;
    // Linux has followed the links already, and there the file may since have been replaced.
    // Windows would give a form of path that other programs refuse, so only a link is followed.
    if path.is_symlink() {
        return path.canonicalize().map_err(|cause| Error::internal(&cause));
    }
    Ok(path)
}
