//! When a run needed the person. The rest of its time is its working time.

use super::{Millis, Period, Timestamp};

/// A picture could not tell more waits apart, so later ones only add to the total.
const MOST_PERIODS: usize = 16;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Waits {
    /// The length of all the waits that are over.
    pub total: Millis,
    /// The earliest waits that are over, up to [`MOST_PERIODS`].
    pub periods: Vec<Period>,
    /// The start of the wait that is going on.
    pub since: Option<Timestamp>,
}

impl Waits {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn note(&mut self, is_waiting: bool, at: Timestamp) {
        if is_waiting {
            self.since.get_or_insert(at);
        } else if let Some(from) = self.since.take().filter(|from| *from < at) {
            self.total = self.total + at.since(from);
            if self.periods.len() < MOST_PERIODS {
                self.periods.push(Period { from, to: at });
            }
        }
    }
}
