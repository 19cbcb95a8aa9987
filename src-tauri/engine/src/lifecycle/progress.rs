//! The run always shows its latest progress. The timeline gets as much of it as can be read.

use std::ops::Range;

use super::{Machine, Save};
use crate::model::{EventKind, Millis, Progress, Timestamp};

const WINDOW: Millis = Millis::seconds(1);
/// This many updates with a new message are recorded in a window. Those that only move the bar are
/// recorded once a window.
const MOST_PER_WINDOW: u32 = 20;
/// Once this many updates are recorded, only one more is in each long window.
const MOST_IN_SHORT_WINDOWS: u32 = 2000;
const LONG_WINDOW: Millis = Millis::seconds(30);

#[derive(Debug, Clone, Default)]
pub struct Thinning {
    /// This goes by the wall clock, since progress that waited in a keeper all comes in at once.
    window: Range<Timestamp>,
    recorded: u32,
    in_all: u32,
    held_back: u32,
    /// When the run's latest progress came.
    came_at: Option<Timestamp>,
}

impl Thinning {
    pub fn count_merged(&mut self, count: u32) {
        self.held_back = self.held_back.saturating_add(count);
    }
}

impl Machine {
    pub(super) fn progressed(&mut self, progress: Progress) {
        self.heard();
        self.rearm_timeout();
        let (window, most) = if self.progress.in_all < MOST_IN_SHORT_WINDOWS {
            (WINDOW, MOST_PER_WINDOW)
        } else {
            (LONG_WINDOW, 1)
        };
        if !self.progress.window.contains(&self.now.wall) {
            self.progress.window = self.now.wall..self.now.wall + window;
            self.progress.recorded = 0;
        }
        let last_message = self.run.progress.as_ref().and_then(|last| last.message.as_ref());
        let has_news = progress.message.as_ref() != last_message;
        let recorded = self.progress.recorded;

        self.run.progress = Some(progress);
        self.progress.came_at = Some(self.now.wall);
        self.step.save = self.step.save.max(Save::Soon);
        self.progress.count_merged(1);
        if recorded == 0 || (has_news && recorded < most) {
            self.progress.recorded += 1;
            self.progress.in_all = self.progress.in_all.saturating_add(1);
            self.record_held_back_progress();
        }
    }

    /// This runs before any other event is recorded too, so that the timeline keeps their order.
    pub(super) fn record_held_back_progress(&mut self) {
        let Some(merged) = std::mem::take(&mut self.progress.held_back).checked_sub(1) else {
            return;
        };
        if let Some(progress) = self.run.progress.clone() {
            let at = self.progress.came_at.unwrap_or(self.now.wall);
            self.record_at(at, EventKind::Progress { progress, merged });
        }
    }
}
