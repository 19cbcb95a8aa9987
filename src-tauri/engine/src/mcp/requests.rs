//! Our requests, which rmcp pairs with their replies. Dropping one unanswered abandons it: it is
//! never written if it has not been, and the server is told if it has.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rmcp::model::{
    ClientNotification, ClientRequest, CustomNotification, CustomRequest, NumberOrString,
    ServerResult,
};
use rmcp::service::{Peer, PeerRequestOptions, RequestHandle, RoleClient, ServiceError};
use serde_json::{Value, json};

use super::caller::Caller;
use super::connection::{HOUSEKEEPING, silence};
use super::context::RequestContext;
use super::link::{Ticket, rpc_error};
use super::meta::Meta;
use super::report::ServerNotice;
use super::routes::{Purpose, SentFor};
use super::session_core::SessionCore;
use super::{greeting, headers};
use crate::model::{Error, ErrorCode, Fault, FaultKind, Json, ServerStatus};

/// A failed write to a process is soon followed by its exit, which says far more.
const EXIT_WAIT: Duration = Duration::from_secs(2);

pub struct Request<'a> {
    pub method: &'static str,
    pub params: Value,
    pub caller: Option<&'a Caller>,
    pub purpose: Purpose,
    pub headers: Vec<(String, String)>,
    /// Whether to tell a modern server that we can follow a task.
    pub offers_tasks: bool,
}

impl<'a> Request<'a> {
    pub fn new(method: &'static str, params: Value, caller: Option<&'a Caller>) -> Self {
        let (purpose, headers) = (Purpose::Housekeeping, Vec::new());
        Self { method, params, caller, purpose, headers, offers_tasks: true }
    }
}

/// Travels with a request through rmcp to the edge.
#[derive(Clone)]
pub struct SendOptions {
    pub ticket: Arc<Ticket>,
    pub headers: Vec<(String, String)>,
    pub sent_for: SentFor,
}

/// Travels from the edge through rmcp to the requester.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.error)]
pub struct LinkFault(pub Fault);

pub struct Requests {
    core: Arc<SessionCore>,
    /// Set before the first request. rmcp makes it from the edge, which needs `Requests` itself.
    peer: OnceLock<Peer<RoleClient>>,
    /// The last request that ended could not reach the server.
    unreachable: AtomicBool,
}

/// A request that awaits its reply.
pub struct PendingRequest {
    id: i64,
    requests: Arc<Requests>,
    ticket: Arc<Ticket>,
    /// `None` once the reply or the fault has been taken.
    handle: Option<RequestHandle<RoleClient>>,
}

impl Requests {
    pub fn new(core: Arc<SessionCore>) -> Self {
        Self { core, peer: OnceLock::new(), unreachable: AtomicBool::new(false) }
    }

    pub fn set_peer(&self, peer: Peer<RoleClient>) {
        self.peer.get_or_init(|| peer);
    }

    pub fn core(&self) -> &Arc<SessionCore> {
        &self.core
    }

    /// Makes a request that the server must answer promptly.
    pub async fn ask(
        self: &Arc<Self>,
        request: Request<'_>,
    ) -> Result<(Value, RequestContext), Fault> {
        let own = request.caller.and_then(|caller| caller.timeout);
        self.ask_within(Some(own.map_or(HOUSEKEEPING, Duration::from)), request).await
    }

    pub async fn ask_within(
        self: &Arc<Self>,
        limit: Option<Duration>,
        request: Request<'_>,
    ) -> Result<(Value, RequestContext), Fault> {
        let exchange = async { self.begin(request).await?.reply().await };
        let Some(limit) = limit else { return exchange.await };
        let replied = self.core.connection.inbound().within(limit, exchange).await;
        replied.unwrap_or_else(|| Err(Fault::broken(silence(limit))))
    }

    pub async fn begin(self: &Arc<Self>, request: Request<'_>) -> Result<PendingRequest, Fault> {
        let Request { method, mut params, caller, purpose, headers: own, offers_tasks } = request;
        let mut headers = caller.map(|caller| caller.headers.clone()).unwrap_or_default();
        if self.core.facts.is_modern() || method == greeting::DISCOVER {
            greeting::introduce(&mut params["_meta"], offers_tasks);
            headers.extend(headers::standard(method, &params).into_iter().chain(own));
        }
        let ticket = Arc::<Ticket>::default();
        let owner = caller.filter(|_| purpose != Purpose::Refresh);
        let sent_for = SentFor { run: owner.map(|caller| caller.run.clone()), purpose };
        let mut request = CustomRequest::new(method, Some(params));
        request.extensions.insert(SendOptions { ticket: ticket.clone(), headers, sent_for });

        let options = PeerRequestOptions::no_options();
        let queued =
            self.peer()?.send_cancellable_request(ClientRequest::CustomRequest(request), options);
        let handle = queued.await.map_err(|error| self.fault_of(error, Some(&ticket)))?;
        let id = self.wire_id(&handle.id);
        Ok(PendingRequest { id, requests: self.clone(), ticket, handle: Some(handle) })
    }

