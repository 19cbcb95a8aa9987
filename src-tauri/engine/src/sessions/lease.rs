//! A reason for a slot to stay, and the only way to connect in it.

use std::sync::Arc;

use parking_lot::Mutex;

use super::connector::Need;
use super::slot::Slot;
use super::table::{Holder, LeaseId, Table};
use crate::mcp::{Caller, Session};
use crate::model::{Fault, FaultKind, Secrets};

/// Dropping it takes the table's lock.
pub struct Lease {
    table: Arc<Mutex<Table>>,
    slot: Arc<Slot>,
    id: LeaseId,
}

impl Lease {
    pub(super) fn new(table: Arc<Mutex<Table>>, slot: Arc<Slot>, id: LeaseId) -> Self {
        Self { table, slot, id }
    }

    pub fn slot(&self) -> &Arc<Slot> {
        &self.slot
    }

    /// Another lease on the same slot.
    pub fn share(&self, holder: Holder) -> Self {
        let id = self.table.lock().lease(&self.slot, holder);
        Self::new(self.table.clone(), self.slot.clone(), id)
    }

    /// The connection is good for as long as the slot has a lease.
    pub async fn connect(
        &self,
        caller: Option<(&Caller, &Secrets)>,
        need: Need,
    ) -> Result<Arc<Session>, Fault> {
        self.slot.connect(caller, need).await
    }

    /// Makes a request that belongs to no run, for someone who is waiting.
    pub async fn request<T, F>(&self, request: impl Fn(Arc<Session>) -> F) -> Result<T, Fault>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        Self::retry_if_gone(|| async { request(self.connect(None, Need::Now).await?).await }).await
    }

    /// A saved session may turn out to be dead at its first use. The next attempt opens a new one.
    pub async fn retry_if_gone<T, F>(attempt: impl Fn() -> F) -> Result<T, Fault>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        match attempt().await {
            Err(fault) if fault.kind == FaultKind::SessionGone => attempt().await,
            outcome => outcome,
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.table.lock().release(&self.id);
    }
}
