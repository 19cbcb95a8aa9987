//! What the store's thread does between commits, in steps that are each short: it rebuilds a damaged
//! search index, and gives back disk and memory.

use std::time::{Duration, Instant};

use rusqlite::{Connection, Result};

use super::damage::{Damage, is_damage};
use super::{heap, index, open};

/// Deletions and large results come in bursts, and one tidying serves a whole burst.
const TIDY_AFTER: Duration = Duration::from_secs(1);
const RETRY_FAILED: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Rebuild,
    BeginCompacting,
    /// Compacts the index to be rid of this many deleted runs.
    Compact(i64),
    GiveBack,
}

/// The next step and when it is due.
pub struct Upkeep(Option<(Step, Instant)>);

impl Upkeep {
    /// The last host may have left some of it undone.
    pub fn new() -> Self {
        Self(Some((Step::Rebuild, Instant::now())))
    }

    pub fn due(&self) -> Option<Instant> {
        self.0.map(|(_, due)| due)
    }

    pub fn rebuild_now(&mut self) {
        *self = Self::new();
    }

    pub fn tidy_soon(&mut self) {
        if self.0.is_none_or(|(step, _)| step == Step::GiveBack) {
            self.0 = Some((Step::BeginCompacting, Instant::now() + TIDY_AFTER));
        }
    }

    pub fn work(&mut self, connection: &Connection, damage: &Damage) {
        if damage.take_index_report() {
            // If this fails, the next search reports the damage again.
            index::mark_damaged(connection)
                .unwrap_or_else(|cause| tracing::warn!(%cause, "the search index stays damaged"));
            self.rebuild_now();
        }
        let Some((step, _)) = self.0.filter(|(_, due)| *due <= Instant::now()) else { return };
        self.0 = match perform(step, connection, damage) {
            Ok(next) => next,
            Err(cause) if step != Step::Rebuild && step != Step::GiveBack && is_damage(&cause) => {
                damage.report_index();
                None
            }
            Err(cause) => {
                tracing::warn!(%cause, "the database's upkeep is put off");
                Some((step, Instant::now() + RETRY_FAILED))
            }
        };
    }
}

fn perform(
    step: Step,
    connection: &Connection,
    damage: &Damage,
) -> Result<Option<(Step, Instant)>> {
    let next = match step {
        Step::Rebuild if index::rebuild_some(connection, damage)? => Step::Rebuild,
        Step::Rebuild => Step::BeginCompacting,
        Step::BeginCompacting => {
            index::begin_compacting(connection)?.map_or(Step::GiveBack, Step::Compact)
        }
        Step::Compact(deleted) if index::compact_some(connection, deleted)? => step,
        Step::Compact(_) => Step::BeginCompacting,
        Step::GiveBack => {
            heap::trim();
            let is_done = empty_log(connection)?;
            return Ok((!is_done).then(|| (Step::GiveBack, Instant::now() + 5 * TIDY_AFTER)));
        }
    };
    Ok(Some((next, Instant::now())))
}

/// Moves the write-ahead log into the database, which is when the file shrinks. It waits for no
/// reader, and says whether none was in the way.
fn empty_log(connection: &Connection) -> Result<bool> {
    connection.busy_timeout(Duration::ZERO)?;
    let is_busy = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
    connection.busy_timeout(open::LONGEST_WAIT)?;
    is_busy.map(|is_busy: bool| !is_busy)
}
