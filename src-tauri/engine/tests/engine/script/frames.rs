//! Frames that many scripts send.

use serde_json::{Value, json};

use super::Era;

/// A reply to the opening request of either era.
pub fn greeting() -> Value {
    json!({
        "protocolVersion": "2025-11-25",
        "supportedVersions": ["2026-07-28"],
        "capabilities": { "tools": {}, "tasks": { "list": {}, "requests": { "tools": { "call": {} } } } },
    })
}

pub fn text(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

pub fn task(era: Era, status: &str, extra: Value) -> Value {
    let mut task = json!({ "taskId": "T1", "status": status, "createdAt": "2026-01-01T00:00:00Z" });
    let (ttl, interval) =
        if era == Era::Modern { ("ttlMs", "pollIntervalMs") } else { ("ttl", "pollInterval") };
    // Long past, which must end nothing.
    (task[ttl], task[interval]) = (1000.into(), 100.into());
    task.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    task
}

pub fn created(era: Era) -> Value {
    match era {
        Era::Modern => task(era, "working", json!({ "resultType": "task" })),
        Era::Legacy => json!({ "task": task(era, "working", json!({})) }),
    }
}

/// A request for a whole number `n` from 1 to 3.
pub fn form(message: &str) -> Value {
    let properties = json!({ "n": { "type": "integer", "minimum": 1, "maximum": 3 } });
    let schema = json!({ "type": "object", "properties": properties, "required": ["n"] });
    json!({ "method": "elicitation/create", "params": { "message": message, "requestedSchema": schema } })
}

pub fn sampling() -> Value {
    let messages = json!([{ "role": "user", "content": { "type": "text", "text": "Name it" } }]);
    json!({ "method": "sampling/createMessage", "params": { "messages": messages, "maxTokens": 9 } })
}

pub fn visit(url: &str) -> Value {
    let params = json!({ "mode": "url", "message": "Sign in", "url": url, "elicitationId": "e1" });
    json!({ "method": "elicitation/create", "params": params })
}

pub fn roots() -> Value {
    json!({ "method": "roots/list" })
}

/// The question as a legacy server's own request.
pub fn with_id(id: u32, mut question: Value) -> Value {
    question["id"] = id.into();
    question
}

pub fn of_task(task: &str, mut frame: Value) -> Value {
    frame["params"]["_meta"] =
        json!({ "io.modelcontextprotocol/related-task": { "taskId": task } });
    frame
}

pub fn asks(requests: Value, state: &str) -> Value {
    json!({ "resultType": "input_required", "inputRequests": requests, "requestState": state })
}
