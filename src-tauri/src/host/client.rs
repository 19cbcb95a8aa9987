//! The other end of the socket, for the command line and the proxy alike. It carries any number
//! of commands at once, beside the change feed.

use std::path::Path;

use taskwatch_engine::model::{Command, Error, Reply, Result, Update};
use tokio::sync::{mpsc, oneshot};

use super::HostEnvironment;
use super::reach::connect_or_start;
use super::relay::{Order, Relay};

/// Gives the host a command, and takes the reply of the same name apart.
macro_rules! execute {
    ($client:expr, $name:ident $($fields:tt)?) => {{
        use taskwatch_engine::model::{Command, Error, Reply};
        match $client.execute(Command::$name $($fields)?).await {
            Ok(Reply::$name(value)) => Ok(value),
            Ok(_) => Err($crate::host::Trouble::Lost(Error::internal(
                &"the host replied to another command",
            ))),
            Err(trouble) => Err(trouble),
        }
    }};
}
pub(crate) use execute;

pub enum Trouble {
    /// The command was not carried out.
    Refused(Error),
    /// The host went away, and whether it was carried out is not known.
    Lost(Error),
}

impl From<Trouble> for Error {
    fn from((Trouble::Refused(error) | Trouble::Lost(error)): Trouble) -> Self {
        error
    }
}

pub struct Client(mpsc::UnboundedSender<Order>);

impl Client {
    /// Starts a host if there is none. Any host that this client starts gets `environment`.
    pub async fn connect(data_dir: &Path, environment: HostEnvironment) -> Result<Self> {
        let connection = connect_or_start(data_dir, &environment, || Ok(())).await?;
        let (sender, orders) = mpsc::unbounded_channel();
        tokio::spawn(Relay::new(data_dir.to_owned(), environment, orders).run(connection));
        Ok(Self(sender))
    }

    /// The host carries commands out side by side, so one that must follow another has to wait for
    /// its reply. Cancel-safe: the reply to a command that was given up is passed over.
    pub async fn execute(&self, command: Command) -> Result<Reply, Trouble> {
        let (reply, replied) = oneshot::channel();
        self.0.send(Order::Execute(Box::new(command), reply)).ok();
        let mut waiting = Waiting { client: self, replied };
        (&mut waiting.replied).await.unwrap_or_else(|_| Err(Trouble::Lost(relay_ended())))
    }

    /// Replaces any earlier feed of this client.
    pub fn subscribe(&self) -> Feed {
        let (sender, updates) = mpsc::unbounded_channel();
        self.0.send(Order::Subscribe(sender)).ok();
        Feed(updates)
    }
}

/// Tells the host if it is dropped before the reply.
struct Waiting<'a> {
    client: &'a Client,
    replied: oneshot::Receiver<Result<Reply, Trouble>>,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        if !self.replied.is_terminated() {
            self.replied.close();
            // With no relay there is no connection either, which says the same.
            self.client.0.send(Order::Abandon).ok();
        }
    }
}

/// The change feed. It opens with a snapshot, and does so again with each new host.
pub struct Feed(mpsc::UnboundedReceiver<Result<Update>>);

impl Feed {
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
