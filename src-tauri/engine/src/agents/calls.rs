//! An agent's calls: each starts a run, or joins a task that the agent stopped waiting for.

use derive_new::new;
use serde_json::{Map, Value};

use crate::clock::Clock;
use crate::lifecycle::Order;
use crate::mcp::foreign_meta;
use crate::model::{
    AgentCall, Call, Error, Json, Millis, Origin, Result, Run, RunId, RunOptions, RunState,
    RunSummary, Timestamp, Waiter,
};
use crate::runs::Runs;
use crate::sessions::Sessions;
use crate::store::{CallKey, Store};

/// How long an outcome waits for its agent. After that the same call means new work.
const COLLECTABLE_FOR: Millis = Millis::seconds(15 * 60);
/// The W3C's keys, which MCP reserves in `_meta`.
const TRACE_KEYS: [&str; 3] = ["traceparent", "tracestate", "baggage"];

#[derive(new)]
pub struct AgentCalls {
    store: Store,
    sessions: Sessions,
    runs: Runs,
    clock: Clock,
    /// Held from finding a task unclaimed until the call has joined it.
    #[new(default)]
    joining: tokio::sync::Mutex<()>,
}

impl AgentCalls {
    pub async fn call(&self, asked: AgentCall) -> Result<RunSummary> {
        let AgentCall { id, session, tool, arguments, meta } = asked;
        if let Some(known) = self.runs.submitted_before(&id).await? {
            return Ok(known);
        }
        let slot = self.sessions.of_agent(&session)?;
        let agent = slot.agent().ok_or_else(|| Error::internal(&"the session has no agent"))?;
        let meta = meta.map(|meta| meta.value()).unwrap_or_default();
        let call = Call {
            meta: foreign_meta(&meta).as_ref().map(Json::of),
            ..Call::new(tool, &arguments)?
        };
        let limits = slot.server().settings.limits;
        let options = RunOptions { limits, context: trace_context(&meta), headers: Vec::new() };
        let waiter = Waiter { session, call: id.clone() };
        let origin = Origin {
            client: agent.client,
            folder: agent.folder.to_string_lossy().into_owned(),
            trace_id: trace_id(&meta),
            waiter: Some(waiter.clone()),
            was_edited: false,
        };
        let run = Run::new(id.clone(), slot.target(), Some(call), options, self.clock.wall());
        let run = Run { origin: Some(origin), ..run };
        match self.join(&run, waiter).await? {
            Some(earlier) => Ok(earlier),
            None => self.runs.create(run).await,
        }
    }

    async fn join(&self, new: &Run, waiter: Waiter) -> Result<Option<RunSummary>> {
        let Some(key) = CallKey::of(new) else { return Ok(None) };
        let _one_at_a_time = self.joining.lock().await;
        let since = self.clock.ago(COLLECTABLE_FOR);
        let (asker, target) = (waiter.clone(), new.target.clone());
        let found = self.store.read(move |store| {
            Ok((store.task_awaited_by(&asker, since)?, store.joinable_tasks(key, &target, since)?))
        });
        let (joined, tasks) = found.await?;
        // This call has joined already, and is submitted again because its reply was lost.
        if let Some(joined) = joined {
            return Ok(Some(joined.summary()));
        }
        match tasks.iter().find(|run| self.is_unclaimed(run, &waiter)) {
            Some(earlier) => self.runs.order(&earlier.id, Order::AgentJoin(waiter)).await.map(Some),
            None => Ok(None),
        }
    }

    fn is_unclaimed(&self, run: &Run, claimant: &Waiter) -> bool {
        let is_live = run.state().is_live() && run.cancel.is_none();
        // Two agents at work in one folder are not the same agent.
        let is_anothers = run.target.session != claimant.session
            && self.sessions.is_agent_present(&run.target.session);
        !is_anothers
            && match run.waiter() {
                None => is_live || matches!(run.state(), RunState::Completed | RunState::Failed),
                // It went away together with an earlier host, so nobody saw it go.
                Some(waiter) => is_live && !self.sessions.is_agent_present(&waiter.session),
            }
    }

    pub async fn cancel(&self, id: &RunId) -> Result<()> {
        let slot = self.sessions.of_person(&self.runs.get(id).await?.target.server);
        let stops_task = slot.is_ok_and(|slot| slot.server().settings.agents.cancel_tasks);
        self.runs.order(id, Order::AgentCancel { stops_task }).await.map(drop)
    }
}

/// Whether an agent may yet come for this run's outcome.
pub fn may_be_collected(run: &Run, now: Timestamp) -> bool {
    run.origin.is_some() && run.outcome().is_some_and(|outcome| now < outcome.at + COLLECTABLE_FOR)
}

fn trace_context(meta: &Value) -> Option<Json> {
    let given = TRACE_KEYS.iter().filter_map(|key| Some((key.to_string(), meta.get(key)?.clone())));
    let context: Map<_, _> = given.collect();
    (!context.is_empty()).then(|| Json::of(&context.into()))
}

fn trace_id(meta: &Value) -> Option<String> {
    let id = meta["traceparent"].as_str()?.split('-').nth(1)?;
    (id.len() == 32 && id.chars().all(|it| it.is_ascii_hexdigit())).then(|| id.to_lowercase())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::trace_id;
    use taskwatch_testkit::{seeded, soup};

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn only_32_hex_digits_are_a_trace_id(id in "[0-9a-fA-F]{32}", flaw in soup(&["0", "g", "é"])) {
            let read = |id: &str| trace_id(&json!({ "traceparent": format!("00-{id}-00f067aa0ba902b7-01") }));
            prop_assert_eq!(read(&id), Some(id.to_lowercase()));
            prop_assert_eq!(read(&format!("{}g{flaw}", &id[1..])), None);
        }
    }
}
