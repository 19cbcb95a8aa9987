//! What client and server say about themselves.

use serde_json::{Value, json};

use crate::model::one_line;

/// The request that opens a modern session.
pub const DISCOVER: &str = "server/discover";
pub const MODERN_VERSION: &str = "2026-07-28";

/// What the server said about itself.
pub struct Greeting {
    pub modern: bool,
    pub version: String,
    pub raw: Value,
}

impl Greeting {
    /// Restores a greeting without checking it, since a handshake has accepted it before.
    pub fn saved(modern: bool, raw: Value) -> Self {
        let named = raw["protocolVersion"].as_str().filter(|_| !modern);
        Self { modern, version: named.unwrap_or(MODERN_VERSION).to_owned(), raw }
    }

    /// Lists capabilities such as `tools` or `logging`, and the names of extensions.
    pub fn capability_names(&self) -> Vec<String> {
        let capabilities = &self.raw["capabilities"];
        let names = [capabilities, &capabilities["extensions"]]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|it| it.keys());
        names
            .filter(|name| *name != "extensions")
            .take(50)
            .map(|name| one_line(name, 100))
            .collect()
    }

    pub fn info(&self) -> &Value {
        self.raw
            .get("serverInfo")
            .unwrap_or(&self.raw["_meta"]["io.modelcontextprotocol/serverInfo"])
    }

    pub fn software(&self) -> Option<String> {
        let info = self.info();
        let version = info["version"].as_str().unwrap_or_default();
        Some(one_line(&format!("{} {version}", info["name"].as_str()?), 100))
    }
}

/// Fills in the `_meta` by which every modern request says who is asking.
pub fn introduce(meta: &mut Value, offers_tasks: bool) {
    let mut capabilities = capabilities();
    if offers_tasks {
        capabilities["extensions"] = json!({ "io.modelcontextprotocol/tasks": {} });
    }
    meta["io.modelcontextprotocol/protocolVersion"] = MODERN_VERSION.into();
    meta["io.modelcontextprotocol/clientInfo"] = client_info();
    meta["io.modelcontextprotocol/clientCapabilities"] = capabilities;
}

pub fn capabilities() -> Value {
    json!({ "elicitation": { "form": {}, "url": {} }, "sampling": {}, "roots": {} })
}

pub fn client_info() -> Value {
    json!({ "name": "taskwatch", "title": "Taskwatch", "version": env!("CARGO_PKG_VERSION") })
}
