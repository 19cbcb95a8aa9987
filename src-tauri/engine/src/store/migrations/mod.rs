//! Brings a database to the present format. Migrations are append only: one that has been released
//! is never changed, and knows nothing of today's records.

pub(super) mod format_2;
mod format_5;

use std::path::Path;

use rusqlite::Connection;

use crate::model::Result;

/// The present format, which is the database's `user_version`.
pub const FORMAT: u32 = 5;

/// How far the upgrade of a database to the present format has got. The total is its number of runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Migration {
    pub done: u64,
    pub total: u64,
}

/// The upgrades that write a new file. Each leaves a whole database, wherever it is stopped.
pub fn upgrade(database: &Path, format: u32, report: &dyn Fn(Migration)) -> Result<()> {
    if format == 1 {
        format_2::migrate(database, free_space(database), report)?;
    }
    Ok(())
}

/// The upgrades that take one transaction. `format` is the one from before [`upgrade`], and 0 for an
/// empty database.
pub fn complete(
    connection: &mut Connection,
    format: u32,
    report: &dyn Fn(Migration),
) -> rusqlite::Result<()> {
    if format == 0 {
        format_2::create(connection)?;
    }
    let steps = [
        (3, include_str!("003_keepers.sql")),
        (4, include_str!("004_policies.sql")),
        (5, include_str!("005_measures.sql")),
    ];
    // The far longer upgrade from format 1 has counted to its end, and the count must not fall.
    let report = |step: Migration| {
        report(Migration { done: if format == 1 { step.total } else { step.done }, ..step })
    };
    for (next, sql) in steps.into_iter().filter(|(next, _)| format < *next) {
        let transaction = connection.transaction()?;
        transaction.execute_batch(sql)?;
        if next == 5 {
            format_5::measure_runs(&transaction, &report)?;
        }
        transaction.pragma_update(None, "user_version", next)?;
        transaction.commit()?;
    }
    Ok(())
}

/// The bytes that can still be written beside the file, where the system says.
fn free_space(file: &Path) -> Option<u64> {
    #[cfg(unix)]
    #[allow(clippy::useless_conversion, reason = "the types differ between systems")]
    let free = nix::sys::statvfs::statvfs(file).ok().filter(|disk| disk.blocks() > 0).map(|disk| {
        u64::from(disk.blocks_available()).saturating_mul(u64::from(disk.fragment_size()))
    });
    #[cfg(not(unix))]
    let free = Some(file).and(None);
    free
}
