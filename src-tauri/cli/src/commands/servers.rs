//! The commands about servers and what they offer.

use std::path::Path;

use taskwatch_api::{
    AgentSettings, Error, ErrorCode, LiveRuns, Permission, ProtocolChoice, Result, ServerSettings,
    ServerStatus, ServerView, SignIn, Tool, Transport, command,
};
use taskwatch_socket::{Client, CommandError};

use super::args::{AddArgs, OnAmbiguous, Protocol};
use super::output::{Output, note};
use super::text::{ago, table};
use super::{CliResult, Failure, connect, documents, values, words};

pub async fn add(client: &Client, output: Output, args: AddArgs) -> CliResult {
    let mut saved = client.execute(command::ListServers {}).await?.into_iter();
    let old = saved.find(|old| args.replace && old.settings.name == args.name.trim());
    // A guard is lifted only by name, never by leaving it out.
    let kept = old.as_ref().map(|old| old.settings.agents.clone()).unwrap_or_default();
    let calls = args.calls.map_or(kept.calls, Permission::from);
    let settings = ServerSettings {
        transport: transport(&args)?,
        env_file: None,
        project: None,
        agents: AgentSettings { calls, ..kept },
        roots: values::folders(&args.root)?,
        watch: args.watch.iter().map(values::absolute).collect::<Result<_>>()?,
        name: args.name,
        tenant: args.tenant,
        protocol: match args.protocol {
            Protocol::Auto => ProtocolChoice::Auto,
            Protocol::Modern => ProtocolChoice::Modern,
            Protocol::Legacy => ProtocolChoice::Legacy,
            Protocol::Sse => ProtocolChoice::Sse,
        },
        on_ambiguous: match args.on_ambiguous {
            OnAmbiguous::Refuse => taskwatch_api::OnAmbiguous::Refuse,
            OnAmbiguous::Ask => taskwatch_api::OnAmbiguous::Ask,
        },
        limits: args.limits.into(),
        oauth: args.oauth.into(),
    };
    let id = old.as_ref().map(|old| old.id.clone());
    let server = client
        .execute(command::SaveServer { id, settings })
        .await
        .map_err(|error| on_conflict(error, "Add --replace to change it."))?;
    if old.is_some_and(|old| old.endpoint != server.endpoint) {
        note("Its address has changed. A live task is held until `taskwatch accept-address RUN`.");
    }
    output.confirm(&documents::server(&server), &format!("Saved {}.", server.settings.name))?;
    if calls == Permission::Allow {
        connect::warn_if_unguarded(client, &server.settings.name).await?;
    }
    Ok(())
}

fn transport(args: &AddArgs) -> Result<Transport> {
    if let Some(url) = args.url.clone() {
        return Ok(Transport::Http { url, headers: values::headers(&args.header, &args.secret)? });
    }
    let Some((command, arguments)) = args.command.split_first() else {
        return Ok(Transport::Sample);
    };
    let is_path = Path::new(command).components().count() > 1;
    let cwd = args.cwd.as_deref().unwrap_or(".");
    Ok(Transport::Stdio {
        command: if is_path { anchored(command)? } else { command.clone() },
        args: arguments.to_vec(),
        env: values::variables(&args.env, &args.secret)?,
        cwd: Some(cwd).filter(|cwd| !cwd.is_empty()).map(anchored).transpose()?,
    })
}

/// The engine fills in a leading `~` or `${env:NAME}` when it connects.
fn anchored(path: &str) -> Result<String> {
    if path.starts_with(['~', '$']) {
        return Ok(path.to_owned());
    }
    Ok(values::absolute(path)?.display().to_string())
}

