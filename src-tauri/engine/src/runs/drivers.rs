//! Gets word to a run's driver, and starts one for a run that has none.

use std::sync::Arc;

use derive_new::new;
use tokio::sync::oneshot;

use super::Services;
use super::driver::Driver;
use super::mailboxes::{Instruction, Message};
use crate::lifecycle::{Happening, Machine};
use crate::mcp::UnownedQuestion;
use crate::model::{Error, Notice, Result, Run, RunId, ServerId, Timestamp};
use crate::sessions::Observer;

#[derive(new)]
pub struct Drivers(Arc<Services>);

impl Drivers {
    /// All have their leases and are listening before any acts, since what one finds out may
    /// concern the others.
    pub fn reopen(&self, live: Vec<Run>, last_alive: Timestamp) {
        let reopen = |run: Run| {
            let (id, since) = (run.id.clone(), last_alive.max(run.created_at));
            let ends = self.0.mailboxes.post(&id, Message::Happened(Box::new(Happening::Tick)))?;
            let machine = Machine::reopen(run, since, self.0.clock.now());
            Some(Driver::new(&self.0, id, ends).reopening(machine))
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
            Notice::Task(_) | Notice::Asked { .. } => {
                self.post(run, Message::Happened(Box::new(Happening::Noticed(notice))));
            }
            _ => self.0.mailboxes.tell(run, Happening::Noticed(notice)),
        }
    }

    fn server_notice(&self, server: &ServerId, notice: Notice) {
        self.0.unowned.server_notice(&notice);
        self.tell_all(server, &Happening::Noticed(notice));
    }

    fn unowned_question(&self, server: &ServerId, question: UnownedQuestion) {
        self.0.unowned.ask(server, question);
    }

    fn disconnected(&self) {
        self.0.unowned.disconnected();
    }
}
