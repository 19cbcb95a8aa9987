//! The server as a child process: starting it, seeing it end, and leaving nothing of it behind.

use std::io;
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{FusedFuture, pending};
use process_wrap::tokio as wrap;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};

use crate::backlog::Backlog;
use crate::pipes::{self, ForServer};
use crate::protocol::{Kind, Launch, Record};

/// How long a server gets to exit after its stdin closes, and again after SIGTERM.
const EXIT_GRACE: Duration = Duration::from_millis(1500);
/// How long the rest of its output may take to arrive once it has exited. A grandchild can hold the
/// pipes open for ever.
const OUTPUT_WAIT: Duration = Duration::from_millis(500);
/// A failed write is soon followed by the exit, which says far more.
const EXIT_WAIT: Duration = Duration::from_secs(2);

/// Ends its own process group once its stdin closes, which that does however the keeper dies. Since
/// it is a member, the group's id cannot have gone to other processes.
#[cfg(unix)]
const GUARD: &str = "trap '' HUP INT TERM; read -r _; kill -TERM 0; sleep 1; kill -KILL 0";

pub struct Server {
    stdin: ChildStdin,
    stdout: ChildStdout,
    stderr: ChildStderr,
    process: Process,
}

struct Process {
    /// Kept from the start, since the child forgets it on exit and its group may live on.
    pid: Option<u32>,
    child: Box<dyn wrap::ChildWrapper>,
    /// `None` where there is no shell. On Windows the job ends with the keeper.
    #[cfg(unix)]
    guard: Option<tokio::process::Child>,
    /// Set once it has exited.
    status: Option<ExitStatus>,
    log: mpsc::UnboundedSender<Record>,
}

impl Server {
    pub fn start(launch: &Launch, log: mpsc::UnboundedSender<Record>) -> io::Result<Self> {
        let mut command = Command::new(&launch.program);
        command.args(&launch.args).envs(launch.env.iter().cloned());
        if let Some(cwd) = &launch.cwd {
            command.current_dir(cwd);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = wrap::CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(wrap::ProcessGroup::leader());
        // The job's wrapper overwrites flags that are set on the command itself.
        #[cfg(windows)]
        command
            .wrap(wrap::CreationFlags(taskwatch_shared::windows::CREATE_NO_WINDOW))
            .wrap(wrap::KillOnDrop)
            .wrap(wrap::JobObject);
        let mut child = command.spawn()?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin().take(), child.stdout().take(), child.stderr().take())
        else {
            return Err(io::Error::other("its pipes could not be opened"));
        };
        let process = Process {
            pid: child.id(),
            #[cfg(unix)]
            guard: child.id().and_then(start_guard),
            child,
            status: None,
            log,
        };
        process.log("started a server's process");
        Ok(Self { stdin, stdout, stderr, process })
    }

    pub fn pid(&self) -> Option<u32> {
        self.process.pid
    }

    /// Returns once the backlog has its ending, from here or elsewhere, and the processes have gone.
    pub async fn run(
        self,
        backlog: &watch::Sender<Backlog>,
        mut queue: mpsc::UnboundedReceiver<ForServer>,
    ) {
        let Self { stdin, stdout, stderr, mut process } = self;
        let mut frames = pin!(pipes::read_stdout(stdout, backlog).fuse());
        let mut log = pin!(pipes::read_stderr(stderr, backlog).fuse());
        let own_ending = async {
            let mut writing = pin!(async {
                pipes::write_stdin(stdin, &mut queue, is_all_read).await;
                sleep(EXIT_WAIT).await;
            });
            let unexplained = loop {
                tokio::select! {
                    () = &mut frames => break "The server closed its output.",
                    () = &mut writing => break "The server no longer reads its input.",
                    () = process.wait() => break "The server has gone.",
                    () = &mut log, if !log.is_terminated() => {}
                }
            };
            let rest =
                async { tokio::join!(finish(&mut frames), finish(&mut log), process.wait()) };
            tokio::select! {
                _ = rest => {}
                () = wait_with_room(OUTPUT_WAIT, backlog) => {}
            }
            process.status.map_or(unexplained.to_owned(), |it| format!("The server exited ({it})."))
        };
        let mut changes = backlog.subscribe();
        tokio::select! {
            cause = own_ending => backlog.send_modify(|backlog| backlog.end(cause, true)),
            _ = changes.wait_for(Backlog::has_ended).map(drop) => {}
        }
        if process.status.is_none() {
            process.log("ending a server's process");
        }
        // A server that writes on its way out must not be held up by a full pipe.
        let draining =
            async { tokio::join!(finish(&mut frames), finish(&mut log), pending::<()>()) };
        tokio::select! {
            () = process.end() => {}
            _ = draining => {}
        }
    }
}

async fn finish(reading: &mut (impl FusedFuture<Output = ()> + Unpin)) {
    if !reading.is_terminated() {
        reading.await;
    }
}

/// The time starts again whenever a slow host has kept the keeper from reading, up to a point, since
/// a grandchild may flood for ever.
async fn wait_with_room(span: Duration, backlog: &watch::Sender<Backlog>) {
    let mut changes = backlog.subscribe();
    for _ in 0..100 {
        // It fails only without a sender, and one is borrowed here.
        changes.wait_for(Backlog::has_room).await.ok();
        let is_held_up = changes.wait_for(|backlog| !backlog.has_room()).map(drop);
        if timeout(span, is_held_up).await.is_err() {
            return;
        }
    }
}

/// Only Linux tells at the writing end how much waits in a pipe.
#[cfg(target_os = "linux")]
fn is_all_read(stdin: &ChildStdin) -> bool {
    rustix::io::ioctl_fionread(stdin) == Ok(0)
}

#[cfg(not(target_os = "linux"))]
fn is_all_read(_: &ChildStdin) -> bool {
    false
}

#[cfg(unix)]
fn start_guard(group: u32) -> Option<tokio::process::Child> {
    let mut guard = Command::new("/bin/sh");
    guard.args(["-c", GUARD, "taskwatch-guard"]).env_clear().current_dir("/");
    guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    guard.process_group(group.try_into().ok()?).spawn().ok()
}

impl Process {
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
                if let Some(guard) = &mut self.guard {
                    // It fails only if the guard has gone already.
                    guard.kill().await.ok();
                }
                while killpg(group, None).is_ok() {
                    sleep(Duration::from_millis(20)).await;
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
        // The relay has the other end for as long as the keeper lives.
        self.log.send(Record::new(Kind::LOG, event)).ok();
    }
}
