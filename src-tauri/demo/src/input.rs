//! Asking a client for input, and reading what it answers.

use rmcp::ErrorData;
use rmcp::model::{ClientCapabilities, InputRequests, InputResponses, JsonObject};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::server::RequestContext;

/// What a tool needs the client to have declared.
#[derive(Clone, Copy)]
pub enum Capability {
    Tasks,
    Forms,
    Urls,
    Roots,
    Sampling,
}

impl Capability {
    pub fn require(self, context: &RequestContext) -> Result<(), ErrorData> {
        let client = context.client_capabilities().unwrap_or_default();
        let elicitation = client.elicitation.as_ref();
        let (declared, needed) = match self {
            Self::Tasks => (
                client.supports_tasks(),
                json!(ClientCapabilities::builder().enable_tasks().build()),
            ),
            Self::Forms => (
                elicitation.is_some_and(|modes| modes.supports_form()),
                json!({ "elicitation": { "form": {} } }),
            ),
            Self::Urls => (
                elicitation.is_some_and(|modes| modes.supports_url()),
                json!({ "elicitation": { "url": {} } }),
            ),
            Self::Roots => (client.roots.is_some(), json!({ "roots": {} })),
            Self::Sampling => (client.sampling.is_some(), json!({ "sampling": {} })),
        };
        if declared {
            return Ok(());
        }
        let needed =
            serde_json::from_value(needed).expect("the capabilities above are well formed");
        Err(ErrorData::missing_required_client_capability(needed))
    }
}

/// The answer to an elicitation.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Elicited {
    Accept { content: Option<JsonObject> },
    Decline,
    Cancel,
}

/// One request for input, whose answer comes back under `key`.
pub fn request(key: &str, method: &str, params: Value) -> InputRequests {
    serde_json::from_value(json!({ key: { "method": method, "params": params } }))
        .expect("a tool's request for input is well formed")
}

/// The answer under `key`, if there is one.
pub fn response<T: DeserializeOwned>(
    responses: &InputResponses,
    key: &str,
) -> Result<Option<T>, ErrorData> {
    let response = responses.get(key).map(T::deserialize).transpose();
    response.map_err(|error| invalid_response(key, error))
}

pub fn invalid_response(key: &str, cause: impl std::fmt::Display) -> ErrorData {
    ErrorData::invalid_params(format!("The answer to \"{key}\" is not valid: {cause}"), None)
}
