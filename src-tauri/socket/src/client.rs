//! The other end of the socket, for the command line and the proxy alike. It carries any number
//! of commands at once, beside the change feed.

use std::path::Path;

use taskwatch_api::{Error, Interest, Reply, Request, Result, Update};
use tokio::sync::{mpsc, oneshot};

use crate::HostEnvironment;
use crate::reach::{Hosts, connect_or_start};
use crate::relay::{Instruction, Relay};

pub enum CommandError {
    /// The command was not carried out.
    Refused(Error),
    /// The host went away, and whether it was carried out is not known.
    Lost(Error),
}

impl From<CommandError> for Error {
    fn from((CommandError::Refused(error) | CommandError::Lost(error)): CommandError) -> Self {
        error
    }
}

pub struct Client(mpsc::UnboundedSender<Instruction>);

impl Client {
    /// Starts a host if there is none. Any host that this client starts gets `environment`.
    /// `hosts` is for the first one: a client that outlasts its host takes a newer one too.
    pub async fn connect(
        data_dir: &Path,
        environment: HostEnvironment,
        hosts: Hosts,
    ) -> Result<Self> {
        let connection = connect_or_start(data_dir, &environment, hosts, || Ok(())).await?;
        let (sender, instructions) = mpsc::unbounded_channel();
        tokio::spawn(Relay::new(data_dir.to_owned(), environment, instructions).run(connection));
        Ok(Self(sender))
    }

    /// The host carries commands out side by side, so one that must follow another has to wait for
    /// its reply. Cancel-safe: the reply to a command that was given up is passed over.
    pub async fn execute<R: Request>(&self, request: R) -> Result<R::Reply, CommandError> {
        let (reply, replied) = oneshot::channel();
        // With no relay the reply is dropped, which is reported below.
        self.0.send(Instruction::Execute(Box::new(request.into()), reply)).ok();
        let mut waiting = Waiting { client: self, replied };
        let reply = (&mut waiting.replied).await.map_err(|_| CommandError::Lost(relay_ended()))?;
        R::read(reply?).map_err(CommandError::Lost)
    }

    /// Replaces any earlier feed of this client.
    pub fn subscribe(&self, interest: Interest) -> Updates {
        let (sender, updates) = mpsc::unbounded_channel();
        // With no relay the feed ends at once, which its reader reports.
        self.0.send(Instruction::Subscribe(interest, sender)).ok();
        Updates(updates)
    }
}

/// Tells the host if it is dropped before the reply.
struct Waiting<'a> {
    client: &'a Client,
    replied: oneshot::Receiver<Result<Reply, CommandError>>,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        if !self.replied.is_terminated() {
            self.replied.close();
            // With no relay there is no connection either, which says the same.
            self.client.0.send(Instruction::Abandon).ok();
        }
    }
}

/// The change feed. It opens with a snapshot, and does so again with each new host.
pub struct Updates(mpsc::UnboundedReceiver<Result<Update>>);

impl Updates {
    /// An error says that there is no host. The feed goes on if a command finds one. Cancel-safe.
    pub async fn next(&mut self) -> Option<Result<Update>> {
        self.0.recv().await
    }

    /// For a reader that has no use for a later host.
    pub async fn update(&mut self) -> Result<Update> {
        self.next().await.unwrap_or_else(|| Err(relay_ended()))
    }
}

fn relay_ended() -> Error {
    Error::internal(&"the connection to the host was dropped")
}
