//! Reads one of a server's lists through all its pages.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::caller::Caller;
use super::requests::{Request, Requests};
use super::routes::Purpose;
use crate::model::limits::{LARGEST_FRAME, MOST_LISTED, MOST_PAGES};
use crate::model::{Error, Fault, FaultKind, OfferKind};

pub struct List {
    pub method: &'static str,
    /// The result's field that holds the entries.
    pub key: &'static str,
    /// The field that tells one entry from another.
    id: &'static str,
}

pub const TOOLS: List = List { method: "tools/list", key: "tools", id: "name" };
pub const TASKS: List = List { method: "tasks/list", key: "tasks", id: "taskId" };

impl List {
    pub fn of(kind: OfferKind) -> Self {
        let (method, key) = match kind {
            OfferKind::Resource => ("resources/list", "resources"),
            OfferKind::Template => ("resources/templates/list", "resourceTemplates"),
            OfferKind::Prompt => ("prompts/list", "prompts"),
        };
        Self { method, key, id: kind.key() }
    }
}

pub struct Listing {
    pub items: Vec<Value>,
    /// The first page, without its entries and its cursor.
    pub rest: Map<String, Value>,
}

/// Gives each entry once, since servers repeat pages and let them overlap.
pub async fn read_pages(
    requests: &Arc<Requests>,
    List { method, key, id }: List,
    mut params: Value,
    caller: Option<&Caller>,
    purpose: Purpose,
) -> Result<Listing, Fault> {
    // A run's timeout is for its tool, and a listing is not the tool's work.
    let caller = caller.map(|caller| Caller { timeout: None, ..caller.clone() });
    let over = |limit: String| {
        let message = format!("The server's {method} is over the limit of {limit}.");
        Err(Fault::rejected(Error::protocol(message)))
    };
    let mut listing = Listing { items: Vec::new(), rest: Map::new() };
    let (mut ids, mut cursors) = (HashSet::new(), HashSet::new());
    let (mut count, mut size) = (0, 0);
    for number in 0..MOST_PAGES {
        let request = Request { purpose, ..Request::new(method, params.clone(), caller.as_ref()) };
        let page = match requests.ask(request).await {
            Ok((page, _)) => page,
            // An empty cursor may be a real one, or a server's way to say that there is none.
            Err(fault) if fault.kind == FaultKind::Rejected && params["cursor"] == "" => {
                return Ok(listing);
            }
            Err(fault) => return Err(fault),
        };
        size += page.to_string().len();
        let mut page = if let Value::Object(page) = page { page } else { Map::new() };
        let cursor = page.shift_remove("nextCursor").unwrap_or_default();
        let entries = page.get_mut(key).and_then(Value::as_array_mut).map(std::mem::take);
        let (entries, known) = (entries.unwrap_or_default(), listing.items.len());
        count += entries.len();
        listing.items.extend(entries.into_iter().filter(|it| ids.insert(it[id].to_string())));
        if number == 0 {
            listing.rest = page;
        }

        if count > MOST_LISTED {
            return over(format!("{MOST_LISTED} {key}"));
        }
        if size > LARGEST_FRAME {
            return over(format!("{} MiB", LARGEST_FRAME >> 20));
        }
        let goes_in_circles = !cursors.insert(cursor.to_string()) && listing.items.len() == known;
        if cursor.is_null() || goes_in_circles {
            return Ok(listing);
        }
        params["cursor"] = cursor;
    }
    over(format!("{MOST_PAGES} pages"))
}
