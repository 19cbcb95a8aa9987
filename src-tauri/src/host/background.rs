//! A host in the background, from both sides: starting it, and cutting loose from the starter.
//!
//! Until it is up, its stderr is a pipe to the starter, which so learns why it could not start.

use std::path::Path;
use std::process::Stdio;

use taskwatch_engine::model::{Error, ErrorCode, Result};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};

use super::Variables;

pub struct Starting(Child);

impl Starting {
    pub fn spawn(data_dir: &Path, variables: &Variables) -> Result<Self> {
        let spawn = || {
            let mut command = Command::new(std::env::current_exe()?);
            command.arg("host").envs(variables).env("TASKWATCH_HOME", data_dir);
            // It must not keep the caller's folder in use.
            command.current_dir(data_dir.ancestors().last().unwrap_or(data_dir));
            // DETACHED_PROCESS and CREATE_NEW_PROCESS_GROUP.
            #[cfg(windows)]
            command.creation_flags(0x0000_0208);
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()
        };
        spawn().map(Self).map_err(|cause| could_not_start(&cause))
    }

    /// Fails if it gave up. Otherwise it ends only on finding another host, or by a signal.
    pub async fn has_ended(&mut self) -> Result<bool> {
        let Ok(Some(status)) = self.0.try_wait() else { return Ok(false) };
        if status.success() || status.code().is_none() {
            return Ok(true);
        }
        let mut said = String::new();
        if let Some(stderr) = &mut self.0.stderr {
            stderr.read_to_string(&mut said).await.ok();
        }
        let reported = said.lines().last().and_then(|line| serde_json::from_str(line).ok());
        Err(reported.unwrap_or_else(|| could_not_start(&format!("{} ({status})", said.trim()))))
    }
}

fn could_not_start(cause: &dyn std::fmt::Display) -> Error {
    Error::new(ErrorCode::Internal, format!("Could not start the Taskwatch host: {cause}."))
}

/// Lets go of the starter's terminal and files. Call it before this process opens any of its own.
pub fn leave_starter() {
    #[cfg(unix)]
    {
        nix::unistd::setsid().ok();
        // An inherited pipe or lock would keep the starter's own caller waiting for us.
        let listed = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
        let open: Vec<i32> =
            listed.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect();
        for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
            nix::unistd::close(descriptor).ok();
        }
    }
}

pub fn report_success() {
    #[cfg(unix)]
    if let Ok(nowhere) = std::fs::File::options().write(true).open("/dev/null") {
        nix::unistd::dup2_stderr(nowhere).ok();
    }
}

pub fn report_failure(error: &Error) {
    serde_json::to_writer(std::io::stderr(), error).ok();
}
