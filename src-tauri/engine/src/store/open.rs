//! Takes the data folder, and refuses a database that it could harm.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, OptionalExtension};
use taskwatch_shared::data_dir::{LOCK, create_private};

use super::damage::is_damage;
use super::migrations::{self, FORMAT, Migration};
use super::sql::Sql;
use super::{index, results, storage};
use crate::model::{Error, Result};

/// How long a write waits for another program that is writing.
pub const LONGEST_WAIT: Duration = Duration::from_secs(1);
pub const IF_DAMAGED: &str =
    "Restore it from a backup, or move it and its -wal and -shm files aside to start afresh.";
/// A check of every page takes about 2 ms a megabyte, and launching must stay quick. Damage in a
/// larger file is reported by the query that meets it.
const LARGEST_CHECKED: u64 = 32 << 20;

pub struct Opened {
    pub connection: Connection,
    pub path: PathBuf,
    identity: Identity,
    /// The lock is the last field, so that it is released only after the connection has closed.
    _lock: File,
}

pub fn open(folder: &Path, on_migration: &dyn Fn(Migration)) -> Result<Opened> {
    let unusable = |cause: std::io::Error| {
        storage(format!("Could not use the data folder {}: {cause}.", folder.display()))
    };
    create_private(folder).map_err(unusable)?;
    let lock = private_file(&folder.join(LOCK)).map_err(unusable)?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            return Err(Error::conflict(format!(
                "Taskwatch is already running on {}.",
                folder.display()
            )));
        }
        Err(TryLockError::Error(cause)) => return Err(unusable(cause)),
    }
    let path = folder.join("taskwatch.db");
    let size = private_file(&path).and_then(|file| file.metadata()).map_err(unusable)?.len();
    let found = if size > 0 { inspect(&path, size)? } else { Inspection::default() };
    migrations::upgrade(&path, found.format, on_migration)?;
    let connection = connect(&path, &found, on_migration)
        .map_err(|cause| storage(format!("Could not open {}: {cause}.", path.display())))?;
    let identity = identity(&path).map_err(unusable)?;
    Ok(Opened { connection, path, identity, _lock: lock })
}

impl Opened {
    /// Whether its path no longer leads to the file that is open. SQLite would go on writing to
    /// that file, and nobody could ever read it.
    pub fn is_gone(&self) -> bool {
        match identity(&self.path) {
            Ok(identity) => identity != self.identity,
            Err(cause) => matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        }
    }
}

pub fn gone(database: &Path) -> Error {
    storage(format!(
        "{} was deleted or moved while Taskwatch was running, so nothing can be saved. Start \
         Taskwatch again.",
        database.display()
    ))
}

/// A file's device and inode. Windows needs none, since it cannot delete a database that is open.
type Identity = Option<(u64, u64)>;

fn identity(path: &Path) -> std::io::Result<Identity> {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;
    #[cfg(unix)]
    return path.metadata().map(|file| Some((file.dev(), file.ino())));
    #[cfg(not(unix))]
    path.metadata().map(|_| None)
}

#[derive(Default)]
struct Inspection {
    format: u32,
    is_index_damaged: bool,
}

/// Only reads, so that a file that is refused is left exactly as it was.
fn inspect(path: &Path, size: u64) -> Result<Inspection> {
    let damaged = |cause: String| {
        let path = path.display();
        storage(format!(
            "The database {path} is damaged ({cause}), and was left as it is. {IF_DAMAGED}"
        ))
    };
    let look = || -> rusqlite::Result<(Inspection, Option<String>)> {
        let connection = read_only(path)?;
        let format = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        // Table by table, since a check of the whole would also build the search index again.
        let check = "SELECT quick_check FROM
                         (SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0
                          UNION ALL SELECT 'sqlite_schema') AS tables
                     CROSS JOIN pragma_quick_check(name)
                     WHERE (name GLOB 'run_text_*') = ? AND ? AND quick_check <> 'ok'";
        let flaw = |in_index: bool| {
            connection.value::<String>(check, [in_index, size <= LARGEST_CHECKED]).optional()
        };
        let is_index_damaged = flaw(true).map_or_else(|cause| is_damage(&cause), |it| it.is_some());
        Ok((Inspection { format, is_index_damaged }, flaw(false)?))
    };
    let (found, flaw) = look().map_err(|cause| match cause.sqlite_error_code() {
        Some(rusqlite::ErrorCode::DatabaseCorrupt | rusqlite::ErrorCode::NotADatabase) => {
            damaged(cause.to_string())
        }
        _ => storage(format!("Could not open {}: {cause}.", path.display())),
    })?;
    if found.format > FORMAT {
        return Err(storage(format!(
            "The database {} has format {}, and this Taskwatch knows formats up to {FORMAT}. It was \
             left as it is. Update Taskwatch, or set TASKWATCH_HOME to another folder.",
            path.display(),
            found.format
        )));
    }
    flaw.map_or(Ok(found), |flaw| Err(damaged(flaw)))
}

pub fn read_only(path: &Path) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
}

fn connect(
    path: &Path,
    found: &Inspection,
    on_migration: &dyn Fn(Migration),
) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(LONGEST_WAIT)?;
    connection.set_prepared_statement_cache_capacity(64);
    if found.format == 0 {
        // Each commit gives the pages that it frees back to the disk. Only an empty file takes this.
        connection.pragma_update(None, "auto_vacuum", "FULL")?;
    }
    connection.pragma_update(None, "journal_mode", "WAL")?;
    // In WAL mode only FULL makes a commit survive a power cut, and on macOS only with fullfsync.
    connection.pragma_update(None, "synchronous", "FULL")?;
    connection.pragma_update(None, "fullfsync", true)?;
    // What the person deletes should not linger in the file's free pages.
    connection.pragma_update(None, "secure_delete", true)?;
    connection.pragma_update(None, "journal_size_limit", 16 << 20)?;
    migrations::complete(&mut connection, found.format, on_migration)?;
    // What was saved can be read without these, so a full disk must not stop the start here.
    let is_index_sound = !found.is_index_damaged && index::answers(&connection);
    let marked = if is_index_sound { Ok(()) } else { index::mark_damaged(&connection) };
    if let Err(cause) = marked.and_then(|()| results::drop_unfinished(&connection)) {
        tracing::warn!(%cause, "the database could not be tidied");
    }
    Ok(connection)
}

/// SQLite gives its side files the permissions of the database.
pub fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).read(true).open(path)
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Makes a rename in the folder survive a power cut. Windows cannot open a folder to sync it.
pub fn sync_folder(folder: &Path) -> std::io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
