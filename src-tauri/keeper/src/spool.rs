//! The backlog's copy on disk, for a host that finds the keeper gone. The keeper never reads it, so a
//! full disk costs nothing while the keeper lives.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::NamedTempFile;

use crate::protocol::Record;

pub fn path_in(folder: &Path) -> PathBuf {
    folder.join("spool")
}

pub struct Spool {
    folder: PathBuf,
    /// `None` if there is no file, or its end may be torn.
    file: Option<File>,
    /// How many records the file holds, and the number of the last.
    count: usize,
    last: u64,
}

impl Spool {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), file: None, count: 0, last: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Makes the file hold these records and no others, in a way that survives a power cut.
    pub fn write(&mut self, records: &[Arc<Record>]) -> io::Result<()> {
        let known = records.partition_point(|record| record.number <= self.last);
        self.file = match self.file.take().filter(|_| known == self.count) {
            Some(file) => append(&file, &records[known..]).map(|()| Some(file))?,
            None if records.is_empty() => self.remove().map(|()| None)?,
            None => Some(self.replace(records)?),
        };
        (self.count, self.last) = (records.len(), records.last().map_or(0, |last| last.number));
        Ok(())
    }

    /// Drops from the file what is no longer among the records, and adds nothing.
    pub fn trim(&mut self, records: impl FnOnce() -> Vec<Arc<Record>>) -> io::Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let records = records();
        let known = records.partition_point(|record| record.number <= self.last);
        if known == self.count { Ok(()) } else { self.write(&records[..known]) }
    }

    fn replace(&self, records: &[Arc<Record>]) -> io::Result<File> {
        // Only this user can read a temporary file.
        let new = NamedTempFile::new_in(&self.folder)?;
        append(new.as_file(), records)?;
        let file = new.persist(path_in(&self.folder))?;
        // The folder is new too. Windows cannot open one to sync it.
        for folder in self.folder.ancestors().take(3).filter(|_| cfg!(unix)) {
            File::open(folder)?.sync_all()?;
        }
        Ok(file)
    }

    fn remove(&self) -> io::Result<()> {
        match fs::remove_file(path_in(&self.folder)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }
}

fn append(file: &File, records: &[Arc<Record>]) -> io::Result<()> {
    let mut writer = BufWriter::new(file);
    for record in records {
        writer.write_all(&record.header())?;
        writer.write_all(&record.body)?;
    }
    writer.flush()?;
    file.sync_data()
}
