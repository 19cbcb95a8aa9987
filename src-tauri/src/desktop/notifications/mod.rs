//! Tells the person when a run needs them or a long one ends, unless they are looking at the
//! window. It needs no window or display of its own.

#[cfg(target_os = "linux")]
mod freedesktop;
#[cfg(not(target_os = "linux"))]
mod native;

use std::collections::BTreeSet;
use std::time::Duration;

use taskwatch_api::{Interest, Millis, RunState, RunSummary};
use tokio::time::{sleep, timeout};

#[cfg(target_os = "linux")]
use freedesktop::Notifier;
#[cfg(not(target_os = "linux"))]
use native::Notifier;

use super::live::{self, Live, Need};
use super::shell::{PageRequest, Shell};

/// Whoever started a shorter run has probably not turned away.
const LONG_RUN: Millis = Millis::seconds(10);
/// Runs that end within this time share one notification.
const SPACING: Duration = Duration::from_secs(1);
const POSTING_LIMIT: Duration = Duration::from_secs(10);
const LONGEST_BODY: usize = 200;
/// Needs beyond these share one notification, so that a flood does not fill the screen.
const MOST_APART: usize = 5;

pub struct Notice {
    pub title: String,
    pub body: String,
    /// What a click opens.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux reports a click"))]
    pub request: PageRequest,
}

/// `window_opens` says that the person is about to see whatever is waiting already.
pub async fn keep_posting(shell: Shell, window_opens: bool) {
    let mut updates = shell.host.engine().subscribe(Interest::LiveRuns);
    let mut notifier = Notifier::new(shell.clone());
    let (mut live, mut announced) = (Live::default(), Announced::default());

    while let Some(update) = updates.next().await {
        let is_seen = shell.is_in_view() || (window_opens && update.number == 0);
        let ended = ending(&live.apply(update)).filter(|_| !is_seen);
        let (stale, fresh) = announced.catch_up(live.needs(), is_seen);
        let posting = async {
            for request in &stale {
                notifier.withdraw(request).await;
            }
            for notice in fresh.into_iter().chain(ended) {
                notifier.post(notice).await;
            }
        };
        if timeout(POSTING_LIMIT, posting).await.is_err() {
            tracing::debug!("the notification service did not answer");
        }
        sleep(SPACING).await;
    }
}

/// What the person has been told of. A notification is never reused for another need, since it
/// could change between their reading it and their click.
#[derive(Default)]
struct Announced {
    known: BTreeSet<PageRequest>,
    /// Those with a notification of their own.
    apart: BTreeSet<PageRequest>,
    /// Those that share the one which opens the list.
    together: BTreeSet<PageRequest>,
}

impl Announced {
    /// Returns what the notifications to withdraw would open, and those to post after that.
    fn catch_up(&mut self, mut needs: Vec<Need>, is_seen: bool) -> (Vec<PageRequest>, Vec<Notice>) {
        let waiting: BTreeSet<_> = needs.iter().map(|need| need.request.clone()).collect();
        let mut stale: Vec<_> =
            self.apart.extract_if(.., |request| !waiting.contains(request)).collect();
        let had_shared = !self.together.is_empty();
        self.together.retain(|request| waiting.contains(request));
        needs.retain(|need| !is_seen && !self.known.contains(&need.request));
        self.known = waiting;

        let others = needs.split_off(needs.len().min(MOST_APART - self.apart.len()));
        self.apart.extend(needs.iter().map(|need| need.request.clone()));
        let mut fresh: Vec<_> = needs.into_iter().map(Notice::of).collect();
        if had_shared && (self.together.is_empty() || !others.is_empty()) {
            stale.push(PageRequest::ShowNeedsYou);
        }
        if !others.is_empty() {
            self.together.extend(others.into_iter().map(|need| need.request));
            fresh.push(Notice::of_several(self.together.len()));
        }
        (stale, fresh)
    }
}

impl Notice {
    fn of(Need { title, text, request }: Need) -> Self {
        Self { title, body: live::plain(&text, LONGEST_BODY), request }
    }

    fn of_several(count: usize) -> Self {
        let title = format!("{count} more {} you", if count == 1 { "needs" } else { "need" });
        Self {
            title,
            body: "See Needs you in Taskwatch.".to_owned(),
            request: PageRequest::ShowNeedsYou,
        }
    }
}

fn ending(ended: &[RunSummary]) -> Option<Notice> {
    let mut notices = ended.iter().filter_map(|run| {
        let outcome = run.outcome.as_ref().filter(|it| it.at.since(run.created_at) >= LONG_RUN)?;
        let verb = match outcome.state {
            RunState::Completed if outcome.tool_error => "ended with an error",
            RunState::Completed if run.refused_question.is_some() => {
                "completed, but a question was refused"
            }
            RunState::Completed => "completed",
            RunState::Failed => "failed",
            RunState::Cancelled => "was cancelled",
            RunState::TimedOut => "timed out",
            RunState::Interrupted => "was interrupted",
            RunState::Lost => "was lost",
            _ => return None,
        };
        let said = run.activity.as_ref();
        let doubt = if run.may_have_taken_effect { " and may have taken effect" } else { "" };
        Some(Notice {
            title: format!("{} {verb}{doubt}", live::name(run)),
            body: said.map(|text| live::plain(text, LONGEST_BODY)).unwrap_or_default(),
            request: PageRequest::ShowRun { run: run.id.clone() },
        })
    });
    Some(with_others(notices.next()?, notices.count()))
}

fn with_others(mut notice: Notice, others: usize) -> Notice {
    if others > 0 {
        notice.title += &format!(" (and {others} more)");
    }
    notice
}
