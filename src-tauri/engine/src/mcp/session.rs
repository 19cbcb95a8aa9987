//! One connection to a server, shared by every run that uses it. This is only the front: it puts
//! the parts together and hands each request to one of them.

use std::sync::{Arc, Weak};

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::caller::Caller;
use super::calls::{CallPlan, CallRound, Calls, Checks};
use super::connection::{HOUSEKEEPING, KeepOpen, OpenLink, silence};
use super::edge;
use super::facts::SessionFacts;
use super::handshake::Handshake;
use super::hosted::HostedTasks;
use super::inbound::Router;
use super::link::{Inbound, Outgoing};
use super::offers::Offers;
use super::relay::Relay;
use super::report::{ReportSink, ServerNotice, UnownedQuestion};
use super::requests::Requests;
use super::session_core::SessionCore;
use super::subscriptions::{ListSubscription, TaskSubscriptions};
use super::tasks::Tasks;
use super::tool_list::ToolList;
use crate::model::{
    Address, Call, CallReply, Direction, Error, Fault, Frame, Introduction, Json, KeeperId,
    KeptRun, ListedTask, Millis, Notice, PeerRequest, Response, RunId, SavedKeeper, Secrets,
    ServerStatus, SessionHandle, Target, Tool,
};

/// The code that the specification gives to a person's refusal of a sampling request.
const USER_REJECTED: i32 = -1;

/// Hears all that a session has to tell, in the order of the server's frames. It must not block.
/// A part's lock may be held meanwhile, so it may ask the session's state but must not
/// [release](Session::release) a run.
pub trait SessionListener: Send + Sync {
    fn run(&self, run: &RunId, notice: Notice);

    /// A frame of the run's that crossed the wire `age` ago.
    fn frame(&self, run: &RunId, age: Millis, frame: Frame);

    fn server(&self, notice: ServerNotice);

    /// The answer to a request for roots that is the server's own rather than a run's.
    fn roots(&self) -> BoxFuture<'static, Response>;

    /// Offers a question that no single run owns. Returns whether the person will be asked.
    fn offer(&self, session: Arc<Session>, question: UnownedQuestion) -> bool;
}

/// It lasts until it is closed or dropped, or the server ends it.
pub struct Session {
    core: Arc<SessionCore>,
    requests: Arc<Requests>,
    handshake: Handshake,
    tools: Arc<ToolList>,
    calls: Calls,
    tasks: Tasks,
    relay: Relay,
    hosted: Arc<HostedTasks>,
    task_subscriptions: Arc<TaskSubscriptions>,
    _keep_open: KeepOpen,
}

impl Session {
    /// Starts reading from the link. Nothing is sent before the [handshake](Self::handshake).
    pub(super) fn open(
        facts: SessionFacts,
        link: OpenLink,
        inbound: mpsc::Receiver<Inbound>,
        secrets: Secrets,
        listener: Arc<dyn SessionListener>,
        kept_runs: Vec<KeptRun>,
    ) -> Arc<Self> {
        Arc::new_cyclic(|session| {
            let sink = Arc::new(ListenerSink { listener, session: session.clone() });
            let earlier_tasks = Vec::from_iter(kept_runs.iter().flat_map(|run| run.hosted.clone()));
            let (core, keep_open) = SessionCore::new(facts, link, secrets, sink, kept_runs);
            let core = Arc::new(core);
            let requests = Arc::new(Requests::new(core.clone()));
            let tools = Arc::new(ToolList::new(requests.clone()));
            let hosted = Arc::new(HostedTasks::new(core.connection.clone()));
            for (id, answer) in earlier_tasks {
                hosted.restore(&id);
                answer.inspect(|answer| hosted.finish(&id, on_the_wire(answer)));
            }
            let list_subscription = Arc::new(ListSubscription::new(core.clone()));
            let task_subscriptions = Arc::new(TaskSubscriptions::new(requests.clone()));
            let router = Router::new(
                core.clone(),
                hosted.clone(),
                list_subscription.clone(),
                task_subscriptions.clone(),
            );
            edge::serve(&requests, Arc::new(router), inbound);
            Self {
                handshake: Handshake::new(requests.clone(), list_subscription),
                calls: Calls::new(requests.clone(), tools.clone()),
                tasks: Tasks::new(requests.clone(), task_subscriptions.clone()),
                relay: Relay::new(requests.clone(), tools.clone()),
                core,
                requests,
                tools,
                hosted,
                task_subscriptions,
                _keep_open: keep_open,
            }
        })
    }

