//! rmcp's transport. It shows every frame to the router first, raw and in order, and hands rmcp
//! the replies untyped so that no field is dropped.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use rmcp::ErrorData;
use rmcp::model::{
    ClientConfig, ClientNotification, ClientRequest, ClientResult, CustomRequest, CustomResult,
    ErrorCode, JsonRpcMessage, NumberOrString, ServerNotification, ServerRequest, ServerResult,
};
use rmcp::service::{self, RoleClient, RxJsonRpcMessage, Service, TxJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::adopted::Label;
use super::inbound::{ForRmcp, Router};
use super::link::{Inbound, Outgoing, error_of, rpc_error};
use super::requests::{LinkFault, Request, Requests, SendOptions};
use super::routes::Purpose;
use super::session_core::SessionCore;
use crate::model::{Direction, Fault};

/// How long an abandoned request counts as a possible asker if the server ignores our ping.
const PING_WAIT: Duration = Duration::from_secs(5);

/// Runs rmcp over the session's link, until the connection closes.
pub fn serve(requests: &Arc<Requests>, router: Arc<Router>, inbound: mpsc::Receiver<Inbound>) {
    let core = requests.core().clone();
    let id = core.facts.id().clone();
    let edge = Edge { core, requests: requests.clone(), router, inbound, due: VecDeque::new() };
    let service = service::serve_directly(PingResponder, edge, None);
    requests.set_peer(service.peer().clone());
    tokio::spawn(async move {
        match service.waiting().await {
            Ok(_) => tracing::info!(session = %id, "the connection is closed"),
            Err(cause) => tracing::error!(session = %id, %cause, "the connection's task failed"),
        }
    });
}

struct Edge {
    core: Arc<SessionCore>,
    requests: Arc<Requests>,
    router: Arc<Router>,
    inbound: mpsc::Receiver<Inbound>,
    /// Frames that are routed and wait for rmcp, since one line can hold a batch of them.
    due: VecDeque<ForRmcp>,
}

type Sending = BoxFuture<'static, Result<(), Fault>>;

impl Transport<RoleClient> for Edge {
    type Error = LinkFault;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleClient>,
    ) -> impl Future<Output = Result<(), LinkFault>> + Send + 'static {
        let sending = match message {
            JsonRpcMessage::Request(frame) => match frame.request {
                ClientRequest::CustomRequest(request) => self.send_request(&frame.id, request),
                _ => unreachable!("every request is made by Requests::begin"),
            },
            JsonRpcMessage::Notification(frame) => self.send_notification(frame.notification),
            reply => self.send_one_way(json!(reply)),
        };
        async move { sending.await.map_err(LinkFault) }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleClient>> {
        loop {
            while let Some(frame) = self.due.pop_front() {
                if let Some(message) = self.message_of(frame) {
                    return Some(message);
                }
            }
            let closed = self.core.connection.closed();
            let item = closed.run_until_cancelled(self.inbound.recv()).await??;
            self.router.route(item, &mut self.due);
        }
    }

    async fn close(&mut self) -> Result<(), LinkFault> {
        self.core.connection.close();
        Ok(())
    }
}

impl Edge {
    fn send_request(&self, id: &NumberOrString, mut request: CustomRequest) -> Sending {
        let Some(SendOptions { ticket, headers, sent_for }) = request.extensions.remove() else {
            unreachable!("Requests::begin gives every request its options");
        };
        let (id, run) = (self.requests.wire_id(id), sent_for.run.clone());
        let label = Label::of(&request.method, id).zip(run.as_ref()).map(|(it, run)| it.write(run));
        let is_wanted = self.core.routes.open(id, sent_for, || ticket.is_abandoned());
        let mut body = json!({ "jsonrpc": "2.0", "id": id, "method": request.method });
        body["params"] = request.params.unwrap_or_default();
        if let Some(run) = run.filter(|_| is_wanted) {
            self.core.recorder.record(&run, Direction::Sent, &body);
        }
        self.core.connection.link().clone().send(Outgoing { body, headers, ticket, label }).boxed()
    }

