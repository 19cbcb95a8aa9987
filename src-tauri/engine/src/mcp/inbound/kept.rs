//! What routing has to do only for a server that has a keeper. A call's reply goes to its run from
//! here, in its place among the server's lines, since the host that sent the call may be gone.

use serde_json::Value;

use crate::mcp::adopted::Label;
use crate::mcp::call_reply;
use crate::mcp::context::RequestContext;
use crate::mcp::link::{Arrival, error_of, rpc_error};
use crate::mcp::session_core::SessionCore;
use crate::model::{Fault, Json, Line, Notice, RunId};

pub fn arrive(core: &SessionCore, line: Line) -> Option<Arrival> {
    if line.waited_since.is_some() {
        core.adopted.reach_line(line.number, &core.routes);
    }
    Some(core.connection.link().ledger()?.arrive(line))
}

pub fn receipt(core: &SessionCore, label: &str) {
    let Some(((label, run), arrival)) = Label::read(label).zip(Arrival::current()) else { return };
    let Label::Call(id) = label else { return core.sink.run(&run, Notice::AnswersSent) };
    if let Line { number, waited_since: Some(_), .. } = arrival.line() {
        core.adopted.note_receipt(&run, id, *number, &core.routes);
    }
    core.sink.run(&run, Notice::Sent { id });
}

/// Has the keeper hold on to a request of the server's until it is answered or taken back.
pub fn note_request(core: &SessionCore, frame: &Value) {
    let Some(ledger) = core.connection.link().ledger() else { return };
    if frame["method"] == "notifications/cancelled" {
        ledger.answer(&frame["params"]["requestId"]);
    } else if frame["method"].is_string() && !frame["id"].is_null() {
        Arrival::current().inspect(|arrival| arrival.await_answer(&frame["id"]));
    }
}

/// Says whether we answer the question as a task. `None` unless an earlier host saved it with a run.
pub fn known_question(context: &RequestContext) -> Option<bool> {
    Arrival::current()?.line().waited_since?;
    context.session.adopted.known_question(&context.request_id)
}

pub fn replied(context: &RequestContext, run: &RunId, id: i64, frame: &Value) {
    let core = &context.session;
    if core.connection.link().is_process() {
        let refusal = |error| core.connection.note_fault(Fault::rejected(rpc_error(error)));
        let reply = error_of(frame).map(refusal).map_or(Ok(&frame["result"]), Err);
        core.sink.run(run, Notice::Replied { id, outcome: call_reply::read(context, reply) });
    }
}

/// An error is not passed on, since the run asks for the result again.
pub fn fetched(core: &SessionCore, run: &RunId, frame: &Value) {
    if error_of(frame).is_none() {
        core.sink.run(run, Notice::Fetched(Json::of(&frame["result"])));
    }
}

/// Nobody else waits for the calls of earlier hosts.
pub fn closed(core: &SessionCore) {
    core.adopted.reach_line(u64::MAX, &core.routes);
    for (id, run) in core.adopted.take_calls(|_| true) {
        let outcome = Err(Fault::broken(core.connection.why_ended()));
        core.sink.run(&run, Notice::Replied { id, outcome });
    }
}
