//! The text by which a search finds a run.

use serde_json::Value;

use crate::model::{EventKind, Json, Run, Timestamp};

/// Of the arguments, and again of the result.
const LONGEST_PART: usize = 32 << 10;

/// Whether this saving of a run is its first, or adds to its text.
pub fn changes(run: &Run, events: &[(Timestamp, EventKind)]) -> bool {
    use EventKind::{Attached, Settled, TaskCreated};
    let adds =
        |event: &EventKind| matches!(event, Attached { .. } | Settled { .. } | TaskCreated { .. });
    // A first saving that had to be tried again has a higher revision, but has not been sent.
    events.iter().any(|(_, event)| adds(event)) || run.is_unsent()
}

pub fn text(run: &Run, result: Option<&Json>) -> String {
    let (call, origin) = (run.call.as_ref(), run.origin.as_ref());
    let names = [
        call.map(|call| &call.tool),
        Some(&run.target.server_name),
        run.task.as_ref().map(|task| &task.id.0),
        origin.map(|origin| &origin.client),
        origin.map(|origin| &origin.folder),
        run.outcome().and_then(|outcome| outcome.error.as_ref()).map(|error| &error.message),
    ];
    let mut text = String::new();
    for name in names.into_iter().flatten() {
        add(&mut text, name, LONGEST_PART);
    }
    for given in [call.map(|call| &call.arguments), run.options.context.as_ref()] {
        let limit = text.len() + LONGEST_PART;
        given.inspect(|given| add_json(&mut text, &given.value(), limit));
    }
    let (result, limit) = (result.map(Json::value).unwrap_or_default(), text.len() + LONGEST_PART);
    for block in result["content"].as_array().into_iter().flatten() {
        for part in [block, &block["resource"]] {
            ["text", "uri", "name"].iter().for_each(|key| add_json(&mut text, &part[key], limit));
        }
    }
    add_json(&mut text, &result["structuredContent"], limit);
    // With this even its last letter begins a trigram.
    text.to_lowercase().replace('\0', " ") + "\n"
}

fn add_json(text: &mut String, value: &Value, limit: usize) {
    match value {
        _ if text.len() >= limit => {}
        Value::Null => {}
        Value::String(string) => add(text, string, limit),
        Value::Array(items) => items.iter().for_each(|item| add_json(text, item, limit)),
        Value::Object(fields) => {
            for (name, field) in fields {
                add(text, name, limit);
                add_json(text, field, limit);
            }
        }
        other => add(text, &other.to_string(), limit),
    }
}

fn add(text: &mut String, part: &str, limit: usize) {
    if let Some(room) = limit.checked_sub(text.len()) {
        text.extend([&part[..part.floor_char_boundary(room)], "\n"]);
    }
}
