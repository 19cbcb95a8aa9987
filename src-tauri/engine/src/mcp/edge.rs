//! rmcp's transport. It shows every frame to the session first, raw and in order, and hands rmcp
//! the replies untyped so that no field is dropped.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use rmcp::ErrorData;
use rmcp::model::{
    ClientConfig, ClientNotification, ClientRequest, ClientResult, CustomResult, ErrorCode,
    JsonRpcMessage, NumberOrString, ServerNotification, ServerRequest, ServerResult,
};
use rmcp::service::{self, RoleClient, RxJsonRpcMessage, Service, TxJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::link::{Inbound, Outgoing, Ticket, is_nameless_error, replies_to, rpc_error};
use super::request::Request;
use super::routes::{Purpose, Sender};
use super::{Session, inbound};
use crate::model::{Direction, Fault, Notice};

/// How long an abandoned call counts as a possible asker if the server ignores our ping.
const LONGEST_LINGERING: Duration = Duration::from_secs(5);

/// Travels with a request through rmcp.
#[derive(Clone)]
pub struct Envelope {
    pub ticket: Arc<Ticket>,
    pub headers: Vec<(String, String)>,
    pub sender: Sender,
}

#[derive(Debug, thiserror::Error)]
#[error("{}", .0.error)]
pub struct LinkFault(pub Fault);

pub struct Edge {
    session: Weak<Session>,
    inbound: mpsc::Receiver<Inbound>,
    closed: CancellationToken,
}

impl Edge {
    pub fn new(session: &Arc<Session>, inbound: mpsc::Receiver<Inbound>) -> Self {
        Self { session: Arc::downgrade(session), inbound, closed: session.closed.clone() }
    }
}

impl Transport<RoleClient> for Edge {
    type Error = LinkFault;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleClient>,
    ) -> impl Future<Output = Result<(), LinkFault>> + Send + 'static {
        let sending = self.session.upgrade().map(|session| outgoing(session, message));
        async move {
            match sending {
                Some(sending) => sending.await.map_err(LinkFault),
                None => Ok(()),
            }
        }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleClient>> {
        loop {
            let item = self.closed.run_until_cancelled(self.inbound.recv()).await??;
            let session = self.session.upgrade()?;
            match item {
                Inbound::Frame { body, stream } => {
                    if let Some(message) = incoming(&session, body, stream) {
                        return Some(message);
                    }
                }
                Inbound::Merged { token, count } => inbound::merged(&session, &token, count),
                Inbound::Marker(marker) => drop(marker),
                Inbound::Gap => session.lists_may_have_changed(),
                Inbound::Log(line) => session.log(None, line),
                Inbound::Closed(cause) => {
                    session.end(cause);
                    session.close();
                }
            }
        }
    }

    async fn close(&mut self) -> Result<(), LinkFault> {
        self.closed.cancel();
        Ok(())
    }
}

fn outgoing(
    session: Arc<Session>,
    message: TxJsonRpcMessage<RoleClient>,
) -> BoxFuture<'static, Result<(), Fault>> {
    let body = match message {
        JsonRpcMessage::Request(frame) => {
            let ClientRequest::CustomRequest(mut request) = frame.request else {
                unreachable!("every request is made by Session::begin");
            };
            let Some(Envelope { ticket, headers, sender }) = request.extensions.remove() else {
                unreachable!("Session::begin gives every request an envelope");
            };
            let id = session.wire_id(&frame.id);
            let run = sender.run.clone();
            let mut routes = session.routes.lock();
            let is_wanted = !ticket.is_abandoned();
            if is_wanted {
                routes.sent(id, sender);
            }
            drop(routes);
            let mut body = json!({ "jsonrpc": "2.0", "id": id, "method": request.method });
            body["params"] = request.params.unwrap_or_default();
            if let Some(run) = run.filter(|_| is_wanted) {
                session.tap(&run, Direction::Sent, &body);
            }
            return session.link.clone().send(Outgoing { body, headers, ticket }).boxed();
        }
        JsonRpcMessage::Notification(frame) => match frame.notification {
            ClientNotification::CancelledNotification(cancelled) => {
                let id = cancelled.params.request_id.map(|id| session.wire_id(&id));
                return cancel(session, id).boxed();
            }
            ClientNotification::CustomNotification(it) if it.params.is_none() => {
                json!({ "jsonrpc": "2.0", "method": it.method })
            }
            other => json!(TxJsonRpcMessage::<RoleClient>::notification(other)),
        },
        reply => json!(reply),
    };
    async move { session.send_briefly(Outgoing::plain(body)).await }.boxed()
}

