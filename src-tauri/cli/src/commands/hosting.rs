//! What is said of a host's start and end.

use std::path::Path;

use serde_json::json;
use taskwatch_api::{HarmedRun, Result};
use taskwatch_shared::data_dir;
use taskwatch_socket::upgrade::{self, Progress};
use taskwatch_socket::{Client, HostEnvironment, Stopped};

use super::output::{Output, note};
use super::text::short;
use super::{CliResult, documents, words};

/// Starts a host if there is none, and says so while it upgrades the database.
pub async fn connect(data_dir: &Path, environment: HostEnvironment) -> Result<Client> {
    upgrade::showing(data_dir, Client::connect(data_dir, environment), upgrade_notes()).await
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

pub async fn quit(output: Output) -> CliResult {
    let data_dir = &data_dir::ensure()?;
    let stopped =
        upgrade::showing(data_dir, taskwatch_socket::quit(data_dir), upgrade_notes()).await?;
    let was_running = stopped.is_some();
    let Stopped { live, harmed, unsaved } = stopped.unwrap_or_default();
    for HarmedRun { run, effect } in harmed {
        let (id, tool, effect) = (short(&run.id), words::tool(&run), words::quit_effect(effect));
        note(&format!("Run {id} ({tool} on {}) {effect}.", run.server));
    }
    unsaved.iter().for_each(|sentence| note(sentence));
    let runs: Vec<_> = live.iter().map(documents::run_at_quit).collect();
    let remark = if was_running { "Taskwatch has quit." } else { "Taskwatch is not running." };
    output.confirm(&json!({ "wasRunning": was_running, "runs": runs, "unsaved": unsaved }), remark)
}
