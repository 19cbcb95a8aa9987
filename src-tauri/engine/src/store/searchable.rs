//! The text by which a search finds a run.

use serde_json::Value;

use crate::model::{EventKind, Json, Run, Timestamp};

/// This much is taken of the arguments, and as much again of the context, the error and the result.
const LONGEST_PART: usize = 32 << 10;

/// What a saving of a run does to its text.
pub enum SearchText {
    Whole(String),
    /// This is added to the text so far, so that the arguments need not be parsed again.
    More(String),
}

impl SearchText {
    pub fn whole(run: &Run, result: Option<&Json>) -> Self {
        Self::Whole(text(run, result))
    }

    /// `None` unless the run has just gained its task, its outcome or other arguments.
    pub fn more(
        run: &Run,
        events: &[(Timestamp, EventKind)],
        result: Option<&Json>,
    ) -> Option<Self> {
        let mut text = String::new();
        let is_edited = run.origin.as_ref().is_some_and(|origin| origin.was_edited);
        for (_, event) in events {
            match event {
                EventKind::TaskCreated { task_id } => add(&mut text, &task_id.0, LONGEST_PART),
                EventKind::Settled { .. } => add_outcome(&mut text, run, result),
                EventKind::Answered { response, .. } if is_edited => {
                    let answer = response.result().map(Json::value).unwrap_or_default();
                    add_json(&mut text, &answer["arguments"], LONGEST_PART);
                }
                _ => {}
            }
        }
        (!text.is_empty()).then(|| Self::More(finished(&text)))
    }
}

pub fn joined(mut known: String, more: &str) -> String {
    // Only the end of the whole text needs its second newline.
    known.pop();
    known + more
}

pub fn text(run: &Run, result: Option<&Json>) -> String {
    let (call, origin) = (run.call.as_ref(), run.origin.as_ref());
    let names = [
        call.map(|call| &call.tool),
        Some(&run.target.server_name),
        run.task.as_ref().map(|task| &task.id.0),
        origin.map(|origin| &origin.client),
        origin.map(|origin| &origin.folder),
    ];
    let mut text = String::new();
    for name in names.into_iter().flatten() {
        add(&mut text, name, LONGEST_PART);
    }
    for given in [call.map(|call| &call.arguments), run.options.context.as_ref()] {
        let limit = text.len() + LONGEST_PART;
        given.inspect(|given| add_json(&mut text, &given.value(), limit));
    }
    add_outcome(&mut text, run, result);
    finished(&text)
}

fn add_outcome(text: &mut String, run: &Run, result: Option<&Json>) {
    if let Some(error) = run.outcome().and_then(|outcome| outcome.error.as_ref()) {
        add(text, &error.message, text.len() + LONGEST_PART);
    }
    let result = result.map(Json::abridged).unwrap_or_default();
    let limit = text.len() + LONGEST_PART;
    for block in result["content"].as_array().into_iter().flatten() {
        for part in [block, &block["resource"]] {
            ["text", "uri", "name"].iter().for_each(|key| add_json(text, &part[key], limit));
        }
    }
    add_json(text, &result["structuredContent"], limit);
}

fn finished(text: &str) -> String {
    // The added newline lets even the text's last letter begin a trigram.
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
