//! `draft-notes`: a call that asks for a model's reply.

use rmcp::model::InputResponses;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Reply, ask, text_result, tool_error};
use crate::input::{self, Capability};
use crate::server::RequestContext;

pub const NAME: &str = "draft-notes";
const DRAFT: &str = "draft";

pub fn definition() -> Value {
    json!({
        "name": NAME,
        "title": "Draft release notes",
        "description": "Asks for a model's reply, which is called sampling. In Taskwatch you write that reply yourself.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "changes": {
                    "type": "string",
                    "title": "Changes",
                    "description": "What the notes should cover.",
                    "default": "Faster start, dark theme, fewer lost uploads",
                },
            },
        },
        "annotations": { "readOnlyHint": true, "openWorldHint": false },
    })
}

#[derive(Deserialize)]
pub struct Arguments {
    changes: String,
}

#[derive(Deserialize)]
struct Sampled {
    model: String,
    /// One block, or a list of them.
    content: Value,
}

pub fn call(
    Arguments { changes }: Arguments,
    responses: &InputResponses,
    context: &RequestContext,
) -> Reply {
    Capability::Sampling.require(context)?;
    let Some(Sampled { model, content }) = input::response(responses, DRAFT)? else {
        let prompt = format!("Write release notes for these changes: {changes}");
        let request = json!({
            "systemPrompt": "You write release notes in one or two plain sentences.",
            "messages": [{ "role": "user", "content": { "type": "text", "text": prompt } }],
            "maxTokens": 200,
        });
        return Ok(ask(DRAFT, "sampling/createMessage", request));
    };

    let blocks = content.as_array().map_or(std::slice::from_ref(&content), Vec::as_slice);
    let paragraphs: Vec<_> = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
    if paragraphs.is_empty() {
        return Ok(tool_error("The reply held no text to make notes from.").into());
    }
    Ok(text_result(format!("{}\n\nDrafted by {model}.", paragraphs.join("\n"))).into())
}
