//! A frame on its way to a server, and whether it can have got there.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::model::{Error, Fault, Json};

pub struct Outgoing {
    pub body: Value,
    pub headers: Vec<(String, String)>,
    pub ticket: Arc<Ticket>,
    /// A keeper gives it back as the frame's receipt, to this host or a later one.
    pub label: Option<String>,
}

impl Outgoing {
    pub fn plain(body: Value) -> Self {
        Self { body, headers: Vec::new(), ticket: Arc::default(), label: None }
    }

    /// The reply to a request of the server's: a result, or an error object.
    pub fn reply(id: &Json, reply: Result<Value, Value>) -> Self {
        Self::plain(match reply {
            Ok(result) => json!({ "jsonrpc": "2.0", "id": id.value(), "result": result }),
            Err(error) => json!({ "jsonrpc": "2.0", "id": id.value(), "error": error }),
        })
    }

    pub fn cancellation(id: i64) -> Self {
        let params = json!({ "requestId": id, "reason": "The client is no longer waiting." });
        Self::plain(
            json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params }),
        )
    }

    /// The id whose reply is awaited, if this is a request.
    pub(super) fn request_id(&self) -> Option<i64> {
        self.body.get("method").and(self.body["id"].as_i64())
    }
}

/// Settles the race between writing a frame and giving up on it: exactly one of them wins.
#[derive(Default)]
pub struct Ticket {
    state: AtomicU8,
    abandoned: CancellationToken,
}

impl Ticket {
    const QUEUED: u8 = 0;
    const WRITTEN: u8 = 1;
    const WITHDRAWN: u8 = 2;

    /// Whether the frame may be written, or written again after a redirect or a renewed token.
    pub(super) fn claim(&self) -> bool {
        !self.is_abandoned() && self.settle(Self::WRITTEN)
    }

    /// Gives up on the frame. Returns true if that was in time, and it will never be written.
    pub fn withdraw(&self) -> bool {
        let in_time = self.settle(Self::WITHDRAWN);
        self.abandoned.cancel();
        in_time
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned.is_cancelled()
    }

    pub(super) async fn abandoned(&self) {
        self.abandoned.cancelled().await;
    }

    fn settle(&self, wanted: u8) -> bool {
        match self.state.compare_exchange(Self::QUEUED, wanted, Ordering::SeqCst, Ordering::SeqCst)
        {
            Ok(_) => true,
            Err(state) => state == wanted,
        }
    }

    /// Gives up on a frame that got no reply. The fault says whether it can have been written.
    pub fn fault(&self, error: Error) -> Fault {
        if self.withdraw() { Fault::unsent(error) } else { Fault::broken(error) }
    }
}

pub fn given_up() -> Error {
    Error::unreachable("The connection to the server was closed.")
}
