//! A server and its sessions, as the engine holds them.

use std::path::PathBuf;

use super::{Agent, EndpointId, Json, ServerId, ServerSettings, SessionId};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Server {
    pub id: ServerId,
    pub settings: ServerSettings,
}

impl Server {
    /// The server as an agent in `folder` reaches it.
    pub fn for_agent_in(mut self, folder: impl Into<String>) -> Self {
        self.settings.project = Some(folder.into());
        self
    }
}

/// A transport with every reference filled in. It holds secrets, so it has no `Debug` or
/// `Serialize`.
#[derive(Clone)]
pub(crate) enum Address {
    Process {
        program: PathBuf,
        args: Vec<String>,
        env: Vec<(String, String)>,
        cwd: Option<PathBuf>,
    },
    Url {
        url: url::Url,
        headers: Vec<(String, String)>,
    },
}

/// A session as it is saved. It outlives the connections that serve it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SavedSession {
    pub id: SessionId,
    pub server: ServerId,
    pub endpoint: EndpointId,
    pub handle: Option<SessionHandle>,
    /// `None` for the session that the person's own runs share.
    pub agent: Option<Agent>,
}

/// What it takes to rejoin a session that lives on the server.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SessionHandle {
    pub id: String,
    /// The server's reply to `initialize`, which it will not give again.
    pub greeting: Json,
    /// How often it was rejoined. Each time numbers its requests from a range of its own.
    pub rejoined: u32,
}
