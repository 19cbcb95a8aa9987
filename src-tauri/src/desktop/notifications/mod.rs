//! Tells the person when a run needs them or a long one ends, unless they are looking at the
//! window. It needs no window or display of its own.

#[cfg(target_os = "linux")]
mod freedesktop;
#[cfg(not(target_os = "linux"))]
mod native;

use std::collections::BTreeMap;
use std::time::Duration;

use taskwatch_engine::model::{InputId, Millis, Question, RunId, RunState, RunSummary};
use tokio::time::{sleep, timeout};

#[cfg(target_os = "linux")]
use freedesktop::Notifier;
#[cfg(not(target_os = "linux"))]
use native::Notifier;

use super::live::{self, Live};
use super::shell::Shell;

/// Whoever started a shorter run has probably not turned away.
const LONG_RUN: Millis = Millis::seconds(10);
/// What happens within this time makes one notification.
const SPACING: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(10);
const LONGEST_BODY: usize = 200;

#[derive(Clone)]
pub struct Notice {
    pub title: String,
    pub body: String,
    /// What a click opens.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux reports a click"))]
    pub run: Option<RunId>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Answer(InputId),
    Hold(RunId),
}

/// `window_opens` says that the person is about to see whatever is waiting already.
pub async fn keep_posting(shell: Shell, window_opens: bool) {
    let mut updates = shell.host.engine().subscribe();
    let mut notifier = Notifier::new(shell.clone());
    let (mut live, mut known) = (Live::default(), BTreeMap::new());
    // One notification stands for all that is needed, and goes when nothing is.
    let mut standing = None;

    while let Some(update) = updates.next().await {
        let is_seen = shell.is_in_view() || (window_opens && update.number == 0);
        let ended = ending(&live.apply(update));
        let needs = needs(&live);
        let new = needs.iter().find(|(need, _)| !known.contains_key(*need));
        let asking = new.map(|(_, notice)| with_others(notice.clone(), needs.len() - 1));

        let posting = async {
            if let Some(posted) = standing.take_if(|_| needs.is_empty()) {
                notifier.withdraw(posted).await;
            }
            if let Some(notice) = asking.filter(|_| !is_seen) {
                standing = notifier.post(notice, standing).await;
            }
            if let Some(notice) = ended.filter(|_| !is_seen) {
                notifier.post(notice, None).await;
            }
        };
        timeout(PATIENCE, posting).await.ok();
        known = needs;
        sleep(SPACING).await;
    }
}

fn needs(live: &Live) -> BTreeMap<Need, Notice> {
    let notice = |who: String, what: &str, run| Notice {
        title: format!("{who} needs you"),
        body: live::plain(what, LONGEST_BODY),
        run,
    };
    let answers = live.inputs.values().map(|input| {
        let run = input.run.as_ref().and_then(|run| live.runs.get(run));
        let who = run.map_or_else(|| input.server.clone(), live::name);
        let call = run.filter(|_| matches!(input.question, Question::Call { .. }));
        let what = call.and_then(wish).unwrap_or_else(|| input.question.headline().to_owned());
        (Need::Answer(input.id.clone()), notice(who, &what, input.run.clone()))
    });
    let holds = live.runs.values().filter(|run| live::is_held_for_person(run)).filter_map(|run| {
        let held = notice(live::name(run), &run.hold.as_ref()?.message, Some(run.id.clone()));
        Some((Need::Hold(run.id.clone()), held))
    });
    answers.chain(holds).collect()
}

/// What the agent behind a held call wants.
fn wish(run: &RunSummary) -> Option<String> {
    let (client, arguments) = (&run.origin.as_ref()?.client, &run.arguments_preview);
    let arguments = if arguments.is_empty() { "no arguments" } else { arguments };
    Some(format!("{client} wants to call it with {arguments}"))
}

fn ending(ended: &[RunSummary]) -> Option<Notice> {
    let mut notices = ended.iter().filter_map(|run| {
        let outcome = run.outcome.as_ref().filter(|it| it.at.since(run.created_at) >= LONG_RUN)?;
        let verb = match outcome.state {
            RunState::Completed if outcome.tool_error => "ended with an error",
            RunState::Completed => "completed",
            RunState::Failed => "failed",
            RunState::Cancelled => "was cancelled",
            RunState::TimedOut => "timed out",
            RunState::Interrupted => "was interrupted",
            RunState::Lost => "was lost",
            _ => return None,
        };
        let said = outcome.error.as_ref().map(|error| &error.message).or(outcome.preview.as_ref());
        Some(Notice {
            title: format!("{} {verb}", live::name(run)),
            body: said.map(|text| live::plain(text, LONGEST_BODY)).unwrap_or_default(),
            run: Some(run.id.clone()),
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
