//! One connection to a server, shared by every run that uses it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{ClientNotification, CustomNotification};
use rmcp::service::{Peer, RoleClient, RunningService, serve_directly};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::edge::{Edge, Housekeeper};
use super::greeting::Greeting;
use super::hosted::HostedTasks;
use super::inbound::Early;
use super::link::{Inbound, InboundQueue, Link, Outgoing, given_up};
use super::listing::ToolCache;
use super::logs::Gate;
use super::routes::Routes;
use super::subscriptions::ListWatch;
use super::wire::Tap;
use super::{Caller, Listener, ServerNotice};
use crate::model::limits::LONGEST_LINE;
use crate::model::{
    Address, Conversation, Direction, Error, Fault, Json, PeerRequest, Response, RunId, Secrets,
    ServerStatus, SessionHandle, SessionId, TaskHome, random_id,
};

/// The limit on every request that is not a tool's own work.
pub const HOUSEKEEPING: Duration = Duration::from_secs(30);
/// Each rejoining of a session numbers its requests from a multiple of this.
pub const IDS_PER_JOIN: i64 = 1_000_000_000;
/// The code that the specification gives to a person's refusal of a sampling request.
const USER_REJECTED: i32 = -1;

pub struct Session {
    pub(super) id: SessionId,
    pub(super) link: Link,
    pub(super) queue: InboundQueue,
    pub(super) listener: Arc<dyn Listener>,
    pub(super) greeting: OnceLock<Greeting>,
    pub(super) routes: Mutex<Routes>,
    pub(super) early: Mutex<Vec<Early>>,
    pub(super) hosted: Mutex<HostedTasks>,
    pub(super) tools: ToolCache,
    pub(super) list_watch: Arc<ListWatch>,
    pub(super) log_gates: Mutex<HashMap<Option<RunId>, Gate>>,
    pub(super) taps: Mutex<HashMap<RunId, Tap>>,
    pub(super) subscriptions: Mutex<HashMap<RunId, AbortOnDropHandle<()>>>,
    /// The server was asked to push its tasks' status, and would not.
    pub(super) never_pushes: AtomicBool,
    pub(super) closed: CancellationToken,
    unreachable: AtomicBool,
    keeps_tasks: bool,
    rejoined: u32,
    /// Names the conversation where the server gives it no id.
    own_key: SessionId,
    secrets: Mutex<Secrets>,
    ended: OnceLock<Error>,
    service: OnceLock<RunningService<RoleClient, Housekeeper>>,
}

pub(super) struct Parts {
    pub id: SessionId,
    pub link: Link,
    pub queue: InboundQueue,
    pub inbound: mpsc::Receiver<Inbound>,
    pub listener: Arc<dyn Listener>,
    pub secrets: Secrets,
    pub keeps_tasks: bool,
    pub rejoined: u32,
    pub closed: CancellationToken,
}

impl Session {
    pub(super) fn open(parts: Parts) -> Arc<Self> {
        let session = Arc::new(Self {
            id: parts.id,
            link: parts.link,
            queue: parts.queue,
            listener: parts.listener,
            greeting: OnceLock::new(),
            routes: Mutex::default(),
            early: Mutex::default(),
            hosted: Mutex::default(),
            tools: ToolCache::default(),
            list_watch: Arc::default(),
            log_gates: Mutex::default(),
            taps: Mutex::default(),
            subscriptions: Mutex::default(),
            never_pushes: AtomicBool::new(false),
            closed: parts.closed,
            unreachable: AtomicBool::new(false),
            keeps_tasks: parts.keeps_tasks,
            rejoined: parts.rejoined,
            own_key: random_id(),
            secrets: Mutex::new(parts.secrets),
            ended: OnceLock::new(),
            service: OnceLock::new(),
        });
        let edge = Edge::new(&session, parts.inbound);
        session.service.get_or_init(|| serve_directly(Housekeeper, edge, None));
        session
    }

    /// Whether it can take new requests.
    pub fn is_open(&self) -> bool {
        self.ended.get().is_none() && !self.closed.is_cancelled()
    }

    pub fn is_process(&self) -> bool {
        self.link.http().is_none()
    }

