//! Waiting for a host that is starting or quitting.

use std::path::Path;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::upgrade;

const PAUSE: Duration = Duration::from_millis(10);

/// A wait with a limit. The limit starts afresh for as long as the database is being upgraded,
/// which takes minutes if it is large.
pub struct Wait<'a> {
    data_dir: &'a Path,
    limit: Duration,
    ends_at: Instant,
}

impl<'a> Wait<'a> {
    /// How long a host may take to start or to quit.
    pub const HOST_LIMIT: Duration = Duration::from_secs(30);

    pub fn new(data_dir: &'a Path, limit: Duration) -> Self {
        Self { data_dir, limit, ends_at: Instant::now() + limit }
    }

    pub fn ends_at(&self) -> Instant {
        self.ends_at
    }

    /// Pauses before the next try. Returns false once the limit has passed.
    pub async fn pause(&mut self) -> bool {
        sleep(PAUSE).await;
        if upgrade::progress(self.data_dir).is_some() {
            self.ends_at = Instant::now() + self.limit;
        }
        Instant::now() < self.ends_at
    }
}
