//! The person's own requests for a server's resources, prompts and completions.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::call_reply;
use super::calls::CallRound;
use super::link::METHOD_NOT_FOUND;
use super::listing::{List, read_pages};
use super::requests::{Request, Requests};
use super::routes::Purpose;
use crate::model::{CallReply, Fault, Offer, OfferKind, Reading, Unfinished};

pub struct Offers(pub(super) Arc<Requests>);

impl Offers {
    pub async fn list(&self, kind: OfferKind) -> Result<Vec<Offer>, Fault> {
        let capability = if kind == OfferKind::Prompt { "prompts" } else { "resources" };
        if self.0.core().facts.capabilities().get(capability).is_none() {
            return Ok(Vec::new());
        }
        let listing = read_pages(&self.0, List::of(kind), json!({}), None, Purpose::Housekeeping);
        let declarations = unless_unknown(listing.await.map(|listing| listing.items))?;
        Ok(declarations.iter().filter_map(|it| Offer::from_declaration(kind, it)).collect())
    }

    /// Makes one round of a reading. A modern server may reply with questions, as it does to a call.
    pub async fn read(
        &self,
        reading: &Reading,
        round: &CallRound,
        limit: Duration,
    ) -> Result<CallReply, Fault> {
        let (method, mut params) = match reading {
            Reading::Resource { uri } => ("resources/read", json!({ "uri": uri })),
            Reading::Prompt { name, arguments } => {
                ("prompts/get", json!({ "name": name, "arguments": arguments }))
            }
        };
        round.add_to(&mut params);
        let request = Request {
            purpose: Purpose::Read,
            offers_tasks: false,
            ..Request::new(method, params, None)
        };
        let (result, context) = self.0.ask_within(Some(limit), request).await?;
        call_reply::read(&context, Ok(&result))
    }

    /// Servers from before the capability have completions too, so every server is asked.
    pub async fn complete(&self, unfinished: &Unfinished) -> Result<Vec<String>, Fault> {
        let Unfinished { kind, key, argument, typed, others } = unfinished;
        let of = match kind {
            OfferKind::Prompt => json!({ "type": "ref/prompt", "name": key }),
            _ => json!({ "type": "ref/resource", "uri": key }),
        };
        let params = json!({
            "ref": of,
            "argument": { "name": argument, "value": typed },
            "context": { "arguments": others },
        });
        let asked = self.0.ask(Request::new("completion/complete", params, None)).await;
        let result: Value = unless_unknown(asked.map(|(result, _)| result))?;
        let values = result["completion"]["values"].as_array().into_iter().flatten();
        Ok(values.filter_map(Value::as_str).map(str::to_owned).collect())
    }
}

fn unless_unknown<T: Default>(reply: Result<T, Fault>) -> Result<T, Fault> {
    match reply {
        Err(fault) if fault.error.rpc_code == Some(METHOD_NOT_FOUND) => Ok(T::default()),
        reply => reply,
    }
}
