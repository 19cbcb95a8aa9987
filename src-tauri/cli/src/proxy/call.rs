//! One `tools/call`: it becomes a run, which is followed until it ends or the agent gives up.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rmcp::ErrorData;
use serde_json::{Value, json};
use taskwatch_api::{
    AgentCall, Error, ErrorCode, Json, Outcome, Request, RunState, RunSummary, command, random_id,
    text_at,
};
use taskwatch_socket::CommandError;
use tokio::time::{MissedTickBehavior, interval};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::progress::Reporter;
use super::session::{News, NewsReceiver, Session};
use super::{RequestContext, edited, errors, shape};

/// How often a call whose work is kept looks for the next host. It starts none, since that would
/// undo the quit.
const HOST_CHECK: Duration = Duration::from_millis(500);

/// The calls under way. rmcp and the host both work side by side, and yet a call must not overtake
/// the cancel before it, or it would start a second task instead of joining the first.
#[derive(Default)]
pub struct Calls(Mutex<Vec<UnderWay>>);

struct UnderWay {
    /// rmcp sets it before it reads the next frame.
    cancelled: CancellationToken,
    ended: CancellationToken,
}

impl Calls {
    pub async fn make(
        &self,
        session: &Session,
        params: Value,
        context: &RequestContext,
        agent_gone: &CancellationToken,
    ) -> Result<Value, ErrorData> {
        let _under_way = self.take_turn(&context.ct).await;
        if context.ct.is_cancelled() || agent_gone.is_cancelled() {
            return Err(errors::abandoned());
        }
        let call = AgentCall {
            id: random_id(),
            session: session.id.clone(),
            tool: text_at(&params, "name").unwrap_or_default(),
            arguments: params.get("arguments").map_or_else(|| "{}".to_owned(), Value::to_string),
            meta: params.get("_meta").map(Json::of),
        };
        let news = session.listen();
        // The reply is awaited even after a cancel, since only it names the run.
        let run = match session.client.execute(command::AgentCall { call }).await {
            Ok(run) => run,
            Err(CommandError::Refused(error)) if error.code == ErrorCode::Refused => {
                return Ok(tool_error(&error));
            }
            Err(error) => return Err(errors::not_made(error)),
        };
        let id = run.id.clone();
        tokio::select! {
            biased;
            () = context.ct.cancelled() => drop(session.client.execute(command::AgentCancel { run: id }).await),
            () = agent_gone.cancelled() => {}
            followed = follow(session, run, news, Reporter::new(context)) => {
                return followed.unwrap_or_else(|error| Err(errors::outcome_unknown(&error, Some(&id))));
            }
        }
        Err(errors::abandoned())
    }

    /// Waits until the host has had every cancel so far. The call is under way until the guard drops.
    async fn take_turn(&self, cancelled: &CancellationToken) -> DropGuard {
        let ended = CancellationToken::new();
        let earlier: Vec<_> = {
            let mut calls = self.lock();
            calls.retain(|call| !call.ended.is_cancelled());
            let earlier = calls.iter().filter(|call| call.cancelled.is_cancelled());
            let earlier = earlier.map(|call| call.ended.clone()).collect();
            calls.push(UnderWay { cancelled: cancelled.clone(), ended: ended.clone() });
            earlier
        };
        let guard = ended.drop_guard();
        for call in earlier {
            call.cancelled().await;
        }
        guard
    }

    fn lock(&self) -> MutexGuard<'_, Vec<UnderWay>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Gives the agent's reply, and fails if the host cannot say what became of the run.
async fn follow(
    session: &Session,
    mut run: RunSummary,
    mut news: NewsReceiver,
    mut reporter: Reporter<'_>,
) -> Result<Result<Value, ErrorData>, Error> {
    let (mut checks, mut awaits_host) = (interval(HOST_CHECK), false);
    checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let outcome = loop {
        if let Some(outcome) = run.outcome.clone() {
            break outcome;
        }
        reporter.report(&run).await;
        tokio::select! {
            () = reporter.heartbeat_due(&run) => continue,
            _ = checks.tick(), if awaits_host => {}
            heard = news.next() => match heard {
                News::Update(update) => {
                    let copy = update.runs.iter().find(|it| it.id == run.id);
                    if let Some(newer) = copy.filter(|it| it.revision >= run.revision) {
                        run = newer.clone();
                    }
                    continue;
                }
                // A failed check for a host causes this news too, so acting on it would spin.
                News::NoHost if awaits_host => continue,
                News::Missed | News::NoHost => {}
            },
        }
        let found = session.ask_unless_kept(command::GetRun { run: run.id.clone() }).await?;
        awaits_host = found.is_none();
        run = found.map_or(run, |found| found.summary);
    };
    let Outcome { state, error, .. } = outcome;
    let reply = match (state, error) {
        (RunState::Completed, _) => {
            let result =
                ask_any_host(session, || command::GetResult { run: run.id.clone() }).await?;
            Ok(result.ok_or_else(|| Error::not_found("Its result has been deleted."))?.value())
        }
        (_, Some(error)) if error.code == ErrorCode::Refused => Ok(tool_error(&error)),
        (_, error) => Err(errors::of_run(&run, error)),
    };
    let Some(origin) = run.origin.as_ref().filter(|origin| origin.was_edited) else {
        return Ok(reply);
    };
    let detail = ask_any_host(session, || command::GetRun { run: run.id.clone() }).await?;
    Ok(match detail.call {
        Some(call) => edited::tell(reply, &origin.client, &call.arguments),
        None => reply,
    })
}

/// Waits for the next host if this one was quit with its work kept.
async fn ask_any_host<R: Request>(
    session: &Session,
    request: impl Fn() -> R,
) -> Result<R::Reply, Error> {
    loop {
        match session.ask_unless_kept(request()).await? {
            Some(reply) => return Ok(reply),
            None => tokio::time::sleep(HOST_CHECK).await,
        }
    }
}

/// A refusal goes as a tool's result, so that the model reads the reason and can try another way.
fn tool_error(refusal: &Error) -> Value {
    json!({ "content": [shape::text_block(refusal.message.clone())], "isError": true })
}
