//! A task as it is saved, and its status at any moment as a function of that.

mod store;

use std::time::{Duration, SystemTime};

use chrono::{DateTime, SecondsFormat, Utc};
use rmcp::ErrorData;
use rmcp::model::{DetailedTask, InputResponses, Task, TaskPayload};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::tools::{Migration, Release};
pub use store::Store;

/// Tasks go by the wall clock, because it runs on between processes.
pub type Time = SystemTime;

const TIME_TO_LIVE: Duration = Duration::from_hours(24);
const POLL_INTERVAL_MS: u64 = 300;
/// A step lasts for three polls, so that a client sees every one.
const STEP: Duration = Duration::from_secs(1);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedTask {
    id: Uuid,
    created_at: Time,
    cancelled_at: Option<Time>,
    job: Job,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Release(Release),
    Migration(Migration),
}

/// Where a task stands, and since when.
pub struct Phase {
    pub since: Time,
    pub message: String,
    pub payload: TaskPayload,
}

/// A stretch of work that is nothing but time passing, with a status message for each step.
pub struct Steps {
    pub start: Time,
    pub messages: Vec<String>,
}

impl Steps {
    /// The step that is under way at `now`, or else the phase that follows them.
    pub fn then(self, now: Time, next: impl FnOnce(Time) -> Phase) -> Phase {
        let mut since = self.start;
        for message in self.messages {
            if now < since + STEP {
                return Phase { since, message, payload: TaskPayload::Working };
            }
            since += STEP;
        }
        next(since)
    }
}

impl SavedTask {
    pub fn new(job: Job, now: Time) -> Self {
        Self { id: Uuid::new_v4(), created_at: now, cancelled_at: None, job }
    }

    pub fn describe(&self, now: Time) -> DetailedTask {
        let Phase { since, message, payload } = self.phase(now);
        let [created, updated] = [self.created_at, since]
            .map(|time| DateTime::<Utc>::from(time).to_rfc3339_opts(SecondsFormat::Millis, true));
        let task = Task::new(self.id, payload.status(), created, updated)
            .with_status_message(message)
            .with_ttl_ms(TIME_TO_LIVE.as_secs() * 1000)
            .with_poll_interval_ms(POLL_INTERVAL_MS);
        DetailedTask::new(task, payload)
    }

    /// Takes the answer to the open question. Any other is ignored, so sending one twice is safe.
    pub fn answer(&mut self, responses: &InputResponses, now: Time) -> Result<(), ErrorData> {
        let is_asking = matches!(self.phase(now).payload, TaskPayload::InputRequired { .. });
        match &mut self.job {
            Job::Release(release) if is_asking => release.answer(responses, now),
            _ => Ok(()),
        }
    }

    /// Stops it, unless it has already ended.
    pub fn cancel(&mut self, now: Time) {
        if !self.phase(now).payload.status().is_terminal() {
            self.cancelled_at = Some(now);
        }
    }

    fn has_expired(&self, now: Time) -> bool {
        now > self.created_at + TIME_TO_LIVE
    }

    fn phase(&self, now: Time) -> Phase {
        match (self.cancelled_at, &self.job) {
            (Some(since), _) => Phase {
                since,
                message: "Cancelled on request".to_owned(),
                payload: TaskPayload::Cancelled,
            },
            (None, Job::Release(release)) => release.phase(self.created_at, now),
            (None, Job::Migration(migration)) => migration.phase(self.created_at, now),
        }
    }
}
