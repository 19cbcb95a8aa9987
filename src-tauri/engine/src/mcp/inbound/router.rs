//! Hands each inbound frame to its owner.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::Value;

use super::held::{HeldFrames, ServerFrame};
use super::{kept, question};
use crate::mcp::caller::run_of_token;
use crate::mcp::context::RequestContext;
use crate::mcp::hosted::HostedTasks;
use crate::mcp::link::{Arrival, Inbound, is_nameless_error, replies_to, rpc_error};
use crate::mcp::meta::Meta;
use crate::mcp::routes::{Owner, Purpose, SentFor};
use crate::mcp::session_core::SessionCore;
use crate::mcp::subscriptions::{ListSubscription, TaskSubscriptions};
use crate::mcp::{questions, task_report};
use crate::model::{
    Direction, Json, ListKind, LogLine, LogSource, Notice, Progress, RunId, TaskId, one_line,
    text_at,
};

/// One task feeds it, in the order of the server's frames, and it never waits. So whatever a frame
/// reveals is known before the next one is routed.
pub struct Router {
    core: Arc<SessionCore>,
    hosted: Arc<HostedTasks>,
    list_subscription: Arc<ListSubscription>,
    task_subscriptions: Arc<TaskSubscriptions>,
    held: HeldFrames,
}

/// A frame that is left for rmcp to handle.
pub enum ForRmcp {
    /// The reply to our request with this id.
    Reply { id: i64, body: Value },
    /// A request that concerns no run, such as a ping.
    Request(Value),
}

enum Routed {
    Done,
    /// It names a task that a reply on its way may reveal.
    TaskUnknown,
}

impl Router {
    pub fn new(
        core: Arc<SessionCore>,
        hosted: Arc<HostedTasks>,
        list_subscription: Arc<ListSubscription>,
        task_subscriptions: Arc<TaskSubscriptions>,
    ) -> Self {
        Self { core, hosted, list_subscription, task_subscriptions, held: HeldFrames::default() }
    }

    pub fn route(self: &Arc<Self>, item: Inbound, for_rmcp: &mut VecDeque<ForRmcp>) {
        let core = &self.core;
        match item {
            Inbound::Frame { body, stream } => for_rmcp.extend(self.frame(body, stream)),
            Inbound::Line(line, items) => Arrival::during(kept::arrive(core, line), || {
                items.into_iter().for_each(|item| self.route(item, for_rmcp));
            }),
            Inbound::Receipt(label) => kept::receipt(core, &label),
            Inbound::Merged { token, count } => {
                if let Some(run) = run_of_token(&token).filter(|run| core.routes.knows(run)) {
                    core.recorder.count_skipped(&run, count);
                    core.sink.run(&run, Notice::Merged(count));
                }
            }
            Inbound::Gap => core.lists.any_may_have_changed(),
            Inbound::Log(line) => core.logs.add(None, line),
            Inbound::Closed(cause) => {
                core.connection.end(cause);
                kept::closed(core);
                core.connection.close();
            }
            Inbound::Marker(marker) => {
                core.adopted.reach_line(u64::MAX, &core.routes);
                drop(marker);
            }
        }
    }

    fn frame(self: &Arc<Self>, body: Value, stream: Option<i64>) -> Option<ForRmcp> {
        let replied = match replies_to(&body) {
            None if is_nameless_error(&body) => stream.or_else(|| self.cause_of_error(&body)),
            replied => replied,
        };
        let Some(id) = replied else {
            kept::note_request(&self.core, &body);
            return self.unprompted(ServerFrame::new(body, stream)).map(ForRmcp::Request);
        };
        self.list_subscription.note_end(&id.into(), body["error"].is_object());
        self.reply(id, &body);
        Some(ForRmcp::Reply { id, body })
    }

    /// The request that an error with no id and no stream is for. Where that is in doubt, each run
    /// that may be left waiting by it is told so.
    fn cause_of_error(&self, frame: &Value) -> Option<i64> {
        let SessionCore { connection, routes, masker, sink, .. } = &*self.core;
        if connection.link().is_one_stream()
            && let Some(id) = routes.cause_of_nameless_error()
        {
            return Some(id);
        }
        for run in routes.candidates().run_ids() {
            let said = masker.line(&rpc_error(&frame["error"]).message);
            let message = format!(
                "The server sent an error that names no request. If it was for this run, no reply \
                 will come. It said: {said}"
            );
            sink.run(&run, Notice::Problem(message));
        }
        None
    }

    /// Looks at a reply before any later frame is routed, since it may reveal a task.
    fn reply(self: &Arc<Self>, id: i64, body: &Value) {
        let core = &self.core;
        let Some(SentFor { run: Some(run), purpose }) = core.routes.answered(id) else { return };
        let is_adopted = core.adopted.finish(id);
        if is_adopted {
            let method = if purpose == Purpose::Call { "tools/call" } else { "tasks/result" };
            core.recorder.expect_reply(&run, id, method);
        }
        core.recorder.record(&run, Direction::Received, body);
        // The run may end with this reply, and a flood's last lines belong before that.
        core.logs.flush(&Some(run.clone()));
        if is_adopted && purpose == Purpose::Fetch {
            kept::fetched(core, &run, body);
        }
        if purpose != Purpose::Call {
            return;
        }
        core.logs.flush(&None);
        let context = self.context(body, Meta::of(&body["result"], Some(id)));
        if let Some(Ok(report)) = task_report::created(&context, &body["result"]) {
            core.routes.follow(&run, &report.id);
            core.sink.run(&run, Notice::Task(report));
        }
        kept::replied(&context, &run, id, body);
        self.retry_held();
    }

