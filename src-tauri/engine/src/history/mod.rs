//! The runs that have ended: deleting them, by hand or by the retention limit, marking them as seen,
//! and exporting, counting, repeating and comparing them.

mod export;
mod lanes;
mod markdown;
mod repeats;
mod reports;
mod stats;

use std::sync::Arc;
use std::time::Duration;

use derive_new::new;

use crate::agents::may_be_collected;
use crate::clock::Clock;
use crate::feed::Feed;
use crate::model::{Error, Result, Retention, Run, RunFilter, RunId, Timestamp};
use crate::runs::Runs;
use crate::servers::{Keyring, slots_in};
use crate::sessions::Sessions;
use crate::store::{Change, Reader, Store};
pub use export::Exports;
pub use repeats::Repeats;
pub use reports::Reports;

/// Runs are deleted this many at a time, so that other commits get their turn in between.
const PAGE: u32 = 200;
const SWEEP_EVERY: Duration = Duration::from_secs(600);
const DAY: i64 = 24 * 60 * 60 * 1000;

#[derive(Clone, new)]
pub struct History {
    store: Store,
    feed: Feed,
    sessions: Sessions,
    runs: Runs,
    clock: Clock,
    keyring: Keyring,
    /// Held through a deletion, so that no run is counted twice.
    #[new(default)]
    deleting: Arc<tokio::sync::Mutex<()>>,
}

impl History {
    pub async fn delete_run(&self, id: &RunId) -> Result<()> {
        let _deleting = self.deleting.lock().await;
        let run = self.runs.get(id).await?;
        if run.state().is_live() {
            return Err(Error::conflict(
                "A live run cannot be deleted. Cancel it or stop waiting first.",
            ));
        }
        self.delete(&[Run::clone(&run)]).await.map(drop)
    }

    pub async fn delete_runs(&self, filter: RunFilter) -> Result<u32> {
        let _deleting = self.deleting.lock().await;
        let mut filter = RunFilter { before: None, limit: Some(PAGE), ..filter };
        let (asked_at, mut deleted) = (self.clock.wall(), 0);
        loop {
            let wanted = filter.clone();
            let page = self.store.browse(move |store| store.runs(&wanted)).await?;
            if page.is_empty() {
                return Ok(deleted);
            }
            // A run that ends meanwhile is spared, since it was live when the person looked.
            let (ended, spared): (Vec<_>, Vec<_>) = page
                .into_iter()
                .partition(|run| run.outcome().is_some_and(|outcome| outcome.at <= asked_at));
            filter.before = spared.last().map(|run| run.id.clone()).or(filter.before);
            deleted += self.delete(&ended).await?;
        }
    }

    pub async fn delete_chosen(&self, chosen: &[RunId]) -> Result<u32> {
        let _deleting = self.deleting.lock().await;
        let mut deleted = 0;
        for ids in chosen.chunks(PAGE as usize).map(<[_]>::to_vec) {
            let read = move |store: &Reader<'_>| ids.iter().map(|id| store.run(id)).collect();
            let page: Vec<Option<Run>> = self.store.browse(read).await?;
            let ended = page.into_iter().flatten().filter(|run| !run.state().is_live());
            deleted += self.delete(&ended.collect::<Vec<_>>()).await?;
        }
        Ok(deleted)
    }

    /// With no run, marks them all.
    pub async fn mark_seen(&self, run: Option<RunId>) -> Result<()> {
        self.store.commit(vec![Change::Seen(run)]).await?;
        self.feed.change_tally(|tally| tally.note_unseen_changed());
        Ok(())
    }

    pub async fn keep_short(self) {
        loop {
            if let Err(error) = self.apply_retention().await {
                tracing::warn!(%error, "old runs stay for now");
            }
            tokio::time::sleep(SWEEP_EVERY).await;
        }
    }

    pub async fn apply_retention(&self) -> Result<()> {
        let _deleting = self.deleting.lock().await;
        let Retention { days, runs } = self.feed.library().preferences.retention;
        if let Some(days) = days {
            let before = Timestamp(self.clock.wall().0 - i64::from(days) * DAY);
            self.delete_ended(before, 0).await?;
            self.store.commit(vec![Change::DeleteServerEvents { before }]).await?;
        }
        match runs {
            Some(runs) => self.delete_ended(Timestamp(i64::MAX), runs).await,
            None => Ok(()),
        }
    }

    async fn delete_ended(&self, before: Timestamp, mut spared: u32) -> Result<()> {
        loop {
            let mut page =
                self.store.browse(move |store| store.ended_runs(before, spared, PAGE)).await?;
            if page.is_empty() {
                return Ok(());
            }
            let now = self.clock.wall();
            spared += page.extract_if(.., |run| may_be_collected(run, now)).count() as u32;
            self.delete(&page).await?;
        }
    }

    async fn delete(&self, runs: &[Run]) -> Result<u32> {
        if runs.is_empty() {
            return Ok(0);
        }
        self.store
            .commit(runs.iter().map(|run| Change::DeleteRun(run.id.clone())).collect())
            .await?;
        // The store spares one that was taken up again meanwhile.
        let gone: Vec<_> =
            runs.iter().filter(|run| self.feed.live_run(&run.id).is_none()).collect();
        gone.iter().for_each(|run| self.sessions.release_left_task(&run.id));
        self.feed.change_tally(|tally| tally.count_deleted_runs(gone.len() as u32));
        for run in &gone {
            self.keyring.vault(&run.id).remove_all(slots_in(&run.options.headers)).await;
        }
        Ok(gone.len() as u32)
    }
}
