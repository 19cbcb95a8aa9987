//! What a host in the background owes the client that started it. Until the host is up, its stderr
//! is a pipe to that client, which so learns why it could not start.

use taskwatch_api::Error;
#[cfg(windows)]
use taskwatch_shared::windows::discard_stderr;

/// Lets go of the starter's terminal and files. Call it before this process opens any of its own.
pub fn leave() {
    #[cfg(unix)]
    {
        // It fails only for a group leader, which a login item may be and a client's host never is.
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

/// The starter takes the end of the pipe for success.
pub fn report_success() {
    if let Err(cause) = discard_stderr() {
        tracing::warn!(%cause, "cannot let go of the starter's pipe");
    }
}

#[cfg(unix)]
fn discard_stderr() -> std::io::Result<()> {
    let nowhere = std::fs::File::options().write(true).open("/dev/null")?;
    Ok(nix::unistd::dup2_stderr(nowhere)?)
}

pub fn report_failure(error: &Error) {
    // A starter that has gone needs no reason.
    serde_json::to_writer(std::io::stderr(), error).ok();
}
