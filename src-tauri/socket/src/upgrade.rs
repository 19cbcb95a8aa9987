//! How far a host has got with upgrading its database. It has no socket until that is done, so it
//! says this in a file.
//!
//! The file counts only while the folder is locked, since a host that is killed leaves it behind.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use taskwatch_shared::data_dir::{self, create_private};
use tokio::time::sleep;

use crate::transport::FOLDER;

const LOOK_EVERY: Duration = Duration::from_millis(100);

/// Counted in runs.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

impl Progress {
    pub fn percent(self) -> u64 {
        (self.done * 100).checked_div(self.total).unwrap_or(100)
    }
}

/// The caller must hold the folder's lock.
pub fn report(data_dir: &Path, progress: Progress) -> io::Result<()> {
    create_private(&data_dir.join(FOLDER))?;
    // Moved into place, so that nobody reads half of it.
    let new = file(data_dir).with_extension("new");
    fs::write(&new, serde_json::to_vec(&progress)?)?;
    fs::rename(new, file(data_dir))
}

/// The caller must hold the folder's lock.
pub fn clear(data_dir: &Path) -> io::Result<()> {
    let file = file(data_dir);
    if file.exists() { fs::remove_file(file) } else { Ok(()) }
}

/// `None` unless an upgrade is under way.
pub fn progress(data_dir: &Path) -> Option<Progress> {
    let progress = serde_json::from_slice(&fs::read(file(data_dir)).ok()?).ok()?;
    data_dir::is_locked(data_dir).then_some(progress)
}

/// Does `work`, and calls `show` several times a second while an upgrade is under way.
pub async fn showing<T>(
    data_dir: &Path,
    work: impl Future<Output = T>,
    mut show: impl FnMut(Progress),
) -> T {
    let watching = async {
        loop {
            sleep(LOOK_EVERY).await;
            progress(data_dir).into_iter().for_each(&mut show);
        }
    };
    tokio::select! {
        biased;
        done = work => done,
        never = watching => never,
    }
}

fn file(data_dir: &Path) -> PathBuf {
    data_dir.join(FOLDER).join("upgrade")
}
