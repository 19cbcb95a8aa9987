//! The host: the one process that runs the engine for a data folder, with or without a window.

mod agents;
mod background;
mod client;
mod environment;
#[cfg(test)]
mod properties;
mod protocol;
mod reach;
mod relay;
mod serve;
mod signals;
mod socket;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use taskwatch_engine::model::{Error, ErrorCode, Result};
use taskwatch_engine::{Config, Engine};
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

pub use background::{leave_starter, report_failure, report_success};
pub(crate) use client::execute;
pub use client::{Client, Feed, Trouble};
pub use environment::{HostEnvironment, own_variables};
pub use protocol::Variables;
pub use reach::{open_window, quit};
pub use relay::was_quit;

/// How long to wait for another process that is starting or quitting on the same folder.
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    UntilIdle,
    UntilQuit,
}

/// A host that this process has become.
pub struct Started {
    pub host: Host,
    pub window_requests: mpsc::UnboundedReceiver<WindowRequest>,
    /// Finishes once the engine has shut down.
    pub ended: JoinHandle<()>,
}

/// A launch's wish for the window, for the main thread to grant.
pub struct WindowRequest {
    pub variables: Variables,
    pub reply: oneshot::Sender<Result<()>>,
}

#[derive(Clone)]
pub struct Host(Arc<Shared>);

struct Shared {
    engine: Engine,
    data_dir: PathBuf,
    quitting: CancellationToken,
    users: AtomicUsize,
    user_left: Notify,
    window_closed: Notify,
    window_requests: mpsc::UnboundedSender<WindowRequest>,
}

/// A client or the window. The host is not idle while it has one.
pub struct User(Host);

/// Makes this process the folder's host. `None` if it already has one.
pub async fn start(data_dir: &Path, lifetime: Lifetime) -> Result<Option<Started>> {
    // Before anything that a signal could cut short.
    let signalled = signals::catch(lifetime).map_err(|cause| Error::internal(&cause))?;
    let Some(engine) = start_engine(data_dir).await? else { return Ok(None) };
    let listener = match socket::Listener::bind(data_dir) {
        Ok(listener) => listener,
        Err(cause) => {
            engine.shutdown().await;
            let message = format!(
                "Could not open a socket in {}: {cause}. Set TASKWATCH_HOME to a folder on a \
                 local disk.",
                data_dir.display()
            );
            return Err(Error::new(ErrorCode::Storage, message));
        }
    };
    tracing::info!(version = env!("CARGO_PKG_VERSION"), pid = std::process::id(), "started");

    let (sender, window_requests) = mpsc::unbounded_channel();
    let host = Host(Arc::new(Shared {
        engine,
        data_dir: data_dir.to_owned(),
        quitting: CancellationToken::new(),
        users: AtomicUsize::new(0),
        user_left: Notify::new(),
        window_closed: Notify::new(),
        window_requests: sender,
    }));
    let ended = tokio::spawn(serve::until_ended(host.clone(), listener, lifetime, signalled));
    Ok(Some(Started { host, window_requests, ended }))
}

/// A folder that is locked and does not answer has a host on its way in or out.
async fn start_engine(data_dir: &Path) -> Result<Option<Engine>> {
    let give_up_at = Instant::now() + PATIENCE;
    loop {
        let sample_server = env::current_exe().ok().map(|exe| (exe, vec!["demo-server".into()]));
        match Engine::start(Config {
            data_dir: data_dir.to_owned(),
            sample_server,
            on_migration: None,
        })
        .await
        {
            Err(error) if error.code == ErrorCode::Conflict && Instant::now() < give_up_at => {
                if socket::connect(data_dir).await.is_ok() {
                    return Ok(None);
                }
                sleep(PAUSE).await;
            }
            started => return started.map(Some),
        }
    }
}

impl Host {
    pub fn engine(&self) -> &Engine {
        &self.0.engine
    }

    pub fn data_dir(&self) -> &Path {
        &self.0.data_dir
    }

    pub fn quit(&self) {
        self.0.quitting.cancel();
    }

    pub async fn quitting(&self) {
        self.0.quitting.cancelled().await;
    }

    pub fn new_user(&self) -> User {
        self.0.users.fetch_add(1, Ordering::SeqCst);
        User(self.clone())
    }

    pub async fn open_window(&self, variables: Variables) -> Result<()> {
        let (reply, opened) = oneshot::channel();
        self.0.window_requests.send(WindowRequest { variables, reply }).ok();
        opened.await.map_err(|_| Error::quitting())?
    }

    /// Ends an idle host now rather than after its minute, as closing a program's window should.
    pub fn window_closed(&self) {
        self.0.window_closed.notify_one();
    }

    fn is_idle(&self) -> bool {
        self.0.users.load(Ordering::SeqCst) == 0 && !self.0.engine.holds_work()
    }
}

impl Drop for User {
    fn drop(&mut self) {
        let Self(Host(shared)) = self;
        shared.users.fetch_sub(1, Ordering::SeqCst);
        shared.user_left.notify_one();
    }
}
