//! Runs and questions in words.

use taskwatch_api::{
    HeldCall, InputView, Origin, Question, QuitEffect, RunAction, RunDetail, RunState, RunSummary,
    Tool, one_line,
};

use super::terminal::escape::exact_json;
use super::terminal::text::{diff, labelled, short};

/// In place of the tool's name, for a task that something else started.
pub const ATTACHED_TASK: &str = "(attached task)";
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
    refused.chain(&detail.warnings).chain(&detail.protocol_advice)
}

pub fn how_to_follow_again(run: &RunSummary) -> Option<String> {
    let task = run.task_id.as_ref().filter(|_| run.actions.contains(&RunAction::FollowAgain))?;
    Some(format!("`{}` follows it again", attach_command(&run.server, &task.to_string())))
}

/// The person pastes this into a shell, and the task's id is whatever the server chose.
fn attach_command(server: &str, task: &str) -> String {
    let end_of_options = [server, task].iter().any(|it| it.starts_with('-')).then_some("--");
    shell_words::join(
        ["taskwatch", "attach"].into_iter().chain(end_of_options).chain([server, task]),
    )
}

pub fn tool(run: &RunSummary) -> &str {
    run.tool.as_deref().unwrap_or(ATTACHED_TASK)
}

pub fn agent(origin: &Origin) -> String {
    let left = if origin.waiter.is_none() { " (stopped waiting)" } else { "" };
    format!("{}, in {}{left}", origin.client, origin.folder)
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
    if let Some(reading) = &input.reading {
        lines.push(format!("It was asked while you read {reading}."));
    } else if input.run.is_none() {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_that_follows_a_task_again_can_be_pasted_into_a_shell() {
        assert_eq!(attach_command("ci", "3f2a-1"), "taskwatch attach ci 3f2a-1");
        assert_eq!(attach_command("my ci", "a;$(b)"), "taskwatch attach 'my ci' 'a;$(b)'");
        assert_eq!(attach_command("ci", "-x1"), "taskwatch attach -- ci -x1");
    }
}
