//! A consistent copy of the database, taken while it is in use.

use std::path::{Path, PathBuf};

use super::open::{self, with_suffix};
use super::storage;
use crate::model::{Error, Result};

/// The copy is written beside `file`, and takes its name only once it is whole and on disk.
pub fn write(database: &Path, file: &Path) -> Result<()> {
    let folder = file.parent().filter(|_| file.is_absolute()).ok_or_else(|| {
        Error::invalid(format!(
            "A backup needs a file's absolute path, and {} is none.",
            file.display()
        ))
    })?;
    if let Some(reason) = reason_to_spare(database, file) {
        return Err(Error::invalid(format!(
            "No backup was written to {}, since {reason}. Choose another file.",
            file.display()
        )));
    }
    let copy = || -> Result<(), Box<dyn std::error::Error>> {
        // Only the user can read a temporary file, and it is removed if anything fails.
        let partial = tempfile::Builder::new().prefix(".taskwatch-backup-").tempfile_in(folder)?;
        let name = partial.path().to_str().ok_or("its path is not valid Unicode")?;
        open::read_only(database)?.execute("VACUUM INTO ?", [name])?;
        partial.as_file().sync_all()?;
        partial.persist(file)?;
        Ok(open::sync_folder(folder)?)
    };
    copy().map_err(|cause| {
        storage(format!("Could not write a backup to {}: {cause}.", file.display()))
    })
}

fn reason_to_spare(database: &Path, file: &Path) -> Option<&'static str> {
    let target = resolved(file);
    let real = resolved(database);
    let side_files = ["-wal", "-shm", "-journal"].map(|suffix| with_suffix(&real, suffix));
    let lock = resolved(&database.with_file_name(taskwatch_shared::data_dir::LOCK));
    if target == real || target == lock || side_files.contains(&target) {
        Some("Taskwatch is using that file")
    } else if with_suffix(&target, "-wal").exists() {
        // SQLite would apply that log to the copy.
        Some("that is a database which is open or was not closed")
    } else if target.metadata().is_ok_and(|found| !found.is_file()) {
        Some("that is not a regular file")
    } else {
        None
    }
}

/// The path with its links followed, also for a file that is not there yet.
fn resolved(path: &Path) -> PathBuf {
    let in_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}
