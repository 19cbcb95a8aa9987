//! The folder of tasks: a file `<task id>.json` for each, replaced whole and synced to disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use rmcp::ErrorData;
use tempfile::NamedTempFile;
use uuid::Uuid;

use super::{SavedTask, Time};

#[derive(Clone)]
pub struct Store {
    dir: PathBuf,
}

impl Store {
    pub fn open(dir: &Path) -> io::Result<Self> {
        fs::create_dir_all(dir)?;
        let store = Self { dir: dir.to_owned() };
        store.delete_expired()?;
        Ok(store)
    }

    pub async fn add(&self, task: SavedTask) -> Result<(), ErrorData> {
        self.off_thread(move |store| {
            store.delete_expired().and_then(|()| store.write(&task)).map_err(disk_error)
        })
        .await
    }

    pub async fn get(&self, id: &str) -> Result<SavedTask, ErrorData> {
        let id = parse_id(id)?;
        self.off_thread(move |store| store.find(id)).await
    }

    /// Reads, changes and saves a task, while no other process can.
    pub async fn change(
        &self,
        id: &str,
        change: impl FnOnce(&mut SavedTask) -> Result<(), ErrorData> + Send + 'static,
    ) -> Result<(), ErrorData> {
        let id = parse_id(id)?;
        self.off_thread(move |store| {
            let _lock = store.lock().map_err(disk_error)?;
            let before = store.find(id)?;
            let mut task = before.clone();
            change(&mut task)?;
            if task != before {
                store.write(&task).map_err(disk_error)?;
            }
            Ok(())
        })
        .await
    }

    async fn off_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, ErrorData> + Send + 'static,
    ) -> Result<T, ErrorData> {
        let store = self.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&store)).await;
        outcome.map_err(|error| disk_error(error.into()))?
    }

    /// Only a task that is really gone is called unknown, since a client gives that one up.
    fn find(&self, id: Uuid) -> Result<SavedTask, ErrorData> {
        match read(&self.path(id)) {
            Ok(task) if !task.has_expired(Time::now()) => Ok(task),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(disk_error(error)),
            _ => Err(unknown_task()),
        }
    }

    fn write(&self, task: &SavedTask) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(&self.dir)?;
        file.write_all(&serde_json::to_vec_pretty(task)?)?;
        file.as_file().sync_all()?;
        file.persist(self.path(task.id))?;
        // The new name is durable only once the folder is. Windows cannot open one.
        if cfg!(unix) {
            File::open(&self.dir)?.sync_all()?;
        }
        Ok(())
    }

    fn lock(&self) -> io::Result<File> {
        let file =
            if cfg!(unix) { File::open(&self.dir)? } else { File::create(self.dir.join(".lock"))? };
        file.lock()?;
        Ok(file)
    }

    /// Deletes expired tasks, and leaves alone whatever it cannot read as one.
    fn delete_expired(&self) -> io::Result<()> {
        let _lock = self.lock()?;
        for entry in fs::read_dir(&self.dir)? {
            let path = entry?.path();
            if read(&path).is_ok_and(|task| task.has_expired(Time::now())) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// Takes a `Uuid` so that no text from a client can become part of a path.
    fn path(&self, id: Uuid) -> PathBuf {
        self.dir.join(format!("{id}.json"))
    }
}

fn read(path: &Path) -> io::Result<SavedTask> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

fn parse_id(id: &str) -> Result<Uuid, ErrorData> {
    id.parse().map_err(|_| unknown_task())
}

fn unknown_task() -> ErrorData {
    ErrorData::invalid_params("There is no such task. Tasks are kept for a day.", None)
}

fn disk_error(error: io::Error) -> ErrorData {
    ErrorData::internal_error(format!("Cannot use the saved tasks: {error}"), None)
}
