//! What a modern server pushes only when asked to: its tasks' status, and changes to its lists.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::link::{Link, Outgoing};
use super::request::Request;
use super::session::IDS_PER_JOIN;
use super::{Caller, Session, greeting, headers};
use crate::model::{FaultKind, ListKind, TaskId};

const LISTEN: &str = "subscriptions/listen";
/// Each holds a connection open. Tasks beyond these are polled only.
const MOST_SUBSCRIPTIONS: usize = 32;
/// A request id that rmcp's counter does not reach.
const LISTS_SUBSCRIPTION: i64 = IDS_PER_JOIN - 1;
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// The subscription to a server's lists, which is made again whenever it ends.
#[derive(Default)]
pub struct ListWatch {
    /// Changes with each end that the server announces. True if that was a refusal.
    ends: watch::Sender<bool>,
    was_acknowledged: AtomicBool,
    /// It has been down, so the next acknowledgement may follow a change that nobody heard of.
    has_gap: AtomicBool,
}

impl ListWatch {
    async fn keep_up(self: Arc<Self>, link: Link, frame: impl Fn() -> Outgoing) {
        let mut pause = SHORTEST_PAUSE;
        loop {
            let (mut ends, began) = (self.ends.subscribe(), Instant::now());
            let is_refused = match link.clone().send(frame()).await {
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

impl Session {
    /// Straight on the link, since a request that never ends would keep the session alive.
    pub(super) fn watch_lists(&self) {
        let wanted: Map<_, _> = ListKind::ALL
            .map(ListKind::name)
            .iter()
            .filter(|list| self.capabilities()[list]["listChanged"] == true)
            .map(|list| (format!("{list}ListChanged"), true.into()))
            .collect();
        if wanted.is_empty() {
            return;
        }
        let mut params = json!({ "notifications": wanted });
        greeting::introduce(&mut params["_meta"], true);
        let (link, headers) = (self.link.clone(), headers::standard(LISTEN, &params));
        let body = json!({ "jsonrpc": "2.0", "id": LISTS_SUBSCRIPTION, "method": LISTEN, "params": params });
        let frame = move || Outgoing { headers: headers.clone(), ..Outgoing::plain(body.clone()) };
        let watching = self.list_watch.clone().keep_up(link, frame);
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(watching));
    }

    /// Does nothing unless `id` is that of the subscription to the lists.
    pub(super) fn subscription_ended(&self, id: &Value, is_refusal: bool) {
        if *id == LISTS_SUBSCRIPTION {
            self.list_watch.ends.send_replace(is_refusal);
        }
    }

    /// Asks a modern server to push the task's status. Polling goes on, in case it does not.
    pub(super) fn subscribe(self: &Arc<Self>, caller: &Caller, task: &TaskId) {
        let mut subscriptions = self.subscriptions.lock();
        subscriptions.retain(|_, listening| !listening.is_finished());
        let has_room =
            subscriptions.len() < MOST_SUBSCRIPTIONS && !subscriptions.contains_key(&caller.run);
        if !has_room || !self.is_modern() || self.never_pushes.load(Ordering::Relaxed) {
            return;
        }
        let (session, caller, params) =
            (self.clone(), caller.clone(), json!({ "notifications": { "taskIds": [task] } }));
        let run = caller.run.clone();
        let listening = tokio::spawn(async move {
            let Ok(mut pending) = session.begin(Request::new(LISTEN, params, Some(&caller))).await
            else {
                return;
            };
            if pending.reply().await.is_err_and(|fault| fault.kind == FaultKind::Rejected) {
                session.never_pushes.store(true, Ordering::Relaxed);
            }
        });
        subscriptions.insert(run, AbortOnDropHandle::new(listening));
    }

    pub(super) fn subscription_acknowledged(&self, params: &Value) {
        let is_for_lists =
            params["_meta"]["io.modelcontextprotocol/subscriptionId"] == LISTS_SUBSCRIPTION;
        if is_for_lists {
            self.list_watch.was_acknowledged.store(true, Ordering::Relaxed);
            if self.list_watch.has_gap.swap(false, Ordering::Relaxed) {
                self.lists_may_have_changed();
            }
        } else if params["notifications"].get("taskIds").is_none() {
            self.never_pushes.store(true, Ordering::Relaxed);
            self.subscriptions.lock().clear();
        }
    }
}
