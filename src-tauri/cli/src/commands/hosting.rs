//! What is said of a host's start and end.

use std::path::Path;

use serde_json::json;
use taskwatch_api::limits::LONGEST_KEPT;
use taskwatch_api::{HarmedRun, Quit, Result};
use taskwatch_keeper::Keepers;
use taskwatch_shared::data_dir;
use taskwatch_socket::upgrade::{self, Progress};
use taskwatch_socket::{Client, HostEnvironment, Hosts, Stopped, kept_work};

use super::terminal::output::{Output, note};
use super::terminal::text::short;
use super::{CliResult, documents, words};

/// Starts a host if there is none, and says so while it upgrades the database.
pub async fn connect_to_host(
    data_dir: &Path,
    environment: HostEnvironment,
    hosts: Hosts,
) -> Result<Client> {
    upgrade::showing(data_dir, Client::connect(data_dir, environment, hosts), upgrade_notes()).await
}

/// Writes a line on stderr for each tenth of an upgrade.
pub fn upgrade_notes() -> impl FnMut(Progress) {
    let mut last_tenth = None;
    move |progress| {
        let (percent, total) = (progress.percent(), progress.total);
        if last_tenth.replace(percent / 10) != Some(percent / 10) {
            note(&format!("Upgrading the database: {percent}% of {total} runs."));
        }
    }
}

pub fn announce_window(output: Output) -> CliResult {
    output.print(&json!({}), String::new)
}

pub fn announce_serving(data_dir: &Path, output: Output) -> CliResult {
    let folder = data_dir.display().to_string();
    let remark = format!("Serving {folder}. Stop with Ctrl-C or `taskwatch quit`.");
    output.confirm(&json!({ "pid": std::process::id(), "dataDir": folder }), &remark)
}

pub async fn quit(keep_work: bool, output: Output) -> CliResult {
    let (data_dir, how) =
        (&data_dir::ensure()?, if keep_work { Quit::KeepWork } else { Quit::EndWork });
    let stopped =
        upgrade::showing(data_dir, taskwatch_socket::quit(data_dir, how), upgrade_notes()).await?;
    let was_running = stopped.is_some();
    let Stopped { live, harmed, unsaved } = stopped.unwrap_or_default();
    for HarmedRun { run, effect } in harmed {
        let effect = match keep_work && run.can_be_kept {
            true => format!("goes on, for up to {} hours", LONGEST_KEPT.as_secs() / 3600),
            false => words::quit_effect(effect).to_owned(),
        };
        note(&format!(
            "Run {} ({} on {}) {effect}.",
            short(&run.id),
            words::tool(&run),
            run.server
        ));
    }
    unsaved.iter().for_each(|sentence| note(sentence));
    if !keep_work {
        end_kept_work(data_dir).await;
    }
    let runs: Vec<_> = live.iter().map(|run| documents::run_at_quit(run, keep_work)).collect();
    let remark = if was_running { "Taskwatch has quit." } else { "Taskwatch is not running." };
    output.confirm(&json!({ "wasRunning": was_running, "runs": runs, "unsaved": unsaved }), remark)
}

async fn end_kept_work(data_dir: &Path) {
    kept_work::unmark(data_dir);
    // A host that has started meanwhile has the keepers now.
    if data_dir::is_locked(data_dir) {
        return;
    }
    match Keepers::of(data_dir).end_all().await {
        0 => {}
        1 => note("Ended 1 stdio server that had been left running."),
        count => note(&format!("Ended {count} stdio servers that had been left running.")),
    }
}
