//! The JSON that scripts rely on. Keys may be added, but never renamed or given a new meaning.

use serde_json::{Value, json};
use taskwatch_api::{
    Error, Event, InputView, Json, Limits, ListedTask, Origin, Progress, ProtocolChoice, Question,
    RunDetail, RunId, RunSummary, ServerView, Setting, Transport,
};

use super::terminal::text::{date, diff};

/// A run without its result.
pub fn run(detail: &RunDetail) -> Value {
    let RunDetail { summary: run, call, original_arguments, options, warnings, unsaved, .. } =
        detail;
    let outcome = run.outcome.as_ref();
    json!({
        "id": run.id,
        "server": run.server,
        "tool": run.tool,
        "arguments": call.as_ref().map(|call| call.arguments.value()),
        "originalArguments": original_arguments.as_ref().map(Json::value),
        "state": run.state,
        "taskId": run.task_id,
        "statusMessage": run.status_message,
        "progress": run.progress.as_ref().map(progress),
        "error": outcome.and_then(|outcome| outcome.error.as_ref()).map(error),
        "context": options.context.as_ref().map(Json::value),
        "agent": run.origin.as_ref().map(|origin| agent(origin, run.state.is_live())),
        "hold": run.hold.as_ref().map(|it| json!({ "reason": it.reason, "message": it.message })),
        "cancelRequested": run.cancel_requested,
        "onQuit": run.on_quit,
        "warnings": warnings,
        "unsaved": unsaved,
        "createdAt": date(run.created_at),
        "endedAt": outcome.map(|outcome| date(outcome.at)),
    })
}

fn agent(origin: &Origin, is_live: bool) -> Value {
    json!({
        "client": origin.client,
        "folder": origin.folder,
        "traceId": origin.trace_id,
        "waiting": origin.waiter.is_some() && is_live,
    })
}

pub fn run_with_result(detail: &RunDetail, result: Option<&Json>) -> Value {
    let mut document = run(detail);
    document["result"] = json!(result.map(Json::value));
    document
}

pub fn run_at_quit(run: &RunSummary, keeps_work: bool) -> Value {
    json!({ "id": run.id, "server": run.server, "tool": run.tool, "onQuit": run.on_quit, "kept": keeps_work && run.can_be_kept })
}

pub fn timeline_entry(event: &Event, text: &str) -> Value {
    json!({ "at": date(event.at), "type": json!(event.kind)["type"], "text": text })
}

pub fn failure(cause: &Error, run: Option<&RunId>) -> Value {
    json!({ "error": error(cause), "run": run })
}

fn error(error: &Error) -> Value {
    json!({
        "code": error.code,
        "message": error.message,
        "rpcCode": error.rpc_code,
        "detail": error.detail,
    })
}

pub fn input(input: &InputView) -> Value {
    let changes = input.held_call.as_ref().map(|held| &held.tool_changes);
    json!({
        "id": input.id,
        "run": input.run,
        "server": input.server,
        "kind": kind(&input.question),
        "scope": input.scope,
        "delivery": input.delivery,
        "request": input.request.value(),
        "agent": input.origin.as_ref().map(|origin| agent(origin, true)),
        "toolChanges": changes.filter(|lines| !lines.is_empty()).map(|lines| diff(lines)),
        "candidates": input.candidates,
        "reading": input.reading,
        "context": input.context.as_ref().map(Json::value),
        "askedAt": date(input.asked_at),
    })
}

pub fn kind(question: &Question) -> &'static str {
    match question {
        Question::Form { .. } => "form",
        Question::Url { .. } => "url",
        Question::Sampling { .. } => "sampling",
        Question::Roots => "roots",
        Question::Call { .. } => "call",
    }
}

pub fn server(ServerView { settings, endpoint, sign_in, .. }: &ServerView) -> Value {
    let Limits { timeout, deadline } = settings.limits;
    let mut document = json!({
        "name": settings.name,
        "transport": "stdio",
        "command": null,
        "args": null,
        "url": null,
        "cwd": null,
        "project": settings.project,
        "env": null,
        "headers": null,
        "sample": settings.transport == Transport::Sample,
        "roots": settings.roots,
        "watch": settings.watch,
        "tenant": settings.tenant,
        "protocol": settings.protocol,
        "onAmbiguous": settings.on_ambiguous,
        "calls": settings.agents.calls,
        "timeoutMs": timeout,
        "deadlineMs": deadline,
        "endpointId": endpoint,
        "signIn": sign_in,
    });
    // Only the names are given, since a value may be a secret that nobody marked as one.
    let names = |settings: &[Setting]| settings.iter().map(|it| it.name.as_str()).collect();
    match &settings.transport {
        Transport::Stdio { command, args, env, cwd } => {
            document["command"] = json!(command);
            document["args"] = json!(args);
            document["cwd"] = json!(cwd);
            document["env"] = names(env);
        }
        Transport::Http { url, headers } => {
            let is_sse = settings.protocol == ProtocolChoice::Sse;
            document["transport"] = json!(if is_sse { "sse" } else { "http" });
            document["url"] = json!(url);
            document["headers"] = names(headers);
        }
        Transport::Sample => {
            document["command"] = json!("taskwatch");
            document["args"] = json!(["demo-server"]);
        }
    }
    document
}

pub fn task(task: &ListedTask) -> Value {
    json!({
        "taskId": task.id,
        "status": task.status,
        "statusMessage": task.status_message,
        "createdAt": task.created_at.map(date),
    })
}

fn progress(progress: &Progress) -> Value {
    json!({
        "value": number(progress.value),
        "total": progress.total.map(number),
        "message": progress.message,
    })
}

/// A count reads 3, as the server sent it, and not 3.0.
fn number(value: f64) -> Value {
    let whole = value as i64;
    if whole as f64 == value { whole.into() } else { value.into() }
}
