//! Requests that change nothing and become no run: resources, prompts and completions.

use std::sync::Arc;

use serde_json::{Value, json};

use super::listing::TOOLS;
use super::request::Request;
use super::session::HOUSEKEEPING;
use super::{Caller, Session};
use crate::model::{Error, Fault, Introduction, Json, Millis, RELAYED_METHODS, text_at};

const LONGEST_READ: Millis = Millis::seconds(10 * 60);

impl Session {
    pub fn introduction(&self) -> Introduction {
        let greeting = self.greeting.get();
        Introduction {
            capabilities: Json::of(self.capabilities()),
            info: greeting.map(|it| it.info()).filter(|info| info.is_object()).map(Json::of),
            instructions: greeting.and_then(|it| text_at(&it.raw, "instructions")),
        }
    }

    /// Nobody can cancel this read, so it has a limit even where its run has none.
    pub async fn read_resource(
        self: &Arc<Self>,
        caller: &Caller,
        uri: &str,
    ) -> Result<Json, Fault> {
        let (params, limit) =
            (Json::of(&json!({ "uri": uri })), caller.timeout.or(Some(LONGEST_READ)));
        self.relay(Some(caller), "resources/read", &params, limit).await
    }

    /// `limit` is for a read, a prompt or a completion, which are the server's own work. Drop the
    /// future to cancel the request.
    pub async fn relay(
        self: &Arc<Self>,
        caller: Option<&Caller>,
        method: &str,
        params: &Json,
        limit: Option<Millis>,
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
        if method == TOOLS.method {
            params.shift_remove("cursor");
            return self.tools_for_agent(params.into()).await.map(|result| Json::of(&result));
        }
        let limit =
            if method.ends_with("/list") { Some(HOUSEKEEPING) } else { limit.map(Into::into) };
        let request =
            Request { offers_tasks: false, ..Request::new(method, params.into(), caller) };
        let (result, _) = self.ask_within(limit, request).await?;
        if result["resultType"] == "input_required" {
            let why = "Taskwatch puts a server's questions to the person only during a tool call";
            return Err(refuse(format!("The server wants an answer before {method}, and {why}.")));
        }
        self.require_result_type(&result, &["complete"]).map_err(Fault::rejected)?;
        Ok(Json::of(&result))
    }
}

/// What is left of a client's `_meta` without the keys that speak of its own connection.
pub fn foreign_meta(meta: &Value) -> Option<Value> {
    let mut meta = meta.as_object()?.clone();
    meta.retain(|key, _| key != "progressToken" && !key.starts_with("io.modelcontextprotocol/"));
    (!meta.is_empty()).then_some(meta.into())
}
