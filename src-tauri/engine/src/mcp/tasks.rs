//! The requests about a server's tasks.

use std::sync::Arc;

use serde_json::{Value, json};

use super::caller::Caller;
use super::link::{INVALID_PARAMS, Outgoing};
use super::listing::{TASKS, read_pages};
use super::questions;
use super::requests::{Request, Requests};
use super::routes::Purpose;
use super::session_core::SessionCore;
use super::subscriptions::TaskSubscriptions;
use super::task_report::{self, time_at};
use crate::model::{
    Error, Fault, FaultKind, Json, ListedTask, Notice, OwnRequest, Task, TaskId, TaskReport,
    text_at,
};

pub struct Tasks {
    core: Arc<SessionCore>,
    requests: Arc<Requests>,
    subscriptions: Arc<TaskSubscriptions>,
}

impl Tasks {
    pub fn new(requests: Arc<Requests>, subscriptions: Arc<TaskSubscriptions>) -> Self {
        Self { core: requests.core().clone(), requests, subscriptions }
    }

    pub async fn poll(&self, caller: &Caller, task: &Task) -> Result<TaskReport, Fault> {
        let (result, context) = self
            .requests
            .ask(self.about(task, "tasks/get", caller)?)
            .await
            .map_err(unknown_task)?;
        let report = task_report::read(&context, &result).map_err(Fault::rejected)?;
        if report.id != task.id {
            return Err(Fault::rejected(Error::protocol(
                "The server answered about another task.",
            )));
        }
        if !report.status.is_final() {
            self.subscriptions.subscribe(caller, &task.id);
        }
        Ok(report)
    }

    /// Waits for a legacy task's result, for as long as the task takes.
    pub async fn fetch(
        &self,
        caller: &Caller,
        task: &Task,
        replaces: Option<OwnRequest>,
    ) -> Result<Json, Fault> {
        let conversation = self.core.facts.conversation();
        if let Some(hanging) = replaces.filter(|request| request.conversation == conversation) {
            if self.core.adopted.finish(hanging.id) {
                self.core.routes.finish(hanging.id);
            }
            let mut frame = Outgoing::cancellation(hanging.id);
            frame.headers.clone_from(&caller.headers);
            self.core.connection.send_one_way(frame).await?;
        }
        let request =
            Request { purpose: Purpose::Fetch, ..self.about(task, "tasks/result", caller)? };
        let mut pending = self.requests.begin(request).await?;
        self.core
            .sink
            .run(&caller.run, Notice::Fetching(OwnRequest { id: pending.id(), conversation }));
        pending.reply().await.map(|(result, _)| Json::of(&result))
    }

    pub async fn update(
        &self,
        caller: &Caller,
        task: &Task,
        answers: &[(String, Json)],
    ) -> Result<(), Fault> {
        let mut request = self.about(task, "tasks/update", caller)?;
        request.params["inputResponses"] = questions::responses(answers);
        self.requests.ask(request).await.map(drop)
    }

    pub async fn cancel(&self, caller: &Caller, task: &Task) -> Result<(), Fault> {
        self.requests.ask(self.about(task, "tasks/cancel", caller)?).await.map(drop)
    }

    /// `None` if the server keeps no list.
    pub async fn list(&self) -> Result<Option<Vec<ListedTask>>, Fault> {
        if self.core.facts.is_modern()
            || self.core.facts.capabilities().pointer("/tasks/list").is_none()
        {
            return Ok(None);
        }
        let listed = |task: &Value| {
            Some(ListedTask {
                id: TaskId(text_at(task, "taskId")?),
                status: text_at(task, "status")?,
                status_message: task["statusMessage"]
                    .as_str()
                    .map(|text| self.core.masker.text(text)),
                created_at: time_at(task, "createdAt"),
            })
        };
        let listing =
            read_pages(&self.requests, TASKS, json!({}), None, Purpose::Housekeeping).await?;
        Ok(Some(listing.items.iter().filter_map(listed).collect()))
    }

    /// Makes a request about the task, and notes that the task's frames belong to the caller.
    fn about<'a>(
        &self,
        task: &Task,
        method: &'static str,
        caller: &'a Caller,
    ) -> Result<Request<'a>, Fault> {
        // In the wrong dialect the server would deny knowing a task that it still has.
        if task.generation.is_some_and(|generation| generation != self.core.facts.generation()) {
            let wanted = if self.core.facts.is_modern() { "legacy" } else { "modern" };
            return Err(Fault::rejected(Error::protocol(format!(
                "This task belongs to the {wanted} protocol, which this session does not speak. \
                 Set the server's protocol to {wanted}."
            ))));
        }
        if self.core.routes.follow(&caller.run, &task.id) {
            self.core.report_keeper(&caller.run);
        }
        Ok(Request::new(method, json!({ "taskId": task.id }), Some(caller)))
    }
}

fn unknown_task(fault: Fault) -> Fault {
    match (fault.kind, fault.error.rpc_code) {
        (FaultKind::Rejected, Some(INVALID_PARAMS)) => {
            Fault { kind: FaultKind::UnknownTask, ..fault }
        }
        _ => fault,
    }
}