async fn cancel(session: Arc<Session>, id: Option<i64>) -> Result<(), Fault> {
    let sender = id.and_then(|id| session.routes.lock().abandoned(id).cloned());
    let Some((id, sender)) = id.zip(sender) else { return Ok(()) };
    let frame = cancellation(id);
    if let Some(run) = &sender.run {
        session.tap(run, Direction::Sent, &frame.body);
    }
    let told = session.send_briefly(frame).await;
    // The reply to a ping comes after anything that the call asked before it was cancelled.
    let may_ask = !session.is_modern() && session.link.is_one_stream();
    if may_ask && told.is_ok() && session.routes.lock().is_lingering(id) {
        let ping =
            Request { purpose: Purpose::Barrier(id), ..Request::new("ping", json!({}), None) };
        tokio::time::timeout(LONGEST_LINGERING, session.ask(ping)).await.ok();
    }
    session.routes.lock().stop_lingering(id);
    told
}

pub fn cancellation(id: i64) -> Outgoing {
    let params = json!({ "requestId": id, "reason": "The client is no longer waiting." });
    Outgoing::plain(
        json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params }),
    )
}

/// Returns what is left for rmcp to handle.
fn incoming(
    session: &Arc<Session>,
    mut body: Value,
    stream: Option<i64>,
) -> Option<RxJsonRpcMessage<RoleClient>> {
    let nameless = || is_nameless_error(&body).then(|| stream.or_else(|| cause_of(session, &body)));
    let Some(id) = replies_to(&body).or_else(|| nameless()?) else {
        // Without its params, which no reply of rmcp's needs and which it may fail to read.
        let request = inbound::frame(session, body, stream)?;
        let bare = json!({ "jsonrpc": "2.0", "id": request["id"], "method": request["method"] });
        return serde_json::from_value(bare).ok();
    };
    session.subscription_ended(&id.into(), body["error"].is_object());
    inbound::reply(session, id, &body);
    let id = NumberOrString::Number(id.checked_sub(session.first_id())?);
    Some(match body.get("error").filter(|error| !error.is_null()) {
        Some(error) => {
            let read = rpc_error(error);
            let code = read.rpc_code.map_or(ErrorCode::INTERNAL_ERROR, ErrorCode);
            JsonRpcMessage::error(
                ErrorData::new(code, read.message, error.get("data").cloned()),
                Some(id),
            )
        }
        None => JsonRpcMessage::response(
            ServerResult::CustomResult(CustomResult(body["result"].take())),
            id,
        ),
    })
}

/// The request that an error with no id and no stream is for. Where that is in doubt, each run
/// that may be left waiting by it says so.
fn cause_of(session: &Session, frame: &Value) -> Option<i64> {
    let mut routes = session.routes.lock();
    let id = session.link.is_one_stream().then(|| routes.cause_of_nameless_error()).flatten();
    let in_doubt = if id.is_some() { Vec::new() } else { routes.candidates() };
    drop(routes);
    for (run, _) in in_doubt {
        let said = session.line(&rpc_error(&frame["error"]).message);
        let message = format!(
            "The server sent an error that names no request. If it was for this run, no reply will \
             come. It said: {said}"
        );
        session.listener.run(&run, Notice::Problem(message));
    }
    id
}

/// Serves the requests that concern no run.
pub struct Housekeeper;

impl Service<RoleClient> for Housekeeper {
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
