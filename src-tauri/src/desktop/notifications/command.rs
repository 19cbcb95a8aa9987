//! Runs the person's command for a notification. The event goes to its stdin, and nothing of it into
//! its command line or environment.

use std::process::Stdio;
use std::time::Duration;

use taskwatch_api::{Error, Result, one_line};
use taskwatch_shared::login_shell::launch_path;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, copy, sink};
use tokio::process::{Child, Command};
use tokio::time::timeout;

use super::notice::Notice;

const LONGEST_RUN: Duration = Duration::from_secs(30);
/// A child that the command leaves in the background may hold its stderr open.
const LAST_WORDS: Duration = Duration::from_millis(200);
const LONGEST_COMPLAINT: usize = 300;

pub async fn run(line: &str, notice: &Notice) -> Result<()> {
    run_within(LONGEST_RUN, line, &format!("{}\n", notice.document())).await
}

async fn run_within(limit: Duration, line: &str, event: &str) -> Result<()> {
    let failed = |why: String| Error::invalid(format!("The command {why}"));
    let mut shell = shell(line);
    shell.env("PATH", launch_path(None).await.folders);
    if let Some(home) = std::env::home_dir().filter(|home| home.is_dir()) {
        shell.current_dir(home);
    }
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = shell.spawn().map_err(|cause| failed(format!("could not start: {cause}.")))?;
    let complaint = child.stderr.take().map(|stderr| tokio::spawn(beginning_of(stderr)));

    let finishing = async {
        if let Some(mut stdin) = child.stdin.take() {
            // A command need not read its event.
            stdin.write_all(event.as_bytes()).await.ok();
        }
        child.wait().await
    };
    let Ok(status) = timeout(limit, finishing).await else {
        end_all(&mut child).await;
        return Err(failed(format!("was stopped at the limit of {} s.", limit.as_secs())));
    };
    let status = status.map_err(|cause| Error::internal(&cause))?;
    if status.success() {
        return Ok(());
    }
    let said = match complaint {
        Some(reading) => timeout(LAST_WORDS, reading).await.ok().and_then(Result::ok),
        None => None,
    };
    let said = one_line(&said.unwrap_or_default(), LONGEST_COMPLAINT);
    Err(failed(format!("ended with {status}. {said}").trim_end().to_owned()))
}

/// Reads to the end, so that the command never blocks on it.
async fn beginning_of(mut stream: impl AsyncRead + Unpin) -> String {
    let mut bytes = Vec::new();
    // Whatever came before an error is all that there is to show.
    (&mut stream).take(4096).read_to_end(&mut bytes).await.ok();
    copy(&mut stream, &mut sink()).await.ok();
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(unix)]
fn shell(line: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]).process_group(0);
    shell
}

#[cfg(windows)]
fn shell(line: &str) -> Command {
    use taskwatch_shared::windows::CREATE_NO_WINDOW;

    let mut shell = Command::new("cmd");
    shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{line}\"")).creation_flags(CREATE_NO_WINDOW);
    shell
}

/// It fails only for what has ended by itself.
async fn end_all(child: &mut Child) {
    #[cfg(unix)]
    if let Some(group) = child.id() {
        use nix::sys::signal::{Signal, killpg};
        killpg(nix::unistd::Pid::from_raw(group.cast_signed()), Signal::SIGKILL).ok();
    }
    child.kill().await.ok();
}

#[cfg(all(test, unix))]
mod tests {
    use taskwatch_testkit::eventually;

    use super::*;

    #[tokio::test]
    async fn a_failure_gives_its_status_and_what_it_said() {
        let error = run_within(LONGEST_RUN, "cat >&2; exit 3", "no\ntopic").await.unwrap_err();
        assert_eq!(error.message, "The command ended with exit status: 3. no topic");
    }

    #[tokio::test]
    async fn one_that_hangs_is_stopped_with_its_children() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let line = format!("sleep 600 & echo $! > '{}'; wait", file.path().display());
        let error = run_within(Duration::from_secs(2), &line, "").await.unwrap_err();
        assert_eq!(error.message, "The command was stopped at the limit of 2 s.");

        let child = format!("/proc/{}/cmdline", std::fs::read_to_string(&file).unwrap().trim());
        eventually("its child's end", async || {
            std::fs::read(&child).unwrap_or_default().is_empty()
        })
        .await;
    }
}
