//! The commands that start, take up and end runs.

use std::io::{IsTerminal, stderr};
use std::path::Path;
use std::time::Duration;

use clap::{Args, ValueEnum};
use serde_json::json;
use taskwatch_api::{
    Millis, NewRun, Result, RunDetail, RunId, RunOptions, RunSummary, ServerId, TaskId,
    TaskPreference, command, random_id, result_text,
};
use taskwatch_socket::{Client, CommandError};

use super::args::LimitArgs;
use super::terminal::interrupts::Interrupts;
use super::terminal::output::{Output, note};
use super::terminal::text::short;
use super::{CliResult, Failure, Status, documents, follow, history, values, words};

#[derive(Args)]
pub struct RunArgs {
    /// A name from `server list`
    server: String,
    /// A name from `tools SERVER`
    tool: String,
    /// The arguments: a JSON object, @FILE, or @- for stdin
    #[arg(long, value_name = "JSON|@FILE")]
    args: Option<String>,
    /// Whether the call should become a task, which the server keeps if the connection ends
    #[arg(long, default_value = "prefer")]
    task: Task,
    /// How long the server should keep the task, such as 1h (MCP 2025-11-25 servers only)
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    task_ttl: Option<Duration>,
    #[command(flatten)]
    options: FollowArgs,
}

