//! The commands about servers and what they offer.

mod add;
mod import;
mod sign_in;

use clap::Subcommand;
use taskwatch_api::{
    Error, ErrorCode, LiveRuns, ServerStatus, ServerView, SignIn, Tool, Transport, command,
};
use taskwatch_socket::{Client, CommandError};

use crate::commands::terminal::output::Output;
use crate::commands::terminal::text::{ago, table};
use crate::commands::{CliResult, Failure, Status, connect, documents, words};

#[derive(Subcommand)]
pub enum ServerCommand {
    /// Save a server, without connecting to it
    #[command(override_usage = "\
taskwatch server add [OPTIONS] <NAME> --url <URL>
       taskwatch server add [OPTIONS] <NAME> -- <COMMAND> [ARG]...
       taskwatch server add [OPTIONS] <NAME> --sample")]
    #[command(after_help = "\
Examples:
  taskwatch server add ci --url https://ci.example.com/mcp --header 'Authorization: Bearer ${env:CI_TOKEN}'
  taskwatch server add files --root . -- npx -y @modelcontextprotocol/server-filesystem
  taskwatch server add mine --watch . -- python server.py
  taskwatch server add sample --sample

A stdio server is a program that Taskwatch starts; an HTTP server is reached at a URL.

A header or variable whose name suggests a secret is kept in the system keyring. ${env:NAME} in a
value is filled in on connecting, from the environment of Taskwatch's host, not of this command.")]
    Add(Box<add::AddArgs>),
    /// Add servers from the settings of other MCP clients
    Import(import::ImportArgs),
    /// List the saved servers
    List,
    /// Restart a server, so that it runs its latest code
    Restart {
        /// A name from `server list`
        name: String,
        /// Do it even if the server has runs in progress, and interrupt those
        #[arg(long)]
        force: bool,
    },
    /// End a server's processes; it starts again when it is next used
    Stop {
        /// A name from `server list`
        name: String,
        /// Do it even if the server has runs in progress, and interrupt those
        #[arg(long)]
        force: bool,
    },
    /// Sign in to an HTTP server through the browser
    Login {
        /// A name from `server list`
        name: String,
    },
    /// Sign out of an HTTP server
    Logout {
        /// A name from `server list`
        name: String,
    },
    /// Remove a server and its secrets; its history stays
    Remove {
        /// A name from `server list`
        name: String,
        /// Remove it even if it has runs in progress, and give those up
        #[arg(long)]
        force: bool,
    },
}

pub async fn run(client: &Client, output: Output, command: ServerCommand) -> CliResult<Status> {
    match command {
        ServerCommand::Add(args) => add::add(client, output, *args).await,
        ServerCommand::Import(args) => return import::import(client, output, args).await,
        ServerCommand::List => list(client, output).await,
        ServerCommand::Restart { name, force } => restart(client, output, name, force).await,
        ServerCommand::Stop { name, force } => stop(client, output, name, force).await,
        ServerCommand::Login { name } => sign_in::login(client, output, name).await,
        ServerCommand::Logout { name } => sign_in::logout(client, output, name).await,
        ServerCommand::Remove { name, force } => remove(client, output, name, force).await,
    }?;
    Ok(Status::Done)
}

async fn list(client: &Client, output: Output) -> CliResult {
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

async fn remove(client: &Client, output: Output, name: String, force: bool) -> CliResult {
    let server = client.execute(command::FindServer { name }).await?;
    client
        .execute(command::RemoveServer { server: server.id.clone(), force })
        .await
        .map_err(|error| on_conflict(error, "Add --force to remove it anyway."))?;
    connect::warn_of_removal(client, &server.settings.name).await?;
    output.confirm(&documents::server(&server), &format!("Removed {}.", server.settings.name))
}

async fn restart(client: &Client, output: Output, name: String, force: bool) -> CliResult {
    let server = client.execute(command::FindServer { name }).await?;
    client
        .execute(command::RestartServer { server: server.id.clone(), runs: live_runs(force) })
        .await
        .map_err(|error| on_conflict(error, "Add --force to interrupt and restart anyway."))?;
    output.confirm(&documents::server(&server), &format!("Restarted {}.", server.settings.name))
}

async fn stop(client: &Client, output: Output, name: String, force: bool) -> CliResult {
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

/// Adds `advice` to a conflict, because the engine does not know which flag overrides it.
fn on_conflict(error: CommandError, advice: &str) -> Failure {
    let mut failure = Failure::from(error);
    if failure.error.code == ErrorCode::Conflict {
        failure.error.message += &format!(" {advice}");
    }
    failure
}
