//! `backfill`: a plain call that reports progress and logs, and stops when it is cancelled.
#![expect(deprecated, reason = "a monitor has to show log messages while servers send them")]

use std::time::Duration;

use rmcp::model::{LoggingLevel, LoggingMessageNotificationParam, ProgressNotificationParam};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use super::{Reply, text_result, tool_error};
use crate::server::RequestContext;

pub const NAME: &str = "backfill";
const BATCHES_PER_SECOND: f64 = 5.0;

pub fn definition() -> Value {
    json!({
        "name": NAME,
        "title": "Backfill a table",
        "description": "Copies imaginary rows, with a progress bar and log messages. It is a plain call, not a task, so a quit interrupts it.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "rows": {
                    "type": "integer",
                    "title": "Rows",
                    "description": "How many rows to copy.",
                    "minimum": 1,
                    "maximum": 1_000_000_000,
                    "default": 50_000,
                },
                "seconds": {
                    "type": "number",
                    "title": "Seconds",
                    "description": "How long it takes.",
                    "minimum": 0,
                    "maximum": 3600,
                    "default": 20,
                },
            },
        },
        "annotations": { "readOnlyHint": false, "destructiveHint": false, "idempotentHint": true, "openWorldHint": false },
    })
}

#[derive(Deserialize)]
pub struct Arguments {
    rows: u32,
    seconds: f64,
}

pub async fn call(Arguments { rows, seconds }: Arguments, context: &RequestContext) -> Reply {
    // Progress must grow with every report, so no batch is empty.
    let batches = ((seconds * BATCHES_PER_SECOND) as u32).clamp(1, rows);
    let started = Instant::now();
    log(context, LoggingLevel::Info, format!("Copying {rows} rows")).await;

    for batch in 1..=batches {
        let due = started + Duration::from_secs_f64(seconds) * batch / batches;
        if context.ct.run_until_cancelled(sleep_until(due)).await.is_none() {
            return Ok(tool_error("The backfill was cancelled.").into());
        }
        let copied = u64::from(rows) * u64::from(batch) / u64::from(batches);
        report_progress(context, copied, rows).await;
        if batch == batches.div_ceil(2) {
            log(context, LoggingLevel::Warning, format!("The replica is lagging at row {copied}"))
                .await;
        }
    }

    log(context, LoggingLevel::Info, "The row counts match".to_owned()).await;
    Ok(text_result(format!("Backfilled {rows} rows.")).into())
}

async fn report_progress(context: &RequestContext, copied: u64, rows: u32) {
    if let Some(token) = context.meta.get_progress_token() {
        let progress = ProgressNotificationParam::new(token, copied as f64)
            .with_total(rows.into())
            .with_message(format!("{copied} of {rows} rows"));
        // This fails only when the client has gone, and then the call is cancelled.
        let _ = context.peer.notify_progress(progress).await;
    }
}

/// A request gets log messages only at or above the level that it names.
async fn log(context: &RequestContext, level: LoggingLevel, text: String) {
    if context.meta.log_level().is_some_and(|wanted| level as u8 >= wanted as u8) {
        let message = LoggingMessageNotificationParam::new(level, text.into()).with_logger(NAME);
        let _ = context.peer.notify_logging_message(message).await;
    }
}
