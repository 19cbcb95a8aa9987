//! The `taskwatch` program: all that people and agents type. It is a client of the host, and knows
//! neither the engine nor any GUI library.
//!
//! The host's program reads its arguments and words its few lines with what is exported here.

mod commands;
mod host_program;
mod proxy;

use std::process::ExitCode;

use commands::{Cli, Mode};
pub use commands::{
    CliResult, HostCli, HostMode, Output, Status, announce_serving, announce_window, note, parse,
    upgrade_notes,
};
use futures::FutureExt;
use taskwatch_api::{Error, Result};
use taskwatch_shared::data_dir;
use tokio::runtime::{Builder, Runtime};

pub fn main() -> ExitCode {
    #[cfg(windows)]
    taskwatch_shared::windows::keep_stdio_from_children();
    let Cli { json, mode } = match parse() {
        Ok(cli) => cli,
        Err(status) => return status.into(),
    };
    let output = Output { json };
    run(mode, output).unwrap_or_else(|failure| failure.report(output).into())
}

fn run(mode: Option<Mode>, output: Output) -> CliResult<ExitCode> {
    let done = |()| Status::Done;
    let status = match mode {
        None | Some(Mode::Host(_)) => return Ok(host_program::run()?),
        Some(Mode::Client(command)) => as_client(commands::run(*command, output))?,
        Some(Mode::Proxy { server }) => as_client(proxy::serve(server).map(Result::<_>::Ok))?,
        Some(Mode::Keeper { folder }) => return Ok(taskwatch_keeper::main(&folder)),
        Some(Mode::Quit { keep_work }) => as_client(commands::quit(keep_work, output)).map(done)?,
        Some(Mode::Completions { shell }) => commands::completions(shell, output).map(done)?,
        Some(Mode::ManPages { folder }) => commands::man_pages(&folder, output).map(done)?,
        Some(Mode::DemoServer) => serve_sample().map(done)?,
    };
    Ok(status.into())
}

fn serve_sample() -> Result<()> {
    let tasks = data_dir::ensure()?.join("sample-tasks");
    let runtime = Runtime::new().map_err(|cause| Error::internal(&cause))?;
    runtime.block_on(taskwatch_demo::serve_stdio(tasks)).map_err(|cause| Error::internal(&cause))
}

fn as_client<T, E: From<Error>>(command: impl Future<Output = Result<T, E>>) -> Result<T, E> {
    let runtime = Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|cause| Error::internal(&cause))?;
    let result = runtime.block_on(command);
    // A read of stdin cannot be taken back, and must not keep the process alive.
    runtime.shutdown_background();
    result
}
