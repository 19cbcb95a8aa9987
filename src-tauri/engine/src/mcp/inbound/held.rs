//! Frames that overtook the reply which creates their task, and wait for it.

use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::Instant;

use crate::mcp::link::Arrival;

const LONGEST_HOLD: Duration = Duration::from_secs(5);
const MOST_HELD: usize = 256;

/// A request or a notification of the server's.
pub struct ServerFrame {
    pub body: Value,
    /// Our request on whose response stream it came.
    pub stream: Option<i64>,
    /// After this it is handled even if its task is still unknown.
    pub held_until: Instant,
    pub arrival: Option<Arrival>,
}

impl ServerFrame {
    pub fn new(body: Value, stream: Option<i64>) -> Self {
        Self {
            body,
            stream,
            held_until: Instant::now() + LONGEST_HOLD,
            arrival: Arrival::current(),
        }
    }
}

/// The frames are kept in the order in which they came.
#[derive(Default)]
pub struct HeldFrames(Mutex<Vec<ServerFrame>>);

impl HeldFrames {
    pub fn can_hold(&self, frame: &ServerFrame) -> bool {
        Instant::now() < frame.held_until && self.0.lock().len() < MOST_HELD
    }

    pub fn hold(&self, frame: ServerFrame) {
        self.0.lock().push(frame);
    }

    pub fn take_all(&self) -> Vec<ServerFrame> {
        std::mem::take(&mut *self.0.lock())
    }

    /// Drops a request that the server has cancelled.
    pub fn forget(&self, id: &Value) {
        self.0.lock().retain(|frame| frame.body.get("id") != Some(id));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cancellation_drops_only_the_request_that_it_names() {
        let held = HeldFrames::default();
        let status = json!({ "method": "notifications/tasks/status" });
        held.hold(ServerFrame::new(status.clone(), None));
        held.hold(ServerFrame::new(json!({ "id": 1, "method": "elicitation/create" }), None));

        held.forget(&Value::Null);
        held.forget(&json!(1));

        assert_eq!(Vec::from_iter(held.take_all().into_iter().map(|it| it.body)), [status]);
    }
}
