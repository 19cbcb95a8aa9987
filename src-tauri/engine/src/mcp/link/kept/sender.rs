//! The sending half of the link to a keeper: lines for the server, and acknowledgements.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use taskwatch_keeper::protocol::{Kind, Record};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::arrival::Ledger;
use crate::mcp::link::outgoing::{Outgoing, given_up};
use crate::mcp::link::rpc::reply_id;
use crate::model::{Fault, KeeperId};

/// As much as a pipe holds. No more than this waits in the keeper for a server that does not read.
const WINDOW: u32 = 64 << 10;

pub struct KeeperLink {
    ledger: Arc<Ledger>,
    outbox: mpsc::UnboundedSender<Record>,
    window: Arc<Semaphore>,
    /// The lines that are not yet in the server's pipe, oldest first. It is held while a record is
    /// made from the ledger and queued, so that the keeper gets them in the ledger's order.
    unwritten: Mutex<VecDeque<(oneshot::Sender<()>, OwnedSemaphorePermit)>>,
    is_all_read: AtomicBool,
    closed: CancellationToken,
}

impl KeeperLink {
    pub(super) fn new(
        ledger: Arc<Ledger>,
        outbox: mpsc::UnboundedSender<Record>,
        closed: CancellationToken,
    ) -> Self {
        let window = Arc::new(Semaphore::new(WINDOW as usize));
        let (unwritten, is_all_read) = Default::default();
        Self { ledger, outbox, window, unwritten, is_all_read, closed }
    }

    pub fn keeper(&self) -> &KeeperId {
        self.ledger.keeper()
    }

    pub fn ledger(&self) -> &Arc<Ledger> {
        &self.ledger
    }

    /// Only the keeper can look, so this asks it again and returns its previous answer.
    pub fn is_all_read(&self) -> bool {
        self.tell(Record::new(Kind::ASK_IF_READ, []));
        self.is_all_read.load(Ordering::Relaxed)
    }

    pub(in crate::mcp::link) async fn send(&self, frame: Outgoing) -> Result<(), Fault> {
        let Outgoing { body, ticket, label, .. } = frame;
        let line = format!("{}\n{body}\n", label.as_deref().unwrap_or_default());
        // A call waits until all before it is written, so that it can be withdrawn until then.
        let size = line.len().try_into().ok().filter(|_| label.is_none()).unwrap_or(WINDOW);
        let room = tokio::select! {
            biased;
            () = self.closed.cancelled() => return Err(ticket.fault(given_up())),
            () = ticket.abandoned() => return Err(ticket.fault(given_up())),
            room = self.window.clone().acquire_many_owned(size.min(WINDOW)) => room,
        };
        let room = room.ok().filter(|_| ticket.claim()).ok_or_else(|| Fault::unsent(given_up()))?;
        let (done, written) = oneshot::channel();
        {
            let mut unwritten = self.unwritten.lock();
            unwritten.push_back((done, room));
            let number = reply_id(&body).and_then(|id| self.ledger.answer(id)).unwrap_or(0);
            self.is_all_read.store(false, Ordering::Relaxed);
            self.tell(Record { number, ..Record::new(Kind::LINE, line) });
        }
        match self.closed.run_until_cancelled(written).await {
            Some(Ok(())) => Ok(()),
            _ => Err(Fault::broken(given_up())),
        }
    }

    pub(super) fn note_all_read(&self) {
        self.is_all_read.store(true, Ordering::Relaxed);
    }

    pub(super) fn note_written(&self) {
        if let Some((done, _room)) = self.unwritten.lock().pop_front() {
            // Its sender may have stopped waiting.
            done.send(()).ok();
        }
    }

    /// Acknowledges what has been handled, once that is on disk. Returns false if it cannot be saved.
    pub(super) async fn acknowledge(&self) -> bool {
        let (through, except) = self.ledger.handled();
        let is_saved = self.ledger.owner().save_all().await;
        if is_saved {
            let _in_order = self.unwritten.lock();
            self.tell(Record { number: through, ..Record::with_json(Kind::ACKNOWLEDGE, &except) });
        }
        is_saved
    }

    pub(super) fn tell(&self, record: Record) {
        // The reader finds out if the keeper has gone.
        self.outbox.send(record).ok();
    }
}
