//! The commands about policies.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::{Value, json};
use taskwatch_api::{
    ArgumentCondition, ArgumentTest, Conditions, Permission, PolicyView, Result, command,
};
use taskwatch_socket::Client;

use super::args::Calls;
use super::terminal::output::Output;
use super::terminal::text::{ago, date, short, table};
use super::{CliResult, values};

#[derive(Subcommand)]
pub enum PolicyCommand {
    /// Allow, ask about or deny the agents' calls that meet all of the given conditions
    #[command(after_help = "\
Examples:
  taskwatch policy add github allow --read-only
  taskwatch policy add files allow --tool 'write_*' --under /path=.
  taskwatch policy add database deny --arg '/database=prod*'

If several policies match a call, deny always wins. Otherwise policies with --arg or --under come
before the others, and among equals ask wins over allow. If none matches, the setting from
`server add --calls` decides.")]
    Add(Box<AddPolicyArgs>),
    /// List a server's policies, with the last use of each
    List {
        /// A name from `server list`
        server: String,
    },
    /// Remove a policy
    Remove {
        /// An id from `policy list`
        id: String,
    },
}

#[derive(Args)]
pub struct AddPolicyArgs {
    /// A name from `server list`
    server: String,
    /// What happens to a call that matches
    #[arg(value_name = "WHAT")]
    permission: Calls,
    /// Only calls of tools whose name matches this glob
    #[arg(long, value_name = "GLOB")]
    tool: Option<String>,
    /// Only calls whose argument at this JSON pointer matches the glob; repeatable
    #[arg(long, value_name = "POINTER=GLOB")]
    arg: Vec<String>,
    /// Only calls whose argument at this JSON pointer is a path in DIR; repeatable
    #[arg(long, value_name = "POINTER=DIR")]
    under: Vec<String>,
    /// Only calls of tools that the server declares to be read-only
    #[arg(long)]
    read_only: bool,
    /// Only calls by the agent of this name
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// Only calls by agents that work in this folder, or below it
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub async fn run(client: &Client, output: Output, command: PolicyCommand) -> CliResult {
    match command {
        PolicyCommand::Add(args) => add(client, output, *args).await,
        PolicyCommand::List { server } => list(client, output, server).await,
        PolicyCommand::Remove { id } => remove(client, output, id).await,
    }
}

async fn add(client: &Client, output: Output, args: AddPolicyArgs) -> CliResult {
    let (conditions, permission) = (conditions(&args)?, Permission::from(args.permission));
    let server = client.execute(command::FindServer { name: args.server }).await?;
    let adding = command::AddPolicy { server: server.id, permission, conditions };
    let added = client.execute(adding).await?;
    output.confirm(&document(&added, &server.settings.name), &remark("Added", &added))
}

async fn list(client: &Client, output: Output, name: String) -> CliResult {
    let server = client.execute(command::FindServer { name }).await?;
    let mut policies = client.execute(command::ListPolicies {}).await?;
    policies.retain(|it| it.policy.server == server.id);
    let row = |PolicyView { policy, text, last_used_at }: &PolicyView| {
        let used = last_used_at.map_or_else(|| "never".to_owned(), ago);
        [short(&policy.id), policy.permission.name().to_owned(), used, text.clone()]
    };
    let default = server.settings.agents.calls.name();
    output.list(
        policies.iter().map(|it| document(it, &server.settings.name)).collect(),
        &format!("The server has no policies. Its setting for every call is {default}."),
        || table(["POLICY", "DOES", "LAST USED", "CALLS OF"], policies.iter().map(row)),
    )
}

async fn remove(client: &Client, output: Output, prefix: String) -> CliResult {
    let servers = client.execute(command::ListServers {}).await?;
    let removed = client.execute(command::RemovePolicy { prefix }).await?;
    let server = servers.iter().find(|server| server.id == removed.policy.server);
    let name = server.map_or("", |server| &server.settings.name);
    output.confirm(&document(&removed, name), &remark("Removed", &removed))
}

fn conditions(args: &AddPolicyArgs) -> Result<Conditions> {
    let mut arguments = Vec::new();
    for (pointer, value) in
        values::pairs(&args.arg, "Write --arg as POINTER=GLOB, like /branch=main.")?
    {
        arguments.push(ArgumentCondition { pointer, test: ArgumentTest::Glob, value });
    }
    for (pointer, folder) in
        values::pairs(&args.under, "Write --under as POINTER=DIR, like /path=/srv.")?
    {
        let value = values::real_folder(&values::from_home(&folder))?;
        arguments.push(ArgumentCondition { pointer, test: ArgumentTest::Under, value });
    }
    let folder = args.folder.as_deref().map(values::real_folder).transpose()?;
    Ok(Conditions {
        tool: args.tool.clone(),
        arguments,
        read_only: args.read_only,
        client: args.client.clone(),
        folder: folder.map(PathBuf::from),
    })
}

fn remark(done: &str, PolicyView { policy, text, .. }: &PolicyView) -> String {
    format!("{done} the policy {}: {} {text}", short(&policy.id), policy.permission.name())
}

fn document(PolicyView { policy, last_used_at, .. }: &PolicyView, server: &str) -> Value {
    let conditions = &policy.conditions;
    let tested = |test: ArgumentTest, key: &str| -> Value {
        let chosen = conditions.arguments.iter().filter(|it| it.test == test);
        chosen.map(|it| json!({ "pointer": it.pointer, key: it.value })).collect()
    };
    json!({
        "id": policy.id,
        "server": server,
        "calls": policy.permission,
        "tool": conditions.tool,
        "args": tested(ArgumentTest::Glob, "glob"),
        "under": tested(ArgumentTest::Under, "folder"),
        "readOnly": conditions.read_only,
        "client": conditions.client,
        "folder": conditions.folder,
        "createdAt": date(policy.created_at),
        "lastUsedAt": last_used_at.map(date),
    })
}
