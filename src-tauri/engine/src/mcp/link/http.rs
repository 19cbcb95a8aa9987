//! Streamable HTTP: a POST for each frame, and whatever comes back on it.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::endpoint::Endpoint;
use super::inbound::{Inbound, InboundQueue};
use super::outgoing::{Outgoing, given_up};
use super::response;
use super::rpc::{HEADER_MISMATCH, is_nameless_error, replies_to, rpc_error};
use super::streams::EventStreams;
use crate::mcp::oauth::Authorizer;
use crate::mcp::open_files::OpenFiles;
use crate::model::{Error, Fault, FaultKind};

/// How long a legacy stream stays open after its request is cancelled, in case the reply that
/// was on its way names a task.
const LATE_REPLY: Duration = Duration::from_secs(5);

pub struct Http {
    endpoint: Arc<Endpoint>,
    streams: EventStreams,
    inbound: InboundQueue,
    closed: CancellationToken,
}

impl Http {
    pub fn new(
        url: Url,
        headers: Vec<(String, String)>,
        authorizer: Arc<Authorizer>,
        inbound: InboundQueue,
        closed: CancellationToken,
    ) -> Result<Self, Error> {
        let endpoint = Arc::new(Endpoint::new(url, headers, authorizer)?);
        let streams = EventStreams::new(endpoint.clone(), inbound.clone(), closed.clone());
        Ok(Self { endpoint, streams, inbound, closed })
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Names this revision in every later request, and opens the server's standing stream.
    pub async fn speak_legacy(&self, version: String) {
        self.endpoint.set_legacy_version(version);
        if !self.endpoint.is_old_sse() {
            self.streams.open_standing().await;
        }
    }

    /// Returns the address that the old transport's stream names for messages.
    pub async fn open_old_stream(&self, headers: &[(String, String)]) -> Result<Url, Fault> {
        self.streams.open_old(headers).await
    }

    pub(super) async fn send(&self, frame: Outgoing) -> Result<(), Fault> {
        let ticket = &frame.ticket;
        let abandoned = async {
            ticket.abandoned().await;
            if self.endpoint.is_legacy() && !ticket.withdraw() {
                tokio::time::sleep(LATE_REPLY).await;
            }
        };
        let exchange = pin!(self.exchange(&frame));
        tokio::select! {
            biased;
            () = self.closed.cancelled() => Err(ticket.fault(given_up())),
            () = abandoned => Err(ticket.fault(given_up())),
            sent = self.inbound.reading(exchange) => sent,
        }
    }

    async fn exchange(&self, frame: &Outgoing) -> Result<(), Fault> {
        let method = frame.body["method"].as_str().unwrap_or_default();
        let _connection =
            OpenFiles::get().admit(method).await.map_err(|error| frame.ticket.fault(error))?;
        if method == "initialize" {
            // A refused `initialize` may have brought an id all the same.
            self.endpoint.set_session_id(None);
        }
        let body = frame.body.to_string();
        let response =
            self.endpoint.request(Method::POST, &frame.headers, Some((&body, &frame.ticket)));
        let response = response.await.map_err(|fault| match fault.error.rpc_code {
            // Only with a failing status is this the server's own check, which precedes the tool.
            Some(HEADER_MISMATCH) if method == "tools/call" => {
                Fault { kind: FaultKind::Outdated, ..fault }
            }
            _ => fault,
        })?;
        if self.endpoint.is_old_sse() {
            return Ok(());
        }
        if method == "initialize" {
            let id = response.headers().get(HEADER_SESSION_ID).and_then(|id| id.to_str().ok());
            self.endpoint.set_session_id(id.map(str::to_owned));
        }
        let Some(id) = frame.request_id() else { return Ok(()) };
        if response::is_event_stream(&response) {
            return self.streams.follow_reply(response, id, &frame.headers).await;
        }
        let mut replied = false;
        for body in response::json_frames(response).await? {
            replied |= replies_to(&body) == Some(id);
            if is_nameless_error(&body) {
                return Err(Fault::rejected(rpc_error(&body["error"])));
            }
            self.inbound.push(Inbound::Frame { body, stream: Some(id) }).await;
        }
        replied.then_some(()).ok_or_else(|| {
            Fault::broken(Error::protocol("The server's reply is for another request."))
        })
    }
}
