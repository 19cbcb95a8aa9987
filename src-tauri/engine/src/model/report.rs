//! What a session reports about a run, in terms that hold for every protocol revision.

use super::{
    Conversation, Error, Generation, InputRequest, Json, KeeperId, LogLine, Millis, OwnRequest,
    PeerRequest, Progress, RefusedQuestion, Response, Scope, TaskHome, TaskId, Timestamp,
};

/// Questions by the key that their answers must carry.
pub type Questions = Vec<(String, InputRequest)>;

/// How a server answered a call.
#[derive(Debug, Clone, PartialEq)]
pub enum CallReply {
    Result(Json),
    Task(TaskReport),
    /// Call again once these are answered. See [`super::Round`].
    Questions {
        questions: Questions,
        request_state: Option<String>,
        gate: bool,
    },
}

/// A task as the server sees it now.
#[derive(Debug, Clone, PartialEq)]
pub struct TaskReport {
    pub id: TaskId,
    pub generation: Generation,
    pub home: TaskHome,
    pub status: TaskStatus,
    pub message: Option<String>,
    /// By the server's clock.
    pub updated_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    pub poll_interval: Option<Millis>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum TaskStatus {
    Working,
    /// Every question that is open.
    Asking(Questions),
    /// It has questions, which come as peer requests while its result is being fetched.
    AskingAside,
    /// It has ended, and its result or error has to be fetched.
    Ended {
        failed: bool,
    },
    Completed(Json),
    Failed(Error),
    Cancelled,
}

impl TaskStatus {
    pub fn is_final(&self) -> bool {
        !matches!(self, Self::Working | Self::Asking(_) | Self::AskingAside)
    }
}

/// Something that a server said unprompted, once its run is known.
#[derive(Debug, Clone, PartialEq)]
pub enum Notice {
    Progress(Progress),
    /// This many updates of its progress were left out before the next.
    Merged(u32),
    Log(LogLine),
    Task(TaskReport),
    Asked {
        peer: PeerRequest,
        scope: Scope,
        request: InputRequest,
    },
    /// The server no longer wants an answer.
    Retracted(PeerRequest),
    /// Nothing asked in it can be answered any more.
    ConversationEnded(Conversation),
    /// The request for the task's result went out.
    Fetching(OwnRequest),
    /// A question that the run may have asked was refused.
    Refused(RefusedQuestion),
    /// The server asked for roots on its own behalf, and got these.
    RootsGiven(Response),
    /// Something went wrong that may concern the run.
    Problem(String),
    /// The run's requests go through this keeper from now on.
    KeptBy(KeeperId),
    /// The keeper has the call with this request id, so the server may have it too.
    Sent {
        id: i64,
    },
    /// The keeper has the answers to the task's questions.
    AnswersSent,
    /// How a call that went through a keeper was answered, whichever host sent it.
    Replied {
        id: i64,
        outcome: Result<CallReply, Fault>,
    },
    /// The task's result, for which an earlier host had asked.
    Fetched(Json),
    /// All that the server said while no host ran has been told.
    Rejoined {
        is_running: bool,
    },
}

/// Why a request got no result.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub error: Error,
    pub retry_after: Option<Millis>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultKind {
    /// It certainly did not reach the server.
    Unsent,
    /// The run's task belongs to an address that the server no longer has.
    AddressChanged,
    /// Refused unperformed: the server does not know the session.
    SessionGone,
    /// Refused unperformed, for want of credentials.
    Unauthorized,
    /// Refused unperformed, for now.
    Busy,
    /// Refused unperformed, because its tool has changed since it was listed.
    Outdated,
    /// The server does not know the task.
    UnknownTask,
    /// The server answered with an error, or with nonsense.
    Rejected,
    /// No answer came. It may have been carried out.
    Broken,
}

impl Fault {
    pub fn new(kind: FaultKind, error: Error) -> Self {
        Self { kind, error, retry_after: None }
    }

    pub fn unsent(error: Error) -> Self {
        Self::new(FaultKind::Unsent, error)
    }

    pub fn rejected(error: Error) -> Self {
        Self::new(FaultKind::Rejected, error)
    }

    pub fn broken(error: Error) -> Self {
        Self::new(FaultKind::Broken, error)
    }
}
