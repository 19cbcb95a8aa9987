//! The mark of a quit that kept the work. While it stands, an agent's call waits for the next host.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::transport::FOLDER;

pub fn mark(data_dir: &Path) -> io::Result<()> {
    fs::write(path(data_dir), "")
}

pub fn is_marked(data_dir: &Path) -> bool {
    path(data_dir).exists()
}

pub fn unmark(data_dir: &Path) {
    // There is seldom one, and one that stays only makes an agent wait for its own timeout.
    fs::remove_file(path(data_dir)).ok();
}

fn path(data_dir: &Path) -> PathBuf {
    data_dir.join(FOLDER).join("kept-work")
}