    /// Routes a request or a notification. Gives it back if it is for rmcp to answer.
    fn unprompted(self: &Arc<Self>, frame: ServerFrame) -> Option<Value> {
        let (body, params) = (&frame.body, &frame.body["params"]);
        let context = self.context(body, Meta::of(params, frame.stream));
        let _span = context.span().entered();
        let routed = match (body["method"].as_str(), body["id"].is_null()) {
            (None, _) => {
                let shown = one_line(&self.core.masker.text(&body.to_string()), 500);
                let note = format!("The server sent a frame for no request: {shown}");
                self.core.logs.add(None, LogLine::plain(LogSource::Taskwatch, note));
                Routed::Done
            }
            (Some("notifications/tasks" | "notifications/tasks/status"), true) => {
                self.task_status(&context, &frame)
            }
            (Some(method), true) => {
                self.notification(&context, method, body);
                Routed::Done
            }
            (Some(method), false) if questions::is_question(method) => {
                self.question(&context, method, &frame)
            }
            (Some(method), false) if self.hosted.serve(&context, method, params) => Routed::Done,
            (Some(_), false) => return Some(frame.body),
        };
        if let Routed::TaskUnknown = routed {
            let (router, until) = (Arc::downgrade(self), frame.held_until);
            self.held.hold(frame);
            tokio::spawn(async move {
                tokio::time::sleep_until(until).await;
                router.upgrade().inspect(Self::retry_held);
            });
        }
        None
    }

    fn retry_held(self: &Arc<Self>) {
        for frame in self.held.take_all() {
            // A frame for rmcp is never held, so none comes back.
            Arrival::during(frame.arrival.clone(), || self.unprompted(frame));
        }
    }

    fn context(&self, body: &Value, meta: Meta) -> RequestContext {
        RequestContext { request_id: Json::of(&body["id"]), meta, session: self.core.clone() }
    }

    fn question(&self, context: &RequestContext, method: &str, frame: &ServerFrame) -> Routed {
        if let Some(is_hosted) = kept::known_question(context) {
            is_hosted.then(|| self.hosted.create(context));
            return Routed::Done;
        }
        let owner = self.core.routes.owner(&context.meta);
        if owner == Owner::NotYetKnown && self.held.can_hold(frame) {
            return Routed::TaskUnknown;
        }
        question::deliver(context, &self.hosted, method, &frame.body, owner);
        Routed::Done
    }

    fn task_status(&self, context: &RequestContext, frame: &ServerFrame) -> Routed {
        let params = &frame.body["params"];
        let task = TaskId(text_at(params, "taskId").unwrap_or_default());
        match (self.core.routes.task_owner(&task), task_report::read(context, params)) {
            (Owner::NotYetKnown, _) if self.held.can_hold(frame) => return Routed::TaskUnknown,
            (Owner::Run(run, _), Ok(report)) => {
                tell(context, &run, &frame.body, Notice::Task(report));
            }
            // The next poll shows whatever was wrong with it.
            _ => {}
        }
        Routed::Done
    }

    fn notification(&self, context: &RequestContext, method: &str, body: &Value) {
        let (core, params) = (&self.core, &body["params"]);
        match method {
            "notifications/progress" => progress(context, body),
            "notifications/message" => log(context, body),
            "notifications/subscriptions/acknowledged" => {
                let is_for_lists = self.list_subscription.note_acknowledgement(params);
                if !is_for_lists {
                    self.task_subscriptions.note_acknowledgement(params);
                }
            }
            "notifications/tools/list_changed" => core.lists.changed(ListKind::Tools),
            "notifications/resources/list_changed" => core.lists.changed(ListKind::Resources),
            "notifications/prompts/list_changed" => core.lists.changed(ListKind::Prompts),
            "notifications/cancelled" if core.facts.is_modern() => {
                self.list_subscription.note_end(&params["requestId"], false);
            }
            "notifications/cancelled" => {
                self.held.forget(&params["requestId"]);
                core.report_retracted(Json::of(&params["requestId"]));
            }
            _ => {}
        }
    }
}

fn tell(context: &RequestContext, run: &RunId, body: &Value, notice: Notice) {
    context.session.recorder.record(run, Direction::Received, body);
    context.session.sink.run(run, notice);
}

fn progress(context: &RequestContext, body: &Value) {
    let (session, params) = (&context.session, &body["params"]);
    let run = params["progressToken"].as_str().and_then(run_of_token);
    let (Some(run), Some(value)) = (run, params["progress"].as_f64()) else { return };
    if session.routes.knows(&run) {
        let message = params["message"].as_str().map(|text| session.masker.line(text));
        let progress = Progress { value, total: params["total"].as_f64(), message };
        tell(context, &run, body, Notice::Progress(progress));
    }
}

fn log(context: &RequestContext, body: &Value) {
    let (session, params) = (&context.session, &body["params"]);
    let text = text_at(params, "data").unwrap_or_else(|| params["data"].to_string());
    let (level, logger) = (text_at(params, "level"), text_at(params, "logger"));
    let line = LogLine { source: LogSource::Server, level, logger, text };
    match session.routes.owner(&context.meta).or_sole_candidate() {
        Owner::Run(run, _) => {
            session.recorder.record(&run, Direction::Received, body);
            session.logs.add(Some(run), line);
        }
        _ => session.logs.add(None, line),
    }
}
