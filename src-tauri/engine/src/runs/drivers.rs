//! Gets word to a run's driver, and starts one for a run that has none.

use std::collections::HashMap;
use std::sync::Arc;

use derive_new::new;
use tokio::sync::oneshot;

use super::Services;
use super::driver::Driver;
use super::mailboxes::{Instruction, Message};
use crate::lifecycle::{Happening, Machine};
use crate::mcp::{Session, UnownedQuestion};
use crate::model::{Error, Notice, Result, Run, RunId, ServerId, Timestamp};
use crate::sessions::{Lease, Observer};

#[derive(new)]
pub struct Drivers(Arc<Services>);

impl Drivers {
    /// All have their leases and are listening before any acts, since what one finds out may
    /// concern the others. `kept` has the leases of those whose keepers are to be rejoined.
    pub fn reopen(&self, live: Vec<Run>, mut kept: HashMap<RunId, Lease>, last_alive: Timestamp) {
        let reopen = |run: Run| {
            let (id, since) = (run.id.clone(), last_alive.max(run.created_at));
            let ends = self.0.mailboxes.post(&id, Message::Happened(Box::new(Happening::Tick)))?;
            let (lease, now) = (kept.remove(&id), self.0.clock.now());
            let driver = Driver::new(&self.0, id, ends);
            Some(match lease {
                Some(lease) => driver.rejoining(Machine::rejoin(run, since, now), lease),
                None => driver.reopening(Machine::reopen(run, since, now)),
            })
        };
        live.into_iter().filter_map(reopen).collect::<Vec<_>>().into_iter().for_each(Driver::spawn);
    }

    /// Returns the run as it was saved.
    pub async fn instruct(&self, run: &RunId, instruction: Instruction) -> Result<Arc<Run>> {
        let (reply, outcome) = oneshot::channel();
        self.post(run, Message::Asked(Box::new(instruction), reply));
        outcome.await.map_err(|_| match self.0.workers.is_quitting() {
            true => Error::quitting(),
            false => Error::internal(&"the run's driver panicked"),
        })?
    }

    pub fn tell_all(&self, server: &ServerId, happening: &Happening) {
        for run in self.0.sessions.runs_of(server) {
            self.0.mailboxes.tell(&run, happening.clone());
        }
    }

    fn post(&self, run: &RunId, message: Message) {
        if let Some(ends) = self.0.mailboxes.post(run, message) {
            Driver::new(&self.0, run.clone(), ends).spawn();
        }
    }
}

impl Observer for Drivers {
    fn run_notice(&self, run: &RunId, notice: Notice) {
        match notice {
            // These matter even to a run that has settled.
            Notice::Task(_) | Notice::Asked { .. } => self.post(run, Message::of(notice)),
            _ => self.0.mailboxes.send(run, Message::of(notice)),
        }
    }

    fn server_notice(&self, server: &ServerId, notice: Notice) {
        self.0.unowned.server_notice(&notice);
        for run in self.0.sessions.runs_of(server) {
            self.0.mailboxes.send(&run, Message::of(notice.clone()));
        }
    }

    fn unowned_question(
        &self,
        server: &ServerId,
        connection: Arc<Session>,
        question: UnownedQuestion,
    ) {
        self.0.unowned.ask(server, connection, question);
    }

    fn disconnected(&self) {
        self.0.unowned.disconnected();
    }
}
