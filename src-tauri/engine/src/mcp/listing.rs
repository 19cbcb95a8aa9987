//! A server's lists, read through all their pages, and how long its tools are taken as known.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::headers::Mirrors;
use super::request::Request;
use super::routes::Purpose;
use super::{Caller, ServerNotice, Session};
use crate::model::limits::{LARGEST_FRAME, MOST_LISTED, MOST_PAGES};
use crate::model::{Error, Fault, FaultKind, ListKind, Tool};

pub struct List {
    pub method: &'static str,
    /// The result's field that holds the entries.
    key: &'static str,
    /// The field that tells one entry from another.
    id: &'static str,
}

pub const TOOLS: List = List { method: "tools/list", key: "tools", id: "name" };
pub const TASKS: List = List { method: "tasks/list", key: "tasks", id: "taskId" };

pub struct Listing {
    pub items: Vec<Value>,
    /// The first page, without its entries and its cursor.
    rest: Map<String, Value>,
}

#[derive(Default)]
pub struct ToolCache {
    /// Held while listing, so that many runs at once cause one listing.
    listed: tokio::sync::Mutex<Option<Cached>>,
    revision: AtomicU32,
}

struct Cached {
    tools: Arc<[Tool]>,
    revision: u32,
    /// `None` where the server names no time, and only its word or a mismatch ends the list.
    fresh_until: Option<Instant>,
}

impl ToolCache {
    pub fn invalidate(&self) {
        self.revision.fetch_add(1, Ordering::SeqCst);
    }
}

impl Session {
    /// Asks the server, whatever is cached.
    pub async fn list_tools(
        self: &Arc<Self>,
        caller: Option<&Caller>,
    ) -> Result<Arc<[Tool]>, Fault> {
        self.tools.invalidate();
        self.known_tools(caller, false).await
    }

    pub(super) async fn tools_for_call(
        self: &Arc<Self>,
        caller: &Caller,
    ) -> Result<Arc<[Tool]>, Fault> {
        self.known_tools(Some(caller), true).await
    }

    /// The result of `tools/list` for an agent: the tools that the person sees, on one page.
    pub(super) async fn tools_for_agent(self: &Arc<Self>, params: Value) -> Result<Value, Fault> {
        let (tools, mut result) =
            self.read_tools(params, None, Purpose::Housekeeping, false).await?;
        self.tools.invalidate();
        result.insert(TOOLS.key.into(), tools.iter().map(|it| it.declaration.value()).collect());
        Ok(result.into())
    }

    /// For when word of a change may have been missed.
    pub(super) fn lists_may_have_changed(&self) {
        self.tools.invalidate();
        for list in ListKind::ALL {
            self.listener.server(ServerNotice::ListChanged(list));
        }
    }

    async fn known_tools(
        self: &Arc<Self>,
        caller: Option<&Caller>,
        unasked: bool,
    ) -> Result<Arc<[Tool]>, Fault> {
        // Before the lock, so that a list that comes meanwhile is fresh enough for this caller.
        let needed_at = Instant::now();
        let mut listed = self.tools.listed.lock().await;
        let revision = self.tools.revision.load(Ordering::SeqCst);
        let cached = listed.as_ref().filter(|cached| cached.revision == revision);
        if let Some(fresh) = cached.filter(|it| it.fresh_until.is_none_or(|at| needed_at <= at)) {
            return Ok(fresh.tools.clone());
        }
        let purpose = if cached.is_some() { Purpose::Refresh } else { Purpose::Housekeeping };
        let (tools, rest) =
            match (self.read_tools(json!({}), caller, purpose, unasked).await, cached) {
                (Ok(read), _) => read,
                // A list that is merely old is no reason to fail a call.
                (Err(_), Some(stale)) => return Ok(stale.tools.clone()),
                (Err(fault), None) => return Err(fault),
            };
        let ttl = rest.get("ttlMs").and_then(Value::as_f64).filter(|_| self.is_modern());
        let fresh_until =
            ttl.and_then(|ttl| Instant::now().checked_add(Duration::from_millis(ttl as u64)));
        *listed = Some(Cached { tools: tools.clone(), revision, fresh_until });
        Ok(tools)
    }

    async fn read_tools(
        self: &Arc<Self>,
        params: Value,
        caller: Option<&Caller>,
        purpose: Purpose,
        unasked: bool,
    ) -> Result<(Arc<[Tool]>, Map<String, Value>), Fault> {
        let Listing { items, rest } = self.list_pages(TOOLS, params, caller, purpose).await?;
        let tools = items.iter().filter_map(Tool::from_declaration);
        let tools: Arc<[Tool]> = tools.filter(|tool| self.admits(tool)).collect();
        self.listener.server(ServerNotice::ToolsRead { digest: digest(&tools), unasked });
        Ok((tools, rest))
    }

    /// Gives each entry once, since servers repeat pages and let them overlap.
    pub(super) async fn list_pages(
        self: &Arc<Self>,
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
            let request =
                Request { purpose, ..Request::new(method, params.clone(), caller.as_ref()) };
            let page = match self.ask(request).await {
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
            let goes_in_circles =
                !cursors.insert(cursor.to_string()) && listing.items.len() == known;
            if cursor.is_null() || goes_in_circles {
                return Ok(listing);
            }
            params["cursor"] = cursor;
        }
        over(format!("{MOST_PAGES} pages"))
    }

    fn admits(&self, tool: &Tool) -> bool {
        let Err(why) = self.mirrors(tool) else { return true };
        self.listener.server(ServerNotice::Problem(format!(
            "The tool {} is left out, because {why}.",
            tool.name
        )));
        false
    }

    pub(super) fn mirrors(&self, tool: &Tool) -> Result<Mirrors, String> {
        let applies = self.is_modern() && self.link.http().is_some();
        Mirrors::of(&if applies { tool.input_schema.value() } else { Value::Null })
    }
}

/// The same in whatever order the tools come.
fn digest(tools: &[Tool]) -> u64 {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    tools.iter().map(|tool| hasher.hash_one(tool.declaration.as_str())).fold(0, u64::wrapping_add)
}
