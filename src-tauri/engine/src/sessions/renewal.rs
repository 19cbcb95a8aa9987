//! Gives every session of a server a new slot, so that its next work goes to a new process.

use std::sync::Arc;
use std::time::Duration;

use taskwatch_keeper::Keepers;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::reporter::Reporter;
use super::{Sessions, Slot};
use crate::mcp::{ServerNotice, SessionListener};
use crate::model::{KeeperId, LiveRuns, RunId, ServerId, ServerStatus};

/// Longer than a keeper gives its server to end.
const LONGEST_ENDING: Duration = Duration::from_secs(8);
const LOOK_EVERY: Duration = Duration::from_millis(15);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Renewal {
    /// The person's page and the agents are told, and list the tools again.
    Restart,
    /// Nobody is told, since that would start it.
    Stop,
}

/// What was there before a renewal.
pub struct Replaced {
    pub live_runs: Vec<RunId>,
    slots: Vec<Arc<Slot>>,
    ending: Vec<KeeperId>,
    keepers: Keepers,
}

impl Replaced {
    /// Ends the processes whatever is still going on in them.
    pub fn cut_off(&self) {
        self.slots.iter().for_each(|slot| slot.disconnect());
    }

    /// Waits for the processes that are ending.
    pub async fn gone(&self) {
        until_gone(&self.keepers, &self.ending).await;
    }
}

pub(super) async fn until_gone(keepers: &Keepers, ending: &[KeeperId]) {
    let waiting = async {
        while ending.iter().any(|keeper| keepers.has_folder(keeper.as_str())) {
            sleep(LOOK_EVERY).await;
        }
    };
    if timeout(LONGEST_ENDING, waiting).await.is_err() {
        tracing::warn!("a server's old process is slow to end");
    }
}

impl Sessions {
    /// Looking for work and replacing are one step, so that no run can begin between them. The
    /// error holds the runs for whose sake it was refused.
    pub fn renew(
        &self,
        server: &ServerId,
        renewal: Renewal,
        live_runs: LiveRuns,
    ) -> Result<Replaced, Vec<RunId>> {
        let mut table = self.table.lock();
        let (live, promised) = (table.runs_of(server), table.promised_tasks_of(server));
        if live_runs == LiveRuns::Refuse && live.len() + promised.len() > 0 {
            return Err([live, promised].concat());
        }
        let old = table.slots_of(server);
        let keeper = |slot: &Slot| slot.connection()?.keeper().cloned();
        let processes = Vec::from_iter(old.iter().filter_map(|slot| Some((slot, keeper(slot)?))));
        for slot in table.current_slots(server) {
            let new = slot.successor(slot.server(), slot.authorizer());
            match renewal {
                Renewal::Restart => table.replace(&slot, new),
                Renewal::Stop => table.replace_quietly(&slot, &new),
            }
        }
        if live_runs != LiveRuns::Finish {
            table.release_tasks_left_in(&old);
        } else if live.is_empty() {
            // A start that hangs may be just what the edit mends, and the person's page waits for it.
            let starting = old.iter().filter(|it| !it.is_agents() && it.connection().is_none());
            starting.for_each(|slot| slot.disconnect());
        }
        let ends = |slot: &Slot| live_runs != LiveRuns::Finish || slot.connection().is_none();
        let ending = processes.into_iter().filter(|(slot, _)| ends(slot));
        let ending = Vec::from_iter(ending.map(|(_, keeper)| keeper));
        table.current_slots(server).iter().for_each(|slot| slot.start_after(ending.clone()));
        self.services.feed.change_server(server, |view| {
            (view.status, view.connected_at) = (ServerStatus::Idle, None);
            view.is_stopped = renewal == Renewal::Stop;
        });
        Ok(Replaced { live_runs: live, slots: old, ending, keepers: self.services.keepers.clone() })
    }

    /// The current slots in which the server runs, is starting, or has failed.
    pub fn in_use(&self, server: &ServerId) -> Vec<Arc<Slot>> {
        let mut slots = self.table.lock().current_slots(server);
        slots.retain(|slot| slot.is_in_use());
        slots
    }

    /// Puts news of Taskwatch's own where the server's goes.
    pub fn report(&self, server: &ServerId, notice: ServerNotice) {
        if let Ok(slot) = self.of_person(server) {
            Reporter::new(&slot, CancellationToken::new(), 0).server(notice);
        }
    }
}
