//! Which of a keeper's lines this host is done with, and may therefore acknowledge.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;

use crate::model::{KeeperId, Line, Quit};

tokio::task_local! {
    static CURRENT: Option<Arrival>;
}

/// What a link needs of whoever owns its server's process.
pub trait ProcessOwner: Send + Sync {
    /// Whether the process is to outlive this host.
    fn holds_work(&self) -> watch::Receiver<bool>;

    /// `None` until the host begins to quit.
    fn quitting(&self) -> Option<Quit>;

    /// Whether all that was reported so far is now on disk.
    fn save_all(&self) -> BoxFuture<'_, bool>;

    /// The keeper has gone, and has left nothing for a later host.
    fn forget(&self, keeper: &KeeperId);
}

pub struct Ledger {
    keeper: KeeperId,
    owner: Arc<dyn ProcessOwner>,
    lines: watch::Sender<Lines>,
    /// The server's requests that have no answer yet, by id and line. The keeper holds on to them, so
    /// a later host gets exactly those that are still to be answered.
    unanswered: Mutex<Vec<(Value, u64)>>,
}

#[derive(Default)]
pub struct Lines {
    newest: u64,
    unhandled: BTreeSet<u64>,
}

impl Lines {
    pub fn are_all_handled(&self) -> bool {
        self.unhandled.is_empty()
    }
}

/// A line that is being handled. Whoever takes word of it elsewhere takes a clone along, and drops
/// that once the word is with the store. The line is acknowledged only after the last has gone.
#[derive(Clone)]
pub struct Arrival(Arc<Handling>);

struct Handling {
    line: Line,
    ledger: Arc<Ledger>,
}

impl Ledger {
    pub fn new(keeper: KeeperId, owner: Arc<dyn ProcessOwner>) -> Arc<Self> {
        Arc::new(Self { keeper, owner, lines: Default::default(), unanswered: Mutex::default() })
    }

    pub fn keeper(&self) -> &KeeperId {
        &self.keeper
    }

    pub fn owner(&self) -> &dyn ProcessOwner {
        &*self.owner
    }

    /// Lines must arrive in the order of their numbers. Any that were passed over count as handled.
    pub fn arrive(self: &Arc<Self>, line: Line) -> Arrival {
        self.lines.send_if_modified(|lines| {
            lines.newest = line.number;
            lines.unhandled.insert(line.number);
            false
        });
        Arrival(Arc::new(Handling { line, ledger: self.clone() }))
    }

    pub fn changes(&self) -> watch::Receiver<Lines> {
        self.lines.subscribe()
    }

    /// The number up to which lines are handled, and those below it that are not.
    pub fn handled(&self) -> (u64, Vec<u64>) {
        let lines = self.lines.borrow();
        let unanswered = self.unanswered.lock();
        let except = lines.unhandled.iter().chain(unanswered.iter().map(|(_, number)| number));
        (lines.newest, except.copied().collect())
    }

    pub fn awaits_answer(&self, id: &Value) -> bool {
        self.unanswered.lock().iter().any(|(asked, _)| asked == id)
    }

    /// Notes that the request needs no more answer. Gives its line, if that holds no other request.
    pub fn answer(&self, id: &Value) -> Option<u64> {
        let mut unanswered = self.unanswered.lock();
        let index = unanswered.iter().position(|(asked, _)| asked == id)?;
        let (_, number) = unanswered.remove(index);
        unanswered.iter().all(|(_, other)| *other != number).then_some(number)
    }

    /// A server that is being ended gets no more answers, so its requests can be acknowledged.
    pub fn give_up_answering(&self) {
        self.unanswered.lock().clear();
    }
}

impl Arrival {
    /// The line for which the calling code runs, if it does for one.
    pub fn current() -> Option<Self> {
        CURRENT.try_with(Clone::clone).ok().flatten()
    }

    /// Makes it the current one, so that every report on the way down can be traced to its line.
    pub fn during<T>(arrival: Option<Self>, handle: impl FnOnce() -> T) -> T {
        CURRENT.sync_scope(arrival, handle)
    }

    pub fn line(&self) -> &Line {
        &self.0.line
    }

    /// Keeps the line unacknowledged until the request with this id is answered.
    pub fn await_answer(&self, id: &Value) {
        self.0.ledger.unanswered.lock().push((id.clone(), self.0.line.number));
    }
}

impl Drop for Handling {
    fn drop(&mut self) {
        // A quit drops what it has not saved, so from then on the next host gets the line again.
        if self.ledger.owner.quitting().is_none() {
            self.ledger.lines.send_modify(|lines| {
                lines.unhandled.remove(&self.line.number);
            });
        }
    }
}
