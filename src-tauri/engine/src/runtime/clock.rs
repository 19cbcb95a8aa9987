//! The two clocks that the rules are told about.

use std::sync::LazyLock;
use std::time::Instant;

use crate::lifecycle::Now;
use crate::model::Timestamp;

static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn wall() -> Timestamp {
    Timestamp(chrono::Utc::now().timestamp_millis())
}

pub fn now() -> Now {
    Now { wall: wall(), steady: ORIGIN.elapsed().into() }
}
