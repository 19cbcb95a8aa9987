//! One of an agent's files, with what it would be without Taskwatch. All of this blocks.
//!
//! Two copies in the data folder are the whole record of a connection: the file without our
//! changes, and the file as we last wrote it. What differs between them is ours to undo.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};
use taskwatch_shared::data_dir::create_private;
use taskwatch_shared::files::{
    Framing, read_bytes, replace_file, require_few_values, unreadable, unwritable, write_file,
};

use super::edit::Syntax;
use super::undo::without_our_changes;
use crate::model::{Error, FileChange, Result, Secrets, diff_lines};
use crate::servers::import::normalized;

const ORIGINAL: &str = "original";
const WRITTEN: &str = "written";

#[derive(Clone)]
pub struct Content {
    /// `None` for a file that does not exist.
    bytes: Option<Vec<u8>>,
    framing: Framing,
    text: String,
    pub value: Value,
}

pub struct AgentFile {
    pub path: PathBuf,
    syntax: Syntax,
    record: PathBuf,
    pub current: Content,
    /// The file as it would be without our changes, with all that others have changed since.
    pub original: Content,
    /// The file without our changes, as of the last time that we wrote it. `None` if we never did.
    pub backed_up: Option<Value>,
}

/// New content for a file.
pub struct FileEdit {
    path: PathBuf,
    record: PathBuf,
    from: Content,
    to: Content,
    original: Content,
    keeps_backup: bool,
}

impl AgentFile {
    pub fn read(path: &Path, data_dir: &Path) -> Result<Self> {
        let is_toml = path.extension().is_some_and(|it| it == "toml");
        let syntax = if is_toml { Syntax::Toml } else { Syntax::Json };
        let digest = Sha256::digest(path.as_os_str().as_encoded_bytes());
        let record = data_dir.join("agents").join(format!("{digest:.16x}"));
        let current = Content::read(path, syntax)?;
        let (path, original) = (path.to_owned(), current.clone());
        let mut file = Self { path, syntax, record, current, original, backed_up: None };
        let written = Content::read(&file.record.join(WRITTEN), syntax)?;
        if written.bytes.is_some() && file.exists() {
            let backup = Content::read(&file.record.join(ORIGINAL), syntax)?;
            file.backed_up = Some(backup.value.clone());
            file.original = file.undone(backup, &written)?;
        }
        Ok(file)
    }

    pub fn exists(&self) -> bool {
        self.current.bytes.is_some()
    }

    pub fn has_our_changes(&self) -> bool {
        self.current.value != self.original.value
    }

    /// `None` if the file has this value already.
    pub fn edit(&self, wanted: &Value) -> Result<Option<FileEdit>> {
        if *wanted == self.current.value {
            return Ok(None);
        }
        if self.path.metadata().is_ok_and(|it| it.permissions().readonly()) {
            return Err(self.cannot_edit("it is read-only"));
        }
        let is_undone = *wanted == self.original.value;
        let to = if is_undone { self.original.clone() } else { self.edited(wanted)? };
        let (path, record) = (self.path.clone(), self.record.clone());
        let (from, original) = (self.current.clone(), self.original.clone());
        Ok(Some(FileEdit { path, record, from, to, original, keeps_backup: !is_undone }))
    }

    /// Ends the record of a connection. The file must have none of our changes any more.
    pub fn forget(&self) -> Result<()> {
        remove(&self.record.join(WRITTEN))
    }

    fn undone(&self, backup: Content, written: &Content) -> Result<Content> {
        let Content { text, value, bytes, .. } = &self.current;
        if *bytes == written.bytes {
            return Ok(backup);
        }
        let wanted = without_our_changes(&backup.value, &written.value, value);
        if wanted == *value {
            return Ok(self.current.clone());
        }
        match self.syntax.undo(text, &written.text, &backup.text, &wanted) {
            Some(text) => Ok(self.current.with(text, wanted)),
            None => self.edited(&wanted),
        }
    }

    fn edited(&self, wanted: &Value) -> Result<Content> {
        let text = self.syntax.edit(&self.current.text, wanted);
        let why = "it has a key twice, or is not one whole document";
        Ok(self.current.with(text.ok_or_else(|| self.cannot_edit(why))?, wanted.clone()))
    }

    fn cannot_edit(&self, why: &str) -> Error {
        Error::invalid(format!("Could not change {}: {why}.", self.path.display()))
    }
}

impl Content {
    fn read(path: &Path, syntax: Syntax) -> Result<Self> {
        let name = path.display().to_string();
        let bytes = match path.metadata() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            // A pipe or a device might never end.
            Ok(found) if !found.is_file() => Err(unreadable(&name, "it is not a regular file"))?,
            _ => Some(read_bytes(File::open(path).map_err(|it| unreadable(&name, it))?, &name)?),
        };
        let (framing, text) = Framing::split(bytes.as_deref().unwrap_or_default(), &name)?;
        require_few_values(&text, &name)?;
        let value = syntax.parse(&text).map_err(|cause| unreadable(&name, cause))?;
        Ok(Self { bytes, framing, text, value })
    }

    fn with(&self, text: String, value: Value) -> Self {
        Self { bytes: Some(self.framing.around(&text)), framing: self.framing.clone(), text, value }
    }
}

impl FileEdit {
    /// Keeps the backup after an undo, for when an entry is gone that only the backup can restore.
    pub fn keeping_backup(self, backup_is_needed: bool) -> Self {
        Self { keeps_backup: self.keeps_backup || backup_is_needed, ..self }
    }

    pub fn shown(&self, secrets: &Secrets) -> FileChange {
        let mut lines = diff_lines(&normalized(&self.from.text), &normalized(&self.to.text));
        lines.iter_mut().for_each(|line| line.text = secrets.mask(&line.text));
        let has_backup = self.keeps_backup && self.original.bytes.is_some();
        let backup = has_backup.then(|| self.record.join(ORIGINAL));
        FileChange { path: self.path.clone(), lines, backup }
    }

    pub fn add_to(&self, digest: &mut Sha256) {
        for content in [&self.from, &self.to] {
            digest.update(Sha256::digest(content.bytes.as_deref().unwrap_or_default()));
        }
    }

    pub fn require_unchanged(&self) -> Result<()> {
        if fs::read(&self.path).ok() == self.from.bytes {
            return Ok(());
        }
        let path = self.path.display();
        Err(Error::conflict(format!("{path} has changed since it was shown. Look at it again.")))
    }

    /// The record covers the file at every moment, wherever this is cut short.
    pub fn write(&self) -> Result<()> {
        let (original, written) = (self.record.join(ORIGINAL), self.record.join(WRITTEN));
        let is_undo = self.to.value == self.original.value;
        if !is_undo {
            create_private(&self.record).map_err(|cause| unwritable(&self.record, &cause))?;
            put(&original, &self.original, write_file)?;
            put(&written, &self.to, write_file)?;
        }
        self.require_unchanged()?;
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder).map_err(|cause| unwritable(folder, &cause))?;
        }
        put(&self.path, &self.to, replace_file)?;
        if is_undo {
            remove(&written)?;
        }
        if self.keeps_backup { Ok(()) } else { remove(&original) }
    }
}

fn put(path: &Path, content: &Content, write: fn(&Path, &[u8]) -> Result<()>) -> Result<()> {
    content.bytes.as_ref().map_or_else(|| remove(path), |bytes| write(path, bytes))
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(unwritable(path, &cause)),
        _ => Ok(()),
    }
}
