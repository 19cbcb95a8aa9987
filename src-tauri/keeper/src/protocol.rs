//! What crosses between a host and a keeper, and what a spool holds: records of one shape.
//!
//! A keeper outlives an upgrade, so this only gains. A kind keeps its number and its meaning, a new
//! field of JSON has a default, and a reader passes over a kind that it does not know.

use std::ffi::OsString;
use std::io;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt};

/// Raise it with each gain, so that a host can tell what a keeper is able to do.
pub const VERSION: u32 = 1;

const HEADER: usize = 21;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kind(pub u8);

/// From the keeper, numbered, and kept until they are acknowledged.
impl Kind {
    pub const STDOUT: Self = Self(1);
    pub const STDERR: Self = Self(2);
    /// The keeper has the whole of the line with this label, so the server may have it too.
    pub const RECEIPT: Self = Self(3);
    /// A line of stdout was over the limit, and nobody waits for it.
    pub const TOO_LONG: Self = Self(4);
    /// As many lines as the JSON says were left out up to here.
    pub const THINNED: Self = Self(5);
    /// The last numbered record, with an [`Ending`].
    pub const ENDED: Self = Self(6);
}

/// From the keeper, for the present host alone.
impl Kind {
    /// The first record, with a [`Hello`].
    pub const HELLO: Self = Self(20);
    /// All that was waiting for this host has been sent.
    pub const CAUGHT_UP: Self = Self(21);
    /// The oldest of this host's lines is in the server's pipe.
    pub const WRITTEN: Self = Self(22);
    /// The server has read all that was written before the host asked.
    pub const ALL_READ: Self = Self(23);
    /// A sentence for the host's log, about the life of the process.
    pub const LOG: Self = Self(24);
}

/// From the host.
impl Kind {
    /// A label, which may be empty, a newline, and a line for the server. The record's number is that
    /// of the server's line which this one answers, or 0.
    pub const LINE: Self = Self(40);
    /// All up to the record's number is saved, but for the numbers that the JSON lists.
    pub const ACKNOWLEDGE: Self = Self(41);
    /// The JSON says whether the server holds work, and so is to outlive this host.
    pub const HOLD: Self = Self(42);
    /// Ends the server and the keeper. The connection closes when both have gone.
    pub const END: Self = Self(43);
    pub const ASK_IF_READ: Self = Self(44);
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub kind: Kind,
    /// Counts from 1, and is 0 where a kind has none.
    pub number: u64,
    /// When a numbered record came about, in milliseconds since 1970.
    pub at: i64,
    pub body: Vec<u8>,
}

impl Record {
    pub fn new(kind: Kind, body: impl Into<Vec<u8>>) -> Self {
        Self { kind, number: 0, at: 0, body: body.into() }
    }

    pub fn with_json(kind: Kind, body: &impl Serialize) -> Self {
        Self::new(kind, serde_json::to_vec(body).expect("a record's body is plain data"))
    }

    pub fn json<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&self.body).ok()
    }

    /// The kind, the number, the time and the body's length, with the low bytes first.
    pub fn header(&self) -> [u8; HEADER] {
        let length = u32::try_from(self.body.len()).expect("a line is shorter than 4 GiB");
        let mut header = [self.kind.0; HEADER];
        header[1..9].copy_from_slice(&self.number.to_le_bytes());
        header[9..17].copy_from_slice(&self.at.to_le_bytes());
        header[17..].copy_from_slice(&length.to_le_bytes());
        header
    }

    /// `None` at the end of the stream, where half a record counts as none. Not cancel-safe.
    pub async fn read(from: &mut (impl AsyncRead + Unpin)) -> Option<Self> {
        let mut header = [0; HEADER];
        from.read_exact(&mut header).await.ok()?;
        let mut body = vec![0; body_length(&header)?];
        from.read_exact(&mut body).await.ok()?;
        let number = u64::from_le_bytes(*header[1..].first_chunk()?);
        let at = i64::from_le_bytes(*header[9..].first_chunk()?);
        Some(Self { kind: Kind(header[0]), number, at, body })
    }

    pub async fn write(&self, to: &mut (impl tokio::io::AsyncWrite + Unpin)) -> io::Result<()> {
        use tokio::io::AsyncWriteExt;
        to.write_all(&self.header()).await?;
        to.write_all(&self.body).await
    }

    pub fn is_whole_in(bytes: &[u8]) -> bool {
        body_length(bytes).is_some_and(|length| bytes.len() - HEADER >= length)
    }
}

fn body_length(header: &[u8]) -> Option<usize> {
    u32::from_le_bytes(*header.get(17..)?.first_chunk()?).try_into().ok()
}

/// What a keeper reads on its stdin. It holds secrets, so it has no `Debug`, and is never an argument.
#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub program: OsString,
    pub args: Vec<String>,
    /// On top of the keeper's own.
    pub env: Vec<(String, String)>,
    pub cwd: Option<OsString>,
    /// Kept in memory and handed to each host, which must mask them whatever the settings are by then.
    pub secrets: Vec<String>,
    /// How long a server that holds work stays with no host.
    pub longest_alone: Duration,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    /// The server's.
    pub pid: Option<u32>,
    /// How many hosts came before this one.
    pub earlier_hosts: u32,
    pub secrets: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Ending {
    /// A whole sentence.
    pub cause: String,
    /// The server went by itself, so the end of its stderr may say why.
    pub is_own: bool,
}
