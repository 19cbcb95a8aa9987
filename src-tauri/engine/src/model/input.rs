//! A question that a run has been asked: how far it has got, and the way back for its answer.

use std::sync::Arc;

use super::{Delivery, Error, InputId, Json, Question, Response, Result, Scope, Timestamp};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Input {
    pub id: InputId,
    pub asked_at: Timestamp,
    pub scope: Scope,
    pub route: Route,
    /// Shared, since a run is cloned at every step.
    pub request: Arc<InputRequest>,
    pub status: InputStatus,
}

impl Input {
    pub fn is_open(&self) -> bool {
        self.status == InputStatus::Open
    }

    /// The bytes of its request and its answer, as they cross the wire.
    pub fn size(&self) -> usize {
        let answer = match &self.status {
            InputStatus::Answered { response, .. } => response.result(),
            _ => None,
        };
        self.request.params.as_str().len() + answer.map_or(0, |answer| answer.as_str().len())
    }

    pub fn require_open(&self) -> Result<()> {
        match self.status {
            InputStatus::Open => Ok(()),
            InputStatus::Answered { .. } => {
                Err(Error::conflict("This input has already been answered."))
            }
            _ => Err(Error::conflict("This input was withdrawn, and needs no answer any more.")),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct InputRequest {
    pub question: Question,
    /// The params as the server sent them.
    pub params: Json,
}

/// The way back to the server for an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Route {
    Peer(PeerRequest),
    Retry {
        round: u32,
        key: String,
    },
    Task {
        key: String,
    },
    /// Taskwatch itself asks, and the server hears nothing of it.
    Approval,
}

impl Route {
    pub fn delivery(&self) -> Option<Delivery> {
        match self {
            Self::Peer(_) => Some(Delivery::PeerRequest),
            Self::Retry { .. } => Some(Delivery::RequestRetry),
            Self::Task { .. } => Some(Delivery::TaskUpdate),
            Self::Approval => None,
        }
    }
}

/// A request that the server made of us.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PeerRequest {
    /// The JSON-RPC id, which means something only within `conversation`.
    pub id: Json,
    pub conversation: Conversation,
    /// The server asked for this to be a task of ours, and collects the answer by polling.
    pub hosted: bool,
}

impl PeerRequest {
    pub fn is_same_request(&self, other: &Self) -> bool {
        self.id == other.id && self.conversation == other.conversation
    }
}

/// A request that we made of the server.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct OwnRequest {
    pub id: i64,
    pub conversation: Conversation,
}

/// One life of a session on the server's side.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Conversation {
    pub key: String,
    pub rejoinable: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum InputStatus {
    Open,
    Answered {
        response: Response,
        delivered: bool,
    },
    Withdrawn,
    /// Withdrawn without a word to the server, which still waits for an answer.
    LeftOpen,
}
