//! Starts a host in the background.
//!
//! Until it is up, its stderr is a pipe to the starter, which so learns why it could not start.

use std::path::Path;
use std::process::Stdio;

use taskwatch_api::{Error, ErrorCode, Result};
use taskwatch_shared::Program;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, Command};
use tokio_util::task::AbortOnDropHandle;

use crate::HostEnvironment;

/// Ends with all that the host wrote to its stderr, once it is up or has ended.
pub struct Starting(AbortOnDropHandle<String>);

impl Starting {
    pub async fn spawn(data_dir: &Path, environment: &HostEnvironment) -> Result<Self> {
        let mut command = Command::new(Program::Host.find()?);
        let spawning = async {
            command.arg("host").env_clear().envs(environment.variables().await);
            command.env("TASKWATCH_HOME", data_dir);
            // It must not keep the caller's folder in use.
            command.current_dir(data_dir.ancestors().last().unwrap_or(data_dir));
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
            let mut stderr = spawn_detached(command).await?;
            let reading = async move {
                let mut said = Vec::new();
                // What was read before a failure is all that there is to report.
                stderr.read_to_end(&mut said).await.ok();
                String::from_utf8_lossy(&said).into_owned()
            };
            std::io::Result::Ok(Self(AbortOnDropHandle::new(tokio::spawn(reading))))
        };
        spawning.await.map_err(|cause| could_not_start(&cause))
    }

    /// Whether the host is up, or has ended.
    pub fn is_over(&self) -> bool {
        self.0.is_finished()
    }

    /// Why it gave up. It says nothing if it found another host, or was killed.
    pub async fn failure(self) -> Option<Error> {
        let said = self.0.await.ok()?;
        let reported = serde_json::from_str(said.trim().lines().last()?);
        Some(reported.unwrap_or_else(|_| could_not_start(&said.trim())))
    }
}

/// Starts the host as a grandchild whose parent is gone on return. Some agents end all their
/// descendants when they exit, and the host is not theirs to end.
#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library cannot fork twice")]
async fn spawn_detached(mut command: Command) -> std::io::Result<ChildStderr> {
    use nix::unistd::{ForkResult, fork};

    // SAFETY: This runs between fork and exec, in a process with one thread. It calls only `fork`
    // and `_exit`, which POSIX allows there.
    unsafe {
        command.pre_exec(|| match fork()? {
            ForkResult::Parent { .. } => nix::libc::_exit(0),
            ForkResult::Child => Ok(()),
        });
    }
    let mut parent = command.spawn()?;
    let stderr = parent.stderr.take().ok_or(std::io::ErrorKind::BrokenPipe)?;
    parent.wait().await.map(|_| stderr)
}

/// Starts the host outside the starter's job, which an agent or a terminal ends when it exits. A job
/// may forbid that, and the host then starts inside it.
#[cfg(windows)]
async fn spawn_detached(mut command: Command) -> std::io::Result<ChildStderr> {
    use taskwatch_shared::windows::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS,
    };

    let mut spawn =
        |flags| command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP | flags).spawn();
    let mut host = spawn(CREATE_BREAKAWAY_FROM_JOB).or_else(|_| spawn(0))?;
    Ok(host.stderr.take().ok_or(std::io::ErrorKind::BrokenPipe)?)
}

fn could_not_start(cause: &dyn std::fmt::Display) -> Error {
    Error::new(ErrorCode::Internal, format!("Could not start the Taskwatch host: {cause}."))
}
