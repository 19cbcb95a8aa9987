//! Taskwatch's own log: a file a day in the data folder, kept for a week.

use std::path::Path;
use std::{panic, thread};

use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use taskwatch_shared::data_dir;

/// A log that cannot be written is no reason not to start.
pub fn start(data_dir: &Path) {
    match open(&data_dir.join("logs")) {
        Ok(file) => {
            let level = std::env::var("TASKWATCH_LOG").ok().and_then(|level| level.parse().ok());
            // Libraries are left out at every level: they log frames, which can hold secrets.
            let ours = Targets::new().with_target("taskwatch", level.unwrap_or(LevelFilter::INFO));
            let lines = tracing_subscriber::fmt::layer().with_ansi(false).with_writer(file);
            tracing_subscriber::registry().with(lines).with(ours).init();
            log_panics();
        }
        Err(cause) => eprintln!("taskwatch: running without a log: {cause}"),
    }
}

/// A host in the background has no stderr, and a task's panic does not end it.
fn log_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let reason = panic.payload_as_str().unwrap_or("none given");
        let place = panic.location().map(ToString::to_string);
        tracing::error!(reason, place, thread = thread::current().name(), "panicked");
        print(panic);
    }));
}

fn open(folder: &Path) -> anyhow::Result<RollingFileAppender> {
    data_dir::create_private(folder)?;
    Ok(RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("taskwatch")
        .filename_suffix("log")
        .max_log_files(7)
        .build(folder)?)
}

#[cfg(test)]
mod tests {
    use std::{fs, thread};

    #[test]
    fn a_panic_is_logged_with_its_message_place_and_thread() {
        let folder = tempfile::tempdir().unwrap();
        super::start(folder.path());

        let worker = thread::Builder::new().name("worker-7".into());
        worker.spawn(|| panic!("row {} is missing", 42)).unwrap().join().unwrap_err();

        let file = fs::read_dir(folder.path().join("logs")).unwrap().next().unwrap().unwrap();
        let log = fs::read_to_string(file.path()).unwrap();
        for part in ["ERROR", "row 42 is missing", concat!(file!(), ":"), "worker-7"] {
            assert!(log.contains(part), "no {part:?} in {log}");
        }
    }
}
