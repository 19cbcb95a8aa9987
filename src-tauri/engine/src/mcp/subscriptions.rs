//! What a modern server pushes only when asked to: its tasks' status, and changes to its lists.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::link::Outgoing;
use super::request::Request;
use super::session::IDS_PER_JOIN;
use super::{Caller, Session, handshake, headers};
use crate::model::{FaultKind, TaskId};

const LISTEN: &str = "subscriptions/listen";
/// Each holds a connection open. Tasks beyond these are polled only.
const MOST_SUBSCRIPTIONS: usize = 32;
/// A request id that rmcp's counter does not reach.
const LISTS_SUBSCRIPTION: i64 = IDS_PER_JOIN - 1;
const LISTEN_AGAIN: Duration = Duration::from_secs(10);

impl Session {
    /// Straight on the link, since a request that never ends would keep the session alive.
    pub(super) fn watch_lists(&self) {
        let wanted: Map<_, _> = ["tools", "resources", "prompts"]
            .iter()
            .filter(|list| self.capabilities()[list]["listChanged"] == true)
            .map(|list| (format!("{list}ListChanged"), true.into()))
            .collect();
        if wanted.is_empty() {
            return;
        }
        let mut params = json!({ "notifications": wanted });
        handshake::introduce(&mut params["_meta"], true);
        let (link, headers) = (self.link.clone(), headers::standard(LISTEN, &params));
        let body = json!({ "jsonrpc": "2.0", "id": LISTS_SUBSCRIPTION, "method": LISTEN, "params": params });
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(async move {
            let frame = || Outgoing { headers: headers.clone(), ..Outgoing::plain(body.clone()) };
            while link
                .clone()
                .send(frame())
                .await
                .is_err_and(|fault| fault.kind != FaultKind::Rejected)
            {
                tokio::time::sleep(LISTEN_AGAIN).await;
            }
        }));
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
        if !is_for_lists && params["notifications"].get("taskIds").is_none() {
            self.never_pushes.store(true, Ordering::Relaxed);
            self.subscriptions.lock().clear();
        }
    }
}
