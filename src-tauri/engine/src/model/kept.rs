//! Work in a stdio server whose keeper lets it outlive the host.

use std::fmt;
use std::sync::Arc;

use super::{
    EndpointId, InputStatus, Json, PeerRequest, Response, Route, Run, RunId, ServerId, SessionId,
    Stage, TaskId, Timestamp, random_id,
};

/// Names a keeper, its folder, and the conversation with its server.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct KeeperId(pub Arc<str>);

impl KeeperId {
    /// The id is short, since it is a part of a socket's path.
    pub fn random() -> Self {
        Self(random_id::<String>()[..12].into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for KeeperId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What it takes to rejoin a keeper's session.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SavedKeeper {
    pub id: KeeperId,
    pub session: SessionId,
    pub server: ServerId,
    pub endpoint: EndpointId,
    pub is_modern: bool,
    /// The server's reply to the handshake, which it will not give again.
    pub greeting: Json,
    /// The server's settings have changed since it started, so it gets no new work.
    pub is_retired: bool,
    /// `None` for a process that an older version started.
    pub started_at: Option<Timestamp>,
    /// The newest line that has left a wire frame or a line in the server's log.
    pub heard: u64,
}

/// Where a line of a server's stands among all that its keeper has numbered.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Line {
    pub keeper: KeeperId,
    pub number: u64,
    /// When it came, if that was before this host rejoined. An earlier host may have had it too.
    pub waited_since: Option<Timestamp>,
}

/// A run's place with a keeper.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Kept {
    pub keeper: KeeperId,
    /// The newest line that the run has taken in.
    pub heard: u64,
    /// The latest round of the call, once the keeper's receipt for it has come.
    pub call: Option<KeptCall>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct KeptCall {
    /// The JSON-RPC id of the request.
    pub id: i64,
    /// The number that the keeper gave its receipt.
    pub line: u64,
}

/// What a rejoined session must know of a run before it reads the server's first line.
pub(crate) struct KeptRun {
    pub id: RunId,
    pub heard: u64,
    /// The call, while it awaits its reply.
    pub call: Option<KeptCall>,
    pub task: Option<TaskId>,
    /// The id of the open request for the task's result.
    pub fetch: Option<i64>,
    /// The server's requests that the run has saved and is still to answer.
    pub questions: Vec<PeerRequest>,
    /// The questions that we answer as tasks of ours, each with its answer if that was given.
    pub hosted: Vec<(Json, Option<Response>)>,
}

impl Run {
    pub fn keeper(&self) -> Option<&KeeperId> {
        self.kept.as_ref().map(|kept| &kept.keeper)
    }

    /// Whether its work is in a process that goes on without the host.
    pub fn can_outlive_host(&self) -> bool {
        let is_at_work = self.outcome().is_none() && !self.is_unsent();
        self.kept.is_some() && (is_at_work || self.has_left_task())
    }

    pub fn as_kept(&self) -> Option<KeptRun> {
        let Kept { keeper, heard, call } = self.kept.as_ref()?;
        let (mut questions, mut hosted) = (Vec::new(), Vec::new());
        for input in &self.inputs {
            let Route::Peer(peer) = &input.route else { continue };
            let answer = match &input.status {
                _ if peer.conversation.key != keeper.as_str() => continue,
                InputStatus::Withdrawn => continue,
                InputStatus::Answered { response, delivered: true } => Some(response.clone()),
                _ => None,
            };
            questions.extend(answer.is_none().then(|| peer.clone()));
            hosted.extend(peer.hosted.then(|| (peer.id.clone(), answer)));
        }
        let fetch = self.hanging_request.as_ref();
        Some(KeptRun {
            id: self.id.clone(),
            heard: *heard,
            call: call.filter(|_| self.stage == Stage::Sending),
            task: self.task.as_ref().map(|task| task.id.clone()),
            fetch: fetch.filter(|it| it.conversation.key == keeper.as_str()).map(|it| it.id),
            questions,
            hosted,
        })
    }
}
