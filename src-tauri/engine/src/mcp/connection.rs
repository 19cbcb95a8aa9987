//! Whether a session is open and why it ended, and the frames that it sends without a reply.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use serde_json::Value;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::facts::SessionFacts;
use super::link::{InboundQueue, Link, Outgoing, given_up};
use super::report::{LogThrottle, Masker, ReportSink, ServerNotice};
use super::routes::Routes;
use crate::model::{Error, Fault, FaultKind, Json, Millis};

/// The limit on every request that is not a tool's own work.
pub const HOUSEKEEPING: Duration = Duration::from_secs(30);

/// The connection closes when the last of these is dropped. The session holds one, and so does
/// each one-way frame on its way out, so that dropping a session cuts off no cancellation.
pub type KeepOpen = Arc<DropGuard>;

/// An open link, and the ends of it that are not the link's own.
pub struct OpenLink {
    pub link: Link,
    pub inbound: InboundQueue,
    /// The link ends when this fires.
    pub closed: CancellationToken,
}

/// *Ended* means that the server is done with the session, and *closed* that the link is cut.
/// Either can come without the other, and neither is ever undone.
pub struct Connection {
    open_link: OpenLink,
    keep_open: Weak<DropGuard>,
    ended: OnceLock<Error>,
    facts: Arc<SessionFacts>,
    routes: Arc<Routes>,
    masker: Arc<Masker>,
    logs: Arc<LogThrottle>,
    sink: Arc<dyn ReportSink>,
}

impl Connection {
    pub fn new(
        open_link: OpenLink,
        facts: Arc<SessionFacts>,
        routes: Arc<Routes>,
        masker: Arc<Masker>,
        logs: Arc<LogThrottle>,
        sink: Arc<dyn ReportSink>,
    ) -> (Self, KeepOpen) {
        let guard = Arc::new(open_link.closed.clone().drop_guard());
        let (keep_open, ended) = (Arc::downgrade(&guard), OnceLock::new());
        (Self { open_link, keep_open, ended, facts, routes, masker, logs, sink }, guard)
    }

    pub fn link(&self) -> &Link {
        &self.open_link.link
    }

    pub fn inbound(&self) -> &InboundQueue {
        &self.open_link.inbound
    }

    pub fn closed(&self) -> &CancellationToken {
        &self.open_link.closed
    }

    pub fn keep_open(&self) -> Option<KeepOpen> {
        self.keep_open.upgrade()
    }

    pub fn is_open(&self) -> bool {
        self.ended.get().is_none() && !self.closed().is_cancelled()
    }

    pub fn close(&self) {
        self.closed().cancel();
    }

    /// Takes no new requests. Those in flight still get their own replies or faults.
    pub fn end(&self, cause: Error) {
        let cause = self.masker.error(cause);
        self.logs.flush(&None);
        if self.ended.set(cause.clone()).is_ok() && self.facts.greeting().is_some() {
            // The cause's text is left out, since it quotes the server's stderr and address.
            tracing::info!(session = %self.facts.id(), "the server ended the session");
            self.sink
                .server(ServerNotice::Ended { conversation: self.facts.conversation(), cause });
        }
    }

    pub fn why_ended(&self) -> Error {
        self.ended.get().cloned().unwrap_or_else(given_up)
    }

    /// Masks a fault, and ends the session if the fault says that it is gone. Every fault of the
    /// link must pass through here on its way out.
    pub fn note_fault(&self, fault: Fault) -> Fault {
        if fault.kind == FaultKind::SessionGone {
            self.end(fault.error.clone());
        }
        Fault { error: self.masker.error(fault.error), ..fault }
    }

    /// Sends a notification, or a reply to the server.
    pub async fn send_one_way(&self, frame: Outgoing) -> Result<(), Fault> {
        self.routes.sent_one_way();
        let ticket = frame.ticket.clone();
        let sent = self.inbound().within(HOUSEKEEPING, self.link().clone().send(frame)).await;
        sent.unwrap_or_else(|| Err(ticket.fault(silence(HOUSEKEEPING))))
            .map_err(|fault| self.note_fault(fault))
    }

    /// Sends a reply that nobody waits to see delivered.
    pub fn reply_in_background(self: &Arc<Self>, id: &Json, reply: Result<Value, Value>) {
        let (connection, frame) = (self.clone(), Outgoing::reply(id, reply));
        let keep_open = self.keep_open();
        tokio::spawn(async move {
            if let Err(fault) = connection.send_one_way(frame).await {
                connection.log_fault("a reply to the server", &fault);
            }
            drop(keep_open);
        });
    }

    /// For a fault that nobody else hears of. Its text is left out, since it can quote the server.
    pub fn log_fault(&self, what: &str, fault: &Fault) {
        tracing::debug!(session = %self.facts.id(), kind = ?fault.kind, "{what} failed");
    }
}

pub fn silence(limit: Duration) -> Error {
    Error::unreachable(format!("The server did not answer within {}.", Millis::from(limit)))
}
