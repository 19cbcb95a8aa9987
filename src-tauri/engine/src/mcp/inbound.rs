//! What a server says unprompted, each passed to the run that owns it.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::context::{Meta, RequestContext};
use super::link::UNREADABLE;
use super::routes::{Owner, Purpose, Sender};
use super::tools::run_of_token;
use super::{ServerNotice, Session, Unowned, questions, tasks};
use crate::model::{
    Direction, Error, InputRequest, Json, ListKind, LogLine, LogSource, Notice, PeerRequest,
    Progress, Question, RefusedQuestion, RunId, Scope, TaskId, one_line, text_at,
};

/// How long a frame that names an unknown task waits for the reply that creates that task.
const EARLY_PATIENCE: Duration = Duration::from_secs(5);
const MOST_EARLY: usize = 256;

/// A frame that overtook the reply that creates its task.
pub struct Early {
    body: Value,
    stream: Option<i64>,
    until: tokio::time::Instant,
}

/// Handles a request or notification. Gives it back if it is for rmcp to answer.
pub fn frame(session: &Arc<Session>, body: Value, stream: Option<i64>) -> Option<Value> {
    let until = tokio::time::Instant::now() + EARLY_PATIENCE;
    dispatch(session, Early { body, stream, until })
}

/// Looks at a reply before any later frame is handled, since it may reveal a task.
pub fn reply(session: &Arc<Session>, id: i64, body: &Value) {
    let sender = session.routes.lock().answered(id);
    let Some(Sender { run: Some(run), purpose }) = sender else { return };
    session.tap(&run, Direction::Received, body);
    // The run may end with this reply, and a flood's last lines belong before that.
    session.flush_log(&Some(run.clone()));
    if purpose != Purpose::Call {
        return;
    }
    session.flush_log(&None);
    let meta = Meta::of(&body["result"], Some(id));
    let context =
        RequestContext { request_id: Json::of(&body["id"]), meta, session: session.clone() };
    if let Some(Ok(report)) = tasks::created(&context, &body["result"]) {
        session.routes.lock().follow(&run, &report.id);
        session.listener.run(&run, Notice::Task(report));
    }
    retry_early(session);
}

/// Counts the progress that a link left out.
pub fn merged(session: &Session, token: &str, count: u32) {
    if let Some(run) = run_of_token(token).filter(|run| session.routes.lock().knows(run)) {
        session.skip_frames(&run, count);
        session.listener.run(&run, Notice::Merged(count));
    }
}

fn dispatch(session: &Arc<Session>, frame: Early) -> Option<Value> {
    let Early { body, stream, until } = &frame;
    let params = &body["params"];
    let context = RequestContext {
        request_id: Json::of(&body["id"]),
        meta: Meta::of(params, *stream),
        session: session.clone(),
    };
    let _span = context.span().entered();
    let may_wait = tokio::time::Instant::now() < *until && session.early.lock().len() < MOST_EARLY;
    let handled = match (body["method"].as_str(), body["id"].is_null()) {
        (None, _) => {
            let shown = one_line(&session.mask(&body.to_string()), 500);
            let note = format!("The server sent a frame for no request: {shown}");
            session.log(None, LogLine::plain(LogSource::Taskwatch, note));
            true
        }
        (Some(method), true) => notification(&context, method, body, may_wait),
        (Some(method), false) if questions::is_question(method) => {
            question(&context, method, body, may_wait)
        }
        (Some(method), false) if session.serve_hosted(&context, method, params) => true,
        (Some(_), false) => return Some(frame.body),
    };
    if !handled {
        let (later, until) = (Arc::downgrade(session), *until);
        session.early.lock().push(frame);
        tokio::spawn(async move {
            tokio::time::sleep_until(until).await;
            later.upgrade().inspect(retry_early);
        });
    }
    None
}

fn retry_early(session: &Arc<Session>) {
    let waiting = std::mem::take(&mut *session.early.lock());
    for frame in waiting {
        dispatch(session, frame);
    }
}

/// Returns false if it has to wait for its task to become known.
fn notification(context: &RequestContext, method: &str, body: &Value, may_wait: bool) -> bool {
    let (session, params) = (&context.session, &body["params"]);
    match method {
        "notifications/progress" => progress(session, body),
        "notifications/message" => log(context, body),
        "notifications/tasks" | "notifications/tasks/status" => {
            let task = TaskId(text_at(params, "taskId").unwrap_or_default());
            let owner = session.routes.lock().task_owner(&task);
            match (owner, tasks::read(context, params)) {
                (Owner::NotYetKnown, _) if may_wait => return false,
                (Owner::Run(run, _), Ok(report)) => tell(session, &run, body, Notice::Task(report)),
                // The next poll shows whatever was wrong with it.
                _ => {}
            }
        }
        "notifications/subscriptions/acknowledged" => session.subscription_acknowledged(params),
        "notifications/tools/list_changed" => {
            session.tools.invalidate();
            session.listener.server(ServerNotice::ListChanged(ListKind::Tools));
        }
        "notifications/resources/list_changed" => {
            session.listener.server(ServerNotice::ListChanged(ListKind::Resources))
        }
        "notifications/prompts/list_changed" => {
            session.listener.server(ServerNotice::ListChanged(ListKind::Prompts))
        }
        "notifications/cancelled" if session.is_modern() => {
            session.subscription_ended(&params["requestId"], false);
        }
        "notifications/cancelled" => {
            session.early.lock().retain(|frame| frame.body.get("id") != params.get("requestId"));
            session.retract(Json::of(&params["requestId"]));
        }
        _ => {}
    }
    true
}

