//! `connect` and `disconnect`, and the warnings of other commands about agents that are connected.

use std::env;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use taskwatch_api::{
    AgentChange, AgentKind, AgentPlan, AgentSetup, EntryStatus, Environment, Error, FileChange,
    PLACE_VARIABLES, Permission, PlannedEntry, command,
};
use taskwatch_socket::Client;

use super::terminal::keyboard::confirm;
use super::terminal::output::{Output, note};
use super::terminal::text::{diff, labelled, table};
use super::{CliResult, Status, values};

#[derive(Args)]
pub struct ConnectArgs {
    /// The agent to connect; leave it out to list the agents that are found
    #[arg(value_parser = agent_kind())]
    agent: Option<AgentKind>,
    /// With ask, you approve calls in Taskwatch; with allow, the agent asks as before [default: each server's setting, or allow]
    #[arg(long, value_name = "WHAT", requires = "agent")]
    calls: Option<AllowOrAsk>,
    #[command(flatten)]
    options: ChangeArgs,
}

#[derive(Args)]
pub struct DisconnectArgs {
    /// The agent to disconnect
    #[arg(value_parser = agent_kind())]
    agent: AgentKind,
    #[command(flatten)]
    options: ChangeArgs,
}

#[derive(Args)]
struct ChangeArgs {
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
    /// Make the change without asking
    #[arg(long)]
    yes: bool,
    /// Change the agent's settings for this project instead of those for your user
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum AllowOrAsk {
    Allow,
    Ask,
}

fn agent_kind() -> impl TypedValueParser<Value = AgentKind> {
    PossibleValuesParser::new(AgentKind::ALL.map(AgentKind::name))
        .try_map(|name| serde_json::from_value(name.into()))
}

pub async fn connect(client: &Client, output: Output, args: ConnectArgs) -> CliResult<Status> {
    let Some(agent) = args.agent else {
        return list(client, output, args.options.project).await.map(|()| Status::Done);
    };
    let calls = args.calls.map(|calls| match calls {
        AllowOrAsk::Allow => Permission::Allow,
        AllowOrAsk::Ask => Permission::Ask,
    });
    change(client, output, agent, AgentChange::Connect { calls }, args.options).await
}

pub async fn disconnect(
    client: &Client,
    output: Output,
    args: DisconnectArgs,
) -> CliResult<Status> {
    change(client, output, args.agent, AgentChange::Disconnect, args.options).await
}

async fn change(
    client: &Client,
    output: Output,
    agent: AgentKind,
    change: AgentChange,
    ChangeArgs { dry_run, yes, project }: ChangeArgs,
) -> CliResult<Status> {
    let project = real_project(project)?;
    let files = client
        .execute(command::FindAgentFiles { agent, project, environment: place_variables() })
        .await?;
    let plan = client.execute(command::PreviewAgentChange { files: files.clone(), change }).await?;
    let document = |applied| plan_document(agent, files.project.as_ref(), &plan, applied);
    if !output.json {
        output.print(&Value::Null, || describe(&plan))?;
    }
    if dry_run {
        return output.confirm(&document(false), "This was a dry run.").map(|()| Status::Done);
    }
    if plan.changes_anything && !yes {
        if output.json {
            note(&describe(&plan));
        }
        match confirm("Make this change?").await {
            Some(true) => {}
            Some(false) => {
                return output
                    .confirm(&document(false), "Nothing was changed.")
                    .map(|()| Status::Failed);
            }
            None => Err(Error::invalid(
                "Nothing was changed, since there is no terminal to ask on. Add --yes.",
            ))?,
        }
    }
    let key = plan.key.clone();
    client.execute(command::ApplyAgentChange { files: files.clone(), change, key }).await?;
    let remark = match (plan.changes_anything, change) {
        (false, _) => "There is nothing to change.".to_owned(),
        (true, AgentChange::Disconnect) => format!("Disconnected {}.", agent.title()),
        (true, AgentChange::Connect { .. }) => {
            format!(
                "Done. `{}` undoes it.",
                command_for("disconnect", agent, files.project.as_ref())
            )
        }
    };
    output.confirm(&document(plan.changes_anything), &remark).map(|()| Status::Done)
}

async fn list(client: &Client, output: Output, project: Option<PathBuf>) -> CliResult {
    let project = real_project(project)?;
    let setups = client
        .execute(command::ListAgentSetups { project, environment: place_variables() })
        .await?;
    let row = |setup: &AgentSetup| {
        let routed = setup.entries.iter().filter(|it| it.server.is_some()).count();
        let offered = setup.entries.iter().filter(|it| it.is_offered).map(|it| it.name.as_str());
        let files: Vec<_> = setup.found.iter().map(|path| path.display().to_string()).collect();
        [
            setup.files.agent.name().to_owned(),
            format!("{routed} of {}", setup.entries.len()),
            offered.collect::<Vec<_>>().join(", "),
            setup.problem.clone().unwrap_or_else(|| files.join(", ")),
        ]
    };
    output.list(
        setups.iter().map(setup_document).collect(),
        "No agent's settings were found.",
        || table(["AGENT", "CONNECTED", "NOT YET", "FILE"], setups.iter().map(row)),
    )
}

/// Warns if nothing asks before a call of this server any more, now that it lets calls through, and
/// offers to switch the agents' own prompts back on.
pub async fn warn_if_unguarded(client: &Client, server: &str) -> CliResult {
    let mut users = client.execute(command::ListServerUsers { server: server.to_owned() }).await?;
    users.retain(|user| user.entries.iter().any(|entry| entry.prompt_is_off));
    for AgentSetup { title, files, .. } in &users {
        note(&format!(
            "Warning: nothing asks before {title} calls {server}, since its own prompt was switched \
             off. `{}` restores that prompt.",
            command_for("connect", files.agent, files.project.as_ref())
        ));
    }
    if !users.is_empty() && confirm("Restore it now?").await == Some(true) {
        client.execute(command::RestorePrompts { server: server.to_owned() }).await?;
        note("Restored. Restart the agent for that to take effect.");
    }
    Ok(())
}

pub async fn warn_of_removal(client: &Client, server: &str) -> CliResult {
    let users = client.execute(command::ListServerUsers { server: server.to_owned() }).await?;
    for AgentSetup { title, files, .. } in users {
        let [connect, disconnect] = ["connect", "disconnect"]
            .map(|it| command_for(it, files.agent, files.project.as_ref()));
        note(&format!(
            "Warning: {title} is connected to {server}, and can no longer start it. `{disconnect}` \
             restores its own entries, and `{connect}` saves the server again."
        ));
    }
    Ok(())
}

fn command_for(verb: &str, agent: AgentKind, project: Option<&PathBuf>) -> String {
    let project =
        project.map(|it| format!(" --project {}", shell_words::quote(&it.to_string_lossy())));
    format!("taskwatch {verb} {}{}", agent.name(), project.unwrap_or_default())
}

fn real_project(given: Option<PathBuf>) -> CliResult<Option<PathBuf>> {
    Ok(given.as_deref().map(values::real_folder).transpose()?.map(PathBuf::from))
}

/// The variables that say where agents keep their files. They are sent along, because the host may
/// have been started with other values than this command.
fn place_variables() -> Option<Environment> {
    let set =
        PLACE_VARIABLES.into_iter().filter_map(|name| Some((name.into(), env::var(name).ok()?)));
    Some(Environment(set.collect()))
}

fn describe(AgentPlan { entries, files, notes, .. }: &AgentPlan) -> String {
    let entry = |PlannedEntry { name, status, notes, .. }: &PlannedEntry| {
        let status = match status {
            EntryStatus::Routed => "goes through Taskwatch",
            EntryStatus::Connected => "is connected already",
            EntryStatus::Restored => "gets its own entry back",
            EntryStatus::Left => "is left as it is",
        };
        let notes = notes.iter().map(|note| format!("\n{}", labelled("", 2, note)));
        format!("{name} {status}{}", notes.collect::<String>())
    };
    let file = |FileChange { path, lines, backup }: &FileChange| {
        let backup = backup.as_ref().map(|it| format!("\nIts backup goes to {}", it.display()));
        format!("{}\n{}{}", path.display(), diff(lines), backup.unwrap_or_default())
    };
    let entries = entries.iter().map(entry).collect::<Vec<_>>().join("\n");
    let parts = files.iter().map(file).chain([entries, notes.join("\n")]);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn plan_document(
    agent: AgentKind,
    project: Option<&PathBuf>,
    plan: &AgentPlan,
    applied: bool,
) -> Value {
    let entry = |it: &PlannedEntry| json!({ "name": it.name, "server": it.server, "status": it.status, "notes": it.notes });
    let file =
        |it: &FileChange| json!({ "file": it.path, "diff": diff(&it.lines), "backup": it.backup });
    json!({
        "agent": agent,
        "project": project,
        "applied": applied,
        "entries": plan.entries.iter().map(entry).collect::<Value>(),
        "files": plan.files.iter().map(file).collect::<Value>(),
        "notes": plan.notes,
    })
}

fn setup_document(setup: &AgentSetup) -> Value {
    let entries = setup.entries.iter().map(|it| json!({ "name": it.name, "server": it.server }));
    json!({
        "agent": setup.files.agent,
        "project": setup.files.project,
        "files": setup.found,
        "connected": setup.is_connected,
        "entries": entries.collect::<Value>(),
        "problem": setup.problem,
    })
}
