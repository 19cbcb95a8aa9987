//! The live runs and open inputs, kept up from the change feed for the tray and notifications.

use std::collections::{BTreeMap, VecDeque};

use taskwatch_api::{InputId, InputView, Question, RunId, RunSummary, Timestamp, Update, one_line};

use super::shell::PageRequest;

const LONGEST_NAME: usize = 60;
const REMEMBERED_ENDS: usize = 256;

#[derive(Default)]
pub struct Live {
    pub runs: BTreeMap<RunId, RunSummary>,
    pub inputs: BTreeMap<InputId, InputView>,
    /// A run that has ended comes again if it hears more, such as a late reply.
    latest_ends: VecDeque<(RunId, Timestamp)>,
}

/// A question or a hold, in words that tell it from the others, and the click that leads to it.
pub struct Need<'a> {
    pub title: String,
    /// As the server or the agent put it.
    pub text: String,
    pub request: PageRequest,
    pub run: Option<&'a RunSummary>,
}

impl Live {
    /// Returns the runs that have ended.
    pub fn apply(&mut self, update: Update) -> Vec<RunSummary> {
        if update.number == 0 {
            *self = Self::default();
        }
        self.inputs.extend(update.opened.into_iter().map(|input| (input.id.clone(), input)));
        for closed in &update.closed {
            self.inputs.remove(&closed.id);
        }
        let (live, ended): (Vec<_>, Vec<_>) =
            update.runs.into_iter().partition(|run| run.state.is_live());
        self.runs.extend(live.into_iter().map(|run| (run.id.clone(), run)));
        ended.into_iter().filter(|run| self.note_end(run)).collect()
    }

    /// Says whether it is news.
    fn note_end(&mut self, run: &RunSummary) -> bool {
        let end = (run.id.clone(), run.outcome.as_ref().map(|it| it.at).unwrap_or_default());
        let is_news = self.runs.remove(&run.id).is_some() || !self.latest_ends.contains(&end);
        self.latest_ends.push_front(end);
        self.latest_ends.truncate(REMEMBERED_ENDS);
        is_news
    }

    /// All that waits for the person: the questions, oldest first, and then the holds.
    pub fn needs(&self) -> Vec<Need<'_>> {
        let mut inputs: Vec<_> = self.inputs.values().collect();
        inputs.sort_by_key(|input| input.asked_at);
        let holds = self.runs.values().filter_map(|run| {
            let hold = run.hold.as_ref().filter(|hold| hold.reason.needs_person())?;
            let request = PageRequest::ShowRun { run: run.id.clone() };
            Some(Need::new(&name(run), hold.message.clone(), request, Some(run)))
        });
        inputs.into_iter().map(|input| self.question(input)).chain(holds).collect()
    }

    fn question(&self, input: &InputView) -> Need<'_> {
        let run = input.run.as_ref().and_then(|run| self.runs.get(run));
        let who = run.map_or_else(|| plain(&input.server, LONGEST_NAME), name);
        let call = run.filter(|_| matches!(input.question, Question::Call { .. }));
        let text = call.and_then(held_call).unwrap_or_else(|| input.headline.clone());
        Need::new(
            &who,
            text,
            PageRequest::ShowQuestion { input: input.id.clone(), run: input.run.clone() },
            run,
        )
    }
}

impl<'a> Need<'a> {
    fn new(who: &str, text: String, request: PageRequest, run: Option<&'a RunSummary>) -> Self {
        Self { title: format!("{who} needs you"), text, request, run }
    }
}

/// What the agent behind a held call wants.
fn held_call(run: &RunSummary) -> Option<String> {
    let (client, arguments) = (&run.origin.as_ref()?.client, &run.arguments_preview);
    let arguments = if arguments.is_empty() { "no arguments" } else { arguments };
    Some(format!("{client} wants to call it with {arguments}"))
}

pub fn name(run: &RunSummary) -> String {
    let tool = run.tool.as_deref().unwrap_or("A task");
    format!("{} on {}", plain(tool, LONGEST_NAME), plain(&run.server, LONGEST_NAME))
}

/// One line without control characters, of which a NUL would break a menu or the bus.
pub fn plain(text: &str, limit: usize) -> String {
    one_line(text, limit).replace(char::is_control, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn end_at(at: i64) -> Update {
        let outcome =
            json!({ "state": "timed_out", "at": at, "toolError": false, "unwatched": false });
        let run = json!({
            "id": "run", "revision": 1, "serverId": "s", "server": "s", "argumentsPreview": "",
            "state": "timed_out", "createdAt": 0, "cancelRequested": false, "canBeKept": false,
            "outcome": outcome, "needsPerson": false, "waited": 0, "wentWrong": true,
            "mayHaveTakenEffect": true, "neverSent": false, "actions": [],
        });
        Update { number: 1, runs: vec![serde_json::from_value(run).unwrap()], ..Update::default() }
    }

    #[test]
    fn each_end_is_news_once_even_of_a_run_that_was_never_seen_live() {
        let mut live = Live::default();
        assert_eq!([1, 1, 2].map(|at| live.apply(end_at(at)).len()), [1, 0, 1]);
    }
}
