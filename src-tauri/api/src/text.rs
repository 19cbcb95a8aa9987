//! Small helpers for the sentences that people read.

use serde_json::Value;

/// The first `limit` characters of `text` on one line, with an ellipsis if there was more.
pub fn one_line(text: &str, limit: usize) -> String {
    let mut flat =
        text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
    let mut line: String = flat.by_ref().take(limit).collect();
    if flat.next().is_some() {
        line.push('…');
    }
    line
}

/// ` Did you mean "x"?` for the name nearest to `typed`, or nothing if none is near.
pub fn did_you_mean<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let typed = typed.to_lowercase();
    names
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| format!(" Did you mean \"{name}\"?"))
        .unwrap_or_default()
}

/// A result's text, with other content named in brackets. A result with no content is given as JSON.
pub fn result_text(result: &Value) -> String {
    match result["content"].as_array().filter(|blocks| !blocks.is_empty()) {
        Some(blocks) => blocks.iter().map(block).collect::<Vec<_>>().join("\n"),
        None => format!("{:#}", result.get("structuredContent").unwrap_or(result)),
    }
}

/// The text of a resource, or of a prompt with each message under its role.
pub fn offer_text(result: &Value) -> String {
    let listed = |key| result.get(key).and_then(Value::as_array).into_iter().flatten();
    let content = |resource: &Value| {
        let mime = &resource["mimeType"];
        block(&serde_json::json!({ "type": "resource", "resource": resource, "mimeType": mime }))
    };
    let message = |message: &Value| {
        format!("[{}]\n{}", message["role"].as_str().unwrap_or("user"), block(&message["content"]))
    };
    let parts = listed("contents").map(content).chain(listed("messages").map(message));
    parts.collect::<Vec<_>>().join("\n")
}

fn block(block: &Value) -> String {
    if let Some(text) = block["text"].as_str().or(block["resource"]["text"].as_str()) {
        return text.to_owned();
    }
    let facts = [&block["type"], &block["uri"], &block["resource"]["uri"], &block["mimeType"]];
    format!("[{}]", facts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "))
}