    fn send_notification(&self, notification: ClientNotification) -> Sending {
        match notification {
            ClientNotification::CancelledNotification(cancelled) => {
                let id = cancelled.params.request_id.map(|id| self.requests.wire_id(&id));
                self.keeping_open(cancel(self.requests.clone(), id))
            }
            ClientNotification::CustomNotification(it) if it.params.is_none() => {
                self.send_one_way(json!({ "jsonrpc": "2.0", "method": it.method }))
            }
            other => self.send_one_way(json!(TxJsonRpcMessage::<RoleClient>::notification(other))),
        }
    }

    fn send_one_way(&self, body: Value) -> Sending {
        let connection = self.core.connection.clone();
        self.keeping_open(async move { connection.send_one_way(Outgoing::plain(body)).await })
    }

    fn keeping_open(
        &self,
        sending: impl Future<Output = Result<(), Fault>> + Send + 'static,
    ) -> Sending {
        let keep_open = self.core.connection.keep_open();
        sending.inspect(move |_| drop(keep_open)).boxed()
    }

    /// `None` for an id that rmcp cannot hold, and so could neither have sent nor answer.
    fn message_of(&self, frame: ForRmcp) -> Option<RxJsonRpcMessage<RoleClient>> {
        let (id, mut body) = match frame {
            ForRmcp::Reply { id, body } => (id, body),
            ForRmcp::Request(request) => {
                // No reply of rmcp's needs the params, and it may fail to read them.
                let (id, method) = (&request["id"], &request["method"]);
                let bare = json!({ "jsonrpc": "2.0", "id": id, "method": method });
                return serde_json::from_value(bare).ok();
            }
        };
        let id = NumberOrString::Number(id.checked_sub(self.core.facts.first_id())?);
        Some(match error_of(&body) {
            Some(error) => {
                let read = rpc_error(error);
                let code = read.rpc_code.map_or(ErrorCode::INTERNAL_ERROR, ErrorCode);
                let data = ErrorData::new(code, read.message, error.get("data").cloned());
                JsonRpcMessage::error(data, Some(id))
            }
            None => {
                let result = ServerResult::CustomResult(CustomResult(body["result"].take()));
                JsonRpcMessage::response(result, id)
            }
        })
    }
}

/// rmcp cancels every request that is dropped. The server is told only of those that it needs to
/// hear of, which are the ones that the routes hold as abandoned.
pub async fn cancel(requests: Arc<Requests>, id: Option<i64>) -> Result<(), Fault> {
    let SessionCore { connection, facts, routes, recorder, .. } = &**requests.core();
    let Some((id, sent_for)) = id.zip(id.and_then(|id| routes.abandoned(id))) else {
        return Ok(());
    };
    let frame = Outgoing::cancellation(id);
    if let Some(run) = &sent_for.run {
        recorder.record(run, Direction::Sent, &frame.body);
    }
    let told = connection.send_one_way(frame).await;
    // The reply to a ping comes after anything that the request asked before it was cancelled.
    let asks_unmarked = !facts.is_modern() && connection.link().is_one_stream();
    if asks_unmarked && told.is_ok() && routes.may_have_asked(id) {
        let ping =
            Request { purpose: Purpose::AfterCancel(id), ..Request::new("ping", json!({}), None) };
        if let Err(fault) = requests.ask_within(Some(PING_WAIT), ping).await {
            connection.log_fault("the ping after a cancellation", &fault);
        }
    }
    routes.asks_no_more(id);
    told
}

/// Answers the server's pings, and refuses every other request that the router has left over.
struct PingResponder;

impl Service<RoleClient> for PingResponder {
    async fn handle_request(
        &self,
        request: ServerRequest,
        _: service::RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        match request {
            ServerRequest::PingRequest(_) => Ok(ClientResult::empty(())),
            _ => Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "Method not found", None)),
        }
    }

    async fn handle_notification(
        &self,
        _: ServerNotification,
        _: service::NotificationContext<RoleClient>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    fn get_info(&self) -> ClientConfig {
        ClientConfig::default()
    }
}
