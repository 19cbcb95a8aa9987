//! A server as a child process: starting it, keeping the end of its stderr, and leaving nothing
//! of it behind.

use std::collections::VecDeque;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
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

use super::inbound::{Inbound, InboundQueue};
use super::outgoing::given_up;
use super::pipe::{Input, Pipe, log_line};
use crate::model::{Error, LogSource, SessionId};

/// How long a server gets to exit after its stdin closes, and again after SIGTERM.
const EXIT_GRACE: Duration = Duration::from_millis(1500);
/// How long the rest of its output may take to arrive once it has exited. A grandchild can hold the
/// pipes open for ever.
const OUTPUT_WAIT: Duration = Duration::from_millis(500);
const LONGEST_STDERR_LINE: usize = 64 << 10;
const TAIL_LINES: usize = 12;

/// The newest lines of stderr.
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
    session: &SessionId,
    mut command: Command,
    inbound: InboundQueue,
    closed: CancellationToken,
    children: &TaskTracker,
) -> Result<Pipe, Error> {
    let program = Path::new(command.as_std().get_program()).display().to_string();
    let cannot_start = |cause: &dyn std::fmt::Display| {
        tracing::info!(%session, %cause, "could not start a server's process");
        Error::unreachable(format!("Could not start {program}: {cause}."))
    };
    if closed.is_cancelled() {
        return Err(given_up());
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    crate::mcp::open_files::OpenFiles::get().restore_in(&mut command);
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
    let process = Process { session: session.clone(), pid: child.id(), child, status: None };
    process.log("started a server's process");
    children.spawn(process.supervise(stdout, stderr, inbound, closed.clone()));
    Ok(Pipe::new(stdin, closed))
}

struct Process {
    session: SessionId,
    /// Kept from the start, since the child forgets it on exit and its group may live on.
    pid: Option<u32>,
    child: Box<dyn wrap::ChildWrapper>,
    /// Set once it has exited.
    status: Option<ExitStatus>,
}

impl Process {
    async fn supervise(
        mut self,
        stdout: ChildStdout,
        stderr: ChildStderr,
        inbound: InboundQueue,
        closed: CancellationToken,
    ) {
        let tail = Tail::default();
        let mut frames = AbortOnDropHandle::new(tokio::spawn(Pipe::read(stdout, inbound.clone())));
        let mut log = AbortOnDropHandle::new(tokio::spawn(read_stderr(
            stderr,
            inbound.clone(),
            tail.clone(),
        )));

        // Each of these waits only adds to what can be said of the end, so none has to succeed.
        let ending = async {
            tokio::select! {
                _ = &mut frames => drop(timeout(OUTPUT_WAIT, self.wait()).await),
                () = self.wait() => drop(inbound.within(OUTPUT_WAIT, &mut frames).await),
            }
            timeout(OUTPUT_WAIT, &mut log).await.ok();
            describe_exit(self.status, &tail)
        };
        if let Some(cause) = closed.run_until_cancelled(ending).await {
            inbound.push(Inbound::Closed(cause)).await;
        }
        if self.status.is_none() {
            self.log("ending a server's process");
        }
        self.end().await;
    }

    /// Waits for the process itself, and not for the rest of its group. Cancel-safe.
    async fn wait(&mut self) {
        if self.status.is_some() {
            return;
        }
        match self.child.inner_mut().wait().await {
            Ok(status) => {
                self.status = Some(status);
                self.log(&format!("a server's process exited ({status})"));
            }
            Err(cause) => self.log(&format!("could not wait for a server's process: {cause}")),
        }
    }

    /// Ends the whole process group, since a wrapper such as `npx` is rarely the server itself.
    #[cfg(unix)]
    async fn end(mut self) {
        use nix::sys::signal::{Signal, killpg};
        use nix::unistd::Pid;

        let Some(group) = self.pid.and_then(|id| id.try_into().ok()).map(Pid::from_raw) else {
            return;
        };
        for signal in [Signal::SIGTERM, Signal::SIGKILL] {
            let gone = async {
                self.wait().await;
                while killpg(group, None).is_ok() {
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
            };
            if timeout(EXIT_GRACE, gone).await.is_ok() {
                return;
            }
            match killpg(group, signal) {
                Ok(()) => self.log(&format!("sent {signal} to a server's process group")),
                Err(cause) => self.log(&format!("could not send {signal} to a server: {cause}")),
            }
        }
        if timeout(EXIT_GRACE, self.wait()).await.is_err() {
            self.log("a server's process is still there after SIGKILL");
        }
    }

    /// Ends the whole job, since a wrapper such as `npx` is rarely the server itself.
    #[cfg(not(unix))]
    async fn end(mut self) {
        // The job is ended whether or not its first process has gone by then.
        timeout(EXIT_GRACE, self.wait()).await.ok();
        match self.child.start_kill() {
            Ok(()) => self.log("ended a server's job"),
            Err(cause) => self.log(&format!("could not end a server's job: {cause}")),
        }
    }

    /// The program, its arguments and its variables are never logged, since they can hold secrets.
    fn log(&self, event: &str) {
        tracing::info!(session = %self.session, pid = self.pid, "{event}");
    }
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

fn describe_exit(status: Option<ExitStatus>, tail: &Tail) -> Error {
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
