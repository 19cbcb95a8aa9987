//! The `taskwatch-host` program: it runs the engine for a data folder, serves the socket, and shows
//! the window when asked. `taskwatch` starts it, or becomes it.

#![cfg_attr(windows, windows_subsystem = "windows")]

mod desktop;
mod host;
mod logging;

use std::path::Path;
use std::process::ExitCode;

use desktop::{Opening, UpgradeNotice};
use host::{Lifetime, Started, starter};
use taskwatch_api::{Error, Quit, Result};
use taskwatch_cli::{CliResult, HostCli, HostMode, Output, Status, upgrade_notes};
use taskwatch_shared::data_dir;
use taskwatch_socket::upgrade::{self, Progress};
use tokio::runtime::Runtime;

fn main() -> ExitCode {
    #[cfg(windows)]
    taskwatch_shared::windows::keep_stdio_from_children();
    let HostCli { json, mode } = match taskwatch_cli::parse() {
        Ok(cli) => cli,
        Err(status) => return status.into(),
    };
    let output = Output { json };
    let ended = match mode {
        None => with_runtime(|runtime| launch(runtime, output)),
        Some(HostMode::Serve) => with_runtime(|runtime| serve(runtime, output)),
        Some(HostMode::Background { tray, home }) => {
            starter::leave();
            let ended = with_runtime(|runtime| serve_in_background(runtime, tray, home.as_deref()));
            let ended = ended.inspect_err(starter::report_failure);
            return if ended.is_ok() { Status::Done } else { Status::Failed }.into();
        }
    };
    ended.map_or_else(|failure| failure.report(output), |()| Status::Done).into()
}

/// Opens the window: as the host, or in the host that is there.
fn launch(runtime: &Runtime, output: Output) -> CliResult {
    // Starting GTK takes some of them out of the environment.
    let variables = taskwatch_socket::desktop_variables();
    desktop::require_display()?;
    let started = runtime.block_on(async {
        let data_dir = data_dir::ensure()?;
        let (mut in_terminal, mut on_desktop) = (upgrade_notes(), UpgradeNotice::default());
        let show = move |progress| {
            in_terminal(progress);
            on_desktop.show(progress);
        };
        let started = start_host(&data_dir, Lifetime::UntilIdle, show).await?;
        if started.is_none() {
            let host_ended = taskwatch_socket::open_window(&data_dir, variables).await?;
            if desktop::is_launched_by_webdriver() {
                host_ended.await;
            }
        }
        Ok(started)
    });
    let started = started.inspect_err(desktop::show_failure)?;
    taskwatch_cli::announce_window(output)?;
    Ok(started.map_or(Ok(()), |started| run_until_quit(runtime, started, Opening::Window))?)
}

fn serve(runtime: &Runtime, output: Output) -> CliResult {
    let data_dir = data_dir::ensure()?;
    let starting = start_host(&data_dir, Lifetime::UntilQuit, upgrade_notes());
    let started = runtime.block_on(starting)?.ok_or_else(|| {
        let folder = data_dir.display();
        Error::conflict(format!(
            "Taskwatch is already running on {folder}. `taskwatch quit` stops it."
        ))
    })?;
    // The engine is at work by now, and must not be cut short over a line that nobody can read.
    taskwatch_cli::announce_serving(&data_dir, output).ok();
    Ok(run_until_quit(runtime, started, Opening::Nothing)?)
}

fn serve_in_background(runtime: &Runtime, tray: bool, home: Option<&Path>) -> Result<()> {
    let data_dir = home.map_or_else(data_dir::ensure, data_dir::ensure_at)?;
    // The clients that wait show an upgrade themselves.
    let starting = start_host(&data_dir, Lifetime::UntilIdle, |_| {});
    let Some(started) = runtime.block_on(starting)? else { return Ok(()) };
    starter::report_success();
    run_until_quit(runtime, started, if tray { Opening::Tray } else { Opening::Nothing })
}

/// `show_upgrade` is called on this thread, whichever host it is that upgrades the database.
async fn start_host(
    data_dir: &Path,
    lifetime: Lifetime,
    show_upgrade: impl FnMut(Progress),
) -> Result<Option<Started>> {
    logging::start(data_dir);
    upgrade::showing(data_dir, host::start(data_dir, lifetime), show_upgrade)
        .await
        .inspect_err(|error| tracing::error!(%error, "cannot start"))
}

/// The desktop has the main thread until the host ends.
fn run_until_quit(runtime: &Runtime, started: Started, opening: Opening) -> Result<()> {
    let Started { host, window_requests, ended } = started;
    let shown = desktop::run(runtime, &host, window_requests, opening);
    host.quit(Quit::EndWork);
    runtime.block_on(ended).map_err(|cause| Error::internal(&cause))?;
    shown
}

fn with_runtime<E: From<Error>>(work: impl FnOnce(&Runtime) -> Result<(), E>) -> Result<(), E> {
    let runtime = Runtime::new().map_err(|cause| Error::internal(&cause))?;
    let result = work(&runtime);
    // A keyring that is still prompting, or an upgrade that was stopped, must not keep the process
    // alive.
    runtime.shutdown_background();
    result
}
