//! Gathers the failures that come close together, so that they make one notification.

use std::time::Duration;

use tokio::time::Instant;

/// A burst is over after this long with no failure.
const QUIET: Duration = Duration::from_secs(2);
/// Soon after a notification, the trouble is probably the same, and the next can wait for more of it.
const QUIET_AFTER_ANOTHER: Duration = Duration::from_secs(15);
const LONGEST: Duration = Duration::from_secs(60);

pub struct Burst<T> {
    items: Vec<T>,
    /// When its first item came, and its last.
    times: Option<(Instant, Instant)>,
    last_told: Option<Instant>,
}

impl<T> Default for Burst<T> {
    fn default() -> Self {
        Self { items: Vec::new(), times: None, last_told: None }
    }
}

impl<T> Burst<T> {
    pub fn add(&mut self, item: T, now: Instant) {
        self.items.push(item);
        self.times = Some((self.times.map_or(now, |(first, _)| first), now));
    }

    pub fn due(&self) -> Option<Instant> {
        let (first, last) = self.times?;
        let follows_another = self.last_told.is_some_and(|told| first < told + LONGEST);
        let quiet = if follows_another { QUIET_AFTER_ANOTHER } else { QUIET };
        Some((last + quiet).min(first + LONGEST))
    }

    /// Gives nothing until the burst is over.
    pub fn take(&mut self, now: Instant) -> Vec<T> {
        if self.due().is_none_or(|due| now < due) {
            return Vec::new();
        }
        self.times = None;
        std::mem::take(&mut self.items)
    }

    pub fn note_told(&mut self, now: Instant) {
        self.last_told = Some(now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For failures at these seconds, when each notification comes and how many it tells of.
    fn told(failures: &[u64]) -> Vec<(u64, usize)> {
        let (start, mut burst, mut told) = (Instant::now(), Burst::default(), Vec::new());
        for second in 0..400 {
            let now = start + Duration::from_secs(second);
            if failures.contains(&second) {
                burst.add((), now);
            }
            let count = burst.take(now).len();
            if count > 0 {
                burst.note_told(now);
                told.push((second, count));
            }
        }
        told
    }

    #[test]
    fn failures_close_together_are_one_and_lone_ones_are_prompt() {
        assert_eq!(told(&[0, 1, 2, 3, 100]), [(5, 4), (102, 1)]);
    }

    #[test]
    fn trouble_that_goes_on_is_told_of_once_a_minute() {
        let every_five_seconds: Vec<_> = (0..=130).step_by(5).collect();
        assert_eq!(told(&every_five_seconds), [(2, 1), (65, 13), (130, 13)]);
    }
}
