//! What crosses the socket: a JSON message on each line. Internal: programs use the command line.
//!
//! Two things never change, so that any version can recognize and stop any other: the host
//! speaks first, with a [`Hello`], and it obeys `{"type":"quit"}`.
//!
//! A proxy or a `wait` outlives an upgrade, so what they use only gains: `tests/proxy/upgrade.rs`
//! holds each version of it.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::io;

use futures::{SinkExt, StreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use taskwatch_api::{Command, Interest, Quit, Reply, Result, Update};
use tokio_util::codec::{Framed, LinesCodec};

/// Raise it with every change to a message.
const PROTOCOL: u32 = 7;
/// The first protocol of hosts that have keepers.
const FIRST_WITH_KEEPERS: u32 = 5;

/// Environment variables by name.
pub type Variables = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    pub version: String,
    pub pid: u32,
}

impl Hello {
    pub fn ours() -> Self {
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Self { protocol: PROTOCOL, version, pid: std::process::id() }
    }

    pub fn is_our_version(&self) -> bool {
        let ours = Self::ours();
        self.protocol == ours.protocol && self.version == ours.version
    }

    /// Whether it serves all that a proxy or a `wait` of this build asks.
    pub fn serves_lasting_clients(&self) -> bool {
        self.protocol >= PROTOCOL
    }

    /// An older host would pass over the word, and end the work.
    pub fn can_keep_work(&self) -> bool {
        self.protocol >= FIRST_WITH_KEEPERS
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ToHost {
    Execute {
        id: u32,
        command: Box<Command>,
    },
    /// Nobody waits for these commands any more. Most are carried through all the same.
    Abandon {
        ids: Vec<u32>,
    },
    /// Starts the change feed afresh, with a snapshot.
    Subscribe {
        interest: Interest,
    },
    OpenWindow {
        variables: Variables,
    },
    /// The connection closes when the process ends.
    Quit {
        #[serde(default, skip_serializing_if = "Quit::ends_work")]
        how: Quit,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToClient {
    Executed {
        id: u32,
        outcome: Box<Result<Reply>>,
    },
    Update(Update),
    WindowOpened(Result<()>),
    /// The reply to a quit, with a sentence for each run whose latest step is lost.
    ShutDown {
        unsaved: Vec<String>,
    },
}

/// Either end of a connection. Sending and receiving are cancel-safe.
pub struct Connection<S>(Framed<S, LinesCodec>);

impl<S: tokio::io::AsyncRead + tokio::io::AsyncWrite + Unpin> Connection<S> {
    pub fn new(stream: S) -> Self {
        Self(Framed::new(stream, LinesCodec::new()))
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.0.send(serde_json::to_string(message)?).await.map_err(io::Error::other)
    }

    /// The message goes out during [`Self::receive`], so that two ends with much to say do not
    /// wait for each other.
    pub fn queue(&mut self, message: &impl Serialize) -> io::Result<()> {
        let line = serde_json::to_string(message)? + "\n";
        self.0.write_buffer_mut().extend_from_slice(line.as_bytes());
        Ok(())
    }

    /// A message that cannot be read is [`io::ErrorKind::InvalidData`]. Any other error means
    /// that the other end has gone.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let next = poll_fn(|context| {
            // If writing fails, the other end has gone, which reading finds too.
            let _ = SinkExt::<&str>::poll_flush_unpin(&mut self.0, context);
            self.0.poll_next_unpin(context)
        });
        match next.await {
            Some(Ok(line)) => Ok(serde_json::from_str(&line)?),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }

    pub async fn closed(&mut self) {
        while let Some(Ok(_)) = self.0.next().await {}
    }
}