    pub(super) fn handshake(&self) -> &Handshake {
        &self.handshake
    }

    #[cfg(test)]
    pub(super) fn core(&self) -> &Arc<SessionCore> {
        &self.core
    }

    /// Whether it can take new requests.
    pub fn is_open(&self) -> bool {
        self.core.connection.is_open()
    }

    pub fn is_process(&self) -> bool {
        self.core.connection.link().is_process()
    }

    /// Ends the process or the connection now, whoever still holds the session. Requests in flight
    /// fail, and the listener is not told.
    pub fn close(&self) {
        self.core.connection.close();
    }

    /// Lets the server free what it keeps for this session. Best effort.
    pub async fn leave(&self) {
        let connection = &self.core.connection;
        let Some(http) = connection.link().http() else { return };
        let deleted = timeout(HOUSEKEEPING, http.endpoint().delete_session()).await;
        if let Err(fault) = deleted.unwrap_or_else(|_| Err(Fault::broken(silence(HOUSEKEEPING)))) {
            connection.log_fault("deleting the session", &fault);
        }
    }

    /// Returns once all that had already arrived from the server has been reported to the listener
    /// or to its requester. It takes 50 ms at least, and 3 s at most if the server never pauses.
    pub async fn catch_up(&self) {
        self.core.connection.inbound().catch_up().await;
    }

    pub fn status(&self) -> ServerStatus {
        self.core.facts.status()
    }

    pub fn introduction(&self) -> Introduction {
        self.core.facts.introduction()
    }

    /// What to save in order to rejoin this session, if it lives on the server.
    pub fn handle(&self) -> Option<SessionHandle> {
        self.core.facts.handle()
    }

    pub fn was_rejoined(&self) -> bool {
        self.core.facts.first_id() > 0
    }

    pub fn keeper(&self) -> Option<&KeeperId> {
        self.core.connection.link().ledger().map(|ledger| ledger.keeper())
    }

    /// What to save in order to rejoin this session, if it is with a process.
    pub fn saved_keeper(&self, target: Target) -> Option<SavedKeeper> {
        self.core.facts.keeper(target)
    }

    /// How many requests await their reply.
    pub fn open_requests(&self) -> usize {
        self.core.routes.open_requests()
    }

    /// Takes new credentials without a new session. A process cannot, and keeps those it has.
    pub fn readdress(&self, address: Address, secrets: &Secrets) {
        self.conceal(secrets);
        let http = self.core.connection.link().http();
        if let (Some(http), Address::Url { url, headers }) = (http, address) {
            http.endpoint().readdress(url, headers);
        }
    }

    /// Keeps these out of everything that the session reports.
    pub fn conceal(&self, secrets: &Secrets) {
        self.core.masker.add(secrets);
    }

    /// Forgets a run. With `keep_task`, what its task asks is still reported as the run's.
    pub fn release(&self, run: &RunId, keep_task: bool) {
        self.task_subscriptions.release(run);
        for (id, _) in self.core.adopted.take_calls(|it| it == run) {
            self.core.routes.abandon(id);
            let cancelling = edge::cancel(self.requests.clone(), Some(id));
            let keep_open = self.core.connection.keep_open();
            tokio::spawn(cancelling.map(move |_| drop(keep_open)));
        }
        // The routes forget it first, or a frame that trails the run could bring the rest back.
        if !keep_task {
            self.core.routes.release(run);
        }
        self.core.recorder.release(run);
        self.core.logs.release(run);
    }

    pub async fn roots_changed(&self) {
        if !self.core.facts.is_modern()
            && let Err(fault) = self.requests.notify("notifications/roots/list_changed").await
        {
            self.core.connection.log_fault("telling of changed roots", &fault);
        }
    }

