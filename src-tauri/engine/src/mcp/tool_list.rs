//! A server's tools, and how long they are taken as known.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::caller::Caller;
use super::headers::Mirrors;
use super::listing::{Listing, TOOLS, read_pages};
use super::report::ServerNotice;
use super::requests::Requests;
use super::routes::Purpose;
use crate::model::{Fault, Tool};

pub struct ToolList {
    requests: Arc<Requests>,
    /// Held while listing, so that many runs at once cause one listing.
    cached: tokio::sync::Mutex<Option<Cached>>,
}

struct Cached {
    tools: Arc<[Tool]>,
    /// The revision of the tools from before they were asked for.
    revision: u32,
    /// `None` where the server names no time, and only its word or a mismatch ends the list.
    fresh_until: Option<Instant>,
}

impl ToolList {
    pub fn new(requests: Arc<Requests>) -> Self {
        Self { requests, cached: tokio::sync::Mutex::default() }
    }

    /// Asks the server, whatever is cached.
    pub async fn fresh(&self, caller: Option<&Caller>) -> Result<Arc<[Tool]>, Fault> {
        self.outdate();
        self.known(caller, false).await
    }

    pub async fn for_call(&self, caller: &Caller) -> Result<Arc<[Tool]>, Fault> {
        self.known(Some(caller), true).await
    }

    /// The result of `tools/list` for an agent: the tools that the person sees, on one page.
    pub async fn for_agent(&self, params: Value) -> Result<Value, Fault> {
        let (tools, mut result) = self.read(params, None, Purpose::Housekeeping, false).await?;
        self.outdate();
        result.insert(TOOLS.key.into(), tools.iter().map(|it| it.declaration.value()).collect());
        Ok(result.into())
    }

    pub fn outdate(&self) {
        self.requests.core().lists.outdate_tools();
    }

    /// Fails with the reason if the tool asks for headers that cannot be sent.
    pub fn mirrors(&self, tool: &Tool) -> Result<Mirrors, String> {
        let applies = self.requests.core().facts.is_modern_http();
        Mirrors::of(&if applies { tool.input_schema.value() } else { Value::Null })
    }

    async fn known(&self, caller: Option<&Caller>, unasked: bool) -> Result<Arc<[Tool]>, Fault> {
        let core = self.requests.core();
        // The time is taken before the lock, so that a list that comes meanwhile is fresh enough.
        let needed_at = Instant::now();
        let mut cache = self.cached.lock().await;
        let revision = core.lists.tools_revision();
        let cached = cache.as_ref().filter(|cached| cached.revision == revision);
        if let Some(fresh) = cached.filter(|it| it.fresh_until.is_none_or(|at| needed_at <= at)) {
            return Ok(fresh.tools.clone());
        }
        let purpose = if cached.is_some() { Purpose::Refresh } else { Purpose::Housekeeping };
        let (tools, rest) = match (self.read(json!({}), caller, purpose, unasked).await, cached) {
            (Ok(read), _) => read,
            // A list that is merely old is no reason to fail a call.
            (Err(fault), Some(stale)) => {
                core.connection.log_fault("refreshing the tools", &fault);
                return Ok(stale.tools.clone());
            }
            (Err(fault), None) => return Err(fault),
        };
        let ttl = rest.get("ttlMs").and_then(Value::as_f64).filter(|_| core.facts.is_modern());
        let fresh_until =
            ttl.and_then(|ttl| Instant::now().checked_add(Duration::from_millis(ttl as u64)));
        *cache = Some(Cached { tools: tools.clone(), revision, fresh_until });
        Ok(tools)
    }

    async fn read(
        &self,
        params: Value,
        caller: Option<&Caller>,
        purpose: Purpose,
        unasked: bool,
    ) -> Result<(Arc<[Tool]>, Map<String, Value>), Fault> {
        let Listing { items, rest } =
            read_pages(&self.requests, TOOLS, params, caller, purpose).await?;
        let tools = items.iter().filter_map(Tool::from_declaration);
        let tools: Arc<[Tool]> = tools.filter(|tool| self.admits(tool)).collect();
        let notice =
            ServerNotice::ToolsRead { tools: tools.clone(), digest: digest(&tools), unasked };
        self.requests.core().sink.server(notice);
        Ok((tools, rest))
    }

    fn admits(&self, tool: &Tool) -> bool {
        let Err(why) = self.mirrors(tool) else { return true };
        let message = format!("The tool {} is left out, because {why}.", tool.name);
        self.requests.core().sink.server(ServerNotice::Problem(message));
        false
    }
}

/// The digest is the same in whatever order the tools come.
fn digest(tools: &[Tool]) -> u64 {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    tools.iter().map(|tool| hasher.hash_one(tool.declaration.as_str())).fold(0, u64::wrapping_add)
}
