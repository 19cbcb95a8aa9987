//! Tells an agent that the person changed its call, or it would believe that its own was made.

use rmcp::ErrorData;
use serde_json::{Value, json};
use taskwatch_api::{AgentKind, Json};

use super::shape::{is_written_in, text_block};

pub fn tell(
    reply: Result<Value, ErrorData>,
    client: &str,
    sent: &Json,
) -> Result<Value, ErrorData> {
    let note = format!(
        "The user changed this call's arguments before approving it. These were sent: {sent}"
    );
    let mut result = match reply {
        Ok(Value::Object(result)) => result,
        Ok(other) => return Ok(other),
        Err(error) => {
            return Err(ErrorData { message: format!("{} {note}", error.message).into(), ..error });
        }
    };
    let mut blocks = result.get("content").and_then(Value::as_array).cloned().unwrap_or_default();
    // These two show their model no text beside structured content.
    match (AgentKind::of_client(client), result.get("structuredContent").cloned()) {
        (Some(AgentKind::ClaudeCode), Some(_)) => {
            let resource =
                json!({ "uri": "taskwatch:edit", "mimeType": "text/plain", "text": note });
            blocks.push(json!({ "type": "resource", "resource": resource }));
        }
        // Codex shows no resource either, so the structured content becomes text. Unlike other
        // agents, it accepts a result without it.
        (Some(AgentKind::Codex), Some(structured)) => {
            result.shift_remove("structuredContent");
            if !blocks.iter().any(|block| is_written_in(&structured, block)) {
                blocks.push(text_block(structured.to_string()));
            }
            blocks.push(text_block(note));
        }
        _ => blocks.push(text_block(note)),
    }
    result.insert("content".to_owned(), blocks.into());
    Ok(result.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn beside_structured_content_the_note_takes_a_form_that_the_agent_shows() {
        let note =
            "The user changed this call's arguments before approving it. These were sent: {}";
        let told = |client, content: Value| {
            let result = json!({ "content": content, "structuredContent": { "n": 1 } });
            let mut result = tell(Ok(result), client, &Json::of(&json!({}))).unwrap();
            (result["content"].take(), result.get("structuredContent").is_some())
        };
        let [own, ours, said] =
            [r#"{ "n": 1 }"#, r#"{"n":1}"#, note].map(|it| text_block(it.into()));
        assert_eq!(told("opencode", Value::Null), (json!([said]), true));
        assert_eq!(told("codex-mcp-client", json!([])), (json!([ours, said]), false));
        assert_eq!(told("codex-mcp-client", json!([own])), (json!([own, said]), false));
        let (content, is_structured) = told("claude-code", json!([]));
        assert_eq!((&content[0]["resource"]["text"], is_structured), (&json!(note), true));
    }
}
