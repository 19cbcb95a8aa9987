//! Carries raw frames to a server and back, and knows whether a frame can have arrived.

mod dialer;
mod http;
mod inbound;
#[cfg(test)]
mod memory;
mod old_sse;
mod pipe;
mod process;
#[cfg(test)]
mod properties;
mod response;
mod stream;
mod torrent;

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::model::limits::LARGEST_FRAME;
use crate::model::{Error, ErrorCode, Fault};

pub use self::http::{Http, client_builder, client_for, place};
pub use dialer::{Dial, Dialer, SystemDialer};
pub use inbound::{Inbound, InboundQueue};
#[cfg(test)]
pub use memory::{MemoryDialer, MemoryProcess, Startup};
pub use pipe::Pipe;
pub use response::{read_body, root_cause};
pub use taskwatch_shared::frames::UNREADABLE;
use taskwatch_shared::frames::frames;

/// A modern request's headers do not mirror its body.
pub const HEADER_MISMATCH: i32 = -32020;

#[derive(Clone)]
pub enum Link {
    Pipe(Arc<Pipe>),
    Http(Arc<Http>),
}

impl Link {
    /// On HTTP a request's sending lasts until its reply has been passed on.
    pub async fn send(self, frame: Outgoing) -> Result<(), Fault> {
        match self {
            Self::Pipe(pipe) => pipe.send(frame).await,
            Self::Http(http) => http.inbound.clone().reading(http.send(frame)).await,
        }
    }

    /// Whether all of the server's frames share one stream, whose end is the session's.
    pub fn is_one_stream(&self) -> bool {
        self.http().is_none_or(|http| http.is_old_sse())
    }

    pub fn http(&self) -> Option<&Arc<Http>> {
        match self {
            Self::Pipe(_) => None,
            Self::Http(http) => Some(http),
        }
    }
}

pub struct Outgoing {
    pub body: Value,
    pub headers: Vec<(String, String)>,
    pub ticket: Arc<Ticket>,
}

impl Outgoing {
    pub fn plain(body: Value) -> Self {
        Self { body, headers: Vec::new(), ticket: Arc::default() }
    }

    /// The id whose reply is awaited, if this is a request.
    fn request_id(&self) -> Option<i64> {
        self.body.get("method").and(self.body["id"].as_i64())
    }
}

/// Settles the race between writing a frame and giving up on it: exactly one of them wins.
#[derive(Default)]
pub struct Ticket {
    state: AtomicU8,
    abandoned: CancellationToken,
}

impl Ticket {
    const QUEUED: u8 = 0;
    const WRITTEN: u8 = 1;
    const WITHDRAWN: u8 = 2;

    /// Whether the frame may be written, or written again after a redirect or a renewed token.
    fn claim(&self) -> bool {
        !self.is_abandoned() && self.settle(Self::WRITTEN)
    }

    /// Gives up on the frame. Returns true if that was in time, and it will never be written.
    pub fn withdraw(&self) -> bool {
        let in_time = self.settle(Self::WITHDRAWN);
        self.abandoned.cancel();
        in_time
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned.is_cancelled()
    }

    fn settle(&self, wanted: u8) -> bool {
        match self.state.compare_exchange(Self::QUEUED, wanted, Ordering::SeqCst, Ordering::SeqCst)
        {
            Ok(_) => true,
            Err(state) => state == wanted,
        }
    }

    /// The fault for a frame that got no reply.
    pub fn fault(&self, error: Error) -> Fault {
        if self.withdraw() { Fault::unsent(error) } else { Fault::broken(error) }
    }
}

pub fn given_up() -> Error {
    Error::unreachable("The connection to the server was closed.")
}

fn too_large() -> Error {
    let limit = LARGEST_FRAME >> 20;
    Error::protocol(format!("The server sent a message over the limit of {limit} MiB."))
}

/// The id of ours that a frame replies to. Some servers turn a number into a string.
pub fn replies_to(frame: &Value) -> Option<i64> {
    let id = frame.get("id").filter(|_| frame.get("method").is_none())?;
    id.as_i64().or_else(|| id.as_str()?.parse().ok())
}

/// A server that cannot read a frame's id answers with an error that has none.
pub fn is_nameless_error(frame: &Value) -> bool {
    frame["id"].is_null() && frame["error"].is_object()
}

/// Reads a JSON-RPC error object, keeping its data as the detail.
pub fn rpc_error(error: &Value) -> Error {
    Error {
        code: ErrorCode::ServerError,
        message: error["message"]
            .as_str()
            .unwrap_or("The server sent an error with no message.")
            .into(),
        rpc_code: error["code"].as_i64().and_then(|code| code.try_into().ok()),
        detail: error.get("data").filter(|data| !data.is_null()).map(Value::to_string),
    }
}
