//! Tasks of our own. A legacy server can ask its question as a task, and poll us for the answer.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use chrono::{SecondsFormat, Utc};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::connection::Connection;
use super::context::RequestContext;
use super::link::INVALID_PARAMS;
use super::meta::Meta;
use crate::model::Json;

/// An open question never expires. Its answer is kept this long for the server to collect.
const KEPT: Duration = Duration::from_secs(3600);
const POLL_INTERVAL_MS: u32 = 1000;

type ById = HashMap<String, HostedTask>;

pub struct HostedTasks {
    connection: Arc<Connection>,
    tasks: Mutex<ById>,
}

struct HostedTask {
    request_id: Json,
    status: &'static str,
    created_at: String,
    updated_at: String,
    /// When it ended, and with what result or error. It is set once.
    answer: Option<(Instant, Result<Value, Value>)>,
    /// The server's `tasks/result` requests that await the answer.
    waiting: Vec<Json>,
}

impl HostedTasks {
    pub fn new(connection: Arc<Connection>) -> Self {
        Self { connection, tasks: Mutex::default() }
    }

    /// Answers the server's question with a task, whose result will be the real answer.
    pub fn create(&self, context: &RequestContext) {
        let task = entry(&mut self.tasks.lock(), &context.request_id).describe();
        self.connection.reply_in_background(&context.request_id, Ok(json!({ "task": task })));
    }

    pub fn finish(&self, request_id: &Json, answer: Result<Value, Value>) {
        let status = if answer.is_ok() { "completed" } else { "failed" };
        entry(&mut self.tasks.lock(), request_id).finish(&self.connection, status, answer);
    }

    /// Restores a task that an earlier host gave the server, which may still be polling it.
    pub fn restore(&self, request_id: &Json) {
        entry(&mut self.tasks.lock(), request_id);
    }

    /// Returns false if the request is not about a task of ours.
    pub fn serve(&self, context: &RequestContext, method: &str, params: &Value) -> bool {
        if !["tasks/get", "tasks/result", "tasks/cancel"].contains(&method) {
            return false;
        }
        let invalid = |message| Err(json!({ "code": INVALID_PARAMS, "message": message }));
        let mut tasks = self.tasks.lock();
        let reply = match (method, params["taskId"].as_str().and_then(|id| tasks.get_mut(id))) {
            (_, None) => invalid("Task not found"),
            ("tasks/get", Some(task)) => Ok(task.describe()),
            ("tasks/result", Some(HostedTask { answer: Some((_, answer)), .. })) => answer.clone(),
            ("tasks/result", Some(task)) => {
                task.waiting.push(context.request_id.clone());
                return true;
            }
            (_, Some(HostedTask { answer: Some(_), .. })) => invalid("The task has already ended"),
            (_, Some(task)) => {
                task.finish(&self.connection, "cancelled", invalid("The task was cancelled"));
                context.session.report_retracted(task.request_id.clone());
                Ok(task.describe())
            }
        };
        self.connection.reply_in_background(&context.request_id, reply);
        true
    }
}

impl HostedTask {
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
        connection: &Arc<Connection>,
        status: &'static str,
        mut answer: Result<Value, Value>,
    ) {
        if self.answer.is_some() {
            return;
        }
        if let Ok(result) = &mut answer {
            Meta::relate(result, &task_id(&self.request_id).into());
        }
        for request in self.waiting.drain(..) {
            connection.reply_in_background(&request, answer.clone());
        }
        (self.status, self.updated_at) = (status, now());
        self.answer = Some((Instant::now(), answer));
    }
}

/// The task's id follows from the request's, so an answer finds it even after a restart.
fn entry<'a>(tasks: &'a mut ById, request_id: &Json) -> &'a mut HostedTask {
    tasks.retain(|_, task| task.answer.as_ref().is_none_or(|(at, _)| at.elapsed() < KEPT));
    tasks.entry(task_id(request_id)).or_insert_with(|| HostedTask {
        request_id: request_id.clone(),
        status: "working",
        created_at: now(),
        updated_at: now(),
        answer: None,
        waiting: Vec::new(),
    })
}

fn task_id(request_id: &Json) -> String {
    format!("input-{}", request_id.as_str().trim_matches('"'))
}

fn now() -> String {
    Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true)
}
