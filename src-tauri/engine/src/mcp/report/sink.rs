//! Where the parts of a session send what they have to tell.

use std::sync::Arc;

use futures::future::BoxFuture;

use crate::model::{
    Conversation, Error, Frame, InputRequest, ListKind, LogLine, Millis, Notice, PeerRequest,
    Response, RunId, ServerStatus, Tool,
};

/// The session's listener as its parts see it. The listener itself is handed the whole session
/// with an unowned question, and no part may know the whole.
pub trait ReportSink: Send + Sync {
    fn run(&self, run: &RunId, notice: Notice);

    fn frame(&self, run: &RunId, age: Millis, frame: Frame);

    fn server(&self, notice: ServerNotice);

    fn roots(&self) -> BoxFuture<'static, Response>;

    fn offer(&self, question: UnownedQuestion) -> bool;
}

/// A question that no single run owns.
pub struct UnownedQuestion {
    pub peer: PeerRequest,
    pub request: InputRequest,
    pub candidates: Vec<RunId>,
    /// Only a request for a prompt or a resource can have raised it.
    pub is_of_read: bool,
}

/// News that concerns the server rather than one run.
#[derive(Debug, Clone, PartialEq)]
pub enum ServerNotice {
    Log(LogLine),
    Problem(String),
    /// An HTTP server has stopped answering, or answers again.
    Status(ServerStatus),
    ListChanged(ListKind),
    /// The tools were listed. A digest that differs from the last means that they have changed.
    ToolsRead {
        tools: Arc<[Tool]>,
        digest: u64,
        /// They were listed for a call, so whoever shows the list has not seen them.
        unasked: bool,
    },
    Retracted(PeerRequest),
    /// The session is over: its process has exited, or the server no longer knows it.
    Ended {
        conversation: Conversation,
        cause: Error,
    },
}
