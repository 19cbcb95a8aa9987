//! What the handling of one request gets to know.

use std::sync::Arc;

use super::meta::Meta;
use super::session_core::SessionCore;
use crate::model::Json;

/// It holds no state of its own and ends with the request. Whatever there is to report goes
/// through its session.
pub struct RequestContext {
    /// The server's id for a request of its own, or ours for one whose reply is being read.
    pub request_id: Json,
    pub meta: Meta,
    pub session: Arc<SessionCore>,
}

impl RequestContext {
    pub fn span(&self) -> tracing::Span {
        tracing::debug_span!(
            "request",
            id = %self.request_id,
            task = self.meta.related_task.as_ref().and_then(|task| task["taskId"].as_str()),
            session = %self.session.facts.id(),
        )
    }
}
