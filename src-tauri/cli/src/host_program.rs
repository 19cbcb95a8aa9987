//! Hands this process's command line over to `taskwatch-host`.

use std::env;
use std::path::Path;
use std::process::ExitCode;

use taskwatch_api::{Error, ErrorCode, Result};
use taskwatch_shared::Program;

/// Becomes the host, so that the process id and the signals that it gets are the host's.
#[cfg(unix)]
pub fn run() -> Result<ExitCode> {
    use std::os::unix::process::CommandExt;

    let host = Program::Host.find()?;
    let cause = std::process::Command::new(&host).args(env::args_os().skip(1)).exec();
    Err(cannot_run(&host, &cause))
}

/// Windows has no `exec`, and gives a GUI program no console. So this process stays, to pass on what
/// the host prints, its exit status, and Ctrl-C.
#[cfg(windows)]
pub fn run() -> Result<ExitCode> {
    use std::process::Stdio;

    use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, copy, stderr, stdout};

    async fn pass_on(from: Option<impl AsyncRead + Unpin>, mut to: impl AsyncWrite + Unpin) {
        let Some(mut from) = from else { return };
        // A console that has closed has no reader to tell.
        copy(&mut from, &mut to).await.ok();
        to.flush().await.ok();
    }

    let host = Program::Host.find()?;
    crate::as_client(async {
        let mut command = tokio::process::Command::new(&host);
        command.args(env::args_os().skip(1)).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|cause| cannot_run(&host, &cause))?;
        let (out, err) = (child.stdout.take(), child.stderr.take());
        let ending = async {
            tokio::select! {
                status = child.wait() => return status.map_err(|cause| Error::internal(&cause)),
                _ = tokio::signal::ctrl_c() => {}
            }
            taskwatch_socket::quit(&taskwatch_shared::data_dir::ensure()?, Default::default())
                .await?;
            child.wait().await.map_err(|cause| Error::internal(&cause))
        };
        let (status, (), ()) = tokio::join!(ending, pass_on(out, stdout()), pass_on(err, stderr()));
        let code = status?.code().and_then(|code| u8::try_from(code).ok());
        Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
    })
}

fn cannot_run(host: &Path, cause: &std::io::Error) -> Error {
    let message = format!("Could not run {}: {cause}. Install Taskwatch again.", host.display());
    Error::new(ErrorCode::Internal, message)
}
