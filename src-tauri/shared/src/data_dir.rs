//! Where Taskwatch keeps its data.

use std::fs::{DirBuilder, File, TryLockError};
use std::path::{Path, PathBuf};
use std::{env, io};

use directories::ProjectDirs;
use taskwatch_api::{Error, ErrorCode, Result};

/// The file in the data folder that its host keeps locked.
pub const LOCK: &str = "host.lock";

/// The data folder, as an absolute path. It is made if it is not there.
pub fn ensure() -> Result<PathBuf> {
    if let Some(home) = env::var_os("TASKWATCH_HOME").filter(|home| !home.is_empty()) {
        return ensure_at(home.as_ref());
    }
    let folder = usual().ok_or_else(|| {
        let message = "There is no home folder to keep data in. Set TASKWATCH_HOME.";
        Error::new(ErrorCode::Storage, message)
    })?;
    ensure_at(&folder)
}

/// The data folder where `TASKWATCH_HOME` names none.
pub fn usual() -> Option<PathBuf> {
    ProjectDirs::from("", "", "Taskwatch").map(|folders| folders.data_local_dir().to_owned())
}

pub fn ensure_at(folder: &Path) -> Result<PathBuf> {
    create_private(folder).and_then(|()| std::path::absolute(folder)).map_err(|cause| {
        let message = format!("Could not make the data folder {}: {cause}.", folder.display());
        Error::new(ErrorCode::Storage, message)
    })
}

/// A host holds this lock from before it opens its database until after its socket has closed.
pub fn is_locked(data_dir: &Path) -> bool {
    File::open(data_dir.join(LOCK))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Makes a folder that only this user can enter.
pub fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
