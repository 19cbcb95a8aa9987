//! One request of ours. Dropping it unanswered abandons it: it is never written if it has not
//! been, and the server is told if it has.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{ClientRequest, CustomRequest, NumberOrString, ServerResult};
use rmcp::service::{PeerRequestOptions, RequestHandle, RoleClient, ServiceError};
use serde_json::{Value, json};

use super::context::{Meta, RequestContext};
use super::edge::{Envelope, LinkFault};
use super::link::{Link, Ticket, rpc_error};
use super::routes::{Purpose, Sender};
use super::session::{HOUSEKEEPING, silence};
use super::{Caller, Session, greeting, headers, probe};
use crate::model::{Error, ErrorCode, Fault, FaultKind, Json, one_line};

/// A failed write to a process is soon followed by its exit, which says far more.
const EXIT_NEWS: Duration = Duration::from_secs(2);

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

pub struct Pending {
    pub id: i64,
    session: Arc<Session>,
    ticket: Arc<Ticket>,
    handle: Option<RequestHandle<RoleClient>>,
}

impl Session {
    /// A request that the server must answer promptly.
    pub(super) async fn ask(
        self: &Arc<Self>,
        request: Request<'_>,
    ) -> Result<(Value, RequestContext), Fault> {
        let own = request.caller.and_then(|caller| caller.timeout);
        self.ask_within(Some(own.map_or(HOUSEKEEPING, Duration::from)), request).await
    }

    pub(super) async fn ask_within(
        self: &Arc<Self>,
        limit: Option<Duration>,
        request: Request<'_>,
    ) -> Result<(Value, RequestContext), Fault> {
        let exchange = async { self.begin(request).await?.reply().await };
        let Some(limit) = limit else { return exchange.await };
        self.queue
            .within(limit, exchange)
            .await
            .unwrap_or_else(|| Err(Fault::broken(silence(limit))))
    }

    /// A modern result says what it is, and one of a type that was not asked for is invalid.
    pub(super) fn require_result_type(
        &self,
        result: &Value,
        allowed: &[&str],
    ) -> Result<(), Error> {
        let kind = &result["resultType"];
        if !self.is_modern() || kind.is_null() || allowed.iter().any(|it| kind == it) {
            return Ok(());
        }
        Err(Error::protocol(format!(
            "The server answered with a result of the type {}, which MCP does not have here. The \
             request may have taken effect.",
            one_line(&self.mask(&kind.to_string()), 100)
        )))
    }

    pub(super) async fn begin(self: &Arc<Self>, request: Request<'_>) -> Result<Pending, Fault> {
        let Request { method, mut params, caller, purpose, headers: own, offers_tasks } = request;
        let mut headers = caller.map(|caller| caller.headers.clone()).unwrap_or_default();
        if self.is_modern() || method == probe::DISCOVER {
            greeting::introduce(&mut params["_meta"], offers_tasks);
            headers.extend(headers::standard(method, &params).into_iter().chain(own));
        }
        let ticket = Arc::<Ticket>::default();
        let owner = caller.filter(|_| purpose != Purpose::Refresh);
        let sender = Sender { run: owner.map(|caller| caller.run.clone()), purpose };
        let mut request = CustomRequest::new(method, Some(params));
        request.extensions.insert(Envelope { ticket: ticket.clone(), headers, sender });

        let options = PeerRequestOptions::no_options();
        let queued =
            self.peer()?.send_cancellable_request(ClientRequest::CustomRequest(request), options);
        let handle = queued.await.map_err(|error| self.fault_of(error, Some(&ticket)))?;
        let id = self.wire_id(&handle.id);
        Ok(Pending { id, session: self.clone(), ticket, handle: Some(handle) })
    }

    pub(super) fn wire_id(&self, id: &NumberOrString) -> i64 {
        match id {
            NumberOrString::Number(number) => self.first_id() + number,
            NumberOrString::String(_) => unreachable!("rmcp numbers its requests"),
        }
    }

    pub(super) fn fault_of(&self, error: ServiceError, ticket: Option<&Ticket>) -> Fault {
        let cut_off = |error: Error| match ticket {
            Some(ticket) => ticket.fault(error),
            None => Fault::broken(error),
        };
        self.weigh(match error {
            ServiceError::McpError(error) => Fault::rejected(rpc_error(&json!(error))),
            ServiceError::TransportSend(failure) => match failure.error.downcast::<LinkFault>() {
                Ok(fault) => fault.0,
                Err(other) => cut_off(Error::unreachable(other.to_string())),
            },
            _ => cut_off(self.why_ended()),
        })
    }

    /// Every fault passes through here on its way out.
    pub(super) fn weigh(&self, fault: Fault) -> Fault {
        if fault.kind == FaultKind::SessionGone {
            self.end(fault.error.clone());
        }
        Fault { error: self.mask_error(fault.error), ..fault }
    }
}

impl Pending {
    /// Cancel-safe: it can be awaited again.
    pub async fn reply(&mut self) -> Result<(Value, RequestContext), Fault> {
        let session = &self.session;
        let Some(handle) = &mut self.handle else { return Err(Fault::broken(session.why_ended())) };
        let outcome = (&mut handle.rx).await.unwrap_or(Err(ServiceError::TransportClosed));
        self.handle = None;
        session.routes.lock().finish(self.id);
        match outcome {
            Ok(ServerResult::CustomResult(result)) => {
                session.note_outage(None);
                let known = ["complete", "input_required", "task"];
                session.require_result_type(&result.0, &known).map_err(Fault::rejected)?;
                let meta = Meta::of(&result.0, Some(self.id));
                let request_id = Json::of(&self.id.into());
                Ok((result.0, RequestContext { request_id, meta, session: session.clone() }))
            }
            Ok(_) => unreachable!("the edge hands rmcp only raw results"),
            Err(error @ ServiceError::TransportSend(_))
                if matches!(session.link, Link::Pipe(_)) =>
            {
                let fault = session.fault_of(error, Some(&self.ticket));
                let exited =
                    tokio::time::timeout(EXIT_NEWS, session.closed.cancelled()).await.is_ok();
                if !exited {
                    session.end(fault.error.clone());
                    session.close();
                }
                Err(Fault { error: session.why_ended(), ..fault })
            }
            Err(error) => {
                let fault = session.fault_of(error, Some(&self.ticket));
                let is_outage =
                    fault.kind == FaultKind::Unsent && fault.error.code == ErrorCode::Unreachable;
                session.note_outage(Some(&fault.error).filter(|_| is_outage));
                Err(fault)
            }
        }
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        let Some(mut handle) = self.handle.take() else { return };
        let session = &self.session;
        // A modern server on HTTP takes the closing of the stream as the cancellation, and no
        // server may be told to cancel its handshake.
        let needs_telling = !self.ticket.withdraw()
            && session.greeting.get().is_some()
            && !(session.is_modern() && session.link.http().is_some());
        let mut routes = session.routes.lock();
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
