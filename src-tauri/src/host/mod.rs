//! The host: the one process that runs the engine for a data folder, with or without a window.

mod agents;
mod serve;
mod signals;
pub mod starter;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use futures::FutureExt;
use taskwatch_api::{Error, ErrorCode, Quit, Result};
use taskwatch_engine::{Config, Engine, Migration};
use taskwatch_shared::Program;
use taskwatch_socket::{Variables, Wait, kept_work, transport, upgrade};
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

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

/// A request for the window, which only the main thread can open.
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
    ended: CancellationToken,
    /// As the first to ask wanted it.
    quit: OnceLock<Quit>,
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
    let engine = tokio::select! {
        biased;
        engine = start_engine(data_dir) => engine?,
        error = signalled_in_upgrade(data_dir, &signalled) => return Err(error),
    };
    let Some(engine) = engine else { return Ok(None) };
    let listener = match transport::Listener::bind(data_dir) {
        Ok(listener) => listener,
        Err(cause) => {
            // Work that an earlier host kept is no worse off than before this start.
            engine.shutdown(Quit::KeepWork).await;
            let message = format!(
                "Could not open a socket in {}: {cause}. Set TASKWATCH_HOME to a folder on a \
                 local disk.",
                data_dir.display()
            );
            return Err(Error::new(ErrorCode::Storage, message));
        }
    };
    kept_work::unmark(data_dir);
    tracing::info!(version = env!("CARGO_PKG_VERSION"), pid = std::process::id(), "started");

    let (sender, window_requests) = mpsc::unbounded_channel();
    let host = Host(Arc::new(Shared {
        engine,
        data_dir: data_dir.to_owned(),
        quitting: CancellationToken::new(),
        ended: CancellationToken::new(),
        quit: OnceLock::new(),
        users: AtomicUsize::new(0),
        user_left: Notify::new(),
        window_closed: Notify::new(),
        window_requests: sender,
    }));
    let ending = host.0.ended.clone().drop_guard();
    let serving = serve::until_ended(host.clone(), listener, lifetime, signalled);
    let ended = tokio::spawn(serving.map(|()| drop(ending)));
    Ok(Some(Started { host, window_requests, ended }))
}

/// A folder that is locked and does not answer has a host on its way in or out.
async fn start_engine(data_dir: &Path) -> Result<Option<Engine>> {
    let command = Program::Command.find()?;
    let mut wait = Wait::new(data_dir, Wait::HOST_LIMIT);
    loop {
        let folder = data_dir.to_owned();
        let config = Config {
            data_dir: data_dir.to_owned(),
            keeper: (command.clone(), vec!["keeper".into()]),
            sample_server: Some((command.clone(), vec!["demo-server".into()])),
            on_migration: Some(Arc::new(move |step| report_upgrade(&folder, step))),
        };
        match Engine::start(config).await {
            Ok(engine) => {
                if let Err(cause) = upgrade::clear(data_dir) {
                    tracing::warn!(%cause, "cannot remove the progress of an upgrade");
                }
                return Ok(Some(engine));
            }
            Err(error) if error.code != ErrorCode::Conflict => return Err(error),
            Err(_) if transport::connect(data_dir).await.is_ok() => return Ok(None),
            Err(_) if wait.pause().await => {}
            Err(error) => return Err(error),
        }
    }
}

fn report_upgrade(data_dir: &Path, Migration { done, total }: Migration) {
    if done == 0 || done == total {
        tracing::info!(done, total, "upgrading the database");
    }
    if let Err(cause) = upgrade::report(data_dir, upgrade::Progress { done, total }) {
        tracing::warn!(%cause, "cannot report the progress of an upgrade");
    }
}

/// An upgrade can be stopped anywhere and may take minutes, so a signal does not wait for it.
/// Any other start is brief, and the host then quits in the usual way.
async fn signalled_in_upgrade(data_dir: &Path, signalled: &CancellationToken) -> Error {
    signalled.cancelled().await;
    let mut wait = Wait::new(data_dir, Wait::HOST_LIMIT);
    while upgrade::progress(data_dir).is_none() {
        wait.pause().await;
    }
    let message = "Stopped during an upgrade of the database. Nothing is lost, and the next start \
                   upgrades it.";
    Error::new(ErrorCode::Interrupted, message)
}

impl Host {
    pub fn engine(&self) -> &Engine {
        &self.0.engine
    }

    pub fn data_dir(&self) -> &Path {
        &self.0.data_dir
    }

    /// Returns how it quits, which is as the first to ask wanted it.
    pub fn quit(&self, how: Quit) -> Quit {
        let how = *self.0.quit.get_or_init(|| how);
        self.0.quitting.cancel();
        how
    }

    pub async fn quitting(&self) {
        self.0.quitting.cancelled().await;
    }

    pub fn is_quitting(&self) -> bool {
        self.0.quitting.is_cancelled()
    }

    /// Returns once the engine has shut down.
    pub async fn ended(&self) {
        self.0.ended.cancelled().await;
    }

    pub fn new_user(&self) -> User {
        self.0.users.fetch_add(1, Ordering::SeqCst);
        User(self.clone())
    }

    pub async fn open_window(&self, variables: Variables) -> Result<()> {
        let (reply, opened) = oneshot::channel();
        // With nobody to take it the reply is dropped, which is reported below.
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
