//! What can be written, and the work that is done on it before it reaches the store's thread.

use std::sync::Arc;

use super::approvals::TrustedTool;
use super::results::Part;
use super::runs::CallKey;
use super::searchable::SearchText;
use super::tool_lists::ToolList;
use crate::model::{
    EventKind, Frame, Json, KeeperId, Library, Line, Run, RunId, SavedKeeper, SavedSession, Server,
    ServerId, SessionId, Timestamp,
};

/// JSON up to this size is parsed in well under a millisecond.
const QUICKLY_PARSED: usize = 64 << 10;

#[derive(Debug, Clone)]
pub enum Change {
    Run {
        run: Arc<Run>,
        events: Vec<(Timestamp, EventKind)>,
        result: Option<Json>,
    },
    Frame {
        run: RunId,
        at: Timestamp,
        frame: Frame,
    },
    /// Does nothing to a run that is live.
    DeleteRun(RunId),
    /// The person has looked at a run that went wrong, or with `None` at all of them.
    Seen(Option<RunId>),
    /// Deletes the events that belong to no run, such as stderr.
    DeleteServerEvents {
        before: Timestamp,
    },
    Library(Arc<Library>),
    Server(Box<Server>),
    Grant {
        server: ServerId,
        has_grant: bool,
    },
    RemoveServer(ServerId),
    TrustTools {
        server: ServerId,
        tools: Vec<TrustedTool>,
    },
    ToolList(ToolList),
    ServerEvent {
        server: ServerId,
        at: Timestamp,
        kind: EventKind,
    },
    Session(SavedSession),
    DeleteSession(SessionId),
    Keeper(Box<SavedKeeper>),
    DeleteKeeper(KeeperId),
    /// A frame or a server's event, together with the fact that its line has been heard.
    OfLine(Line, Box<Change>),
    /// Taskwatch was still watching at this time.
    Alive(Timestamp),
}

impl Change {
    /// Whether making a [`Write`] of it would hold up an async worker.
    pub(super) fn is_slow_to_prepare(&self) -> bool {
        let Self::Run { run, events, result } = self else { return false };
        let given = [run.call.as_ref().map(|call| &call.arguments), run.options.context.as_ref()];
        let parsed =
            given.into_iter().flatten().filter(|_| is_beginning(run, events)).chain(result);
        parsed.map(|json| json.as_str().len()).sum::<usize>() > QUICKLY_PARSED
    }
}

/// A job for the store's thread, which needs no parsing there.
pub enum Write {
    Change(Box<Change>, Derived),
    /// A later part of a result whose run is still to be saved.
    Part(Part),
    /// Removes the later parts that go with this first one.
    AbandonParts(Part),
    /// Changes nothing, and shows whether writing works again.
    Probe,
}

/// What follows from a saving of a run. Other changes have none of it.
#[derive(Default)]
pub struct Derived {
    pub text: Option<SearchText>,
    pub key: Option<CallKey>,
    /// The result, or its first part.
    pub result: Option<Part>,
}

impl From<Change> for Write {
    fn from(change: Change) -> Self {
        let Change::Run { run, events, result } = &change else {
            return Self::Change(change.into(), Derived::default());
        };
        let (text, key) = if is_beginning(run, events) {
            (Some(SearchText::whole(run, result.as_ref())), CallKey::of(run))
        } else {
            (SearchText::more(run, events, result.as_ref()), None)
        };
        let result = result.clone().map(|result| Part::whole(&run.id, result));
        Self::Change(change.into(), Derived { text, key, result })
    }
}

impl Write {
    pub fn result(&mut self) -> Option<&mut Part> {
        match self {
            Self::Change(_, derived) => derived.result.as_mut(),
            _ => None,
        }
    }
}

/// Whether the run is new or is taken up again, which are the only times that it is given arguments
/// or a context. A first saving that fails is undone, so the one that succeeds has revision 1 too.
fn is_beginning(run: &Run, events: &[(Timestamp, EventKind)]) -> bool {
    run.revision <= 1 || events.iter().any(|(_, it)| matches!(it, EventKind::Attached { .. }))
}
