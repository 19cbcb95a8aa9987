//! `open-dashboard`: a call that asks the person to visit a URL. The server never fetches it.

use rmcp::model::InputResponses;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Reply, ask, text_result};
use crate::input::{self, Capability, Elicited};
use crate::server::RequestContext;

pub const NAME: &str = "open-dashboard";
const VISIT: &str = "visit";

pub fn definition() -> Value {
    json!({
        "name": NAME,
        "title": "Open a dashboard",
        "description": "Asks you to visit a page, as a server does for a sign-in or a payment. The link goes to example.com.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "dashboard": {
                    "type": "string",
                    "title": "Dashboard",
                    "enum": ["releases", "errors", "usage"],
                    "default": "releases",
                },
            },
        },
        "annotations": { "readOnlyHint": true, "openWorldHint": false },
    })
}

#[derive(Deserialize)]
pub struct Arguments {
    dashboard: String,
}

pub fn call(
    Arguments { dashboard }: Arguments,
    responses: &InputResponses,
    context: &RequestContext,
) -> Reply {
    Capability::Urls.require(context)?;
    let outcome = match input::response(responses, VISIT)? {
        Some(Elicited::Accept { .. }) => "You agreed to open",
        Some(Elicited::Decline) => "You declined to open",
        Some(Elicited::Cancel) => "You cancelled the request to open",
        None => {
            let request = json!({
                "mode": "url",
                "message": format!("Open the {dashboard} dashboard to continue."),
                "url": format!("https://example.com/dashboards/{dashboard}"),
            });
            return Ok(ask(VISIT, "elicitation/create", request));
        }
    };
    Ok(text_result(format!("{outcome} the {dashboard} dashboard.")).into())
}
