//! Tasks of our own. A legacy server can ask its question as a task, and poll us for the answer.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use chrono::{SecondsFormat, Utc};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::context::{Meta, RequestContext};
use super::{ServerNotice, Session};
use crate::model::{Json, PeerRequest};

/// An open question never expires. Its answer is kept this long for the server to collect.
const KEPT: Duration = Duration::from_secs(3600);
const POLL_INTERVAL_MS: u32 = 1000;

#[derive(Default)]
pub struct HostedTasks(HashMap<String, Hosted>);

struct Hosted {
    request_id: Json,
    status: &'static str,
    created_at: String,
    updated_at: String,
    outcome: Option<(Instant, Result<Value, Value>)>,
    /// The server's `tasks/result` requests that await the outcome.
    waiting: Vec<Json>,
}

impl HostedTasks {
    /// The task's id follows from the request's, so an answer finds it even after a restart.
    fn entry(&mut self, request_id: &Json) -> &mut Hosted {
        self.0.retain(|_, task| task.outcome.as_ref().is_none_or(|(at, _)| at.elapsed() < KEPT));
        self.0.entry(task_id(request_id)).or_insert_with(|| Hosted {
            request_id: request_id.clone(),
            status: "working",
            created_at: now(),
            updated_at: now(),
            outcome: None,
            waiting: Vec::new(),
        })
    }
}

impl Hosted {
    fn describe(&self) -> Value {
        json!({
            "taskId": task_id(&self.request_id),
            "status": self.status,
            "createdAt": self.created_at,
            "lastUpdatedAt": self.updated_at,
            "ttl": null,
            "pollInterval": POLL_INTERVAL_MS,
        })
    }

    fn finish(
        &mut self,
        session: &Arc<Session>,
        status: &'static str,
        mut outcome: Result<Value, Value>,
    ) {
        if self.outcome.is_some() {
            return;
        }
        if let Ok(result) = &mut outcome {
            Meta::relate(result, &task_id(&self.request_id).into());
        }
        for request in self.waiting.drain(..) {
            session.reply(&request, outcome.clone());
        }
        (self.status, self.updated_at) = (status, now());
        self.outcome = Some((Instant::now(), outcome));
    }
}

impl Session {
    pub(super) fn host(self: &Arc<Self>, context: &RequestContext) {
        let task = self.hosted.lock().entry(&context.request_id).describe();
        self.reply(&context.request_id, Ok(json!({ "task": task })));
    }

    pub(super) fn finish_hosted(
        self: &Arc<Self>,
        request_id: &Json,
        outcome: Result<Value, Value>,
    ) {
        let status = if outcome.is_ok() { "completed" } else { "failed" };
        self.hosted.lock().entry(request_id).finish(self, status, outcome);
    }

    /// Returns false if the request is not about a task of ours.
    pub(super) fn serve_hosted(
        self: &Arc<Self>,
        context: &RequestContext,
        method: &str,
        params: &Value,
    ) -> bool {
        if !["tasks/get", "tasks/result", "tasks/cancel"].contains(&method) {
            return false;
        }
        let invalid = |message| Err(json!({ "code": -32602, "message": message }));
        let mut hosted = self.hosted.lock();
        let outcome = match (method, params["taskId"].as_str().and_then(|id| hosted.0.get_mut(id)))
        {
            (_, None) => invalid("Task not found"),
            ("tasks/get", Some(task)) => Ok(task.describe()),
            ("tasks/result", Some(Hosted { outcome: Some((_, outcome)), .. })) => outcome.clone(),
            ("tasks/result", Some(task)) => {
                task.waiting.push(context.request_id.clone());
                return true;
            }
            (_, Some(Hosted { outcome: Some(_), .. })) => invalid("The task has already ended"),
            (_, Some(task)) => {
                task.finish(self, "cancelled", invalid("The task was cancelled"));
                self.retract(task.request_id.clone());
                Ok(task.describe())
            }
        };
        self.reply(&context.request_id, outcome);
        true
    }

    pub(super) fn retract(&self, id: Json) {
        let peer = PeerRequest { id, conversation: self.conversation(), hosted: false };
        self.listener.server(ServerNotice::Retracted(peer));
    }
}

fn task_id(request_id: &Json) -> String {
    format!("input-{}", request_id.as_str().trim_matches('"'))
}

fn now() -> String {
    Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true)
}
