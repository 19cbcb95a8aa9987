//! The two clocks that the rules are told about.

use std::sync::Arc;
use std::time::Instant;

use crate::lifecycle::Now;
use crate::model::{Millis, Timestamp};

#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Now + Send + Sync>);

impl Clock {
    pub(crate) fn new(read: impl Fn() -> Now + Send + Sync + 'static) -> Self {
        Self(Arc::new(read))
    }

    pub fn system() -> Self {
        let origin = Instant::now();
        Self::new(move || Now {
            wall: Timestamp(chrono::Utc::now().timestamp_millis()),
            steady: origin.elapsed().into(),
        })
    }

    /// This clock as it will read that much later.
    pub fn ahead_by(self, span: Millis) -> Self {
        Self::new(move || {
            let now = self.now();
            Now { wall: now.wall + span, ..now }
        })
    }

    pub(crate) fn now(&self) -> Now {
        self.0()
    }

    pub(crate) fn wall(&self) -> Timestamp {
        self.now().wall
    }

    pub(crate) fn ago(&self, span: Millis) -> Timestamp {
        Timestamp(self.wall().0.saturating_sub_unsigned(span.0))
    }
}
