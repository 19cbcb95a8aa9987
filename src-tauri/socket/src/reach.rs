//! Finds a folder's host or starts one, and asks it for the window or to quit.

use std::io;
use std::path::Path;

use taskwatch_api::{
    Command, Error, ErrorCode, HarmedRun, Interest, Quit, QuitPreview, Request, Result, RunSummary,
    command,
};
use taskwatch_shared::data_dir::is_locked;
use tokio::time::{timeout, timeout_at};

use crate::background::Starting;
use crate::protocol::{Connection, Hello, ToClient, ToHost, Variables};
use crate::transport::{self, Stream};
use crate::{HostEnvironment, Wait, upgrade};

/// Which hosts a client can work with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hosts {
    OfThisVersion,
    /// For a client that keeps to the part of the protocol which only gains.
    ThisOrNewer,
}

pub async fn connect_or_start(
    data_dir: &Path,
    environment: &HostEnvironment,
    hosts: Hosts,
    may_start: impl Fn() -> Result<()>,
) -> Result<Connection<Stream>> {
    // One host may have to quit before the next can start.
    let mut wait = Wait::new(data_dir, Wait::HOST_LIMIT * 2);
    let mut starting: Option<Starting> = None;
    loop {
        // Looked at before the greeting, so that a host that has just come up is found by it.
        let is_over = starting.as_ref().is_none_or(Starting::is_over);
        match timeout_at(wait.ends_at(), greet(data_dir)).await {
            Ok(Ok((connection, hello))) if hello.is_our_version() => return Ok(connection),
            Ok(Ok((connection, hello)))
                if hosts == Hosts::ThisOrNewer && hello.serves_lasting_clients() =>
            {
                return Ok(connection);
            }
            Ok(Ok((_, hello))) => return Err(other_version(&hello)),
            Ok(Err(_)) if wait.pause().await => {}
            _ => return Err(no_answer(data_dir)),
        }
        if !is_over || upgrade::progress(data_dir).is_some() {
            continue;
        }
        if let Some(ended) = starting
            && let Some(error) = ended.failure().await
        {
            return Err(error);
        }
        may_start()?;
        starting = Some(Starting::spawn(data_dir, environment).await?);
    }
}

async fn greet(data_dir: &Path) -> io::Result<(Connection<Stream>, Hello)> {
    let mut connection = Connection::new(transport::connect(data_dir).await?);
    let hello = connection.receive().await?;
    Ok((connection, hello))
}

/// Has the folder's host open its window. The future that this returns ends when the host does.
pub async fn open_window(
    data_dir: &Path,
    variables: Variables,
) -> Result<impl Future<Output = ()> + use<>> {
    let gone = |_| Error::conflict("Taskwatch ended before its window opened. Launch it again.");
    let mut connection =
        connect_or_start(data_dir, &HostEnvironment::Inherited, Hosts::OfThisVersion, || Ok(()))
            .await?;
    connection.send(&ToHost::OpenWindow { variables }).await.map_err(gone)?;
    loop {
        if let ToClient::WindowOpened(outcome) = connection.receive().await.map_err(gone)? {
            return outcome.map(|()| async move { connection.closed().await });
        }
    }
}

/// What a quit found. A host of another version tells none of it.
#[derive(Default)]
pub struct Stopped {
    pub live: Vec<RunSummary>,
    pub harmed: Vec<HarmedRun>,
    /// A sentence for each run whose latest step could not be saved, and is lost.
    pub unsaved: Vec<String>,
}

/// Stops the folder's host, whatever its version, and waits until it has gone. `None` if there
/// was none.
pub async fn quit(data_dir: &Path, how: Quit) -> Result<Option<Stopped>> {
    let mut wait = Wait::new(data_dir, Wait::HOST_LIMIT);
    loop {
        match timeout_at(wait.ends_at(), greet(data_dir)).await {
            Ok(Ok((_, hello))) if how == Quit::KeepWork && !hello.can_keep_work() => {
                return Err(Error::conflict(
                    "The Taskwatch that is running is too old to keep work, and was left running. \
                     Let its stdio runs finish, and stop it with `taskwatch quit`.",
                ));
            }
            Ok(Ok((connection, hello))) => {
                let stopping = timeout(Wait::HOST_LIMIT, stop(connection, &hello, how));
                return stopping.await.map(Some).map_err(|_| no_answer(data_dir));
            }
            Ok(Err(_)) if !is_locked(data_dir) => return Ok(None),
            Ok(Err(_)) if wait.pause().await => {}
            _ => return Err(no_answer(data_dir)),
        }
    }
}

async fn stop(mut connection: Connection<Stream>, hello: &Hello, how: Quit) -> Stopped {
    let mut stopped = Stopped::default();
    if hello.is_our_version()
        && connection.send(&ToHost::Subscribe { interest: Interest::LiveRuns }).await.is_ok()
        && let Ok(ToClient::Update(snapshot)) = connection.receive().await
    {
        stopped.live = snapshot.runs;
        stopped.harmed = preview_quit(&mut connection).await.unwrap_or_default().harmed;
    }
    // It fails only if the host has gone already.
    connection.send(&ToHost::Quit { how }).await.ok();
    while let Ok(message) = connection.receive().await {
        if let ToClient::ShutDown { unsaved } = message {
            stopped.unsaved = unsaved;
        }
    }
    connection.closed().await;
    stopped
}

/// `None` if the host cannot tell, which must not keep it from quitting.
async fn preview_quit(connection: &mut Connection<Stream>) -> Option<QuitPreview> {
    let command = Box::new(Command::PreviewQuit);
    connection.send(&ToHost::Execute { id: 0, command }).await.ok()?;
    loop {
        if let ToClient::Executed { outcome, .. } = connection.receive().await.ok()? {
            return outcome.and_then(command::PreviewQuit::read).ok();
        }
    }
}

fn other_version(theirs: &Hello) -> Error {
    let ours = Hello::ours();
    Error::conflict(format!(
        "The Taskwatch that is running is version {} (protocol {}, process {}), and this is {} \
         (protocol {}). Stop it with `taskwatch quit`, and try again.",
        theirs.version, theirs.protocol, theirs.pid, ours.version, ours.protocol
    ))
}

fn no_answer(data_dir: &Path) -> Error {
    let message = format!(
        "The Taskwatch host of {} does not answer. Its log, in the folder \"logs\" there, names \
         its process.",
        data_dir.display()
    );
    Error::new(ErrorCode::Unreachable, message)
}
