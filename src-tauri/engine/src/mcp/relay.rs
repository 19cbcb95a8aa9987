//! Requests that change nothing and become no run: resources, prompts and completions.

use std::sync::Arc;

use serde_json::{Value, json};

use super::request::Request;
use super::{Caller, Session};
use crate::model::{Error, Fault, Introduction, Json, RELAYED_METHODS, text_at};

impl Session {
    pub fn introduction(&self) -> Introduction {
        let greeting = self.greeting.get();
        Introduction {
            capabilities: Json::of(self.capabilities()),
            info: greeting.map(|it| it.info()).filter(|info| info.is_object()).map(Json::of),
            instructions: greeting.and_then(|it| text_at(&it.raw, "instructions")),
        }
    }

    pub async fn read_resource(
        self: &Arc<Self>,
        caller: &Caller,
        uri: &str,
    ) -> Result<Json, Fault> {
        self.relay(Some(caller), "resources/read", &Json::of(&json!({ "uri": uri }))).await
    }

    pub async fn relay(
        self: &Arc<Self>,
        caller: Option<&Caller>,
        method: &str,
        params: &Json,
    ) -> Result<Json, Fault> {
        let refuse = |message: String| Fault::rejected(Error::invalid(message));
        let method = RELAYED_METHODS
            .into_iter()
            .find(|relayed| *relayed == method)
            .ok_or_else(|| refuse(format!("Taskwatch does not pass on {method}.")))?;
        let mut params = params.value().as_object().cloned().unwrap_or_default();
        if let Some(meta) = params.shift_remove("_meta").as_ref().and_then(foreign_meta) {
            params.insert("_meta".to_owned(), meta);
        }
        let request =
            Request { offers_tasks: false, ..Request::new(method, params.into(), caller) };
        let (result, _) = self.ask(request).await?;
        if result["resultType"] == "input_required" {
            let why = "Taskwatch puts a server's questions to the person only during a tool call";
            return Err(refuse(format!("The server wants an answer before {method}, and {why}.")));
        }
        Ok(Json::of(&result))
    }
}

/// What is left of a client's `_meta` without the keys that speak of its own connection.
pub fn foreign_meta(meta: &Value) -> Option<Value> {
    let mut meta = meta.as_object()?.clone();
    meta.retain(|key, _| key != "progressToken" && !key.starts_with("io.modelcontextprotocol/"));
    (!meta.is_empty()).then_some(meta.into())
}
