//! The two dialects of tasks, read into one [`TaskReport`].

use serde_json::Value;

use super::context::RequestContext;
use super::link::rpc_error;
use super::questions;
use crate::model::{
    Error, ErrorCode, Json, Millis, TaskId, TaskReport, TaskStatus, Timestamp, text_at,
};

/// The task that a call's result announces, if it announces one.
pub fn created(context: &RequestContext, result: &Value) -> Option<Result<TaskReport, Error>> {
    let task = if context.session.facts.is_modern() {
        Some(result).filter(|result| result["resultType"] == "task")?
    } else {
        result.get("task").filter(|task| task["taskId"].is_string())?
    };
    // Only the id must not be lost. Whatever else the announcement lacks, a poll will bring.
    Some(read(context, task).or_else(|_| report(context, task, TaskStatus::Working)))
}

pub fn read(context: &RequestContext, task: &Value) -> Result<TaskReport, Error> {
    let session = &context.session;
    let status = match (task["status"].as_str().unwrap_or_default(), session.facts.is_modern()) {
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
            TaskStatus::Failed(session.masker.error(rpc_error(&task["error"])))
        }
        ("failed", true) if task["resultType"] != "task" => {
            let message = task["statusMessage"].as_str().unwrap_or("The task failed.");
            TaskStatus::Failed(Error::new(ErrorCode::ServerError, session.masker.text(message)))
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
    let (ttl, interval) = if session.facts.is_modern() {
        ("ttlMs", "pollIntervalMs")
    } else {
        ("ttl", "pollInterval")
    };
    let span = |key: &str| task[key].as_f64().map(|millis| Millis(millis as u64));
    Ok(TaskReport {
        id: TaskId(
            text_at(task, "taskId")
                .ok_or_else(|| Error::protocol("The server's task has no id."))?,
        ),
        generation: session.facts.generation(),
        home: session.facts.task_home(),
        status,
        message: task["statusMessage"].as_str().map(|text| session.masker.line(text)),
        updated_at: time_at(task, "lastUpdatedAt"),
        expires_at: time_at(task, "createdAt").zip(span(ttl)).map(|(created, ttl)| created + ttl),
        poll_interval: span(interval),
    })
}

pub fn time_at(task: &Value, key: &str) -> Option<Timestamp> {
    chrono::DateTime::parse_from_rfc3339(task[key].as_str()?)
        .ok()
        .map(|time| Timestamp(time.timestamp_millis()))
}