fn tell(session: &Session, run: &RunId, body: &Value, notice: Notice) {
    session.tap(run, Direction::Received, body);
    session.listener.run(run, notice);
}

fn progress(session: &Session, body: &Value) {
    let params = &body["params"];
    let run = params["progressToken"].as_str().and_then(run_of_token);
    let (Some(run), Some(value)) = (run, params["progress"].as_f64()) else { return };
    if session.routes.lock().knows(&run) {
        let message = params["message"].as_str().map(|text| session.line(text));
        let progress = Progress { value, total: params["total"].as_f64(), message };
        tell(session, &run, body, Notice::Progress(progress));
    }
}

fn log(context: &RequestContext, body: &Value) {
    let (session, params) = (&context.session, &body["params"]);
    let text = text_at(params, "data").unwrap_or_else(|| params["data"].to_string());
    let (level, logger) = (text_at(params, "level"), text_at(params, "logger"));
    let line = LogLine { source: LogSource::Server, level, logger, text };
    let owner = session.routes.lock().owner(&context.meta);
    match sole(owner) {
        Owner::Run(run, _) => {
            session.tap(&run, Direction::Received, body);
            session.log(Some(run), line);
        }
        _ => session.log(None, line),
    }
}

/// Being the only candidate is evidence too.
fn sole(owner: Owner) -> Owner {
    match owner {
        Owner::AnyOf(mut candidates) if candidates.len() == 1 => {
            let (run, scope) = candidates.remove(0);
            Owner::Run(run, scope)
        }
        other => other,
    }
}

/// Returns false if it has to wait for its task to become known.
fn question(context: &RequestContext, method: &str, body: &Value, may_wait: bool) -> bool {
    let (session, params) = (&context.session, &body["params"]);
    let owner = session.routes.lock().owner(&context.meta);
    if owner == Owner::NotYetKnown && may_wait {
        return false;
    }
    let request = match body[UNREADABLE].as_str() {
        Some(why) => Err(Error::protocol(format!("The server's question cannot be read: {why}."))),
        None => questions::read(context, method, params),
    };
    let request = match request {
        Ok(request) => request,
        Err(error) => {
            session.reply(&context.request_id, questions::refusal(method, &error.message));
            let message = format!("A request was refused. {error}");
            let refused = RefusedQuestion { message, ambiguous: false };
            report(session, &suspects(session, &owner), refused);
            return true;
        }
    };
    // We offer no task for roots, and a request for one that is not offered is an ordinary request.
    let hosted = params["task"].is_object() && request.question != Question::Roots;
    let peer = PeerRequest {
        id: context.request_id.clone(),
        conversation: session.conversation(),
        hosted,
    };
    if hosted {
        session.host(context);
    }
    if request.question == Question::Roots && matches!(owner, Owner::AnyOf(_)) {
        let response = session.listener.roots();
        let roots = response.result().map_or_else(|| json!({ "roots": [] }), Json::value);
        session.reply(&context.request_id, Ok(roots));
        for run in suspects(session, &owner) {
            session.listener.run(&run, Notice::RootsGiven(response.clone()));
        }
        return true;
    }
    match sole(owner) {
        Owner::Run(run, scope) => tell(session, &run, body, Notice::Asked { peer, scope, request }),
        owner => unowned(context, method, &owner, peer, request),
    }
    true
}

fn unowned(
    context: &RequestContext,
    method: &str,
    owner: &Owner,
    peer: PeerRequest,
    request: InputRequest,
) {
    let session = &context.session;
    let candidates = suspects(session, owner);
    let headline = one_line(request.question.headline(), 200);
    let hosted = peer.hosted;
    if session.listener.offer(Unowned {
        session: session.clone(),
        peer,
        request,
        candidates: candidates.clone(),
    }) {
        return;
    }
    let why = match owner {
        Owner::Disowned(why) => why.clone(),
        Owner::NotYetKnown => "names a task that no run here follows".to_owned(),
        _ if candidates.is_empty() => "came while no run could own it".to_owned(),
        _ => format!("could belong to any of {} runs", candidates.len()),
    };
    let refusal = questions::refusal(method, &format!("The request {why}."));
    if hosted {
        session.finish_hosted(&context.request_id, refusal);
    } else {
        session.reply(&context.request_id, refusal);
    }
    let message = format!(
        "The server's request \"{headline}\" was refused, because it {why}. To be asked anyway, \
         have this server ask about ambiguous questions (--on-ambiguous ask)."
    );
    report(session, &candidates, RefusedQuestion { message, ambiguous: true });
}

fn suspects(session: &Session, owner: &Owner) -> Vec<RunId> {
    let runs =
        |candidates: &[(RunId, Scope)]| candidates.iter().map(|(run, _)| run.clone()).collect();
    match owner {
        Owner::Run(run, _) => vec![run.clone()],
        Owner::AnyOf(candidates) => runs(candidates),
        Owner::NotYetKnown | Owner::Disowned(_) => runs(&session.routes.lock().candidates()),
    }
}

fn report(session: &Session, runs: &[RunId], mut refused: RefusedQuestion) {
    refused.message = session.mask(&refused.message);
    for run in runs {
        session.listener.run(run, Notice::Refused(refused.clone()));
    }
    session.listener.server(ServerNotice::Problem(refused.message));
}
