//! Tells the person when a run needs them, goes wrong, or ends after long. It does so on the desktop
//! unless they are looking, and through their own command wherever they are. It needs no window or
//! display of its own.

mod burst;
mod command;
#[cfg(target_os = "linux")]
mod freedesktop;
#[cfg(not(target_os = "linux"))]
pub mod native;
mod needs;
mod notice;
#[cfg(any(test, not(target_os = "linux")))]
mod sender;

use std::time::Duration;

use taskwatch_api::command::{GetLibrary, ListUnseen};
use taskwatch_api::{Interest, Millis, Notifications, Result, RunState, RunSummary};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use burst::Burst;
#[cfg(target_os = "linux")]
use freedesktop::Notifier;
#[cfg(not(target_os = "linux"))]
use native::Notifier;
use needs::Announced;
use notice::Notice;

use super::live::Live;
use super::shell::{PageRequest, Shell};

/// Runs that end within this time share one notification.
const SPACING: Duration = Duration::from_secs(1);
const POSTING_LIMIT: Duration = Duration::from_secs(10);
/// More than these pile up only behind a command that hangs.
const MOST_QUEUED: usize = 64;

/// `window_opens` says that the person is about to see whatever is waiting already.
pub async fn keep_posting(shell: Shell, window_opens: bool) {
    let mut updates = shell.host.engine().subscribe(Interest::LiveRuns);
    let (mut live, mut notifier) = (Live::default(), Notifier::new(shell.clone()));
    let (mut desktop, mut command) = (Outlet::default(), Outlet::default());
    let (queue, queued) = mpsc::channel(MOST_QUEUED);
    tokio::spawn(run_commands(shell.clone(), queued));

    loop {
        let due = desktop.problems.due().into_iter().chain(command.problems.due()).min();
        let (ended, is_first) = tokio::select! {
            update = updates.next() => match update {
                Some(update) => {
                    let is_first = update.number == 0;
                    (live.apply(update), is_first)
                }
                None => return,
            },
            () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => (Vec::new(), false),
        };
        let Ok(library) = shell.host.engine().request(GetLibrary {}).await else { return };
        let wanted = library.preferences.notifications;

        let news = command.hear(&live, &ended, &wanted, wanted.command.is_none());
        for (line, notice) in std::iter::repeat(&wanted.command).zip(command.notices(news)) {
            if line.clone().is_some_and(|line| queue.try_send((line, notice)).is_err()) {
                tracing::warn!("a notification was dropped, since its command is far behind");
            }
        }

        let is_muted = !wanted.on_desktop || shell.is_in_view() || (window_opens && is_first);
        let mut news = desktop.hear(&live, &ended, &wanted, is_muted);
        drop_watched(&shell, &mut news.problems).await;
        let posting = async {
            for request in std::mem::take(&mut news.stale) {
                notifier.withdraw(&request).await;
            }
            for notice in desktop.notices(news) {
                notifier.post(notice).await;
            }
        };
        if timeout(POSTING_LIMIT, posting).await.is_err() {
            tracing::debug!("the notification service did not answer");
        }
        sleep(SPACING).await;
    }
}

pub async fn try_command(line: &str) -> Result<()> {
    command::run(line, &Notice::of_test()).await
}

/// What one way of reaching the person has told them, and what it holds back.
#[derive(Default)]
struct Outlet {
    needs: Announced,
    problems: Burst<RunSummary>,
}

struct News {
    /// What the notifications that are out of date would open.
    stale: Vec<PageRequest>,
    needs: Vec<Notice>,
    problems: Vec<RunSummary>,
    ends: Vec<RunSummary>,
}

impl Outlet {
    /// What happens while it is muted is never told.
    fn hear(
        &mut self,
        live: &Live,
        ended: &[RunSummary],
        wanted: &Notifications,
        is_muted: bool,
    ) -> News {
        let (now, mut ends) = (Instant::now(), Vec::new());
        for run in ended.iter().filter(|run| !is_muted && is_wanted(run, wanted)) {
            match run.went_wrong {
                true => self.problems.add(run.clone(), now),
                false => ends.push(run.clone()),
            }
        }
        let (stale, needs) = self.needs.catch_up(live.needs(), is_muted || !wanted.needs);
        let problems = Some(self.problems.take(now)).filter(|_| !is_muted).unwrap_or_default();
        News { stale, needs, problems, ends }
    }

    fn notices(&mut self, News { needs, problems, ends, .. }: News) -> Vec<Notice> {
        let problems = Notice::of_problems(&problems);
        if problems.is_some() {
            self.problems.note_told(Instant::now());
        }
        needs.into_iter().chain(problems).chain(Notice::of_ends(&ends)).collect()
    }
}

fn is_wanted(run: &RunSummary, wanted: &Notifications) -> bool {
    match run.origin {
        Some(_) if run.went_wrong => wanted.agents_problems,
        None if run.went_wrong => wanted.problems,
        _ if run.state == RunState::HandedOff => false,
        _ => wanted.ends_after.is_some_and(|least| length(run) >= least),
    }
}

fn length(run: &RunSummary) -> Millis {
    run.outcome.as_ref().map(|outcome| outcome.at.since(run.created_at)).unwrap_or_default()
}

/// A terminal marks a failure that it shows as seen. That is believed of a short run alone.
async fn drop_watched(shell: &Shell, problems: &mut Vec<RunSummary>) {
    if !problems.is_empty()
        && let Ok(unseen) = shell.host.engine().request(ListUnseen {}).await
    {
        problems
            .retain(|run| length(run) >= Notifications::LONG_RUN || unseen.runs.contains(&run.id));
    }
}

/// One at a time, so that they arrive in order. Of failures in a row, the first is shown.
async fn run_commands(shell: Shell, mut queued: mpsc::Receiver<(String, Notice)>) {
    let (mut notifier, mut was_failing) = (Notifier::new(shell), false);
    while let Some((line, notice)) = queued.recv().await {
        let failure = command::run(&line, &notice).await.err();
        if let Some(error) = &failure {
            // What the command said may hold its token, and so stays out of the log.
            tracing::warn!("the notification command failed");
            let posting = notifier.post(Notice::of_failed_command(&error.message));
            if !was_failing && timeout(POSTING_LIMIT, posting).await.is_err() {
                tracing::debug!("the notification service did not answer");
            }
        }
        was_failing = failure.is_some();
    }
}
