//! Takes a legacy server's question to its run or to the person, or else refuses it.

use serde_json::{Value, json};
use taskwatch_shared::frames::UNREADABLE;

use crate::mcp::context::RequestContext;
use crate::mcp::hosted::HostedTasks;
use crate::mcp::questions;
use crate::mcp::report::{ServerNotice, UnownedQuestion};
use crate::mcp::routes::{Candidates, Owner};
use crate::model::{
    Direction, Error, Json, Notice, PeerRequest, Question, RefusedQuestion, RunId, one_line,
};

/// Either the question is reported to someone who will answer it, or it is answered here.
pub fn deliver(
    context: &RequestContext,
    hosted_tasks: &HostedTasks,
    method: &str,
    body: &Value,
    owner: Owner,
) {
    let (session, id, params) = (&context.session, &context.request_id, &body["params"]);
    let request = match body[UNREADABLE].as_str() {
        Some(why) => Err(Error::protocol(format!("The server's question cannot be read: {why}."))),
        None => questions::read(context, method, params),
    };
    let request = match request {
        Ok(request) => request,
        Err(error) => {
            session.connection.reply_in_background(id, questions::refusal(method, &error.message));
            let message = format!("A request was refused. {error}");
            let refused = RefusedQuestion { message, ambiguous: false };
            return report_refusal(context, &possible_runs(context, &owner), refused);
        }
    };
    if request.question == Question::Roots && matches!(owner, Owner::AnyOf(_)) {
        return give_servers_roots(context, &owner);
    }
    // We offer no task for roots, and a request for one that is not offered is an ordinary request.
    let hosted = params["task"].is_object() && request.question != Question::Roots;
    if hosted {
        hosted_tasks.create(context);
    }
    let peer = PeerRequest { id: id.clone(), conversation: session.facts.conversation(), hosted };
    let owner = owner.or_sole_candidate();
    if let Owner::Run(run, scope) = owner {
        session.recorder.record(&run, Direction::Received, body);
        return session.sink.run(&run, Notice::Asked { peer, scope, request });
    }

    let runs = possible_runs(context, &owner);
    let headline = one_line(request.question.headline(), 200);
    let is_of_read =
        runs.is_empty() && matches!(owner, Owner::AnyOf(Candidates { has_read: true, .. }));
    if session.sink.offer(UnownedQuestion { peer, request, candidates: runs.clone(), is_of_read }) {
        return;
    }
    let why = why_unowned(&owner);
    let refusal = questions::refusal(method, &format!("The request {why}."));
    if hosted {
        hosted_tasks.finish(id, refusal);
    } else {
        session.connection.reply_in_background(id, refusal);
    }
    let message = format!(
        "The server's request \"{headline}\" was refused, because it {why}. To be asked anyway, \
         have this server ask about ambiguous questions (--on-ambiguous ask)."
    );
    report_refusal(context, &runs, RefusedQuestion { message, ambiguous: true });
}

/// Answers in the background, since the folders are looked at first and the router never waits.
fn give_servers_roots(context: &RequestContext, owner: &Owner) {
    let (session, id) = (context.session.clone(), context.request_id.clone());
    let (roots, runs) = (session.sink.roots(), possible_runs(context, owner));
    tokio::spawn(async move {
        let response = roots.await;
        for run in runs {
            session.sink.run(&run, Notice::RootsGiven(response.clone()));
        }
        let roots = response.result().map_or_else(|| json!({ "roots": [] }), Json::value);
        session.connection.reply_in_background(&id, Ok(roots));
    });
}

/// Completes "The request …".
fn why_unowned(owner: &Owner) -> String {
    match owner {
        Owner::Run(..) => unreachable!("a run's question is not refused"),
        Owner::Disowned(why) => why.clone(),
        Owner::NotYetKnown => "names a task that no run here follows".to_owned(),
        Owner::AnyOf(Candidates { runs, has_read }) => match (runs.len(), has_read) {
            (0, false) => "came while no run could own it".to_owned(),
            (count, false) => format!("could belong to any of {count} runs"),
            (0, true) => "came during a request for a prompt or a resource".to_owned(),
            (_, true) => {
                "could belong to a run or to a request for a prompt or a resource".to_owned()
            }
        },
    }
}

fn possible_runs(context: &RequestContext, owner: &Owner) -> Vec<RunId> {
    match owner {
        Owner::Run(run, _) => vec![run.clone()],
        Owner::AnyOf(candidates) => candidates.run_ids(),
        Owner::NotYetKnown | Owner::Disowned(_) => context.session.routes.candidates().run_ids(),
    }
}

fn report_refusal(context: &RequestContext, runs: &[RunId], mut refused: RefusedQuestion) {
    let session = &context.session;
    refused.message = session.masker.text(&refused.message);
    for run in runs {
        session.sink.run(run, Notice::Refused(refused.clone()));
    }
    session.sink.server(ServerNotice::Problem(refused.message));
}
