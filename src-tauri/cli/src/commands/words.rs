//! Runs, events, questions and results in words.

use serde_json::Value;
use taskwatch_api::{
    Answerer, EventKind, HeldCall, InputView, Json, Origin, Progress, Question, QuitEffect,
    Response, RunAction, RunDetail, RunState, RunSummary, Tool, Verdict, one_line,
};

use super::escape::exact_json;
use super::text::{date, diff, labelled, short};

const LONGEST_DESCRIPTION: usize = 300;

/// The state's name, and what a reader would wrongly take for granted without a remark.
pub fn state(run: &RunSummary) -> String {
    let remark = match &run.outcome {
        Some(outcome) if outcome.tool_error => " (tool error)",
        _ if run.needs_person && run.state != RunState::NeedsInput => " (needs you)",
        _ if run.refused_question.is_some() => " (question refused)",
        _ => "",
    };
    format!("{}{remark}", run.state.name())
}

pub fn warnings(detail: &RunDetail) -> impl Iterator<Item = &String> {
    let refused = detail.summary.refused_question.iter().map(|question| &question.message);
    refused.chain(&detail.warnings)
}

pub fn how_to_follow_again(run: &RunSummary) -> Option<String> {
    let task = run.task_id.as_ref().filter(|_| run.actions.contains(&RunAction::FollowAgain))?;
    Some(format!("`taskwatch attach {} {task}` follows it again", run.server))
}

pub fn tool(run: &RunSummary) -> &str {
    run.tool.as_deref().unwrap_or("(attached task)")
}

pub fn agent(origin: &Origin) -> String {
    let left = if origin.waiter.is_none() { " (stopped waiting)" } else { "" };
    format!("{}, in {}{left}", origin.client, origin.folder)
}

pub fn progress(progress: &Progress) -> String {
    let count = progress.count();
    progress.message.as_ref().map_or_else(|| count.clone(), |message| format!("{count}: {message}"))
}

pub fn on_quit(effect: QuitEffect, can_be_kept: bool) -> String {
    let plain = quit_effect(effect);
    match can_be_kept && effect != QuitEffect::Resumes {
        true => format!("With --keep-work it goes on. Otherwise it {plain}"),
        false => format!("It {plain}"),
    }
}

pub fn quit_effect(effect: QuitEffect) -> &'static str {
    match effect {
        QuitEffect::Resumes => "resumes when Taskwatch next starts",
        QuitEffect::ProbablyLost => "is probably lost, since its server is stopped too",
        QuitEffect::Interrupted => "is interrupted, and may still take effect",
        QuitEffect::NotSent => "is never sent",
    }
}

pub fn event(kind: &EventKind) -> String {
    match kind {
        EventKind::Decided { message, .. } => message.trim_end_matches('.').to_owned(),
        EventKind::Sent { round: 0 } => "Sent the call".to_owned(),
        EventKind::Sent { .. } => "Sent the call again, with the answers".to_owned(),
        EventKind::Refused { message } => format!("The server refused the call: {message}"),
        EventKind::TaskCreated { task_id } => format!("Became the task {task_id}"),
        EventKind::Attached { task_id } => format!("Took up the task {task_id}"),
        EventKind::Status { message } => message.clone(),
        EventKind::Progress { progress: made, .. } => format!("Progress {}", progress(made)),
        EventKind::Asked { question, .. } => format!("Asked: {}", question.headline()),
        EventKind::Answered { by: Answerer::SavedRoots, .. } => {
            "Answered with the saved roots".to_owned()
        }
        EventKind::Answered { by: Answerer::AgentRoots, .. } => {
            "Answered with the agent's roots".to_owned()
        }
        EventKind::Answered { rule: Some(rule), .. } => {
            format!("Answered by the rule {}", short(rule))
        }
        EventKind::Answered { by: Answerer::Rule, .. } => "Answered by a rule".to_owned(),
        EventKind::Answered { response, .. } => match response.verdict() {
            Verdict::Accepted if is_edit(response) => {
                "You accepted, with other arguments".to_owned()
            }
            Verdict::Accepted => "You accepted".to_owned(),
            Verdict::Declined => "You declined".to_owned(),
            Verdict::Cancelled => "You cancelled the request".to_owned(),
        },
        EventKind::Withdrawn { reason, .. } => format!("The question was withdrawn. {reason}"),
        EventKind::RootsGiven { response } => {
            let roots = response.result().map(Json::value).unwrap_or_default();
            let roots = roots["roots"].as_array().into_iter().flatten();
            let uris: Vec<_> = roots.filter_map(|root| root["uri"].as_str()).collect();
            let given = if uris.is_empty() { "none".to_owned() } else { uris.join(", ") };
            format!("The server asked which folders it may read, and was given {given}")
        }
        EventKind::Held { message, .. } => format!("Held: {message}"),
        EventKind::Released => "No longer held".to_owned(),
        EventKind::Resumed { unwatched_since } => {
            format!("Resumed, not watched since {}", date(*unwatched_since))
        }
        EventKind::CancelRequested => "Cancel requested".to_owned(),
        EventKind::AgentStoppedWaiting => "The agent stopped waiting".to_owned(),
        EventKind::AgentJoined => "The agent called again, and waits for this run".to_owned(),
        EventKind::Problem { message } => format!("Problem: {message}"),
        EventKind::Settled { state } => format!("Ended: {}", state.name()),
        EventKind::Log { line } => match &line.level {
            Some(level) => format!("{level}: {}", line.text),
            None => line.text.clone(),
        },
    }
}

