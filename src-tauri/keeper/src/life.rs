//! The keeper's life: it starts its server, serves each host that comes, and decides when to end.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use futures::FutureExt;
use taskwatch_api::Millis;
use taskwatch_socket::transport::{self, Accepted, Listener};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::backlog::Backlog;
use crate::process::Server;
use crate::protocol::{Hello, Launch};
use crate::relay::Relay;
use crate::spool::Spool;

/// The host that starts a keeper connects at once, unless it has died.
const FIRST_HOST_WAIT: Duration = Duration::from_secs(5);
/// With no host, the folder is looked at this often to see whether it was deleted.
const FOLDER_CHECK: Duration = Duration::from_secs(3);
/// How long stderr and notifications may wait for the spool, and how soon a failure is tried again.
const SPOOL_DELAY: Duration = Duration::from_secs(1);

/// Reads a [`Launch`] on stdin, and writes a line on stdout: empty, or why it could not start.
pub fn main(folder: &Path) -> ExitCode {
    // A terminal's signals are for the host. This fails only for a group's leader, which is apart too.
    #[cfg(unix)]
    nix::unistd::setsid().ok();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.and_then(|runtime| runtime.block_on(keep(folder))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            announce(&cause.to_string());
            ExitCode::FAILURE
        }
    }
}

fn announce(line: &str) {
    // A host that has died needs no word.
    writeln!(io::stdout(), "{line}").ok();
}

async fn keep(folder: &Path) -> io::Result<()> {
    let launch: Launch = serde_json::from_reader(io::stdin())?;
    let signalled = first_signal()?;
    let mut listener = Listener::bind(folder).map_err(|cause| {
        io::Error::other(format!("no socket could be opened in {}: {cause}", folder.display()))
    })?;
    let ((to_server, queue), (to_log, log)) =
        (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    let server = Server::start(&launch, to_log)?;
    announce("");

    let backlog = watch::Sender::<Backlog>::default();
    let end = |cause: &str| backlog.send_modify(|backlog| backlog.end(cause, false));
    let (gone, told) = (CancellationToken::new(), CancellationToken::new());
    let hello = Hello { pid: server.pid(), secrets: launch.secrets, ..Hello::default() };
    let mut relay = Relay::new(&backlog, hello, to_server, log, gone.clone(), told.clone());
    let mut spool = Spool::new(folder);
    let serving = async {
        let (mut longest_wait, mut last_host) = (FIRST_HOST_WAIT, None);
        while !told.is_cancelled() {
            let mut host = tokio::select! {
                biased;
                () = told.cancelled() => break,
                host = next_host(&mut listener) => host,
                () = spool_until_ended(&mut spool, &backlog), if relay.holds_work() => break,
                () = folder_gone(folder) => break,
                () = sleep(longest_wait) => {
                    let span = Millis::from(longest_wait);
                    end(&format!("Its server was ended after {span} with Taskwatch closed."));
                    break;
                }
            };
            relay.serve(&mut host, Some(&mut spool)).await;
            (longest_wait, last_host) = (launch.longest_alone, Some(host));
            if !relay.holds_work() {
                break;
            }
        }
        told.cancel();
        last_host
    };
    let obeying = async {
        tokio::select! {
            () = told.cancelled() => end("Taskwatch was quit, which ended its server."),
            () = signalled => end("Its server was ended by a signal to the keeper that held it."),
        }
        told.cancel();
    };
    let running = server.run(&backlog, queue).map(|()| gone.cancel());
    let (last_host, (), ()) = tokio::join!(serving, obeying, running);

    // Nobody is left to tell of a failure, and a host removes a folder that stays.
    let backlog = backlog.borrow();
    if relay.holds_work() && (backlog.has_vital() || !spool.is_empty()) {
        spool.write(&backlog.records()).ok();
    } else {
        std::fs::remove_dir_all(folder).ok();
    }
    // Left for the system to close, which tells a host that the process has ended.
    std::mem::forget((last_host, listener));
    Ok(())
}

async fn next_host(listener: &mut Listener) -> Accepted {
    loop {
        match listener.accept().await {
            Ok(host) => return host,
            Err(_) => sleep(SPOOL_DELAY).await,
        }
    }
}

/// Returns once the server has ended and all that it said is on disk.
async fn spool_until_ended(spool: &mut Spool, backlog: &watch::Sender<Backlog>) {
    let mut changes = backlog.subscribe();
    loop {
        let (records, last, has_ended) = {
            let backlog = changes.borrow();
            (backlog.records(), backlog.last(), backlog.has_ended())
        };
        let written = spool.write(&records);
        drop(records);
        match written {
            Ok(()) if has_ended => return,
            Ok(()) => {
                changes.wait_for(|it| it.last() > last).map(drop).await;
                let is_urgent = |it: &Backlog| it.last_vital() > last || it.has_ended();
                // Either way it is time to write.
                timeout(SPOOL_DELAY, changes.wait_for(is_urgent).map(drop)).await.ok();
            }
            Err(_) => sleep(SPOOL_DELAY).await,
        }
    }
}

/// No host could find the keeper any more.
async fn folder_gone(folder: &Path) {
    while transport::is_listed(folder) {
        sleep(FOLDER_CHECK).await;
    }
}

#[cfg(unix)]
fn first_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// A process with no console gets none.
#[cfg(not(unix))]
fn first_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(std::future::pending())
}
