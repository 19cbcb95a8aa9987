//! Events in words, for the terminal and for a run that is shared as text.

use crate::{Answerer, EventKind, Json, Response, Verdict, short_id};

impl EventKind {
    pub fn describe(&self) -> String {
        match self {
            Self::Decided { message, .. } => message.trim_end_matches('.').to_owned(),
            Self::Sent { round: 0 } => "Sent the call".to_owned(),
            Self::Sent { .. } => "Sent the call again, with the answers".to_owned(),
            Self::Refused { message } => format!("The server refused the call: {message}"),
            Self::TaskCreated { task_id } => format!("Became the task {task_id}"),
            Self::Attached { task_id } => format!("Took up the task {task_id}"),
            Self::Status { message } => message.clone(),
            Self::Progress { progress, .. } => format!("Progress {}", progress.describe()),
            Self::Asked { question, .. } => format!("Asked: {}", question.headline()),
            Self::Answered { by: Answerer::SavedRoots, .. } => {
                "Answered with the saved roots".to_owned()
            }
            Self::Answered { by: Answerer::AgentRoots, .. } => {
                "Answered with the agent's roots".to_owned()
            }
            Self::Answered { rule: Some(rule), .. } => {
                format!("Answered by the rule {}", short_id(rule))
            }
            Self::Answered { by: Answerer::Rule, .. } => "Answered by a rule".to_owned(),
            Self::Answered { response, .. } => match response.verdict() {
                Verdict::Accepted if is_edit(response) => {
                    "You accepted, with other arguments".to_owned()
                }
                Verdict::Accepted => "You accepted".to_owned(),
                Verdict::Declined => "You declined".to_owned(),
                Verdict::Cancelled => "You cancelled the request".to_owned(),
            },
            Self::Withdrawn { reason, .. } => format!("The question was withdrawn. {reason}"),
            Self::RootsGiven { response } => {
                let roots = response.result().map(Json::value).unwrap_or_default();
                let roots = roots["roots"].as_array().into_iter().flatten();
                let uris: Vec<_> = roots.filter_map(|root| root["uri"].as_str()).collect();
                let given = if uris.is_empty() { "none".to_owned() } else { uris.join(", ") };
                format!("The server asked which folders it may read, and was given {given}")
            }
            Self::Held { message, .. } => format!("Held: {message}"),
            Self::Released => "No longer held".to_owned(),
            Self::Resumed { unwatched_since } => {
                format!("Resumed, not watched since {unwatched_since}")
            }
            Self::CancelRequested => "Cancel requested".to_owned(),
            Self::AgentStoppedWaiting => "The agent stopped waiting".to_owned(),
            Self::AgentJoined => "The agent called again, and waits for this run".to_owned(),
            Self::Problem { message } => format!("Problem: {message}"),
            Self::Settled { state } => format!("Ended: {}", state.name()),
            Self::Log { line } => match &line.level {
                Some(level) => format!("{level}: {}", line.text),
                None => line.text.clone(),
            },
        }
    }
}

fn is_edit(response: &Response) -> bool {
    response.result().is_some_and(|result| result.value().get("arguments").is_some())
}
