//! What a run's rules are told, and the steps with which they answer.

use crate::model::policy::Ruling;
use crate::model::{
    Answer, Answerer, CallReply, Declared, EventKind, Fault, InputId, Json, Millis, Notice,
    OwnRequest, PeerRequest, Response, Result, RuleId, SessionId, Target, TaskReport, Timestamp,
    Waiter,
};

/// Deadlines go by the wall clock. Everything else goes by a steady one, which neither jumps nor
/// runs while the machine sleeps.
#[derive(Debug, Clone, Copy, Default)]
pub struct Now {
    pub wall: Timestamp,
    pub steady: Millis,
}

/// Something that has happened to a run. The rules cannot refuse it.
#[derive(Debug, Clone)]
pub enum Happening {
    /// Time has passed.
    Tick,
    Judged(Result<Ruling, Fault>),
    /// The outcome of [`Effect::Prepare`]: the tool's output schema and hints.
    Prepared(Result<Declared, Fault>),
    Replied(Result<CallReply, Fault>),
    Polled(Result<TaskReport, Fault>),
    Fetched(Result<Json, Fault>),
    /// The outcome of [`Effect::Respond`] or [`Effect::UpdateTask`].
    Delivered(Result<(), Fault>),
    CancelAnswered(Result<(), Fault>),
    Noticed(Notice),
    /// The server's settings changed, which may have mended what holds the run.
    ServerChanged,
    /// Its server's policies, rules or trusted tools have changed.
    PoliciesChanged,
    /// The run's questions would take its server past the limit on open inputs.
    InboxFull,
    /// A question that this run may own was put to the person, or has closed.
    SharedQuestion {
        open: bool,
    },
    /// The run's driver panicked. The machine holds the last saved copy, and nothing is under way.
    Crashed,
}

impl Happening {
    /// Whether this is something that the server said, rather than the lack of it.
    pub fn is_from_server(&self) -> bool {
        matches!(
            self,
            Self::Replied(Ok(_))
                | Self::Polled(Ok(_))
                | Self::Fetched(Ok(_))
                | Self::Delivered(Ok(()))
                | Self::CancelAnswered(Ok(()))
                | Self::Noticed(_)
        )
    }
}

/// A request from the person or an agent. The rules may refuse it.
#[derive(Debug, Clone)]
pub enum Order {
    Answer {
        input: InputId,
        answer: Answer,
        by: Answerer,
        rule: Option<RuleId>,
    },
    Cancel,
    StopWaiting,
    /// Stops following the task. Its reference must have been written first.
    HandOff,
    Retarget(Target),
    /// The agent cancelled its call. That cancels a task only with `stops_task`.
    AgentCancel {
        stops_task: bool,
    },
    /// The agent of this session has gone.
    AgentLeft(SessionId),
    /// The agent has made the same call again.
    AgentJoin(Waiter),
}

/// Work for the driver. At most one of each kind is under way, and all of it is abandoned when
/// the run settles. Those that come with the settling are best effort.
#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    /// Find what the policies say to an agent's call.
    Judge,
    /// Connect and check the call, without sending it.
    Prepare,
    Call {
        answers: Vec<(String, Json)>,
        request_state: Option<String>,
    },
    Poll,
    /// Fetch the task's result, after cancelling an earlier request for it.
    Fetch {
        replaces: Option<OwnRequest>,
    },
    Respond {
        peer: PeerRequest,
        response: Response,
    },
    UpdateTask {
        answers: Vec<(String, Json)>,
    },
    CancelTask,
}

/// What has followed from everything since the last step was taken.
#[derive(Debug, Clone, Default)]
pub struct Step {
    pub save: Save,
    pub events: Vec<(Timestamp, EventKind)>,
    pub result: Option<Json>,
    pub effects: Vec<Effect>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Save {
    #[default]
    Nothing,
    /// Only progress or logs changed, and those may be written in batches.
    Soon,
    /// Commit before any effect is performed and before anyone is told.
    First,
}
