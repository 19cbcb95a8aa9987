//! Taskwatch's own log: a file a day in the data folder, kept for a week.

use std::path::Path;

use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::data_dir;

/// A log that cannot be written is no reason not to start.
pub fn start(data_dir: &Path) {
    match open(&data_dir.join("logs")) {
        Ok(file) => {
            let level = std::env::var("TASKWATCH_LOG").ok().and_then(|level| level.parse().ok());
            // Libraries are left out at every level: they log frames, which can hold secrets.
            let ours = Targets::new().with_target("taskwatch", level.unwrap_or(LevelFilter::INFO));
            let lines = tracing_subscriber::fmt::layer().with_ansi(false).with_writer(file);
            tracing_subscriber::registry().with(lines).with(ours).init();
        }
        Err(cause) => eprintln!("taskwatch: running without a log: {cause}"),
    }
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