fn is_edit(response: &Response) -> bool {
    response.result().is_some_and(|result| result.value().get("arguments").is_some())
}

/// The whole question, but for a form's fields.
pub fn question(input: &InputView) -> String {
    let mut lines = vec![input.question.headline().to_owned()];
    match &input.question {
        Question::Url { url, host, punycode, insecure, .. } => {
            lines.extend([url.clone(), format!("The address is on {host}.")]);
            lines.extend(punycode.then(|| "Careful: its name may imitate another.".to_owned()));
            lines.extend(insecure.then(|| "Careful: it is not encrypted.".to_owned()));
        }
        Question::Sampling { system, turns } => {
            lines.extend(system.iter().map(|text| labelled("system:", 11, text)));
            lines.extend(turns.iter().map(|it| labelled(&format!("{}: ", it.role), 11, &it.text)));
        }
        Question::Call { tool, arguments } => {
            lines.push(exact_json(&format!("{tool} {:#}", arguments.value())));
            lines.extend(input.held_call.iter().flat_map(|held| held_call(held)));
        }
        Question::Form { .. } | Question::Roots => {}
    }
    if input.run.is_none() {
        let runs: Vec<_> = input.candidates.iter().map(short).collect();
        lines.push(match runs.as_slice() {
            [] => "No run is known to have asked this.".to_owned(),
            _ => format!("It could be from any of these runs: {}.", runs.join(", ")),
        });
    }
    lines.join("\n")
}

fn held_call(HeldCall { tool, reason, tool_changes, .. }: &HeldCall) -> Vec<String> {
    let about = tool.as_ref().and_then(|tool| {
        let said = [hint(tool).map(|hint| format!("({hint})")), tool.description.clone()];
        let said = said.into_iter().flatten().collect::<Vec<_>>().join(" ");
        (!said.is_empty()).then(|| format!("The tool: {}", one_line(&said, LONGEST_DESCRIPTION)))
    });
    let changes = (!tool_changes.is_empty()).then(|| {
        format!("Accepting the call accepts these changes:\n{}", exact_json(&diff(tool_changes)))
    });
    [about, reason.clone(), changes].into_iter().flatten().collect()
}

pub fn hint(tool: &Tool) -> Option<&'static str> {
    tool.read_only.then_some("read-only").or(tool.destructive.then_some("destructive"))
}

pub fn how_to_answer(input: &InputView) -> String {
    let id = short(&input.id);
    let yes = match input.question {
        Question::Form { .. } => "--accept --content JSON",
        Question::Url { .. } => "--accept",
        Question::Sampling { .. } => "--text TEXT",
        Question::Roots => "--root DIR",
        Question::Call { .. } => {
            return format!(
                "taskwatch answer {id} --accept [--args JSON] | --decline [--reason TEXT]"
            );
        }
    };
    format!("taskwatch answer {id} {yes} | --decline | --cancel")
}

/// Its text, with other content named in brackets. A result with no content is given as JSON.
pub fn result(result: &Json) -> String {
    let result = result.value();
    match result["content"].as_array().filter(|blocks| !blocks.is_empty()) {
        Some(blocks) => blocks.iter().map(block).collect::<Vec<_>>().join("\n"),
        None => format!("{:#}", result.get("structuredContent").unwrap_or(&result)),
    }
}

fn block(block: &Value) -> String {
    if let Some(text) = block["text"].as_str().or(block["resource"]["text"].as_str()) {
        return text.to_owned();
    }
    let facts = [&block["type"], &block["uri"], &block["resource"]["uri"], &block["mimeType"]];
    format!("[{}]", facts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "))
}
