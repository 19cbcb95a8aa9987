//! What the handling of one request gets to know.

use std::sync::Arc;

use serde_json::Value;

use super::Session;
use crate::model::Json;

const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";

/// It holds no state of its own and ends with the request. Whatever there is to report goes
/// through its session.
pub struct RequestContext {
    /// The server's id for a request of its own, or ours for one whose reply is being read.
    pub request_id: Json,
    pub meta: Meta,
    pub session: Arc<Session>,
}

impl RequestContext {
    pub fn span(&self) -> tracing::Span {
        tracing::debug_span!(
            "request",
            id = %self.request_id,
            task = self.meta.related_task.as_ref().and_then(|task| task["taskId"].as_str()),
            session = %self.session.id,
        )
    }
}

/// The evidence of whom a frame belongs to.
#[derive(Debug, Clone, Default)]
pub struct Meta {
    /// As the server sent it, which may be malformed.
    pub related_task: Option<Value>,
    /// Our request on whose response stream the frame came.
    pub stream: Option<i64>,
}

impl Meta {
    pub fn of(params: &Value, stream: Option<i64>) -> Self {
        Self { related_task: params["_meta"].get(RELATED_TASK).cloned(), stream }
    }

    /// Marks a result as belonging to a task.
    pub fn relate(result: &mut Value, task: &Value) {
        result["_meta"] = serde_json::json!({ RELATED_TASK: { "taskId": task } });
    }
}