#[derive(Args)]
pub struct FollowArgs {
    #[command(flatten)]
    limits: LimitArgs,
    /// An extra HTTP header for this run's requests; repeatable
    #[arg(long, value_name = "'K: V'")]
    header: Vec<String>,
    /// Treat the header K as a secret, and keep it in the system keyring; repeatable
    #[arg(long, value_name = "K")]
    secret: Vec<String>,
    /// Your own JSON to keep with the run, such as a trace id
    #[arg(long, value_name = "JSON|@FILE", allow_negative_numbers = true)]
    context: Option<String>,
    /// Print the run's id and return, without waiting for its end
    #[arg(long)]
    detach: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Task {
    /// Make a task wherever that is possible
    Prefer,
    /// Ask for a task only if the tool needs one
    Allow,
    /// Refuse the call if the tool is known not to support tasks
    Require,
    /// Never make a task
    Forbid,
}

pub async fn start(client: &Client, output: Output, args: RunArgs) -> CliResult<Status> {
    let (id, detach): (RunId, _) = (random_id(), args.options.detach);
    let given = args.args.filter(|text| !text.trim().is_empty());
    let run = NewRun {
        id: id.clone(),
        tool: args.tool,
        arguments: values::json(given.as_deref().unwrap_or("{}"), "the arguments")?.to_string(),
        options: options(args.options)?,
        server: client.execute(command::FindServer { name: args.server }).await?.id,
        task: match args.task {
            Task::Prefer => TaskPreference::Prefer,
            Task::Allow => TaskPreference::Allow,
            Task::Require => TaskPreference::Require,
            Task::Forbid => TaskPreference::Forbid,
        },
        task_ttl: args.task_ttl.map(Millis::from),
        again: None,
    };
    warn_of_old_code(client, &run.server).await?;
    submit(client, output, &id, detach, client.execute(command::StartRun { run })).await
}

pub async fn rerun(
    client: &Client,
    output: Output,
    prefix: String,
    detach: bool,
) -> CliResult<Status> {
    let (id, run): (RunId, _) = (random_id(), client.execute(command::FindRun { prefix }).await?);
    let earlier = client.execute(command::GetRun { run: run.clone() }).await?.summary;
    if let Some(risk) = client.execute(command::FindRiskOfRepeating { run: run.clone() }).await? {
        note(&format!("Warning: {risk}"));
    }
    warn_of_old_code(client, &earlier.server_id).await?;
    let saving = client.execute(command::RunAgain { run, id: id.clone() });
    submit(client, output, &id, detach, saving).await
}

async fn warn_of_old_code(client: &Client, server: &ServerId) -> CliResult {
    if let Some(file) = client.execute(command::FindEditedFile { server: server.clone() }).await? {
        note(&format!(
            "Warning: {} was edited after the server started. `taskwatch server restart` loads it.",
            file.display()
        ));
    }
    Ok(())
}

async fn submit(
    client: &Client,
    output: Output,
    id: &RunId,
    detach: bool,
    saving: impl Future<Output = Result<RunSummary, CommandError>>,
) -> CliResult<Status> {
    let mut interrupts = Interrupts::catch()?;
    // After one Ctrl-C the run is still saved, so that it can be cancelled.
    tokio::select! {
        saved = saving => saved.map_err(|error| match error {
            CommandError::Refused(error) => Failure::from(error),
            CommandError::Lost(error) => Failure::from(error).with_unknown_outcome(id),
        })?,
        () = interrupts.until_pressed(2) => return Err(follow::host_not_answering().with_unknown_outcome(id)),
    };
    follow_and_print(client, output, id, detach, interrupts).await
}

pub async fn wait(client: &Client, output: Output, prefix: String) -> CliResult<Status> {
    let id = client.execute(command::FindRun { prefix }).await?;
    follow_and_print(client, output, &id, false, Interrupts::catch()?).await
}

pub async fn attach(
    client: &Client,
    output: Output,
    name: String,
    task: String,
    args: FollowArgs,
) -> CliResult<Status> {
    let (detach, options) = (args.detach, options(args)?);
    let server = client.execute(command::FindServer { name }).await?.id;
    let run = client.execute(command::Attach { server, task: TaskId(task), options }).await?;
    follow_and_print(client, output, &run.id, detach, Interrupts::catch()?).await
}

pub async fn resume(
    client: &Client,
    output: Output,
    file: &Path,
    name: Option<String>,
    args: FollowArgs,
) -> CliResult<Status> {
    let (file, detach, options) = (values::absolute(file)?, args.detach, options(args)?);
    let server = match name {
        Some(name) => Some(client.execute(command::FindServer { name }).await?.id),
        None => None,
    };
    let run = client.execute(command::Resume { file, server, options }).await?;
    follow_and_print(client, output, &run.id, detach, Interrupts::catch()?).await
}

pub async fn cancel(
    client: &Client,
    output: Output,
    prefix: String,
    stop_waiting: bool,
) -> CliResult {
    let id = client.execute(command::FindRun { prefix }).await?;
    let mut run = client.execute(command::CancelRun { run: id.clone() }).await?;
    if stop_waiting && run.state.is_live() {
        run = follow::stop_waiting(client, &id).await?;
    }
    let remark = match run.state.is_live() {
        true => "Cancel requested. The task goes on until the server agrees.".to_owned(),
        false => format!("Run {}: {}.", short(&id), words::state(&run)),
    };
    confirm_with_run(client, output, &id, &remark).await
}

pub async fn hand_off(client: &Client, output: Output, prefix: String, file: &Path) -> CliResult {
    let (file, run) = (values::absolute(file)?, client.execute(command::FindRun { prefix }).await?);
    let handed = client.execute(command::HandOff { run: run.clone(), file: file.clone() }).await?;
    handed.warning.iter().for_each(|warning| note(&format!("Warning: {warning}")));
    let mut document =
        documents::run_with_result(&client.execute(command::GetRun { run }).await?, None);
    document["reference"] = json!(handed.reference);
    document["warning"] = json!(handed.warning);
    output.confirm(&document, &format!("Wrote the task's reference to {}.", file.display()))
}

pub async fn accept_address(client: &Client, output: Output, prefix: String) -> CliResult {
    let run = client.execute(command::FindRun { prefix }).await?;
    client.execute(command::AcceptNewAddress { run: run.clone() }).await?;
    confirm_with_run(client, output, &run, "The run goes to the server's present address.").await
}

async fn confirm_with_run(client: &Client, output: Output, id: &RunId, remark: &str) -> CliResult {
    let (detail, result) = history::fetch(client, id).await?;
    output.confirm(&documents::run_with_result(&detail, result.as_ref()), remark)
}

fn options(args: FollowArgs) -> Result<RunOptions> {
    Ok(RunOptions {
        headers: values::headers(&args.header, &args.secret)?,
        limits: args.limits.into(),
        context: args.context.map(|given| values::json(&given, "the context")).transpose()?,
    })
}

/// Prints a saved run: at once if it is detached, and otherwise when it has ended.
async fn follow_and_print(
    client: &Client,
    output: Output,
    id: &RunId,
    detach: bool,
    mut interrupts: Interrupts,
) -> CliResult<Status> {
    let fetched = async {
        if !detach {
            follow::to_end(client, id, &mut interrupts).await?;
        }
        history::fetch(client, id).await
    };
    let (detail, result) = fetched.await.map_err(|failure| failure.with_unknown_outcome(id))?;
    let document = documents::run_with_result(&detail, result.as_ref());
    if detach {
        output.print(&document, || id.to_string())?;
        return Ok(Status::Done);
    }
    output.print(&document, || result.map(|it| result_text(&it.value())).unwrap_or_default())?;
    note_outcome(&detail);
    if detail.summary.went_wrong && stderr().is_terminal() {
        // At worst the person is told of it once more, which is no reason to fail.
        client.execute(command::MarkSeen { run: Some(id.clone()) }).await.ok();
    }
    Ok(if interrupts.any() { Status::CtrlC } else { Status::of_run(&detail.summary) })
}

fn note_outcome(detail: &RunDetail) {
    let run = &detail.summary;
    words::warnings(detail).for_each(|warning| note(&format!("Warning: {warning}")));
    if Status::of_run(run) != Status::Done {
        let error = run.outcome.as_ref().and_then(|outcome| outcome.error.as_ref());
        let cause = error.map(|error| format!(" {}", error.message)).unwrap_or_default();
        note(&format!("Run {}: {}.{cause}", short(&run.id), words::state(run)));
    }
}