    pub async fn notify(&self, method: &str) -> Result<(), Fault> {
        let notification =
            ClientNotification::CustomNotification(CustomNotification::new(method, None));
        let sent = self.peer()?.send_notification(notification).await;
        sent.map_err(|error| self.fault_of(error, None))
    }

    /// The id under which the server knows the request that rmcp gave this one.
    pub fn wire_id(&self, id: &NumberOrString) -> i64 {
        match id {
            NumberOrString::Number(number) => self.core.facts.first_id() + number,
            NumberOrString::String(_) => unreachable!("rmcp numbers its requests"),
        }
    }

    fn peer(&self) -> Result<&Peer<RoleClient>, Fault> {
        let connection = &self.core.connection;
        let peer = self.peer.get().filter(|_| connection.is_open());
        peer.ok_or_else(|| Fault::unsent(connection.why_ended()))
    }

    fn fault_of(&self, error: ServiceError, ticket: Option<&Ticket>) -> Fault {
        let connection = &self.core.connection;
        let cut_off = |error: Error| match ticket {
            Some(ticket) => ticket.fault(error),
            None => Fault::broken(error),
        };
        connection.note_fault(match error {
            ServiceError::McpError(error) => Fault::rejected(rpc_error(&json!(error))),
            ServiceError::TransportSend(failure) => match failure.error.downcast::<LinkFault>() {
                Ok(fault) => fault.0,
                Err(other) => cut_off(Error::unreachable(other.to_string())),
            },
            _ => cut_off(connection.why_ended()),
        })
    }

    /// HTTP has no connection to lose, so only a request's fate shows whether the server is there.
    fn note_outage(&self, outage: Option<&Error>) {
        let SessionCore { connection, facts, sink, lists, .. } = &*self.core;
        let changed =
            self.unreachable.swap(outage.is_some(), Ordering::Relaxed) != outage.is_some();
        if changed && connection.is_open() && facts.greeting().is_some() {
            let failed = |error: &Error| ServerStatus::Failed { message: error.message.clone() };
            sink.server(ServerNotice::Status(outage.map_or_else(|| facts.status(), failed)));
            if outage.is_none() {
                lists.any_may_have_changed();
            }
        }
    }
}

impl PendingRequest {
    /// The id under which the server knows the request.
    pub fn id(&self) -> i64 {
        self.id
    }

    pub fn context(&self, meta: Meta) -> RequestContext {
        let session = self.requests.core.clone();
        RequestContext { request_id: Json::of(&self.id.into()), meta, session }
    }

    /// Cancel-safe: it can be awaited again.
    pub async fn reply(&mut self) -> Result<(Value, RequestContext), Fault> {
        let (requests, core) = (&self.requests, &self.requests.core);
        let connection = &core.connection;
        let Some(handle) = &mut self.handle else {
            return Err(Fault::broken(connection.why_ended()));
        };
        let replied = (&mut handle.rx).await.unwrap_or(Err(ServiceError::TransportClosed));
        self.handle = None;
        core.routes.finish(self.id);
        match replied {
            Ok(ServerResult::CustomResult(result)) => {
                requests.note_outage(None);
                core.require_known_result_type(&result.0).map_err(Fault::rejected)?;
                let context = self.context(Meta::of(&result.0, Some(self.id)));
                Ok((result.0, context))
            }
            Ok(_) => unreachable!("the edge hands rmcp only raw results"),
            Err(error @ ServiceError::TransportSend(_)) if connection.link().is_process() => {
                let fault = requests.fault_of(error, Some(&self.ticket));
                if tokio::time::timeout(EXIT_WAIT, connection.closed().cancelled()).await.is_err() {
                    connection.end(fault.error.clone());
                    connection.close();
                }
                Err(Fault { error: connection.why_ended(), ..fault })
            }
            Err(error) => {
                let fault = requests.fault_of(error, Some(&self.ticket));
                match (fault.kind, fault.error.code) {
                    (FaultKind::Unsent, ErrorCode::Unreachable) => {
                        requests.note_outage(Some(&fault.error));
                    }
                    // A limit of our own kept it back, which says nothing about the server.
                    (FaultKind::Unsent, ErrorCode::NotSent) => {}
                    _ => requests.note_outage(None),
                }
                Err(fault)
            }
        }
    }
}

impl Drop for PendingRequest {
    fn drop(&mut self) {
        let Some(mut handle) = self.handle.take() else { return };
        let SessionCore { facts, routes, .. } = &*self.requests.core;
        // A modern server on HTTP takes the closing of the stream as the cancellation, and no
        // server may be told to cancel its handshake.
        let needs_telling =
            !self.ticket.withdraw() && facts.greeting().is_some() && !facts.is_modern_http();
        if needs_telling {
            routes.abandon(self.id);
        } else {
            routes.finish(self.id);
        }
        // A timeout is the one way to make rmcp free the request without waiting for the link.
        handle.options.timeout = Some(Duration::ZERO);
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(handle.await_response());
        }
    }
}
