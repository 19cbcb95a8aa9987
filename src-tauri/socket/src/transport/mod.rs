//! The way to a folder's host, which only the folder's user can take.
//!
//! A host is listed by a file in the data folder. It removes the file when it quits, so one that
//! is there and leads nowhere is the mark of a crash.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::path::{Path, PathBuf};

#[cfg(unix)]
pub use unix::{Accepted, Listener, Stream, connect};
#[cfg(windows)]
pub use windows::{Accepted, Listener, Stream, connect};

pub(crate) const FOLDER: &str = "host";
const NAME: &str = "socket";

pub fn is_listed(data_dir: &Path) -> bool {
    listing(data_dir).exists()
}

fn listing(data_dir: &Path) -> PathBuf {
    data_dir.join(FOLDER).join(NAME)
}
