//! The way to each run's driver. A run has one at most, so all that concerns it happens in one
//! order.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use crate::lifecycle::{Happening, Order};
use crate::mcp::Arrival;
use crate::model::{Notice, Result, Run, RunId};

pub type Mailbox = mpsc::UnboundedSender<Message>;
pub type Messages = mpsc::UnboundedReceiver<Message>;

pub enum Message {
    Happened(Box<Happening>),
    /// A notice that comes of a keeper's line, which is held until the notice is saved.
    Heard(Box<Notice>, Arrival),
    /// Answered with the run as it was saved.
    Asked(Box<Instruction>, oneshot::Sender<Result<Arc<Run>>>),
}

impl Message {
    /// Must be made by the code that handles the notice's line, if it has one.
    pub fn of(notice: Notice) -> Self {
        match Arrival::current() {
            Some(arrival) => Self::Heard(notice.into(), arrival),
            None => Self::Happened(Happening::Noticed(notice).into()),
        }
    }
}

/// What a command asks of a run's driver. It may be refused.
pub enum Instruction {
    /// Does nothing if there already is a run with this id.
    Create(Run),
    Order(Order),
    HandOff(PathBuf),
    /// Follows a settled run's task again, as the given run. Does nothing to a live one.
    FollowAgain(Run),
    /// Changes nothing, so its reply tells that all earlier word has been taken in.
    CatchUp,
}

#[derive(Clone, Default)]
pub struct Mailboxes(Arc<Mutex<HashMap<RunId, Mailbox>>>);

impl Mailboxes {
    /// Tells a run, if it has anything going on.
    pub fn tell(&self, run: &RunId, happening: Happening) {
        self.send(run, Message::Happened(Box::new(happening)));
    }

    pub fn send(&self, run: &RunId, message: Message) {
        if let Some(mailbox) = self.0.lock().get(run) {
            deliver(mailbox, message);
        }
    }

    /// If the run had no driver, returns the mailbox and messages for the one that must be started.
    pub fn post(&self, run: &RunId, message: Message) -> Option<(Mailbox, Messages)> {
        let (mut mailboxes, mut opened) = (self.0.lock(), None);
        let mailbox = mailboxes
            .entry(run.clone())
            .or_insert_with(|| opened.insert(mpsc::unbounded_channel()).0.clone());
        deliver(mailbox, message);
        opened
    }

    /// Messages are sent under the same lock, so none can slip in after this look.
    pub fn close_if_empty(&self, run: &RunId, messages: &Messages) -> bool {
        let mut mailboxes = self.0.lock();
        messages.is_empty() && mailboxes.remove(run).is_some()
    }

    pub fn close(&self, run: &RunId) {
        self.0.lock().remove(run);
    }

    pub fn count(&self) -> usize {
        self.0.lock().len()
    }
}

pub fn deliver(mailbox: &Mailbox, message: Message) {
    // A driver that has gone had settled its run, and whoever asked learns of it from the reply.
    mailbox.send(message).ok();
}
