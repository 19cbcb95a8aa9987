//! Performs a run's effects on its server, and holds the run's lease. Each effect comes back as a
//! happening.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::{Judge, Services};
use crate::lifecycle::{Effect, Happening};
use crate::mcp::{CallPlan, CallRound, Caller, Checks, Session};
use crate::model::{
    CallReply, Declared, Error, Fault, FaultKind, Json, KeeperId, PeerRequest, Response, Result,
    Run, Secrets, Task, Tool,
};
use crate::servers::{Keyring, resolve_headers};
use crate::sessions::{Holder, Lease, Need, Sessions};

pub struct Effects {
    sessions: Sessions,
    keyring: Keyring,
    judge: Judge,
    caller: OnceCell<(Caller, Secrets)>,
    place: Mutex<Option<Place>>,
    plan: Mutex<Option<CallPlan>>,
    /// The run's keeper, until its slot has rejoined it or given it up.
    rejoining: Mutex<Option<KeeperId>>,
}

/// Where the run's work is.
struct Place {
    lease: Lease,
    holder: Holder,
    /// The connection that was last used, which is in the lease's slot.
    connection: Option<Arc<Session>>,
}

/// A connection, kept open for one request even if the run moves to another meanwhile.
struct InUse {
    connection: Arc<Session>,
    _lease: Lease,
}

impl Effects {
    pub(super) fn new(Services { sessions, keyring, judge, .. }: &Services) -> Arc<Self> {
        Arc::new(Self {
            sessions: sessions.clone(),
            keyring: keyring.clone(),
            judge: judge.clone(),
            caller: OnceCell::new(),
            place: Mutex::default(),
            plan: Mutex::default(),
            rejoining: Mutex::default(),
        })
    }

    /// Leases a session for a run that is to be live. Fails if its server is being removed.
    pub fn begin(&self, run: &Run) -> Result<()> {
        let holder = Holder::Run(run.id.clone());
        let lease = self.sessions.lease_for_run(run, holder.clone())?;
        // A task that is taken up again may be in a process that the settings have left behind.
        let is_at_home =
            run.task.is_some() && lease.slot().target().endpoint == run.target.endpoint;
        let connection = lease.slot().connection().filter(|it| is_at_home && it.is_process());
        *self.place.lock() = Some(Place { lease, holder, connection });
        Ok(())
    }

    pub fn begin_rejoining(&self, run: &Run, lease: Lease) {
        *self.rejoining.lock() = run.keeper().cloned();
        let holder = Holder::Run(run.id.clone());
        *self.place.lock() = Some(Place { lease, holder, connection: None });
    }

    /// Returns once the run has the connection that an earlier host made for it, or that is gone.
    pub async fn rejoined(&self) {
        let Some(keeper) = self.rejoining.lock().clone() else { return };
        let slot = self.place.lock().as_ref().map(|place| place.lease.slot().clone());
        let Some(slot) = slot else { return };
        slot.rejoined().await;
        if let Some(place) = self.place.lock().as_mut()
            && self.rejoining.lock().take().is_some()
        {
            place.connection = slot.connection().filter(|it| it.keeper() == Some(&keeper));
        }
    }

    /// The run has settled. Its lease lasts only for its final messages, or for a task that it left.
    pub fn settle(&self, run: &Run) {
        if let Some(place) = self.place.lock().as_mut().filter(|it| it.holder != Holder::Request) {
            self.sessions.keep_left_task(run, &place.lease);
            (place.lease, place.holder) = (place.lease.share(Holder::Request), Holder::Request);
        }
    }

    /// Lets go of the session, once nothing more is to be sent for the run.
    pub fn finish(&self, run: &Run) {
        let place = self.place.lock().take();
        if let Some(connection) = place.as_ref().and_then(|place| place.connection.as_ref()) {
            connection.release(&run.id, run.has_left_task());
        }
    }

    /// Returns once what the server has already sent has been passed on.
    pub async fn catch_up(&self) {
        self.rejoined().await;
        if let Some(last) = self.last_used() {
            last.connection.catch_up().await;
        }
    }

    pub async fn perform(&self, run: &Run, effect: Effect) -> Happening {
        self.rejoined().await;
        match effect {
            Effect::Judge => Happening::Judged(self.judge.rule_on(run, self.find_tool(run)).await),
            Effect::Prepare => Happening::Prepared(self.prepare(run).await),
            Effect::Call { answers, request_state } => {
                let replied = self.call(run, CallRound { answers, request_state }).await;
                replied.transpose().map_or(Happening::Tick, Happening::Replied)
            }
            Effect::Respond { peer, response } => {
                Happening::Delivered(self.respond(run, &peer, &response).await)
            }
            Effect::Poll => Happening::Polled(
                async {
                    let (used, caller, task) = self.reach_task(run).await?;
                    used.connection.tasks().poll(caller, task).await
                }
                .await,
            ),
            Effect::Fetch { replaces } => Happening::Fetched(
                async {
                    let (used, caller, task) = self.reach_task(run).await?;
                    used.connection.tasks().fetch(caller, task, replaces).await
                }
                .await,
            ),
            Effect::UpdateTask { answers } => Happening::Delivered(
                async {
                    let (used, caller, task) = self.reach_task(run).await?;
                    used.connection.tasks().update(caller, task, &answers).await
                }
                .await,
            ),
            Effect::CancelTask => Happening::CancelAnswered(
                async {
                    let (used, caller, task) = self.reach_task(run).await?;
                    used.connection.tasks().cancel(caller, task).await
                }
                .await,
            ),
        }
    }

