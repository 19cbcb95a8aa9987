//! When to ask again.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::model::{Fault, Millis, RunId};

const USUAL_POLL: Millis = Millis::seconds(1);
const FASTEST_POLL: Millis = Millis(100);
const SLOWEST_POLL: Millis = Millis::seconds(60);

const FIRST_BACKOFF: Millis = Millis(500);
const LONGEST_BACKOFF: Millis = Millis::seconds(30);
const LONGEST_RETRY_AFTER: Millis = Millis::seconds(3600);

pub fn poll_interval(suggested: Option<Millis>) -> Millis {
    suggested.unwrap_or(USUAL_POLL).clamp(FASTEST_POLL, SLOWEST_POLL)
}

/// When something may next be tried, by the steady clock. The default is at once.
#[derive(Debug, Clone, Copy, Default)]
pub struct Retry {
    pub at: Millis,
    pub failures: u32,
}

impl Retry {
    pub fn at(at: Millis) -> Self {
        Self { at, failures: 0 }
    }

    /// The jitter comes from the run's id, so that runs held by one outage do not all return at
    /// the same instant and the rules still need no source of randomness.
    pub fn back_off(&mut self, fault: &Fault, run: &RunId, now: Millis) {
        let ceiling = (FIRST_BACKOFF.0 << self.failures.min(16)).min(LONGEST_BACKOFF.0);
        let mut hasher = DefaultHasher::new();
        (run, self.failures).hash(&mut hasher);
        let jittered = Millis(ceiling - hasher.finish() % (ceiling / 2));
        let asked = fault.retry_after.unwrap_or_default().min(LONGEST_RETRY_AFTER);
        self.at = now + jittered.max(asked);
        self.failures = self.failures.saturating_add(1);
    }
}
