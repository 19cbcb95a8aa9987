//! The commands that look at runs: `list`, `show`, `export` and `backup`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use taskwatch_api::{
    ErrorCode, Event, Json, Progress, RunDetail, RunFilter, RunId, RunState, RunSummary, command,
    result_text,
};
use taskwatch_socket::Client;

use super::logs::all_pages;
use super::terminal::escape::exact_json;
use super::terminal::output::{Output, note, print_json};
use super::terminal::text::{ago, date, labelled, now, short, span, table};
use super::{CliResult, Failure, documents, values, words};

const TABLE_ROWS: u32 = 50;
const LABEL_WIDTH: usize = 12;

#[derive(Args)]
pub struct ListArgs {
    /// Only runs in this state; repeatable
    #[arg(long, value_parser = values::run_state())]
    state: Vec<RunState>,
    /// Only runs that went wrong: tool errors, and those failed, timed out, interrupted or lost
    #[arg(long)]
    problems: bool,
    /// Only runs of agents of this name
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// Only runs of agents that work in this folder
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Only agents' runs with this W3C trace id
    #[arg(long, value_name = "ID")]
    trace: Option<String>,
    /// List at most this many runs [default: 50 in a table, all in JSON]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

pub async fn list(client: &Client, output: Output, args: ListArgs) -> CliResult {
    let (states, limit) = (args.state, args.limit);
    let is_capped = limit.is_none() && !output.json;
    let limit = if is_capped { Some(TABLE_ROWS + 1) } else { limit };
    let filter = RunFilter {
        states: states.clone(),
        went_wrong: args.problems,
        client: args.client,
        folder: args.folder.as_deref().map(values::real_folder).transpose()?,
        trace_id: args.trace.map(|id| id.to_lowercase()),
        limit,
        ..RunFilter::default()
    };
    let mut runs = client.execute(command::ListRuns { filter }).await?;
    if is_capped && runs.len() > TABLE_ROWS as usize {
        runs.pop();
        note(&format!("These are the newest {TABLE_ROWS}. --limit lists more."));
    }
    client.execute(command::ListSetAside {}).await?.iter().for_each(|sentence| note(sentence));
    let if_empty = match args.problems {
        true => "No such run went wrong.",
        false => "There are no such runs. `taskwatch run SERVER TOOL` starts one.",
    };
    let details = details(client, &runs, &states).await?;
    output.list(details.iter().map(documents::run).collect(), if_empty, || runs_table(&details))
}

/// Leaves out a run that was deleted since it was listed, or has moved on from `states`.
async fn details(
    client: &Client,
    runs: &[RunSummary],
    states: &[RunState],
) -> CliResult<Vec<RunDetail>> {
    let mut details = Vec::new();
    for run in runs {
        match client.execute(command::GetRun { run: run.id.clone() }).await.map_err(Failure::from) {
            Ok(it) if states.is_empty() || states.contains(&it.summary.state) => details.push(it),
            Err(failure) if failure.error.code != ErrorCode::NotFound => return Err(failure),
            _ => {}
        }
    }
    Ok(details)
}

/// The table has a column for agents only if an agent made one of the runs.
fn runs_table(runs: &[RunDetail]) -> String {
    let rows = runs.iter().map(|RunDetail { summary: run, .. }| {
        let (state, tool) = (words::state(run), words::tool(run).to_owned());
        let agent = run.origin.as_ref().map(|origin| origin.client.clone()).unwrap_or_default();
        let (server, started) = (run.server.clone(), ago(run.created_at));
        [
            short(&run.id),
            state,
            server,
            tool,
            agent,
            started,
            run.activity.clone().unwrap_or_default(),
        ]
    });
    if runs.iter().any(|run| run.summary.origin.is_some()) {
        return table(["RUN", "STATE", "SERVER", "TOOL", "AGENT", "STARTED", "LATEST"], rows);
    }
    let rows = rows.map(|[id, state, server, tool, _, started, latest]| {
        [id, state, server, tool, started, latest]
    });
    table(["RUN", "STATE", "SERVER", "TOOL", "STARTED", "LATEST"], rows)
}

pub async fn export(
    client: &Client,
    output: Output,
    prefix: String,
    as_markdown: bool,
) -> CliResult {
    let run = client.execute(command::FindRun { prefix }).await?;
    if as_markdown {
        let markdown = client.execute(command::ExportRunAsMarkdown { run }).await?;
        return output.print(&json!({ "markdown": markdown }), || markdown);
    }
    print_json(&client.execute(command::ExportRun { run }).await?)
}

pub async fn backup(client: &Client, output: Output, file: &Path) -> CliResult {
    let file = values::absolute(file)?;
    client.execute(command::Backup { file: file.clone() }).await?;
    output.confirm(&json!({ "file": file }), &format!("Wrote the backup {}.", file.display()))
}

pub async fn show(client: &Client, output: Output, prefix: String, with_log: bool) -> CliResult {
    let id = client.execute(command::FindRun { prefix }).await?;
    let (detail, result) = fetch(client, &id).await?;
    let mut events =
        all_pages(client, None, |after| command::RunEvents { run: id.clone(), after }).await?;
    if with_log {
        events.extend(
            all_pages(client, None, |after| command::RunLog { run: id.clone(), after }).await?,
        );
        events.sort_by_key(|event| event.seq);
    }

    let mut document = documents::run_with_result(&detail, result.as_ref());
    let entry = |event: &Event| documents::timeline_entry(event, &event.kind.describe());
    document["timeline"] = events.iter().map(entry).collect();
    output.print(&document, || {
        let mut parts = vec![facts(&detail), timeline(&detail.summary, &events)];
        parts.extend(
            result.iter().map(|result| format!("Result\n{}", result_text(&result.value()))),
        );
        parts.join("\n\n")
    })
}

/// Reads a run and its result. A live run gets none, so the two agree even if it ends meanwhile.
pub async fn fetch(client: &Client, id: &RunId) -> CliResult<(RunDetail, Option<Json>)> {
    let detail = client.execute(command::GetRun { run: id.clone() }).await?;
    if detail.summary.state.is_live() {
        return Ok((detail, None));
    }
    Ok((detail, client.execute(command::GetResult { run: id.clone() }).await?))
}

fn facts(detail: &RunDetail) -> String {
    let RunDetail { summary: run, call, original_arguments, options, .. } = detail;
    let is_live = run.state.is_live();
    let error = run.outcome.as_ref().and_then(|outcome| outcome.error.as_ref());
    let until = run.outcome.as_ref().map_or_else(now, |outcome| outcome.at);
    let facts = [
        ("Run", Some(run.id.to_string())),
        ("State", Some(words::state(run))),
        ("Server", Some(run.server.clone())),
        ("Tool", run.tool.clone()),
        ("Arguments", call.as_ref().map(|call| exact_json(call.arguments.as_str()))),
        ("Edited from", original_arguments.as_ref().map(|it| exact_json(it.as_str()))),
        ("Agent", run.origin.as_ref().map(words::agent)),
        ("Context", options.context.as_ref().map(Json::to_string)),
        ("Task", run.task_id.as_ref().map(ToString::to_string)),
        ("Started", Some(format!("{} ({})", date(run.created_at), ago(run.created_at)))),
        (if is_live { "So far" } else { "Took" }, Some(span(until.since(run.created_at)))),
        ("Timeout", options.limits.timeout.map(|limit| limit.to_string())),
        ("Deadline", detail.deadline_at.map(date)),
        ("Last heard", detail.last_heard_at.filter(|_| is_live).map(ago)),
        ("Status", run.status_message.clone()),
        ("Progress", run.progress.as_ref().map(Progress::describe)),
        (
            "Held",
            run.hold.as_ref().map(|hold| format!("{} (began {})", hold.message, ago(hold.since))),
        ),
        ("Not saved", detail.unsaved.clone()),
        ("Cancel", run.cancel_requested.then(|| "Requested; the server decides".to_owned())),
        ("On quit", run.on_quit.map(|effect| words::on_quit(effect, run.can_be_kept))),
        ("Effect", run.may_have_taken_effect.then(|| "It may have taken effect".to_owned())),
        ("Next", words::how_to_follow_again(run)),
        ("Error", error.map(|error| error.message.clone())),
        ("Detail", error.and_then(|error| error.detail.clone())),
    ];
    let warnings = words::warnings(detail).map(|warning| ("Warning", Some(warning.clone())));
    let lines = facts.into_iter().chain(warnings);
    let lines = lines.filter_map(|(label, text)| Some(labelled(label, LABEL_WIDTH, &text?)));
    lines.collect::<Vec<_>>().join("\n")
}

fn timeline(run: &RunSummary, events: &[Event]) -> String {
    let line = |event: &Event| {
        let offset = format!("  +{}", span(event.at.since(run.created_at)));
        format!("\n{}", labelled(&offset, LABEL_WIDTH, &event.kind.describe()))
    };
    format!("Timeline{}", events.iter().map(line).collect::<String>())
}
