//! Which of the questions and holds to announce, and which announcements to take back.

use std::collections::BTreeSet;

use super::notice::Notice;
use crate::desktop::live::Need;
use crate::desktop::shell::PageRequest;

/// Needs beyond these share one notification, so that a flood does not fill the screen.
const MOST_APART: usize = 5;

/// What the person has been told of. A notification is never reused for another need, since it
/// could change between their reading it and their click.
#[derive(Default)]
pub struct Announced {
    known: BTreeSet<PageRequest>,
    /// Those with a notification of their own.
    apart: BTreeSet<PageRequest>,
    /// Those that share the one which opens the list.
    together: BTreeSet<PageRequest>,
}

impl Announced {
    /// Returns what the notifications to withdraw would open, and those to post after that.
    pub fn catch_up(
        &mut self,
        mut needs: Vec<Need<'_>>,
        is_seen: bool,
    ) -> (Vec<PageRequest>, Vec<Notice>) {
        let waiting: BTreeSet<_> = needs.iter().map(|need| need.request.clone()).collect();
        let mut stale: Vec<_> =
            self.apart.extract_if(.., |request| !waiting.contains(request)).collect();
        let had_shared = !self.together.is_empty();
        self.together.retain(|request| waiting.contains(request));
        needs.retain(|need| !is_seen && !self.known.contains(&need.request));
        self.known = waiting;

        let others = needs.split_off(needs.len().min(MOST_APART - self.apart.len()));
        self.apart.extend(needs.iter().map(|need| need.request.clone()));
        let mut fresh: Vec<_> = needs.into_iter().map(Notice::of_need).collect();
        if had_shared && (self.together.is_empty() || !others.is_empty()) {
            stale.push(PageRequest::ShowNeedsYou);
        }
        if !others.is_empty() {
            self.together.extend(others.into_iter().map(|need| need.request));
            fresh.push(Notice::of_more_needs(self.together.len()));
        }
        (stale, fresh)
    }
}