    /// Ends the process or the connection now, whoever still holds the session. Requests in flight
    /// fail, and the listener is not told.
    pub fn close(&self) {
        self.closed.cancel();
    }

    pub fn status(&self) -> ServerStatus {
        match self.greeting.get() {
            Some(it) => ServerStatus::Connected {
                protocol: it.version.clone(),
                software: it.software(),
                capabilities: it.capability_names(),
            },
            None => ServerStatus::Connecting,
        }
    }

    /// What to save in order to rejoin this session, if it lives on the server.
    pub fn handle(&self) -> Option<SessionHandle> {
        Some(SessionHandle {
            id: self.link.http()?.session_id()?,
            greeting: Json::of(&self.greeting.get()?.raw),
            rejoined: self.rejoined,
        })
    }

    /// Takes new credentials without a new session. A process cannot, and keeps those it has.
    pub fn readdress(&self, address: Address, secrets: &Secrets) {
        self.conceal(secrets);
        if let (Some(http), Address::Url { url, headers }) = (self.link.http(), address) {
            http.readdress(url, headers);
        }
    }

    /// Keeps these out of everything that the session reports.
    pub fn conceal(&self, secrets: &Secrets) {
        self.secrets.lock().extend(secrets);
    }

    /// Forgets a run. With `keep_task`, what its task asks is still reported as the run's.
    pub fn release(&self, run: &RunId, keep_task: bool) {
        self.subscriptions.lock().remove(run);
        if !keep_task {
            self.routes.lock().release(run);
        }
        self.taps.lock().remove(run);
        let run = Some(run.clone());
        self.flush_log(&run);
        self.log_gates.lock().remove(&run);
    }

    /// Lets the server free what it keeps for this session. Best effort.
    pub async fn leave(&self) {
        if let Some(http) = self.link.http().filter(|http| http.session_id().is_some()) {
            tokio::time::timeout(HOUSEKEEPING, http.delete_session()).await.ok();
        }
    }

    /// Returns once all that had already arrived from the server has been reported to the listener
    /// or to its requester. It takes 50 ms at least, and 3 s at most if the server never pauses.
    pub async fn catch_up(&self) {
        self.queue.catch_up().await;
    }

    /// How many requests await their reply.
    pub fn open_requests(&self) -> usize {
        self.routes.lock().open_requests()
    }

    pub async fn roots_changed(&self) {
        if !self.is_modern() {
            self.notify("notifications/roots/list_changed", None).await.ok();
        }
    }

    /// Answers a request of the server's, which an earlier process of ours may have received.
    pub async fn respond(
        self: &Arc<Self>,
        caller: Option<&Caller>,
        peer: &PeerRequest,
        response: &Response,
    ) -> Result<(), Fault> {
        if peer.conversation != self.conversation() {
            return Err(Fault::rejected(Error::unreachable("The session that asked has ended.")));
        }
        let outcome = match response.result() {
            Some(result) => Ok(result.value()),
            None => {
                Err(json!({ "code": USER_REJECTED, "message": "The user rejected the request." }))
            }
        };
        if peer.hosted {
            self.finish_hosted(&peer.id, outcome);
            return Ok(());
        }
        let mut frame = reply_frame(&peer.id, outcome);
        if let Some(caller) = caller {
            frame.headers.clone_from(&caller.headers);
            self.tap(&caller.run, Direction::Sent, &frame.body);
        }
        self.send_briefly(frame).await
    }

    /// Replies in the background, for a reply that nobody waits to see delivered.
    pub(super) fn reply(self: &Arc<Self>, id: &Json, outcome: Result<Value, Value>) {
        let (session, frame) = (self.clone(), reply_frame(id, outcome));
        tokio::spawn(async move { session.send_briefly(frame).await });
    }

    pub(super) async fn send_briefly(&self, frame: Outgoing) -> Result<(), Fault> {
        self.routes.lock().sent_one_way();
        let ticket = frame.ticket.clone();
        let sent = self.queue.within(HOUSEKEEPING, self.link.clone().send(frame)).await;
        sent.unwrap_or_else(|| Err(ticket.fault(silence(HOUSEKEEPING))))
            .map_err(|fault| self.weigh(fault))
    }

