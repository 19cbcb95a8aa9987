//! The keepers that earlier hosts left: each is rejoined if it holds a run's work, and ended if not.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::sleep;

use super::{Holder, Lease, Sessions, Slot};
use crate::model::{KeeperId, KeptRun, Notice, Quit, Result, Run, RunId, RunState, SavedKeeper};
use crate::store::Change;

/// A run may end before its agent's proxy has found the new host, and the agent should not lose its
/// process for that.
const AGENT_WAIT: Duration = Duration::from_secs(5);

/// A keeper whose runs have their leases, and whose lines are still unread.
pub struct Rejoining {
    saved: SavedKeeper,
    runs: Vec<KeptRun>,
    lease: Lease,
}

impl Sessions {
    /// Gives each of `runs` that has a keeper a lease on that keeper's slot. Those that are live get
    /// theirs back. Call [`Rejoining::start`] once they are listening.
    pub async fn find_keepers(
        &self,
        runs: &[&Run],
    ) -> Result<(Vec<Rejoining>, HashMap<RunId, Lease>)> {
        let services = &self.services;
        let mut by_keeper = HashMap::<_, Vec<_>>::new();
        for run in runs.iter().filter(|run| run.can_outlive_host()) {
            by_keeper.entry(run.keeper().cloned()).or_default().push(*run);
        }
        let (mut found, mut leases) = (Vec::<Rejoining>::new(), HashMap::new());
        for saved in services.store.read(|store| store.keepers()).await? {
            let runs = by_keeper.remove(&Some(saved.id.clone()));
            let runs = runs.filter(|_| services.keepers.has_folder(saved.id.as_str()));
            let lease = || self.lease(Holder::Request, |table| table.of_keeper(&saved)).ok();
            let Some((runs, lease)) = runs.and_then(|runs| Some((runs, lease()?))) else {
                services.store.defer(Change::DeleteKeeper(saved.id));
                continue;
            };
            lease.slot().mark_rejoining();
            for run in &runs {
                if run.outcome().is_none() {
                    leases.insert(run.id.clone(), lease.share(Holder::Run(run.id.clone())));
                } else {
                    let is_promised = run.state() == RunState::HandedOff;
                    self.table.lock().keep_left_task(&run.id, lease.slot(), is_promised);
                }
            }
            let runs = runs.into_iter().filter_map(Run::as_kept).collect();
            found.push(Rejoining { saved, runs, lease });
        }
        for id in services.keepers.ids() {
            if found.iter().all(|it| it.saved.id.as_str() != id) {
                self.end_keeper(KeeperId(id.into()));
            }
        }
        Ok((found, leases))
    }

    fn end_keeper(&self, id: KeeperId) {
        let keepers = self.services.keepers.clone();
        self.services.workers.spawn_until_quit(async move {
            let was_running = keepers.end(id.as_str()).await;
            keepers.remove(id.as_str());
            tracing::info!(keeper = %id, was_running, "cleared away a keeper that held no work");
        });
    }

    /// Ends the keepers that no session had reached by the time of the quit.
    pub async fn end_keepers(&self, quit: Quit) {
        if quit == Quit::EndWork {
            self.services.keepers.end_all().await;
        }
    }
}

impl Rejoining {
    /// The rejoining goes on whether or not its end is awaited.
    pub fn start(self) -> impl Future {
        let Self { saved, runs, lease } = self;
        let slot: Arc<Slot> = lease.slot().clone();
        let services = slot.services.clone();
        let (rejoining, ended) = oneshot::channel::<()>();
        services.workers.clone().spawn_until_quit(async move {
            let ids: Vec<_> = runs.iter().map(|run| run.id.clone()).collect();
            let is_running = slot.rejoin(saved, runs).await;
            // A quit closes the session too, and that says nothing of the server.
            if let Some(observer) = services.observer().filter(|_| !services.workers.is_quitting())
            {
                ids.iter()
                    .for_each(|run| observer.run_notice(run, Notice::Rejoined { is_running }));
            }
            drop(rejoining);
            if is_running && slot.is_agents() && !slot.is_retired() {
                sleep(AGENT_WAIT).await;
            }
            drop(lease);
        });
        ended
    }
}
