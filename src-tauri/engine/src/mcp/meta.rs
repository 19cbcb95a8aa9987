//! The evidence of whom a frame belongs to.

use serde_json::{Value, json};

const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";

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
        result["_meta"] = json!({ RELATED_TASK: { "taskId": task } });
    }
}
