//! The `taskwatch` binary: reads the command line, and becomes the host or one of its clients.

mod cli;
mod data_dir;
mod desktop;
mod host;
mod logging;
mod proxy;

use std::path::Path;
use std::process::ExitCode;

use cli::{Cli, Mode, Outcome, Output, Status};
use desktop::Opening;
use futures::FutureExt;
use host::{Lifetime, Started};
use taskwatch_engine::model::{Error, Result};
use tokio::runtime::{Builder, Runtime};

fn main() -> ExitCode {
    let Cli { json, mode } = match cli::parse() {
        Ok(cli) => cli,
        Err(status) => return status.into(),
    };
    let output = Output { json };
    run(mode, output).unwrap_or_else(|failure| failure.report(output)).into()
}

fn run(mode: Option<Mode>, output: Output) -> Outcome<Status> {
    match mode {
        Some(Mode::Client(command)) => return as_client(cli::run(*command, output)),
        Some(Mode::Proxy { server }) => return as_client(proxy::serve(server).map(Ok)),
        None => launch(output)?,
        Some(Mode::Serve) => serve(output)?,
        Some(Mode::Quit) => as_client(cli::quit(output))?,
        Some(Mode::Completions { shell }) => cli::completions(shell, output)?,
        Some(Mode::DemoServer) => serve_sample()?,
        Some(Mode::Host { tray, home }) => {
            if let Err(error) = serve_in_background(tray, home.as_deref()) {
                host::report_failure(&error);
                return Ok(Status::Failed);
            }
        }
    }
    Ok(Status::Done)
}

/// Opens the window: as the host, or in the host that is there.
fn launch(output: Output) -> Outcome {
    // Starting GTK takes some of them out of the environment.
    let variables = desktop::launch_variables();
    desktop::require_display()?;
    let runtime = new_runtime()?;
    let started = runtime.block_on(async {
        let data_dir = data_dir::ensure()?;
        let started = start_host(&data_dir, Lifetime::UntilIdle).await?;
        if started.is_none() {
            let host_ended = host::open_window(&data_dir, variables).await?;
            if desktop::is_launched_by_webdriver() {
                host_ended.await;
            }
        }
        Ok(started)
    });
    let started = started.inspect_err(desktop::show_failure)?;
    cli::announce_window(output)?;
    Ok(started.map_or(Ok(()), |started| attend(runtime, started, Opening::Window))?)
}

fn serve(output: Output) -> Outcome {
    let (runtime, data_dir) = (new_runtime()?, data_dir::ensure()?);
    let started =
        runtime.block_on(start_host(&data_dir, Lifetime::UntilQuit))?.ok_or_else(|| {
            let folder = data_dir.display();
            Error::conflict(format!(
                "Taskwatch is already running on {folder}. `taskwatch quit` stops it."
            ))
        })?;
    // The engine is at work by now, and must not be cut short over a line that nobody can read.
    cli::announce_serving(&data_dir, output).ok();
    Ok(attend(runtime, started, Opening::Nothing)?)
}

fn serve_in_background(tray: bool, home: Option<&Path>) -> Result<()> {
    host::leave_starter();
    let (runtime, data_dir) =
        (new_runtime()?, home.map_or_else(data_dir::ensure, data_dir::ensure_at)?);
    let Some(started) = runtime.block_on(start_host(&data_dir, Lifetime::UntilIdle))? else {
        return Ok(());
    };
    host::report_success();
    attend(runtime, started, if tray { Opening::Tray } else { Opening::Nothing })
}

async fn start_host(data_dir: &Path, lifetime: Lifetime) -> Result<Option<Started>> {
    logging::start(data_dir);
    host::start(data_dir, lifetime)
        .await
        .inspect_err(|error| tracing::error!(%error, "cannot start"))
}

/// Lends the main thread to the desktop until the host ends.
fn attend(runtime: Runtime, started: Started, opening: Opening) -> Result<()> {
    let Started { host, window_requests, ended } = started;
    let attended = desktop::attend(&runtime, &host, window_requests, opening);
    host.quit();
    let ended = runtime.block_on(ended);
    // A keyring that is still prompting must not keep the process alive.
    runtime.shutdown_background();
    attended.and(ended.map_err(|cause| Error::internal(&cause)))
}

fn serve_sample() -> Result<()> {
    let tasks = data_dir::ensure()?.join("sample-tasks");
    let served = new_runtime()?.block_on(taskwatch_demo::serve_stdio(tasks));
    served.map_err(|cause| Error::internal(&cause))
}

fn as_client<T>(command: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    let runtime = Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|cause| Error::internal(&cause))?;
    let outcome = runtime.block_on(command);
    // A read of stdin cannot be taken back, and must not keep the process alive.
    runtime.shutdown_background();
    outcome
}

fn new_runtime() -> Result<Runtime> {
    Runtime::new().map_err(|cause| Error::internal(&cause))
}
