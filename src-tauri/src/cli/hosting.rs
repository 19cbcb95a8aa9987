//! What a launch, `serve` and `quit` say.

use std::path::Path;

use serde_json::json;
use taskwatch_engine::model::QuitEffect;

use super::output::{Output, note};
use super::text::short;
use super::{Outcome, documents, words};
use crate::{data_dir, host};

pub fn announce_window(output: Output) -> Outcome {
    output.print(&json!({}), String::new)
}

pub fn announce_serving(data_dir: &Path, output: Output) -> Outcome {
    let folder = data_dir.display().to_string();
    let remark = format!("Serving {folder}. Stop with Ctrl-C or `taskwatch quit`.");
    output.confirm(&json!({ "pid": std::process::id(), "dataDir": folder }), &remark)
}

pub async fn quit(output: Output) -> Outcome {
    let stopped = host::quit(&data_dir::ensure()?).await?;
    let live = stopped.as_deref().unwrap_or_default();
    for run in live {
        if let Some(effect) = run.on_quit.filter(|effect| *effect != QuitEffect::Resumes) {
            let (id, tool, effect) = (short(&run.id), words::tool(run), words::quit_effect(effect));
            note(&format!("Run {id} ({tool} on {}) {effect}.", run.server));
        }
    }
    let runs: Vec<_> = live.iter().map(documents::run_at_quit).collect();
    let remark =
        if stopped.is_some() { "Taskwatch has quit." } else { "Taskwatch is not running." };
    output.confirm(&json!({ "wasRunning": stopped.is_some(), "runs": runs }), remark)
}
