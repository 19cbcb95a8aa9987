//! A server as a child process: starting it, keeping the end of its stderr, and leaving nothing
//! of it behind.

use std::collections::VecDeque;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::transport::child_process::process_wrap::tokio as wrap;
use taskwatch_shared::frames::next_line;
use tokio::io::BufReader;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::pipe::{Input, log_line};
use super::{Inbound, InboundQueue, Pipe, given_up};
use crate::model::{Error, LogSource};

/// How long a server gets to exit after its stdin closes, and again after SIGTERM.
const EXIT_GRACE: Duration = Duration::from_millis(1500);
/// How long its last words may take to arrive. A grandchild can hold the pipes open for ever.
const LAST_WORDS: Duration = Duration::from_millis(500);
const LONGEST_STDERR_LINE: usize = 64 << 10;
const TAIL_LINES: usize = 12;

type Child = Box<dyn wrap::ChildWrapper>;
type Tail = Arc<Mutex<VecDeque<String>>>;

impl Input for ChildStdin {
    /// Only Linux tells at the writing end how much waits in a pipe.
    #[cfg(target_os = "linux")]
    fn is_all_read(&self) -> bool {
        rustix::io::ioctl_fionread(self) == Ok(0)
    }
}

/// Starts the server. It is ended when `closed` fires, and `children` waits for that.
pub fn spawn(
    mut command: Command,
    inbound: InboundQueue,
    closed: CancellationToken,
    children: &TaskTracker,
) -> Result<Pipe, Error> {
    let program = Path::new(command.as_std().get_program()).display().to_string();
    let cannot_start = |cause: &dyn std::fmt::Display| {
        Error::unreachable(format!("Could not start {program}: {cause}."))
    };
    if closed.is_cancelled() {
        return Err(given_up());
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut command = wrap::CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(wrap::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(wrap::JobObject);
    let mut child = command.spawn().map_err(|cause| cannot_start(&cause))?;
    let (Some(stdin), Some(stdout), Some(stderr)) =
        (child.stdin().take(), child.stdout().take(), child.stderr().take())
    else {
        return Err(cannot_start(&"its pipes could not be opened"));
    };
    children.spawn(supervise(child, stdout, stderr, inbound, closed.clone()));
    Ok(Pipe::new(stdin, closed))
}

async fn supervise(
    mut child: Child,
    stdout: ChildStdout,
    stderr: ChildStderr,
    inbound: InboundQueue,
    closed: CancellationToken,
) {
    let (id, tail) = (child.id(), Tail::default());
    let reading = inbound.clone().reading(Pipe::read(stdout, inbound.sender()));
    let mut frames = AbortOnDropHandle::new(tokio::spawn(reading));
    let mut log =
        AbortOnDropHandle::new(tokio::spawn(read_stderr(stderr, inbound.clone(), tail.clone())));

    let ending = async {
        let status = tokio::select! {
            _ = &mut frames => timeout(LAST_WORDS, child.inner_mut().wait()).await.ok(),
            status = child.inner_mut().wait() => {
                timeout(LAST_WORDS, &mut frames).await.ok();
                Some(status)
            }
        };
        timeout(LAST_WORDS, &mut log).await.ok();
        describe_exit(status.and_then(Result::ok), &tail)
    };
    if let Some(cause) = closed.run_until_cancelled(ending).await {
        inbound.push(Inbound::Closed(cause)).await;
    }
    end(child, id).await;
}

async fn read_stderr(stderr: ChildStderr, inbound: InboundQueue, tail: Tail) {
    let mut reader = BufReader::new(stderr);
    while let Some(bytes) = next_line(&mut reader, LONGEST_STDERR_LINE).await {
        let Some(line) = log_line(LogSource::Stderr, &bytes) else { continue };
        {
            let mut tail = tail.lock();
            if tail.len() == TAIL_LINES {
                tail.pop_front();
            }
            tail.push_back(line.text.clone());
        }
        inbound.push(Inbound::Log(line)).await;
    }
}

fn describe_exit(status: Option<std::process::ExitStatus>, tail: &Tail) -> Error {
    let mut message = match status {
        Some(status) => format!("The server exited ({status})."),
        None => "The server closed its output.".to_owned(),
    };
    let mut tail = tail.lock();
    if !tail.is_empty() {
        message =
            format!("{message} Its stderr ended with:\n{}", tail.make_contiguous().join("\n"));
    }
    Error::unreachable(message)
}

/// Ends the whole process group, since a wrapper such as `npx` is rarely the server itself.
#[cfg(unix)]
async fn end(mut child: Child, id: Option<u32>) {
    use nix::sys::signal::{Signal, killpg};

    let Some(group) = id.and_then(|id| id.try_into().ok()).map(nix::unistd::Pid::from_raw) else {
        return;
    };
    for signal in [Signal::SIGTERM, Signal::SIGKILL] {
        let gone = async {
            child.inner_mut().wait().await.ok();
            while killpg(group, None).is_ok() {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        if timeout(EXIT_GRACE, gone).await.is_ok() {
            return;
        }
        killpg(group, signal).ok();
    }
    timeout(EXIT_GRACE, child.inner_mut().wait()).await.ok();
}

/// Ends the whole job, since a wrapper such as `npx` is rarely the server itself.
#[cfg(not(unix))]
async fn end(mut child: Child, _: Option<u32>) {
    timeout(EXIT_GRACE, child.inner_mut().wait()).await.ok();
    child.start_kill().ok();
}