    pub async fn read_resource(&self, run: &Run, uri: &str) -> Result<Json, Fault> {
        Lease::retry_if_gone(|| async {
            let (used, caller) = self.reach(run, Need::Now).await?;
            used.connection.read_resource(caller, uri).await
        })
        .await
    }

    async fn find_tool(&self, run: &Run) -> Result<Option<Tool>, Fault> {
        let call = run.call.as_ref().ok_or_else(|| missing("call"))?;
        Lease::retry_if_gone(|| async {
            let (used, caller) = self.reach(run, Need::Now).await?;
            used.connection.find_tool(caller, &call.tool).await
        })
        .await
    }

    async fn prepare(&self, run: &Run) -> Result<Declared, Fault> {
        let call = run.call.as_ref().ok_or_else(|| missing("call"))?;
        if run.origin.is_some() {
            self.sessions.of_run(run).map_err(Fault::unsent)?.require_fit_for_calls().await?;
        }
        let checks = if run.origin.is_some() { Checks::Servers } else { Checks::Ours };
        let plan = Lease::retry_if_gone(|| async {
            let (used, caller) = self.reach(run, Need::Now).await?;
            used.connection.plan(caller, call, checks).await
        });
        let plan = plan.await?;
        let declared = plan.declared.clone();
        *self.plan.lock() = Some(plan);
        Ok(declared)
    }

    /// The call goes only to the connection that it was planned for, since the plan fits that one.
    async fn call(&self, run: &Run, round: CallRound) -> Result<Option<CallReply>, Fault> {
        let plan = self.plan.lock().take();
        let (used, plan) = self.last_used().zip(plan).ok_or_else(|| missing("plan"))?;
        used.connection.call(&self.caller(run).await?.0, plan, round).await
    }

    async fn respond(
        &self,
        run: &Run,
        peer: &PeerRequest,
        response: &Response,
    ) -> Result<(), Fault> {
        let used = match self.last_used().filter(|last| last.connection.is_open()) {
            Some(last) => last,
            None => self.reach(run, Need::Routine).await?.0,
        };
        used.connection.respond(Some(&self.caller(run).await?.0), peer, response).await
    }

    async fn reach_task<'a>(
        &'a self,
        run: &'a Run,
    ) -> Result<(InUse, &'a Caller, &'a Task), Fault> {
        let task = run.task.as_ref().ok_or_else(|| missing("task"))?;
        let (used, caller) = self.reach(run, Need::Routine).await?;
        Ok((used, caller, task))
    }

    async fn reach(&self, run: &Run, need: Need) -> Result<(InUse, &Caller), Fault> {
        let (caller, secrets) = self.caller(run).await?;
        // The work lives in this process, whatever the settings have become since.
        let last = self.last_used();
        if let Some(last) = last.filter(|it| it.connection.is_open() && it.connection.is_process())
        {
            return Ok((last, caller));
        }
        loop {
            let lease = self.sessions.lease_for_run(run, Holder::Request).map_err(Fault::unsent)?;
            if lease.slot().target().endpoint != run.target.endpoint {
                let message = "The server's address has changed since this run began, and its task may be unknown there.";
                return Err(Fault::new(FaultKind::AddressChanged, Error::conflict(message)));
            }
            let connection = lease.connect(Some((caller, secrets)), need).await?;
            // If the settings changed meanwhile, no poll would come back to this connection.
            if connection.is_process() || !lease.slot().is_retired() {
                connection.conceal(secrets);
                self.move_to(run, &lease, &connection);
                return Ok((InUse { connection, _lease: lease }, caller));
            }
        }
    }

    fn move_to(&self, run: &Run, lease: &Lease, connection: &Arc<Session>) {
        let mut place = self.place.lock();
        let last = place.as_ref().and_then(|place| place.connection.clone());
        if last.as_ref().is_some_and(|last| Arc::ptr_eq(last, connection)) {
            return;
        }
        let holder = place.as_ref().map_or(Holder::Request, |place| place.holder.clone());
        let (lease, connection) = (lease.share(holder.clone()), Some(connection.clone()));
        let left = place.replace(Place { lease, holder, connection });
        drop(place);
        last.inspect(|last| last.release(&run.id, false));
        drop(left);
    }

    fn last_used(&self) -> Option<InUse> {
        let place = self.place.lock();
        let Place { lease, connection, .. } = place.as_ref()?;
        Some(InUse { connection: connection.clone()?, _lease: lease.share(Holder::Request) })
    }

    async fn caller(&self, run: &Run) -> Result<&(Caller, Secrets), Fault> {
        let resolve = || async {
            let (headers, secrets) =
                resolve_headers(run.options.headers.clone(), self.keyring.vault(&run.id)).await?;
            Ok((
                Caller { run: run.id.clone(), headers, timeout: run.options.limits.timeout },
                secrets,
            ))
        };
        self.caller.get_or_try_init(resolve).await.map_err(Fault::unsent)
    }
}

fn missing(what: &str) -> Fault {
    Fault::unsent(Error::internal(&format!("the run has no {what}")))
}
