//! What a slot's links to keepers need of the sessions.

use std::sync::Arc;

use derive_new::new;
use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::Services;
use crate::mcp::ProcessOwner;
use crate::model::{KeeperId, Quit};
use crate::store::Change;

#[derive(new)]
pub struct SlotProcess {
    services: Arc<Services>,
    #[new(default)]
    facts: Mutex<Facts>,
    #[new(default)]
    holds_work: watch::Sender<bool>,
}

#[derive(Default)]
struct Facts {
    has_work: bool,
    /// No later host could finish the handshake, so until that is over there is nothing to keep.
    is_starting: bool,
}

impl SlotProcess {
    pub fn set_has_work(&self, has_work: bool) {
        self.change(|facts| facts.has_work = has_work);
    }

    pub fn set_starting(&self, is_starting: bool) {
        self.change(|facts| facts.is_starting = is_starting);
    }

    fn change(&self, change: impl FnOnce(&mut Facts)) {
        let mut facts = self.facts.lock();
        change(&mut facts);
        let holds_work = facts.has_work && !facts.is_starting;
        // A quit ends every lease, and that is no news about the work.
        if self.quitting().is_none() {
            self.holds_work.send_if_modified(|it| std::mem::replace(it, holds_work) != holds_work);
        }
    }
}

impl ProcessOwner for SlotProcess {
    fn holds_work(&self) -> watch::Receiver<bool> {
        self.holds_work.subscribe()
    }

    fn quitting(&self) -> Option<Quit> {
        self.services.workers.quitting()
    }

    fn save_all(&self) -> BoxFuture<'_, bool> {
        self.services.store.commit(Vec::new()).map(|saved| saved.is_ok()).boxed()
    }

    fn forget(&self, keeper: &KeeperId) {
        self.services.store.defer(Change::DeleteKeeper(keeper.clone()));
    }
}
