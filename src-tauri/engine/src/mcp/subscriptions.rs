//! What a modern server pushes only when asked to: its tasks' status, and changes to its lists.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::caller::Caller;
use super::facts::IDS_PER_JOIN;
use super::link::Outgoing;
use super::requests::{Request, Requests};
use super::session_core::SessionCore;
use super::{greeting, headers};
use crate::model::{FaultKind, ListKind, RunId, TaskId};

const LISTEN: &str = "subscriptions/listen";
/// Each holds a connection open. Tasks beyond these are polled only.
const MOST_SUBSCRIPTIONS: usize = 32;
/// A request id that rmcp's counter does not reach.
const LISTS_SUBSCRIPTION: i64 = IDS_PER_JOIN - 1;
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// The subscription to a server's lists, which is made again whenever it ends. It goes straight to
/// the link, since a request that never ends must not count as an open one.
pub struct ListSubscription {
    core: Arc<SessionCore>,
    /// Changes with each end that the server announces. True if that was a refusal.
    ends: watch::Sender<bool>,
    was_acknowledged: AtomicBool,
    /// It has been down, so the next acknowledgement may follow a change that nobody heard of.
    has_gap: AtomicBool,
}

impl ListSubscription {
    pub fn new(core: Arc<SessionCore>) -> Self {
        let (ends, was_acknowledged, has_gap) = Default::default();
        Self { core, ends, was_acknowledged, has_gap }
    }

    /// Subscribes to the lists whose changes the server offers to tell, until the link closes.
    pub fn start(self: &Arc<Self>) {
        self.follow(false);
    }

    /// Follows the subscription that an earlier host made, which the process still has.
    pub fn resume(self: &Arc<Self>) {
        self.follow(true);
    }

    fn follow(self: &Arc<Self>, is_open: bool) {
        let wanted: Map<_, _> = ListKind::ALL
            .map(ListKind::name)
            .iter()
            .filter(|list| self.core.facts.capabilities()[list]["listChanged"] == true)
            .map(|list| (format!("{list}ListChanged"), true.into()))
            .collect();
        if wanted.is_empty() {
            return;
        }
        let mut params = json!({ "notifications": wanted });
        greeting::introduce(&mut params["_meta"], true);
        let closed = self.core.connection.closed().clone();
        tokio::spawn(closed.run_until_cancelled_owned(self.clone().keep_up(params, is_open)));
    }

    /// Does nothing unless `id` is that of this subscription.
    pub fn note_end(&self, id: &Value, is_refusal: bool) {
        if *id == LISTS_SUBSCRIPTION {
            self.ends.send_replace(is_refusal);
        }
    }

    /// Returns whether the acknowledgement is for this subscription.
    pub fn note_acknowledgement(&self, params: &Value) -> bool {
        if params["_meta"]["io.modelcontextprotocol/subscriptionId"] != LISTS_SUBSCRIPTION {
            return false;
        }
        self.was_acknowledged.store(true, Ordering::Relaxed);
        if self.has_gap.swap(false, Ordering::Relaxed) {
            self.core.lists.any_may_have_changed();
        }
        true
    }

    async fn keep_up(self: Arc<Self>, params: Value, mut is_open: bool) {
        let headers = headers::standard(LISTEN, &params);
        let id = LISTS_SUBSCRIPTION;
        let body = json!({ "jsonrpc": "2.0", "id": id, "method": LISTEN, "params": params });
        let mut pause = SHORTEST_PAUSE;
        loop {
            let (mut ends, began) = (self.ends.subscribe(), Instant::now());
            let frame = Outgoing { headers: headers.clone(), ..Outgoing::plain(body.clone()) };
            let link = self.core.connection.link().clone();
            let sent = if std::mem::take(&mut is_open) { Ok(()) } else { link.send(frame).await };
            let is_refused = match sent {
                Ok(()) => ends.changed().await.is_err() || *ends.borrow(),
                Err(fault) => fault.kind == FaultKind::Rejected,
            };
            // A server that took it before is only in the middle of a deployment.
            if is_refused && !self.was_acknowledged.load(Ordering::Relaxed) {
                return;
            }
            self.has_gap.store(true, Ordering::Relaxed);
            if began.elapsed() > LONGEST_PAUSE {
                pause = SHORTEST_PAUSE;
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}

/// The subscriptions to tasks' status. Polling goes on beside them, so losing one loses nothing.
pub struct TaskSubscriptions {
    requests: Arc<Requests>,
    by_run: Mutex<HashMap<RunId, AbortOnDropHandle<()>>>,
    /// The server was asked to push its tasks' status, and would not.
    never_pushes: AtomicBool,
}

impl TaskSubscriptions {
    pub fn new(requests: Arc<Requests>) -> Self {
        Self { requests, by_run: Mutex::default(), never_pushes: AtomicBool::new(false) }
    }

    /// Asks a modern server to push the task's status, unless it has been asked already.
    pub fn subscribe(self: &Arc<Self>, caller: &Caller, task: &TaskId) {
        if !self.requests.core().facts.is_modern() || self.never_pushes.load(Ordering::Relaxed) {
            return;
        }
        let mut by_run = self.by_run.lock();
        by_run.retain(|_, listening| !listening.is_finished());
        if by_run.len() < MOST_SUBSCRIPTIONS && !by_run.contains_key(&caller.run) {
            let listening = tokio::spawn(self.clone().listen(caller.clone(), task.clone()));
            by_run.insert(caller.run.clone(), AbortOnDropHandle::new(listening));
        }
    }

    pub fn release(&self, run: &RunId) {
        self.by_run.lock().remove(run);
    }

    pub fn note_acknowledgement(&self, params: &Value) {
        if params["notifications"].get("taskIds").is_none() {
            self.never_pushes.store(true, Ordering::Relaxed);
            self.by_run.lock().clear();
        }
    }

    async fn listen(self: Arc<Self>, caller: Caller, task: TaskId) {
        let params = json!({ "notifications": { "taskIds": [task] } });
        let ended = self.requests.ask_within(None, Request::new(LISTEN, params, Some(&caller)));
        // After any other end, the next poll subscribes again.
        if ended.await.is_err_and(|fault| fault.kind == FaultKind::Rejected) {
            self.never_pushes.store(true, Ordering::Relaxed);
        }
    }
}
