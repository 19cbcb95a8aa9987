//! Sessions with MCP servers. Only this module knows which protocol revision a server speaks.
//!
//! rmcp pairs requests with replies, cancels them and answers pings. Its typed layer drops fields
//! that a monitor must show, and its handlers run out of order, so frames pass through our own
//! [`edge`], raw and in sequence, on their way to and from a [`link`].

mod context;
mod edge;
mod greeting;
mod handshake;
mod headers;
mod hosted;
mod inbound;
mod initialize;
mod link;
mod listing;
mod logs;
mod oauth;
mod probe;
#[cfg(test)]
mod properties;
mod questions;
mod relay;
mod request;
mod routes;
mod sampling;
mod session;
mod subscriptions;
mod tasks;
#[cfg(test)]
mod tests;
mod tools;
mod wire;

use std::sync::Arc;

use crate::model::{
    Conversation, Error, Frame, InputRequest, ListKind, LogLine, Millis, Notice, PeerRequest,
    Response, RunId, ServerStatus,
};

pub use handshake::{Connect, connect};
pub use link::{Dialer, SystemDialer};
#[cfg(test)]
pub use link::{MemoryDialer, MemoryProcess, Startup};
pub use oauth::{Authorizer, Keeper};
pub use relay::foreign_meta;
pub use sampling::draft;
pub use session::Session;
pub use tools::{CallPlan, CallRound, Checks};

/// The run on whose behalf a request is made.
#[derive(Clone)]
pub struct Caller {
    pub run: RunId,
    /// With secrets filled in.
    pub headers: Vec<(String, String)>,
    pub timeout: Option<Millis>,
}

/// Hears all that a session has to tell, in the order of the server's frames. Must not block.
pub trait Listener: Send + Sync {
    fn run(&self, run: &RunId, notice: Notice);

    /// A frame of the run's that crossed the wire `age` ago.
    fn frame(&self, run: &RunId, age: Millis, frame: Frame);

    fn server(&self, notice: ServerNotice);

    /// The answer to a request for roots that is the server's own rather than a run's.
    fn roots(&self) -> Response;

    /// Offers a question that no single run owns. Returns whether the person will be asked.
    fn offer(&self, question: Unowned) -> bool;
}

#[derive(Debug, Clone, PartialEq)]
pub enum ServerNotice {
    Log(LogLine),
    Problem(String),
    /// An HTTP server has stopped answering, or answers again.
    Status(ServerStatus),
    ListChanged(ListKind),
    /// The tools were listed. A digest that differs from the last means that they have changed.
    ToolsRead {
        digest: u64,
        /// For a call, so that whoever shows the list has not seen it.
        unasked: bool,
    },
    Retracted(PeerRequest),
    /// The session is over: its process has exited, or the server no longer knows it.
    Ended {
        conversation: Conversation,
        cause: Error,
    },
}

pub struct Unowned {
    pub session: Arc<Session>,
    pub peer: PeerRequest,
    pub request: InputRequest,
    pub candidates: Vec<RunId>,
}
