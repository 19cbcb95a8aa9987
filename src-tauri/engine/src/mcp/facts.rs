//! What is known of a session and its server: the era, the capabilities and where tasks live.

use std::sync::OnceLock;

use serde_json::Value;

use super::greeting::Greeting;
use super::link::Link;
use crate::model::{
    Conversation, Generation, Introduction, Json, SavedKeeper, ServerStatus, SessionHandle,
    SessionId, Target, TaskHome, random_id, text_at,
};

/// Each rejoining of a session numbers its requests from a multiple of this.
pub const IDS_PER_JOIN: i64 = 1_000_000_000;

/// Nothing here changes once the handshake has set the greeting.
pub struct SessionFacts {
    id: SessionId,
    link: Link,
    greeting: OnceLock<Greeting>,
    keeps_tasks: bool,
    rejoined: u32,
    /// Names the conversation where the server gives it no id.
    own_key: String,
}

impl SessionFacts {
    pub fn new(id: SessionId, link: Link, keeps_tasks: bool, rejoined: u32) -> Self {
        let own_key = link.ledger().map_or_else(random_id, |it| it.keeper().to_string());
        Self { id, link, greeting: OnceLock::new(), keeps_tasks, rejoined, own_key }
    }

    pub fn id(&self) -> &SessionId {
        &self.id
    }

    pub fn set_greeting(&self, greeting: Greeting) {
        self.greeting.get_or_init(|| greeting);
    }

    /// `None` until the server has answered the handshake.
    pub fn greeting(&self) -> Option<&Greeting> {
        self.greeting.get()
    }

    pub fn is_modern(&self) -> bool {
        self.greeting().is_some_and(|greeting| greeting.modern)
    }

    pub fn is_modern_http(&self) -> bool {
        self.is_modern() && !self.link.is_process()
    }

    pub fn generation(&self) -> Generation {
        if self.is_modern() { Generation::V2 } else { Generation::V1 }
    }

    pub fn capabilities(&self) -> &Value {
        self.greeting().map_or(&Value::Null, |greeting| &greeting.raw["capabilities"])
    }

    /// What is added to rmcp's request ids, so that none repeats within a rejoined session.
    pub fn first_id(&self) -> i64 {
        i64::from(self.rejoined) * IDS_PER_JOIN
    }

    pub fn conversation(&self) -> Conversation {
        match self.link.session_id() {
            Some(key) => Conversation { key, rejoinable: true },
            None => Conversation { key: self.own_key.clone(), rejoinable: false },
        }
    }

    pub fn task_home(&self) -> TaskHome {
        if self.link.is_one_stream() && !self.keeps_tasks {
            TaskHome::Process
        } else if self.link.session_id().is_some() {
            TaskHome::Session
        } else {
            TaskHome::Server
        }
    }

    pub fn status(&self) -> ServerStatus {
        match self.greeting() {
            Some(it) => ServerStatus::Connected {
                protocol: it.version.clone(),
                software: it.software(),
                capabilities: it.capability_names(),
            },
            None => ServerStatus::Connecting,
        }
    }

    pub fn handle(&self) -> Option<SessionHandle> {
        Some(SessionHandle {
            id: self.link.session_id()?,
            greeting: Json::of(&self.greeting()?.raw),
            rejoined: self.rejoined,
        })
    }

    /// `None` unless the server is a process that has answered the handshake.
    pub fn keeper(&self, target: Target) -> Option<SavedKeeper> {
        let (ledger, greeting) = self.link.ledger().zip(self.greeting())?;
        Some(SavedKeeper {
            id: ledger.keeper().clone(),
            session: target.session,
            server: target.server,
            endpoint: target.endpoint,
            is_modern: greeting.modern,
            greeting: Json::of(&greeting.raw),
            is_retired: false,
            started_at: None,
            heard: 0,
        })
    }

    pub fn introduction(&self) -> Introduction {
        let greeting = self.greeting();
        Introduction {
            capabilities: Json::of(self.capabilities()),
            info: greeting.map(|it| it.info()).filter(|info| info.is_object()).map(Json::of),
            instructions: greeting.and_then(|it| text_at(&it.raw, "instructions")),
        }
    }
}
