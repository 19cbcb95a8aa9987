//! `server add`: saves a server, or replaces the settings of one.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, ValueEnum};
use taskwatch_api::{
    AgentSettings, Permission, ProtocolChoice, Result, ServerSettings, Transport, command,
};
use taskwatch_socket::Client;

use super::on_conflict;
use super::sign_in::OAuthArgs;
use crate::commands::args::{Calls, LimitArgs};
use crate::commands::terminal::output::{Output, note};
use crate::commands::{CliResult, connect, documents, values};

#[derive(Args)]
#[command(group(ArgGroup::new("transport").required(true).args(["url", "sample", "command"])))]
pub struct AddArgs {
    /// The name that other commands will use for this server
    name: String,
    /// The address of an HTTP server
    #[arg(long)]
    url: Option<String>,
    /// A header for an HTTP server; repeatable
    #[arg(long, value_name = "'K: V'", conflicts_with_all = ["command", "sample"])]
    header: Vec<String>,
    /// An environment variable for a stdio server; repeatable
    #[arg(long, value_name = "K=V", conflicts_with_all = ["url", "sample"])]
    env: Vec<String>,
    /// Treat the header or variable K as a secret, and keep it in the system keyring; repeatable
    #[arg(long, value_name = "K", conflicts_with = "sample")]
    secret: Vec<String>,
    /// The working folder of a stdio server, or '' for each agent's own [default: the current one]
    #[arg(long, value_name = "DIR", conflicts_with_all = ["url", "sample"])]
    cwd: Option<String>,
    /// Restart a stdio server when this file or folder changes; repeatable
    #[arg(long, value_name = "PATH", conflicts_with_all = ["url", "sample"])]
    watch: Vec<PathBuf>,
    /// Add the built-in sample server
    #[arg(long)]
    sample: bool,
    /// A folder to share, without asking you, when the server requests roots; repeatable
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    /// A label that tells apart several accounts at the same address
    #[arg(long, value_name = "TEXT")]
    tenant: Option<String>,
    /// Which revision of MCP to speak
    #[arg(long, default_value = "auto")]
    protocol: Protocol,
    /// What to do with a server's question when it is unclear which run it belongs to
    #[arg(long, value_name = "WHAT", default_value = "refuse")]
    on_ambiguous: OnAmbiguous,
    /// Whether to allow agents' calls, ask you first, or deny them [default: allow; unchanged with --replace]
    #[arg(long, value_name = "WHAT")]
    calls: Option<Calls>,
    #[command(flatten)]
    limits: LimitArgs,
    /// Replace the settings of the server of this name, if there is one
    #[arg(long)]
    replace: bool,
    /// The command that starts a stdio server, with its arguments
    #[arg(last = true)]
    command: Vec<String>,
    #[command(flatten)]
    oauth: OAuthArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Protocol {
    /// Find out from the server
    Auto,
    /// MCP 2026-07-28
    Modern,
    /// MCP 2025-11-25 or older
    Legacy,
    /// The old HTTP+SSE transport
    Sse,
}

#[derive(Clone, Copy, ValueEnum)]
enum OnAmbiguous {
    Refuse,
    Ask,
}

pub async fn add(client: &Client, output: Output, args: AddArgs) -> CliResult {
    let mut saved = client.execute(command::ListServers {}).await?.into_iter();
    let old = saved.find(|old| args.replace && old.settings.name == args.name.trim());
    // What agents may do carries over, so that leaving out --calls never lifts a restriction.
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
        command: if is_path { absolute_unless_expanded(command)? } else { command.clone() },
        args: arguments.to_vec(),
        env: values::variables(&args.env, &args.secret)?,
        cwd: Some(cwd).filter(|cwd| !cwd.is_empty()).map(absolute_unless_expanded).transpose()?,
    })
}

/// The engine fills in a leading `~` or `${env:NAME}` when it connects.
fn absolute_unless_expanded(path: &str) -> Result<String> {
    if path.starts_with(['~', '$']) {
        return Ok(path.to_owned());
    }
    Ok(values::absolute(path)?.display().to_string())
}
