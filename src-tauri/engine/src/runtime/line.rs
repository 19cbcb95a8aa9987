//! A run's line to its server. Each effect goes out here and comes back as a happening.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::Hub;
use super::slot::Need;
use crate::lifecycle::{Effect, Happening};
use crate::mcp::{CallPlan, CallRound, Caller, Checks, Session};
use crate::model::{
    CallReply, Error, Fault, FaultKind, Json, PeerRequest, Response, Run, Secrets, Task,
};
use crate::servers::{Vault, resolve_headers};

pub struct Line {
    hub: Arc<Hub>,
    caller: OnceCell<(Caller, Secrets)>,
    /// The session last used. Holding it keeps its process alive when the settings change.
    session: Mutex<Option<Arc<Session>>>,
    plan: Mutex<Option<CallPlan>>,
}

impl Line {
    pub fn new(hub: Arc<Hub>) -> Arc<Self> {
        Arc::new(Self {
            hub,
            caller: OnceCell::new(),
            session: Mutex::default(),
            plan: Mutex::default(),
        })
    }

    pub fn session(&self) -> Option<Arc<Session>> {
        self.session.lock().clone()
    }

    pub async fn perform(&self, run: &Run, effect: Effect) -> Happening {
        match effect {
            Effect::Prepare => Happening::Prepared(self.prepare(run).await),
            Effect::Call { answers, request_state } => {
                Happening::Replied(self.call(run, CallRound { answers, request_state }).await)
            }
            Effect::Respond { peer, response } => {
                Happening::Delivered(self.respond(run, &peer, &response).await)
            }
            Effect::Poll => Happening::Polled(
                async {
                    let (session, caller, task) = self.reach_task(run).await?;
                    session.poll(caller, task).await
                }
                .await,
            ),
            Effect::Fetch { replaces } => Happening::Fetched(
                async {
                    let (session, caller, task) = self.reach_task(run).await?;
                    session.fetch(caller, task, replaces).await
                }
                .await,
            ),
            Effect::UpdateTask { answers } => Happening::Delivered(
                async {
                    let (session, caller, task) = self.reach_task(run).await?;
                    session.update(caller, task, &answers).await
                }
                .await,
            ),
            Effect::CancelTask => Happening::CancelAnswered(
                async {
                    let (session, caller, task) = self.reach_task(run).await?;
                    session.cancel(caller, task).await
                }
                .await,
            ),
        }
    }

    pub async fn read_resource(&self, run: &Run, uri: &str) -> Result<Json, Fault> {
        with_fresh_session(|| async {
            let (session, caller) = self.reach(run, Need::Now).await?;
            session.read_resource(caller, uri).await
        })
        .await
    }

    async fn prepare(&self, run: &Run) -> Result<Option<Json>, Fault> {
        let call = run.call.as_ref().ok_or_else(|| missing("call"))?;
        if run.origin.is_some() {
            self.hub.slot_of(run).await.map_err(Fault::unsent)?.require_fit_for_calls().await?;
        }
        let checks = if run.origin.is_some() { Checks::Servers } else { Checks::Ours };
        let plan = with_fresh_session(|| async {
            let (session, caller) = self.reach(run, Need::Now).await?;
            session.plan(caller, call, checks).await
        });
        let plan = plan.await?;
        let output_schema = plan.output_schema.clone();
        *self.plan.lock() = Some(plan);
        Ok(output_schema)
    }

    /// Only ever on the session that the call was planned for.
    async fn call(&self, run: &Run, round: CallRound) -> Result<CallReply, Fault> {
        let plan = self.plan.lock().take();
        let (session, plan) = self.session().zip(plan).ok_or_else(|| missing("plan"))?;
        session.call(&self.caller(run).await?.0, plan, round).await
    }

    async fn respond(
        &self,
        run: &Run,
        peer: &PeerRequest,
        response: &Response,
    ) -> Result<(), Fault> {
        let session = match self.session().filter(|session| session.is_open()) {
            Some(session) => session,
            None => self.reach(run, Need::Routine).await?.0,
        };
        session.respond(Some(&self.caller(run).await?.0), peer, response).await
    }

    async fn reach_task<'a>(
        &'a self,
        run: &'a Run,
    ) -> Result<(Arc<Session>, &'a Caller, &'a Task), Fault> {
        let task = run.task.as_ref().ok_or_else(|| missing("task"))?;
        let (session, caller) = self.reach(run, Need::Routine).await?;
        Ok((session, caller, task))
    }

    async fn reach(&self, run: &Run, need: Need) -> Result<(Arc<Session>, &Caller), Fault> {
        let (caller, secrets) = self.caller(run).await?;
        // The work lives in this process, whatever the settings have become since.
        if let Some(session) =
            self.session().filter(|session| session.is_open() && session.is_process())
        {
            return Ok((session, caller));
        }
        let session = loop {
            let slot = self.hub.slot_of(run).await.map_err(Fault::unsent)?;
            if slot.target().endpoint != run.target.endpoint {
                let message = "The server's address has changed since this run began, and its task may be unknown there.";
                return Err(Fault::new(FaultKind::AddressChanged, Error::conflict(message)));
            }
            let session = slot.connect(&self.hub, Some((caller, secrets)), need).await?;
            // If the settings changed meanwhile, no poll would come back to this session.
            if session.is_process() || !slot.is_retired() {
                break session;
            }
        };
        session.conceal(secrets);
        let last = self.session.lock().replace(session.clone());
        if let Some(last) = last.filter(|last| !Arc::ptr_eq(last, &session)) {
            last.release(&run.id, false);
        }
        Ok((session, caller))
    }

    async fn caller(&self, run: &Run) -> Result<&(Caller, Secrets), Fault> {
        let resolve = || async {
            let (headers, secrets) =
                resolve_headers(run.options.headers.clone(), Vault::of(&run.id)).await?;
            Ok((
                Caller { run: run.id.clone(), headers, timeout: run.options.limits.timeout },
                secrets,
            ))
        };
        self.caller.get_or_try_init(resolve).await.map_err(Fault::unsent)
    }
}

/// A saved session may turn out to be dead at its first use, and the next attempt opens a new one.
pub async fn with_fresh_session<T, F>(attempt: impl Fn() -> F) -> Result<T, Fault>
where
    F: Future<Output = Result<T, Fault>>,
{
    match attempt().await {
        Err(fault) if fault.kind == FaultKind::SessionGone => attempt().await,
        outcome => outcome,
    }
}

fn missing(what: &str) -> Fault {
    Fault::unsent(Error::internal(&format!("the run has no {what}")))
}
