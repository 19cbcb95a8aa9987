//! Requests that change nothing and become no run: resources, prompts and completions.

use std::sync::Arc;

use serde_json::{Value, json};

use super::caller::Caller;
use super::connection::HOUSEKEEPING;
use super::listing::TOOLS;
use super::requests::{Request, Requests};
use super::routes::Purpose;
use super::tool_list::ToolList;
use crate::model::{Error, Fault, Json, Millis, RELAYED_METHODS};

pub const LONGEST_READ: Millis = Millis::seconds(10 * 60);

pub struct Relay {
    requests: Arc<Requests>,
    tools: Arc<ToolList>,
}

impl Relay {
    pub fn new(requests: Arc<Requests>, tools: Arc<ToolList>) -> Self {
        Self { requests, tools }
    }

    /// Nobody can cancel this read, so it has a limit even where its run has none.
    pub async fn read_resource(&self, caller: &Caller, uri: &str) -> Result<Json, Fault> {
        let (params, limit) =
            (Json::of(&json!({ "uri": uri })), caller.timeout.or(Some(LONGEST_READ)));
        self.request(Some(caller), "resources/read", &params, limit).await
    }

    pub async fn request(
        &self,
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
            return self.tools.for_agent(params.into()).await.map(|result| Json::of(&result));
        }
        let limit =
            if method.ends_with("/list") { Some(HOUSEKEEPING) } else { limit.map(Into::into) };
        let purpose = match method {
            "prompts/get" | "resources/read" => Purpose::Read,
            _ => Purpose::Housekeeping,
        };
        let request =
            Request { purpose, offers_tasks: false, ..Request::new(method, params.into(), caller) };
        let (result, context) = self.requests.ask_within(limit, request).await?;
        if result["resultType"] == "input_required" {
            let why = "Taskwatch puts a server's questions to the person only during a tool call";
            return Err(refuse(format!("The server wants an answer before {method}, and {why}.")));
        }
        context.session.require_result_type(&result, &["complete"]).map_err(Fault::rejected)?;
        Ok(Json::of(&result))
    }
}

/// What is left of a client's `_meta` without the keys that speak of its own connection.
pub fn foreign_meta(meta: &Value) -> Option<Value> {
    let mut meta = meta.as_object()?.clone();
    meta.retain(|key, _| key != "progressToken" && !key.starts_with("io.modelcontextprotocol/"));
    (!meta.is_empty()).then_some(meta.into())
}