    pub(super) async fn notify(&self, method: &str, params: Option<Value>) -> Result<(), Fault> {
        let notification =
            ClientNotification::CustomNotification(CustomNotification::new(method, params));
        let sent = self.peer()?.send_notification(notification).await;
        sent.map_err(|error| self.fault_of(error, None))
    }

    pub(super) fn peer(&self) -> Result<&Peer<RoleClient>, Fault> {
        let service = self.service.get().filter(|_| self.is_open());
        service.map(RunningService::peer).ok_or_else(|| Fault::unsent(self.why_ended()))
    }

    pub(super) fn first_id(&self) -> i64 {
        i64::from(self.rejoined) * IDS_PER_JOIN
    }

    pub(super) fn is_modern(&self) -> bool {
        self.greeting.get().is_some_and(|greeting| greeting.modern)
    }

    pub(super) fn capabilities(&self) -> &Value {
        self.greeting.get().map_or(&Value::Null, |greeting| &greeting.raw["capabilities"])
    }

    pub(super) fn conversation(&self) -> Conversation {
        match self.link.http().and_then(|http| http.session_id()) {
            Some(key) => Conversation { key, rejoinable: true },
            None => Conversation { key: self.own_key.0.clone(), rejoinable: false },
        }
    }

    pub(super) fn task_home(&self) -> TaskHome {
        match &self.link {
            link if link.is_one_stream() && !self.keeps_tasks => TaskHome::Process,
            Link::Http(http) if http.session_id().is_some() => TaskHome::Session,
            _ => TaskHome::Server,
        }
    }

    /// Takes no new requests. Those in flight still get their own outcomes.
    pub(super) fn end(&self, cause: Error) {
        let cause = self.mask_error(cause);
        self.flush_log(&None);
        if self.ended.set(cause.clone()).is_ok() && self.greeting.get().is_some() {
            self.listener.server(ServerNotice::Ended { conversation: self.conversation(), cause });
        }
    }

    /// HTTP has no connection to lose, so only a request's fate shows whether the server is there.
    pub(super) fn note_outage(&self, outage: Option<&Error>) {
        let changed =
            self.unreachable.swap(outage.is_some(), Ordering::Relaxed) != outage.is_some();
        if changed && self.is_open() && self.greeting.get().is_some() {
            let failed = |error: &Error| ServerStatus::Failed { message: error.message.clone() };
            self.listener
                .server(ServerNotice::Status(outage.map_or_else(|| self.status(), failed)));
            if outage.is_none() {
                self.lists_may_have_changed();
            }
        }
    }

    pub(super) fn why_ended(&self) -> Error {
        self.ended.get().cloned().unwrap_or_else(given_up)
    }

    /// A server's line as it is kept: masked, and cut if it is very long.
    pub(super) fn line(&self, text: &str) -> String {
        let mut text = self.mask(text);
        if text.len() > LONGEST_LINE {
            let (length, kept) = (text.len(), text.floor_char_boundary(LONGEST_LINE));
            text.replace_range(kept.., &format!("… ({} more bytes left out)", length - kept));
        }
        text
    }

    pub(super) fn mask(&self, text: &str) -> String {
        let masked = self.secrets.lock().mask(text);
        match self.link.http() {
            Some(http) => http.authorizer.mask(&masked),
            None => masked,
        }
    }

    pub(super) fn mask_error(&self, error: Error) -> Error {
        let detail = error.detail.as_deref().map(|detail| self.mask(detail));
        Error { message: self.mask(&error.message), detail, ..error }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.close();
    }
}

pub(super) fn silence(limit: Duration) -> Error {
    Error::unreachable(format!(
        "The server did not answer within {}.",
        crate::model::Millis::from(limit)
    ))
}

fn reply_frame(id: &Json, outcome: Result<Value, Value>) -> Outgoing {
    Outgoing::plain(match outcome {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id.value(), "result": result }),
        Err(error) => json!({ "jsonrpc": "2.0", "id": id.value(), "error": error }),
    })
}
