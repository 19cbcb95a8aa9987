//! The little that changes between a server and its agent: nothing of tasks gets through, and a
//! result has what the agent's era requires.

use rmcp::ErrorData;
use rmcp::model::{Implementation, ServerConfig};
use serde_json::{Map, Value, json};
use taskwatch_api::{Introduction, Json, ListKind};

use super::RequestContext;

const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Era {
    Modern,
    Legacy,
}

impl Era {
    pub fn of(context: &RequestContext) -> Self {
        match context.protocol_version() {
            Some(version) if !version.has_initialize() => Self::Modern,
            _ => Self::Legacy,
        }
    }
}

/// What the server offers, cut down to what is passed on.
pub fn offer(
    name: &str,
    Introduction { capabilities, info, instructions }: Introduction,
) -> ServerConfig {
    let (declared, mut offered) = (capabilities.value(), Map::new());
    for feature in ["tools", "resources", "prompts", "completions"] {
        if declared[feature].is_object() {
            // Taskwatch notices changes of its own, such as a deployment.
            let kept =
                if feature != "completions" { json!({ "listChanged": true }) } else { json!({}) };
            offered.insert(feature.to_owned(), kept);
        }
    }
    let info = info.and_then(|info| serde_json::from_value(info.value()).ok());
    let mut offer = ServerConfig::new(serde_json::from_value(offered.into()).unwrap_or_default())
        .with_server_info(info.unwrap_or_else(|| Implementation::new(name, "unknown")));
    offer.instructions = instructions;
    offer
}

/// The offer for a server that has not yet said what it has.
pub fn stand_in(name: &str) -> ServerConfig {
    let capabilities = Json::of(&Value::from_iter(ListKind::ALL.map(|it| (it.name(), json!({})))));
    offer(name, Introduction { capabilities, info: None, instructions: None })
}

pub fn offers(config: &ServerConfig, list: ListKind) -> bool {
    json!(config.capabilities)[list.name()].is_object()
}

/// The list that a method reads, and a result that has nothing in it.
pub fn empty_list(method: &str) -> Option<(ListKind, Value)> {
    let (list, key) = match method {
        "tools/list" => (ListKind::Tools, "tools"),
        "resources/list" => (ListKind::Resources, "resources"),
        "resources/templates/list" => (ListKind::Resources, "resourceTemplates"),
        "prompts/list" => (ListKind::Prompts, "prompts"),
        _ => return None,
    };
    Some((list, json!({ key: [] })))
}

pub fn result(method: &str, result: Value, era: Era) -> Result<Value, ErrorData> {
    let Value::Object(mut result) = result else {
        return Err(ErrorData::internal_error("The server's reply has no result in it.", None));
    };
    remove_within(&mut result, "_meta", RELATED_TASK);
    if method == "tools/list" {
        let tools = result.get_mut("tools").and_then(Value::as_array_mut).into_iter().flatten();
        tools.filter_map(Value::as_object_mut).for_each(|tool| offer_tool(tool, era));
    }
    let is_cacheable = method.ends_with("/list") || method == "resources/read";
    match era {
        Era::Modern => {
            // To a legacy server `resultType` is a key like any other, so it may hold anything.
            if result.get("resultType").is_none_or(|kind| kind != "input_required") {
                result.insert("resultType".into(), "complete".into());
            }
            if is_cacheable {
                result.entry("ttlMs").or_insert(0.into());
                result.entry("cacheScope").or_insert("private".into());
            }
        }
        Era::Legacy => {
            result.shift_remove("resultType");
            if is_cacheable {
                result.shift_remove("ttlMs");
                result.shift_remove("cacheScope");
            }
            if method == "tools/call" {
                spell_out_structure(&mut result);
            }
        }
    }
    Ok(result.into())
}

fn offer_tool(tool: &mut Map<String, Value>, era: Era) {
    // A client without tasks refuses to call a tool that requires one.
    remove_within(tool, "execution", "taskSupport");
    // A legacy client refuses the whole list over one schema that is not of an object.
    if era == Era::Legacy && tool.get("outputSchema").is_some_and(|it| it["type"] != "object") {
        tool.shift_remove("outputSchema");
    }
}

/// Legacy structured content must be an object, so any other is given as text.
fn spell_out_structure(result: &mut Map<String, Value>) {
    let Some(structure) = result.get("structuredContent").filter(|it| !it.is_object()).cloned()
    else {
        return;
    };
    result.shift_remove("structuredContent");
    let Some(blocks) = result.entry("content").or_insert(json!([])).as_array_mut() else { return };
    let says_it = |block: &Value| block["text"] == structure || is_written_in(&structure, block);
    if !structure.is_null() && !blocks.iter().any(says_it) {
        blocks.push(text_block(structure.to_string()));
    }
}

/// Whether the block's text is `value` as JSON, however it is spaced.
pub fn is_written_in(value: &Value, block: &Value) -> bool {
    let written = block["text"].as_str().and_then(|it| serde_json::from_str::<Value>(it).ok());
    written.as_ref() == Some(value)
}

pub fn text_block(text: String) -> Value {
    json!({ "type": "text", "text": text })
}

/// Removes `outer` too if that leaves it empty.
fn remove_within(object: &mut Map<String, Value>, outer: &str, key: &str) {
    if let Some(inner) = object.get_mut(outer).and_then(Value::as_object_mut)
        && inner.shift_remove(key).is_some()
        && inner.is_empty()
    {
        object.shift_remove(outer);
    }
}
