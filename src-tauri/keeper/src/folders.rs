//! The keepers of a data folder, as a host or `quit` sees them. Each has a folder of its own, which
//! holds its socket and its spool.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, io};

use futures::future::join_all;
#[cfg(windows)]
use taskwatch_shared::windows::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};
use taskwatch_socket::transport::{self, Stream};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::timeout;

use crate::protocol::{Hello, Kind, Launch, Record};
use crate::spool;

/// Longer than a keeper takes to end a server that resists.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Keepers {
    root: PathBuf,
}

/// A connection to a keeper that has greeted.
pub struct Attached<S = Stream> {
    pub stream: S,
    pub hello: Hello,
}

pub enum Found {
    Running(Attached),
    /// It has gone, and left these records.
    Spool(tokio::fs::File),
    Nothing,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Attached<S> {
    /// `None` if the keeper ends before it greets.
    pub async fn greet(mut stream: S) -> Option<Self> {
        let hello = Record::read(&mut stream).await?.json()?;
        Some(Self { stream, hello })
    }
}

impl Keepers {
    pub fn of(data_dir: &Path) -> Self {
        let data_dir = std::path::absolute(data_dir).unwrap_or_else(|_| data_dir.to_owned());
        Self { root: data_dir.join("keepers") }
    }

    /// Of those that run, and of those that have left their folder behind.
    pub fn ids(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.root).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    pub fn has_folder(&self, id: &str) -> bool {
        self.root.join(id).exists()
    }

    /// `keeper` is the command that runs [`crate::main`] on its next argument. The server is running
    /// on return, and an error completes "Could not start the server: …".
    pub async fn start(
        &self,
        mut keeper: Command,
        id: &str,
        launch: &Launch,
    ) -> io::Result<(Child, Attached)> {
        let folder = self.root.join(id);
        keeper.arg(&folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        #[cfg(windows)]
        keeper.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP);
        let mut child = keeper.spawn().map_err(|cause| {
            let program = Path::new(keeper.as_std().get_program()).display();
            io::Error::other(format!("its keeper, {program}, did not run: {cause}"))
        })?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        stdin.write_all(&serde_json::to_vec(launch)?).await?;
        drop(stdin);
        let died = || io::Error::other("its keeper ended at once");
        match BufReader::new(stdout).lines().next_line().await? {
            Some(said) if said.is_empty() => {}
            failure => {
                self.remove(id);
                return Err(failure.map_or_else(died, io::Error::other));
            }
        }
        let attached = Attached::greet(transport::connect(&folder).await?).await;
        Ok((child, attached.ok_or_else(died)?))
    }

    /// Fails if the keeper is there and does not answer.
    pub async fn find(&self, id: &str) -> io::Result<Found> {
        let folder = self.root.join(id);
        if let Ok(stream) = transport::connect(&folder).await
            && let Some(attached) = timeout(LONGEST_WAIT, Attached::greet(stream)).await?
        {
            return Ok(Found::Running(attached));
        }
        let spool = tokio::fs::File::open(spool::path_in(&folder)).await;
        Ok(spool.map_or(Found::Nothing, Found::Spool))
    }

    /// Ends a keeper that has no host, with its server, and waits for that. A result that it holds
    /// stays in its spool. Returns whether it was running.
    pub async fn end(&self, id: &str) -> bool {
        let Ok(mut stream) = transport::connect(&self.root.join(id)).await else { return false };
        let ending = async {
            Record::new(Kind::END, []).write(&mut stream).await?;
            tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
        };
        // A keeper that is stopped reads the order when it goes on, and any error means it has gone.
        timeout(LONGEST_WAIT, ending).await.ok();
        true
    }

    /// Returns how many were running. No host may be running but the caller.
    pub async fn end_all(&self) -> usize {
        let ended = join_all(self.ids().iter().map(|id| self.end(id))).await;
        ended.into_iter().filter(|was_running| *was_running).count()
    }

    /// For a keeper that has gone, and whose spool nobody needs.
    pub fn remove(&self, id: &str) {
        // Most keepers remove their own, and the next host tries again.
        fs::remove_dir_all(self.root.join(id)).ok();
    }
}
