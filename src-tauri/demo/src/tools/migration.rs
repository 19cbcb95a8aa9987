//! `flaky-migration`: a task that fails.

use rmcp::ErrorData;
use rmcp::model::TaskPayload;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::to_object;
use crate::tasks::{Phase, Steps, Time};

pub const NAME: &str = "flaky-migration";

pub fn definition() -> Value {
    json!({
        "name": NAME,
        "title": "Run a migration that fails",
        "description": "Works for a moment and then fails, to show what a failed task looks like. There is no real database.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "table": { "type": "string", "title": "Table", "minLength": 1, "default": "orders" },
            },
        },
        "annotations": { "readOnlyHint": false, "destructiveHint": false, "openWorldHint": false },
    })
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Migration {
    table: String,
}

impl Migration {
    pub fn phase(&self, start: Time, now: Time) -> Phase {
        let table = &self.table;
        let messages =
            vec![format!("Adding a column to {table}"), format!("Waiting for a lock on {table}")];
        Steps { start, messages }.then(now, |since| {
            let message = format!("Could not lock {table}: another transaction holds it. The migration was rolled back.");
            let error = ErrorData::internal_error(message.clone(), Some(json!({ "table": table })));
            Phase { since, message, payload: TaskPayload::Failed { error: to_object(error) } }
        })
    }
}
