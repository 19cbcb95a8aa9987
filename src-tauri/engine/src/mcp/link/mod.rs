//! Carries raw frames to a server and back, and knows whether a frame can have arrived.
//!
//! A link's whole edge is [`Link::send`] one way, an [`InboundQueue`] the other way, and the token
//! that closes it. It knows nothing of runs, tasks or who waits for a reply.

mod endpoint;
mod events;
mod http;
mod inbound;
mod kept;
mod outgoing;
#[cfg(test)]
mod reader_tests;
mod response;
mod rpc;
mod streams;

use std::sync::Arc;

pub use self::http::Http;
use crate::model::Fault;
pub use inbound::{Inbound, InboundQueue};
pub use kept::{Arrival, KeeperLink, KeeperProcess, Ledger, ProcessOwner, ReadMode, Supervisor};
pub use outgoing::{Outgoing, Ticket, given_up};
pub use rpc::{
    HEADER_MISMATCH, INVALID_PARAMS, METHOD_NOT_FOUND, error_of, is_nameless_error, replies_to,
    reply_id, rpc_error,
};

#[derive(Clone)]
pub enum Link {
    Kept(Arc<KeeperLink>),
    Http(Arc<Http>),
}

impl Link {
    /// On HTTP a request's sending lasts until its reply has been passed on.
    pub async fn send(self, frame: Outgoing) -> Result<(), Fault> {
        match self {
            Self::Kept(kept) => kept.send(frame).await,
            Self::Http(http) => http.send(frame).await,
        }
    }

    pub fn is_process(&self) -> bool {
        matches!(self, Self::Kept(_))
    }

    /// Whether all of the server's frames share one stream, whose end is the session's.
    pub fn is_one_stream(&self) -> bool {
        self.http().is_none_or(|http| http.endpoint().is_old_sse())
    }

    /// Whether a process is known to have read all that was sent to it.
    pub fn has_read_all(&self) -> bool {
        matches!(self, Self::Kept(kept) if kept.is_all_read())
    }

    /// The id under which a legacy HTTP server keeps the session.
    pub fn session_id(&self) -> Option<String> {
        self.http()?.endpoint().session_id()
    }

    /// Only a link to a process has a ledger.
    pub fn ledger(&self) -> Option<&Arc<Ledger>> {
        match self {
            Self::Kept(kept) => Some(kept.ledger()),
            Self::Http(_) => None,
        }
    }

    pub fn http(&self) -> Option<&Http> {
        match self {
            Self::Kept(_) => None,
            Self::Http(http) => Some(http),
        }
    }
}
