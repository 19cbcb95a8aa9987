//! What has been found damaged in the database, and how that is told from a passing failure.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use rusqlite::ErrorCode;
use tokio::sync::watch;

use super::storage;
use crate::model::{Error, one_line};

/// A sentence for each row that could not be read, by the row's name.
pub type SetAside = BTreeMap<String, String>;

/// Shared by the writer and every reader.
#[derive(Default)]
pub struct Damage {
    rows: watch::Sender<SetAside>,
    index: AtomicBool,
}

impl Damage {
    /// Notes a row that cannot be read, and gives the error for whoever asked for it. That says "not
    /// found", so that a client passes over the row as it does over one that was deleted. The row itself
    /// is left as it is, since a later release or the person may yet mend it.
    pub fn set_aside(&self, name: String, cause: &rusqlite::Error) -> Error {
        let cause = match cause {
            rusqlite::Error::FromSqlConversionFailure(_, _, cause) => cause.to_string(),
            rusqlite::Error::QueryReturnedNoRows => "a part of it is missing".to_owned(),
            other => other.to_string(),
        };
        let message = format!(
            "{name} cannot be read ({}), so it is set aside. It stays in the database as it is.",
            one_line(&cause, 200)
        );
        if self.rows.send_if_modified(|rows| rows.insert(name, message.clone()).is_none()) {
            tracing::warn!("{message}");
        }
        Error::not_found(message)
    }

    pub fn rows(&self) -> Vec<String> {
        self.rows.borrow().values().cloned().collect()
    }

    pub fn watch_rows(&self) -> watch::Receiver<SetAside> {
        self.rows.subscribe()
    }

    pub fn report_index(&self) {
        self.index.store(true, Ordering::Relaxed);
    }

    pub fn take_index_report(&self) -> bool {
        self.index.swap(false, Ordering::Relaxed)
    }
}

/// Whether the data is at fault, rather than the disk, a lock or the memory. SQLite has no code of its
/// own for a table that is missing or that FTS5 does not understand.
pub fn is_damage(cause: &rusqlite::Error) -> bool {
    use ErrorCode::{ConstraintViolation, DatabaseCorrupt, Unknown};
    matches!(
        cause.sqlite_error_code(),
        None | Some(DatabaseCorrupt | ConstraintViolation | Unknown)
    )
}

/// Carries an error that is already fit for people out of a query.
pub fn raise(error: Error) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Null, Box::new(error))
}

pub fn explain(cause: rusqlite::Error) -> Error {
    if let rusqlite::Error::FromSqlConversionFailure(_, _, inner) = &cause
        && let Some(raised) = inner.downcast_ref::<Error>()
    {
        return raised.clone();
    }
    storage(format!("Could not read the database: {cause}."))
}