    /// Answers a request of the server's, which an earlier process of ours may have received.
    pub async fn respond(
        &self,
        caller: Option<&Caller>,
        peer: &PeerRequest,
        response: &Response,
    ) -> Result<(), Fault> {
        if peer.conversation != self.core.facts.conversation() {
            return Err(Fault::rejected(Error::unreachable("The session that asked has ended.")));
        }
        let answer = on_the_wire(response);
        if peer.hosted {
            self.hosted.finish(&peer.id, answer);
            return Ok(());
        }
        // An earlier host may have sent it, and died before it could save that.
        let ledger = self.core.connection.link().ledger();
        if ledger.is_some_and(|ledger| !ledger.awaits_answer(&peer.id.value())) {
            return Ok(());
        }
        let mut frame = Outgoing::reply(&peer.id, answer);
        if let Some(caller) = caller {
            frame.headers.clone_from(&caller.headers);
            self.core.recorder.record(&caller.run, Direction::Sent, &frame.body);
        }
        self.core.connection.send_one_way(frame).await
    }

    /// Asks the server, whatever is cached.
    pub async fn list_tools(&self, caller: Option<&Caller>) -> Result<Arc<[Tool]>, Fault> {
        self.tools.fresh(caller).await
    }

    pub async fn find_tool(&self, caller: &Caller, name: &str) -> Result<Option<Tool>, Fault> {
        self.calls.find_tool(caller, name).await
    }

    /// Checks a call without sending it.
    pub async fn plan(
        &self,
        caller: &Caller,
        call: &Call,
        checks: Checks,
    ) -> Result<CallPlan, Fault> {
        self.calls.plan(caller, call, checks).await
    }

    /// Sends the call, once. It has no limit of its own: drop it to cancel it. `None` if the reply
    /// has gone to the listener instead.
    pub async fn call(
        &self,
        caller: &Caller,
        plan: CallPlan,
        round: CallRound,
    ) -> Result<Option<CallReply>, Fault> {
        self.calls.send(caller, plan, round).await
    }

    /// `None` if the server keeps no list.
    pub async fn list_tasks(&self) -> Result<Option<Vec<ListedTask>>, Fault> {
        self.tasks.list().await
    }

    pub fn tasks(&self) -> &Tasks {
        &self.tasks
    }

    pub fn offers(&self) -> Offers {
        Offers(self.requests.clone())
    }

    pub async fn read_resource(&self, caller: &Caller, uri: &str) -> Result<Json, Fault> {
        self.relay.read_resource(caller, uri).await
    }

    /// `limit` is for a read, a prompt or a completion, which are the server's own work. Drop the
    /// future to cancel the request.
    pub async fn relay(
        &self,
        method: &str,
        params: &Json,
        limit: Option<Millis>,
    ) -> Result<Json, Fault> {
        self.relay.request(None, method, params, limit).await
    }
}

/// Gives the result to send, or the error object for a refusal.
fn on_the_wire(response: &Response) -> Result<Value, Value> {
    let rejected = || json!({ "code": USER_REJECTED, "message": "The user rejected the request." });
    response.result().map(Json::value).ok_or_else(rejected)
}

/// Passes the parts' reports to the listener, and adds the session to an unowned question.
struct ListenerSink {
    listener: Arc<dyn SessionListener>,
    session: Weak<Session>,
}

impl ReportSink for ListenerSink {
    fn run(&self, run: &RunId, notice: Notice) {
        self.listener.run(run, notice);
    }

    fn frame(&self, run: &RunId, age: Millis, frame: Frame) {
        self.listener.frame(run, age, frame);
    }

    fn server(&self, notice: ServerNotice) {
        self.listener.server(notice);
    }

    fn roots(&self) -> BoxFuture<'static, Response> {
        self.listener.roots()
    }

    fn offer(&self, question: UnownedQuestion) -> bool {
        self.session.upgrade().is_some_and(|session| self.listener.offer(session, question))
    }
}
