//! The command line: a client of the host, with no rules of its own.

mod args;
mod compare;
mod connect;
mod documents;
mod failure;
mod follow;
mod form;
mod history;
mod hosting;
mod inputs;
mod logs;
mod man;
mod offers;
mod policies;
mod runs;
mod servers;
mod stats;
mod terminal;
#[cfg(test)]
mod text_tests;
mod values;
mod words;

use std::env;

use clap::{CommandFactory, Parser};
use serde_json::json;
use taskwatch_api::Error;
use taskwatch_shared::data_dir;
use taskwatch_socket::{HostEnvironment, Hosts};

use args::ClientCommand;
pub use args::{Cli, HostCli, HostMode, Mode};
pub use failure::{CliResult, Failure, Status};
pub use hosting::{announce_serving, announce_window, connect_to_host, quit, upgrade_notes};
pub use man::man_pages;
pub use terminal::output::{Output, note};

/// Reads the command line. Help and mistakes are printed here, and leave only a status.
pub fn parse<T: Parser>() -> Result<T, Status> {
    T::try_parse().map_err(|mistake| {
        mistake.print().ok();
        if !mistake.use_stderr() {
            return Status::Done;
        }
        let json = env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json");
        let said = mistake.to_string();
        let gist = said.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let document = documents::failure(&Error::invalid(gist), None);
        Output { json }.print(&document, String::new).ok();
        Status::Invalid
    })
}

pub fn completions(shell: clap_complete::Shell, output: Output) -> CliResult {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "taskwatch", &mut script);
    let script = String::from_utf8_lossy(&script).into_owned();
    output.print(&json!({ "script": script }), || script)
}

pub async fn run(command: ClientCommand, output: Output) -> CliResult<Status> {
    let client =
        &connect_to_host(&data_dir::ensure()?, HostEnvironment::Inherited, Hosts::OfThisVersion)
            .await?;
    match command {
        ClientCommand::Run(args) => return runs::start(client, output, args).await,
        ClientCommand::Rerun { run, detach } => {
            return runs::rerun(client, output, run, detach).await;
        }
        ClientCommand::Logs(args) => return logs::print(client, output, args).await,
        ClientCommand::Diff { run, other } => compare::print(client, output, run, other).await,
        ClientCommand::Wait { run } => return runs::wait(client, output, run).await,
        ClientCommand::Attach { server, task_id, options } => {
            return runs::attach(client, output, server, task_id, options).await;
        }
        ClientCommand::Resume { file, server, options } => {
            return runs::resume(client, output, &file, server, options).await;
        }
        ClientCommand::Cancel { run, stop_waiting } => {
            runs::cancel(client, output, run, stop_waiting).await
        }
        ClientCommand::Handoff { run, file } => runs::hand_off(client, output, run, &file).await,
        ClientCommand::AcceptAddress { run } => runs::accept_address(client, output, run).await,
        ClientCommand::List(args) => history::list(client, output, args).await,
        ClientCommand::Show { run, log } => history::show(client, output, run, log).await,
        ClientCommand::Export { run, markdown } => {
            history::export(client, output, run, markdown).await
        }
        ClientCommand::Stats { since, server } => stats::print(client, output, since, server).await,
        ClientCommand::Backup { file } => history::backup(client, output, &file).await,
        ClientCommand::Inbox => inputs::inbox(client, output).await,
        ClientCommand::Answer(args) => inputs::answer(client, output, args).await,
        ClientCommand::Server(command) => return servers::run(client, output, command).await,
        ClientCommand::Connect(args) => return connect::connect(client, output, args).await,
        ClientCommand::Disconnect(args) => return connect::disconnect(client, output, args).await,
        ClientCommand::Policy(command) => policies::run(client, output, command).await,
        ClientCommand::Tools { server } => servers::tools(client, output, server).await,
        ClientCommand::Resources { server } => offers::resources(client, output, server).await,
        ClientCommand::Prompts { server } => offers::prompts(client, output, server).await,
        ClientCommand::Read(args) => offers::read(client, output, args).await,
        ClientCommand::Prompt(args) => offers::prompt(client, output, args).await,
        ClientCommand::Tasks { server } => servers::tasks(client, output, server).await,
    }?;
    Ok(Status::Done)
}
