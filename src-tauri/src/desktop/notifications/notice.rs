//! What a notification says.

use serde_json::{Value, json};
use taskwatch_api::RunSummary;

use crate::desktop::live::{self, Need};
use crate::desktop::shell::PageRequest;

const LONGEST_BODY: usize = 200;
/// Of a burst, the command is told of this many runs.
const MOST_NAMED: usize = 20;

pub struct Notice {
    pub title: String,
    pub body: String,
    /// What a click opens.
    pub request: PageRequest,
    event: &'static str,
    /// How many runs or questions it stands for.
    count: usize,
    runs: Vec<Value>,
}

impl Notice {
    pub fn of_need(Need { title, text, request, run }: Need<'_>) -> Self {
        let (body, runs) = (live::plain(&text, LONGEST_BODY), Vec::from_iter(run.map(document)));
        Self { title, body, request, event: "needs_you", count: 1, runs }
    }

    pub fn of_more_needs(count: usize) -> Self {
        Self {
            title: format!("{count} more {} you", if count == 1 { "needs" } else { "need" }),
            body: "See Needs you in Taskwatch.".to_owned(),
            request: PageRequest::ShowNeedsYou,
            event: "needs_you",
            count,
            runs: Vec::new(),
        }
    }

    pub fn of_problems(runs: &[RunSummary]) -> Option<Self> {
        let mut notice = Self::of_first("went_wrong", runs)?;
        if runs.len() > 1 {
            let first = [notice.title, notice.body].into_iter().filter(|it| !it.is_empty());
            notice.body = live::plain(&first.collect::<Vec<_>>().join(": "), LONGEST_BODY);
            notice.title = format!("{} runs went wrong", runs.len());
            notice.request = PageRequest::ShowWentWrong;
        }
        Some(notice)
    }

    pub fn of_ends(runs: &[RunSummary]) -> Option<Self> {
        let mut notice = Self::of_first("ended", runs)?;
        if runs.len() > 1 {
            notice.title += &format!(" (and {} more)", runs.len() - 1);
        }
        Some(notice)
    }

    fn of_first(event: &'static str, runs: &[RunSummary]) -> Option<Self> {
        let run = runs.first()?;
        let remark = match run.refused_question {
            _ if run.may_have_taken_effect => " and may have taken effect",
            Some(_) if !run.went_wrong => ", but a question was refused",
            _ => "",
        };
        Some(Self {
            title: format!("{} {}{remark}", live::name(run), run.outcome.as_ref()?.verb()),
            body: live::plain(run.activity.as_deref().unwrap_or_default(), LONGEST_BODY),
            request: PageRequest::ShowRun { run: run.id.clone() },
            event,
            count: runs.len(),
            runs: runs.iter().take(MOST_NAMED).map(document).collect(),
        })
    }

    pub fn of_failed_command(cause: &str) -> Self {
        Self::of_ours("Your notification command failed", cause)
    }

    pub fn of_test() -> Self {
        Self::of_ours("A test from Taskwatch", "Notifications reach you this way.")
    }

    fn of_ours(title: &str, body: &str) -> Self {
        let (title, body) = (title.to_owned(), live::plain(body, LONGEST_BODY));
        let request = PageRequest::ShowNotificationSettings;
        Self { title, body, request, event: "test", count: 0, runs: Vec::new() }
    }

    /// What the person's command reads. Scripts rely on it, so keys may only be added.
    pub fn document(&self) -> Value {
        let input = match &self.request {
            PageRequest::ShowQuestion { input, .. } => Some(input),
            _ => None,
        };
        json!({
            "event": self.event,
            "title": self.title,
            "text": self.body,
            "count": self.count,
            "input": input,
            "runs": self.runs,
        })
    }
}

fn document(run: &RunSummary) -> Value {
    let agent = run.origin.as_ref().map(|it| json!({ "client": it.client, "folder": it.folder }));
    json!({ "id": run.id, "server": run.server, "tool": run.tool, "state": run.state, "agent": agent })
}