pub async fn list(client: &Client, output: Output) -> CliResult {
    let servers = client.execute(command::ListServers {}).await?;
    let row = |ServerView { settings, status, sign_in, is_stopped, .. }: &ServerView| {
        let status = match status {
            _ if *sign_in == SignIn::Needed => "sign-in needed",
            ServerStatus::Idle if *is_stopped => "stopped",
            ServerStatus::Idle => "idle",
            ServerStatus::Connecting => "connecting",
            ServerStatus::Connected { .. } => "connected",
            ServerStatus::Failed { .. } => "failed",
        };
        let address = match &settings.transport {
            Transport::Stdio { command, args, .. } => format!("{command} {}", args.join(" ")),
            Transport::Http { url, .. } => url.clone(),
            Transport::Sample => "(the sample server)".to_owned(),
        };
        [settings.name.clone(), status.to_owned(), address]
    };
    output.list(
        servers.iter().map(documents::server).collect(),
        "There are no servers. Try: taskwatch server add sample --sample",
        || table(["NAME", "STATUS", "ADDRESS"], servers.iter().map(row)),
    )
}

pub async fn remove(client: &Client, output: Output, name: String, force: bool) -> CliResult {
    let server = client.execute(command::FindServer { name }).await?;
    client
        .execute(command::RemoveServer { server: server.id.clone(), force })
        .await
        .map_err(|error| on_conflict(error, "Add --force to remove it anyway."))?;
    connect::warn_of_removal(client, &server.settings.name).await?;
    output.confirm(&documents::server(&server), &format!("Removed {}.", server.settings.name))
}

pub async fn restart(client: &Client, output: Output, name: String, force: bool) -> CliResult {
    let server = client.execute(command::FindServer { name }).await?;
    client
        .execute(command::RestartServer { server: server.id.clone(), runs: live_runs(force) })
        .await
        .map_err(|error| on_conflict(error, "Add --force to interrupt and restart anyway."))?;
    output.confirm(&documents::server(&server), &format!("Restarted {}.", server.settings.name))
}

pub async fn stop(client: &Client, output: Output, name: String, force: bool) -> CliResult {
    let server = client.execute(command::FindServer { name }).await?;
    client
        .execute(command::StopServer { server: server.id.clone(), runs: live_runs(force) })
        .await
        .map_err(|error| on_conflict(error, "Add --force to interrupt and stop anyway."))?;
    let remark = format!("Stopped {}. It starts again when it is next used.", server.settings.name);
    output.confirm(&documents::server(&server), &remark)
}

fn live_runs(force: bool) -> LiveRuns {
    if force { LiveRuns::Interrupt } else { LiveRuns::Refuse }
}

pub async fn tools(client: &Client, output: Output, name: String) -> CliResult {
    let server = client.execute(command::FindServer { name }).await?.id;
    let views = client.execute(command::ListTools { server }).await?;
    let tools: Vec<_> = views.into_iter().map(|view| view.tool).collect();
    let row = |tool: &Tool| {
        let hint = words::hint(tool).unwrap_or_default();
        let description = tool.description.clone().or_else(|| tool.title.clone());
        [tool.name.clone(), hint.to_owned(), description.unwrap_or_default()]
    };
    output.list(
        tools.iter().map(|tool| tool.declaration.value()).collect(),
        "The server has no tools.",
        || table(["TOOL", "HINT", "DESCRIPTION"], tools.iter().map(row)),
    )
}

pub async fn tasks(client: &Client, output: Output, name: String) -> CliResult {
    let server = client.execute(command::FindServer { name }).await?.id;
    let tasks = client.execute(command::ListTasks { server }).await?.ok_or_else(|| {
        Error::protocol(
            "This server does not list its tasks. `taskwatch attach` takes a task's id.",
        )
    })?;
    let rows = tasks.iter().map(|task| {
        let created = task.created_at.map(ago).unwrap_or_default();
        let message = task.status_message.clone().unwrap_or_default();
        [task.id.to_string(), task.status.clone(), created, message]
    });
    output.list(tasks.iter().map(documents::task).collect(), "The server lists no tasks.", || {
        table(["TASK", "STATUS", "CREATED", "MESSAGE"], rows)
    })
}

/// Names the flag that overrides a refusal.
fn on_conflict(error: CommandError, advice: &str) -> Failure {
    let mut failure = Failure::from(error);
    if failure.error.code == ErrorCode::Conflict {
        failure.error.message += &format!(" {advice}");
    }
    failure
}
