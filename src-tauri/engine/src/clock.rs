//! The two clocks that the rules are told about.

use std::sync::Arc;
use std::time::Instant;

use crate::lifecycle::Now;
use crate::model::{Millis, Timestamp};

#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Now + Send + Sync>);

impl Clock {
    pub fn new(read: impl Fn() -> Now + Send + Sync + 'static) -> Self {
        Self(Arc::new(read))
    }

    pub fn system() -> Self {
        let origin = Instant::now();
        Self::new(move || Now {
            wall: Timestamp(chrono::Utc::now().timestamp_millis()),
            steady: origin.elapsed().into(),
        })
    }

    pub fn now(&self) -> Now {
        self.0()
    }

    pub fn wall(&self) -> Timestamp {
        self.now().wall
    }

    pub fn ago(&self, span: Millis) -> Timestamp {
        Timestamp(self.wall().0.saturating_sub_unsigned(span.0))
    }
}
