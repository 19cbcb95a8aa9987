//! The connections for queries that may take long. They are few, and other queries wait for one.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::Connection;
use tokio::sync::Semaphore;

use super::damage::explain;
use super::open;
use crate::model::{Error, Result};

pub const MOST_CONNECTIONS: usize = 4;

pub struct Pool {
    path: Arc<Path>,
    turns: Arc<Semaphore>,
    /// `None` once the pool is closed.
    idle: Mutex<Option<Vec<Connection>>>,
}

impl Pool {
    pub fn new(path: Arc<Path>) -> Arc<Self> {
        let turns = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        Arc::new(Self { path, turns, idle: Mutex::new(Some(Vec::new())) })
    }

    /// The query sees the database as it was at one moment.
    pub async fn query<T: Send + 'static>(
        self: &Arc<Self>,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.turns.clone().acquire_owned().await.map_err(|_| Error::quitting())?;
        let pool = self.clone();
        let reading = tokio::task::spawn_blocking(move || {
            // Held here, since the query goes on even if its caller goes away.
            let _turn = turn;
            let idle = pool.idle.lock().as_mut().and_then(Vec::pop);
            let mut connection = idle.map_or_else(|| open::read_only(&pool.path), Ok)?;
            let found = query(&*connection.transaction()?)?;
            // Its cache would be stale after the next commit anyway.
            connection.execute_batch("PRAGMA shrink_memory")?;
            if let Some(idle) = pool.idle.lock().as_mut() {
                idle.push(connection);
            }
            Ok(found)
        });
        reading.await.map_err(|cause| Error::internal(&cause))?.map_err(explain)
    }

    pub fn close(&self) {
        self.turns.close();
        self.idle.lock().take();
    }
}
