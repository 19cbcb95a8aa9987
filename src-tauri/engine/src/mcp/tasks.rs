//! The two dialects of tasks, read into one [`TaskReport`].

use std::sync::Arc;

use serde_json::{Value, json};

use super::context::RequestContext;
use super::edge::cancellation;
use super::link::rpc_error;
use super::listing::TASKS;
use super::request::Request;
use super::routes::Purpose;
use super::{Caller, Session, questions, tools};
use crate::model::{
    Error, ErrorCode, Fault, FaultKind, Generation, Json, ListedTask, Millis, Notice, OwnRequest,
    Task, TaskId, TaskReport, TaskStatus, Timestamp, text_at,
};

const INVALID_PARAMS: i32 = -32602;

impl Session {
    pub async fn poll(self: &Arc<Self>, caller: &Caller, task: &Task) -> Result<TaskReport, Fault> {
        let (result, context) =
            self.ask(self.about(task, "tasks/get", caller)?).await.map_err(unknown_task)?;
        let report = read(&context, &result).map_err(Fault::rejected)?;
        if report.id != task.id {
            return Err(Fault::rejected(Error::protocol(
                "The server answered about another task.",
            )));
        }
        if !report.status.is_final() {
            self.subscribe(caller, &task.id);
        }
        Ok(report)
    }

    /// Waits for a legacy task's result, for as long as the task takes.
    pub async fn fetch(
        self: &Arc<Self>,
        caller: &Caller,
        task: &Task,
        replaces: Option<OwnRequest>,
    ) -> Result<Json, Fault> {
        let conversation = self.conversation();
        if let Some(hanging) = replaces.filter(|request| request.conversation == conversation) {
            let mut frame = cancellation(hanging.id);
            frame.headers.clone_from(&caller.headers);
            self.send_briefly(frame).await?;
        }
        let request =
            Request { purpose: Purpose::Fetch, ..self.about(task, "tasks/result", caller)? };
        let mut pending = self.begin(request).await?;
        self.listener
            .run(&caller.run, Notice::Fetching(OwnRequest { id: pending.id, conversation }));
        pending.reply().await.map(|(result, _)| Json::of(&result))
    }

    pub async fn update(
        self: &Arc<Self>,
        caller: &Caller,
        task: &Task,
        answers: &[(String, Json)],
    ) -> Result<(), Fault> {
        let mut request = self.about(task, "tasks/update", caller)?;
        request.params["inputResponses"] = tools::responses(answers);
        self.ask(request).await.map(drop)
    }

    pub async fn cancel(self: &Arc<Self>, caller: &Caller, task: &Task) -> Result<(), Fault> {
        self.ask(self.about(task, "tasks/cancel", caller)?).await.map(drop)
    }

    /// `None` if the server keeps no list.
    pub async fn list_tasks(self: &Arc<Self>) -> Result<Option<Vec<ListedTask>>, Fault> {
        if self.is_modern() || self.capabilities().pointer("/tasks/list").is_none() {
            return Ok(None);
        }
        let listed = |task: &Value| {
            Some(ListedTask {
                id: TaskId(text_at(task, "taskId")?),
                status: text_at(task, "status")?,
                status_message: task["statusMessage"].as_str().map(|text| self.mask(text)),
                created_at: time_at(task, "createdAt"),
            })
        };
        let listing = self.list_pages(TASKS, json!({}), None, Purpose::Housekeeping).await?;
        Ok(Some(listing.items.iter().filter_map(listed).collect()))
    }

    fn about<'a>(
        &self,
        task: &Task,
        method: &'static str,
        caller: &'a Caller,
    ) -> Result<Request<'a>, Fault> {
        // In the wrong dialect the server would deny knowing a task that it still has.
        if task.generation.is_some_and(|generation| generation != self.generation()) {
            let wanted = if self.is_modern() { "legacy" } else { "modern" };
            return Err(Fault::rejected(Error::protocol(format!(
                "This task belongs to the {wanted} protocol, which this session does not speak. \
                 Set the server's protocol to {wanted}."
            ))));
        }
        self.routes.lock().follow(&caller.run, &task.id);
        Ok(Request::new(method, json!({ "taskId": task.id }), Some(caller)))
    }

    fn generation(&self) -> Generation {
        if self.is_modern() { Generation::V2 } else { Generation::V1 }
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

/// The task that a call's result announces, if it announces one.
pub fn created(context: &RequestContext, result: &Value) -> Option<Result<TaskReport, Error>> {
    let task = if context.session.is_modern() {
        Some(result).filter(|result| result["resultType"] == "task")?
    } else {
        result.get("task").filter(|task| task["taskId"].is_string())?
    };
    // Only the id must not be lost. Whatever else the announcement lacks, a poll will bring.
    Some(read(context, task).or_else(|_| report(context, task, TaskStatus::Working)))
}

pub fn read(context: &RequestContext, task: &Value) -> Result<TaskReport, Error> {
    let session = &context.session;
    let status = match (task["status"].as_str().unwrap_or_default(), session.is_modern()) {
        ("working", _) => TaskStatus::Working,
        ("cancelled", _) => TaskStatus::Cancelled,
        ("input_required", false) => TaskStatus::AskingAside,
        ("completed", false) => TaskStatus::Ended { failed: false },
        ("failed", false) => TaskStatus::Ended { failed: true },
        ("input_required", true) => {
            TaskStatus::Asking(questions::read_all(context, &task["inputRequests"])?)
        }
        ("completed", true) if task["result"].is_object() => {
            match session.require_result_type(&task["result"], &["complete"]) {
                Ok(()) => TaskStatus::Completed(Json::of(&task["result"])),
                Err(error) => TaskStatus::Failed(error),
            }
        }
        ("completed", true) => {
            return Err(Error::protocol(
                "The server calls the task completed, but gives no result.",
            ));
        }
        ("failed", true) if task["error"].is_object() => {
            TaskStatus::Failed(session.mask_error(rpc_error(&task["error"])))
        }
        ("failed", true) if task["resultType"] != "task" => {
            let message = task["statusMessage"].as_str().unwrap_or("The task failed.");
            TaskStatus::Failed(Error::new(ErrorCode::ServerError, session.mask(message)))
        }
        (other, _) => {
            return Err(Error::protocol(format!(
                "The server gives the task the unknown status {other:?}."
            )));
        }
    };
    report(context, task, status)
}

fn report(context: &RequestContext, task: &Value, status: TaskStatus) -> Result<TaskReport, Error> {
    let session = &context.session;
    let (ttl, interval) =
        if session.is_modern() { ("ttlMs", "pollIntervalMs") } else { ("ttl", "pollInterval") };
    let span = |key: &str| task[key].as_f64().map(|millis| Millis(millis as u64));
    Ok(TaskReport {
        id: TaskId(
            text_at(task, "taskId")
                .ok_or_else(|| Error::protocol("The server's task has no id."))?,
        ),
        generation: session.generation(),
        home: session.task_home(),
        status,
        message: task["statusMessage"].as_str().map(|text| session.line(text)),
        updated_at: time_at(task, "lastUpdatedAt"),
        expires_at: time_at(task, "createdAt").zip(span(ttl)).map(|(created, ttl)| created + ttl),
        poll_interval: span(interval),
    })
}

fn time_at(task: &Value, key: &str) -> Option<Timestamp> {
    chrono::DateTime::parse_from_rfc3339(task[key].as_str()?)
        .ok()
        .map(|time| Timestamp(time.timestamp_millis()))
}
