//! One task for each run that has anything going on, and the only place where a run changes. It
//! feeds the run's rules, saves what they decide, and only then tells anyone or does anything.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::join_all;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::effects::Effects;
use super::mailboxes::{Instruction, Mailbox, Message, Messages, deliver};
use super::standing::standing_answers;
use super::{Services, no_such_run};
use crate::lifecycle::{Effect, Happening, Machine, Now, Order, Save, Step};
use crate::mcp::Arrival;
use crate::model::{Error, EventKind, InputId, Millis, Notice, Result, Run, RunId};
use crate::servers::write_json_file;
use crate::sessions::Lease;
use crate::store::Change;
use crate::workers::{blocking, spawn_boxed};

const RETRY_SAVE: Duration = Duration::from_secs(1);
/// How many waiting messages are taken in before a save, so that a flood shares its writes.
const LARGEST_BATCH: usize = 1024;
const LONGEST_FINAL_MESSAGES: Duration = Duration::from_secs(30);
/// A driver that wakes later than this after its tick was due has been stopped or starved.
const LATE: Millis = Millis(100);

pub struct Driver {
    services: Arc<Services>,
    id: RunId,
    mailbox: Mailbox,
    messages: Messages,
    /// `None` while there is no such run.
    machine: Option<Machine>,
    effects: Arc<Effects>,
    under_way: HashMap<Discriminant<Effect>, AbortOnDropHandle<()>>,
    /// The machine holds a step that could not be saved.
    is_unsaved: bool,
    /// The keeper's lines that the machine has heard since its last step went to the store.
    unsaved_lines: Vec<Arrival>,
    /// The time for which the host was stopped past a tick. It counts towards no timeout.
    overslept: Millis,
}

impl Driver {
    pub fn new(
        services: &Arc<Services>,
        id: RunId,
        (mailbox, messages): (Mailbox, Messages),
    ) -> Self {
        Self {
            services: services.clone(),
            id,
            mailbox,
            messages,
            machine: None,
            effects: Effects::new(services),
            under_way: HashMap::new(),
            is_unsaved: false,
            unsaved_lines: Vec::new(),
            overslept: Millis(0),
        }
    }

    /// Takes up a run that was live when Taskwatch last stopped.
    pub fn reopening(self, mut machine: Machine) -> Self {
        if !machine.is_settled() && self.effects.begin(machine.run()).is_err() {
            tracing::warn!(run = %self.id, "a live run's server is gone, so the run is given up");
            // Only a run that has settled refuses this.
            machine.obey(Order::StopWaiting, self.now()).ok();
        }
        Self { machine: Some(machine), ..self }
    }

    /// Takes up a live run whose keeper is being rejoined in the lease's slot.
    pub fn rejoining(self, machine: Machine, lease: Lease) -> Self {
        self.effects.begin_rejoining(machine.run(), lease);
        Self { machine: Some(machine), ..self }
    }

    pub fn spawn(self) {
        let span = tracing::info_span!("run", id = %self.id, context = tracing::field::Empty);
        self.services.workers.awaited().clone().spawn(self.supervise().instrument(span));
    }

    /// After a panic the run is read again from the store, and ends with an error that says so.
    async fn supervise(mut self) {
        for has_crashed in [false, true] {
            match AssertUnwindSafe(self.drive(has_crashed)).catch_unwind().await {
                Ok(Ok(())) => return,
                Ok(Err(error)) => return self.refuse_all(&error),
                Err(_) => tracing::error!("the run's driver panicked"),
            }
            self.machine = None;
            self.under_way.clear();
        }
        self.refuse_all(&Error::internal(&"the run's driver panicked"));
    }

    async fn drive(&mut self, has_crashed: bool) -> Result<()> {
        self.load().await?;
        if has_crashed {
            self.observe(Happening::Crashed);
        }
        let quitting = self.services.workers.stop_token();
        loop {
            self.flush_or_note().await;
            if self.machine.as_ref().is_none_or(Machine::is_settled) {
                self.under_way.clear();
                let mailboxes = &self.services.mailboxes;
                if !self.is_unsaved && mailboxes.close_if_empty(&self.id, &self.messages) {
                    return Ok(());
                }
            }
            let now = self.now();
            let until_tick = self.machine.as_ref().and_then(|it| it.until_next_tick(now));
            let wait = until_tick.map_or(Duration::MAX, Duration::from);
            let wait = if self.is_unsaved { wait.min(RETRY_SAVE) } else { wait };
            let message = tokio::select! {
                biased;
                () = quitting.cancelled() => return self.quit().await,
                Some(message) = self.messages.recv() => message,
                () = tokio::time::sleep(wait) => Message::Happened(Box::new(Happening::Tick)),
            };
            let before_tick = self.catch_up_if_late(until_tick.map(|span| now.steady + span)).await;
            let waiting = std::iter::from_fn(|| self.messages.try_recv().ok()).take(LARGEST_BATCH);
            for message in [message].into_iter().chain(waiting).collect::<Vec<_>>() {
                match (message, before_tick) {
                    (Message::Happened(it), Some(then)) => self.observe_at(*it, then),
                    (Message::Happened(it), None) => self.observe(*it),
                    (Message::Heard(it, arrival), then) => self.hear(*it, arrival, then),
                    (Message::Asked(it, reply), _) => drop(reply.send(self.obey(*it).await)),
                }
            }
        }
    }

    fn now(&self) -> Now {
        let now = self.services.clock.now();
        Now { steady: now.steady.saturating_sub(self.overslept), ..now }
    }

    /// A reply may have arrived while the host was stopped, and is read before a timeout is
    /// believed. Returns the moment just before the tick, at which all that was read is observed.
    async fn catch_up_if_late(&mut self, due: Option<Millis>) -> Option<Now> {
        self.machine.as_ref()?.run().options.limits.timeout?;
        let due = due.filter(|due| self.now().steady > *due + LATE)?;
        self.effects.catch_up().await;
        let (now, steady) = (self.now(), due.saturating_sub(Millis(1)));
        self.overslept = self.overslept + now.steady.saturating_sub(steady);
        Some(Now { steady, ..now })
    }

    async fn load(&mut self) -> Result<()> {
        if self.machine.is_none() {
            let id = self.id.clone();
            let run = self.services.store.read(move |store| store.run(&id)).await?;
            self.machine = run.map(|run| Machine::new(run, self.now()));
        }
        self.trace_context();
        Ok(())
    }

    fn trace_context(&self) {
        if let Some(context) =
            self.machine.as_ref().and_then(|it| it.run().options.context.as_ref())
        {
            tracing::Span::current().record("context", context.as_str());
        }
    }

    fn observe(&mut self, happening: Happening) {
        self.observe_at(happening, self.now());
    }

    fn observe_at(&mut self, happening: Happening, now: Now) {
        // Quitting cuts every connection, and that is no news about the run.
        let is_fallout = self.services.workers.is_quitting() && !happening.is_from_server();
        if let Some(machine) = self.machine.as_mut().filter(|_| !is_fallout) {
            machine.observe(happening, now);
        }
    }

    fn hear(&mut self, notice: Notice, arrival: Arrival, then: Option<Now>) {
        let now = then.unwrap_or_else(|| self.now());
        if let Some(machine) = &mut self.machine {
            machine.hear(notice, arrival.line(), now);
            self.unsaved_lines.push(arrival);
        }
    }

    /// An instruction that cannot be saved is undone, so that the person can try again.
    async fn obey(&mut self, instruction: Instruction) -> Result<Arc<Run>> {
        if self.services.workers.is_quitting() {
            return Err(Error::quitting());
        }
        let (before, now) = ((self.machine.clone(), self.effects.clone()), self.now());
        let mut is_followed_again = false;
        match (instruction, &mut self.machine) {
            (Instruction::Create(..), Some(_)) => {}
            (Instruction::Create(run), None) => {
                self.effects = leased_effects(&self.services, &run)?;
                self.machine = Some(match run.call {
                    Some(_) if self.services.judge.has_a_say_in(&run) => {
                        Machine::start_unapproved(run, now)
                    }
                    Some(_) => Machine::start(run, now),
                    None => Machine::attach(run, now),
                });
            }
            (_, None) | (Instruction::CatchUp, _) => {}
            (Instruction::Order(order), Some(machine)) => machine.obey(order, now)?,
            (Instruction::HandOff(file), Some(machine)) => {
                machine.run().require_live()?;
                let reference = machine.run().task_reference()?;
                blocking(move || write_json_file(&file, &reference)).await?;
                machine.obey(Order::HandOff, now)?;
            }
            (Instruction::FollowAgain(run), Some(machine))
                if machine.is_settled() && machine.run().revision == run.revision =>
            {
                self.effects = leased_effects(&self.services, &run)?;
                *machine = Machine::attach(run, now);
                is_followed_again = !machine.is_settled();
            }
            (Instruction::FollowAgain(_), Some(_)) => {}
        }
        let is_new = before.0.is_none();
        let run = self.flush().await.inspect_err(|_| (self.machine, self.effects) = before)?;
        let run = run.ok_or_else(|| no_such_run(&self.id))?;
        if is_followed_again {
            self.services.sessions.release_left_task(&self.id);
        }
        if is_new {
            self.services.feed.change_tally(|tally| tally.count_new_run());
            self.trace_context();
        }
        Ok(run)
    }

    async fn flush_or_note(&mut self) {
        let failure = self.flush().await.err();
        match failure.as_ref().zip(self.machine.as_ref()) {
            Some((cause, machine)) => self.services.unsaved.note(machine.run(), cause),
            None if self.is_unsaved => self.services.unsaved.clear(&self.id),
            None => {}
        }
        self.is_unsaved = failure.is_some();
    }

    /// Saves, then publishes, then acts.
    async fn flush(&mut self) -> Result<Option<Arc<Run>>> {
        self.give_standing_answers().await;
        let now = self.now();
        let Some(machine) = &mut self.machine else { return Ok(None) };
        let Services { store, feed, .. } = &*self.services;
        if !feed.has_room_for_inputs(machine.run()) {
            machine.observe(Happening::InboxFull, now);
        }
        let step = machine.take_step();
        let run = Arc::new(machine.run().clone());
        let change = || Change::Run {
            run: run.clone(),
            events: step.events.clone(),
            result: step.result.clone(),
        };
        match step.save {
            Save::Nothing => feed.refresh(run.clone()),
            Save::Soon => store.defer(change()),
            Save::First => {
                if let Err(error) = store.commit(vec![change()]).await {
                    machine.put_back(step);
                    return Err(error);
                }
                tracing::debug!(state = run.state().name(), "saved");
            }
        }
        self.unsaved_lines.clear();
        // This comes first, so that whoever hears of the end finds the run's lease gone.
        if run.outcome().is_some() {
            self.effects.settle(&run);
        }
        if step.save != Save::Nothing {
            feed.publish(run.clone(), &reasons_for_withdrawals(&step));
        }
        if run.outcome().is_none() {
            step.effects.into_iter().for_each(|effect| self.begin(&run, effect));
        } else if step.save != Save::Nothing || !step.effects.is_empty() {
            self.finish(run.clone(), step.effects);
        }
        Ok(Some(run))
    }

    async fn give_standing_answers(&mut self) {
        let Some(machine) = &self.machine else { return };
        for order in standing_answers(&self.services, machine.run()).await {
            let now = self.now();
            // One that does not fit is refused like any other answer, and so the person is asked.
            self.machine.as_mut().map(|machine| machine.obey(order, now));
        }
    }

    fn begin(&mut self, run: &Arc<Run>, effect: Effect) {
        // Saving takes time. Past the deadline nothing more goes out, and the next tick settles it.
        if self.services.workers.is_quitting()
            || run.deadline_at.is_some_and(|at| at <= self.now().wall)
        {
            return;
        }
        let (kind, effects, run, mailbox) =
            (discriminant(&effect), self.effects.clone(), run.clone(), self.mailbox.clone());
        let work = async move {
            let performed = AssertUnwindSafe(effects.perform(&run, effect)).catch_unwind().await;
            let happening = performed.unwrap_or(Happening::Crashed);
            deliver(&mailbox, Message::Happened(Box::new(happening)));
        };
        self.under_way.insert(kind, AbortOnDropHandle::new(spawn_boxed(work.in_current_span())));
    }

    /// Abandons what is under way, and sends the run's final messages without waiting for them.
    fn finish(&mut self, run: Arc<Run>, last: Vec<Effect>) {
        self.under_way.clear();
        self.services.unowned.run_ended(&run.id);
        let effects = self.effects.clone();
        let finishing = async move {
            effects.rejoined().await;
            let sending = join_all(last.into_iter().map(|effect| effects.perform(&run, effect)));
            if tokio::time::timeout(LONGEST_FINAL_MESSAGES, sending).await.is_err() {
                tracing::info!("the server did not take the run's final messages");
            }
            effects.finish(&run);
        };
        self.services.workers.spawn_final_message(finishing.in_current_span());
    }

    /// What the server has already said is saved, since it may name a task.
    async fn quit(&mut self) -> Result<()> {
        while let Ok(message) = self.messages.try_recv() {
            match message {
                Message::Happened(happening) => self.observe(*happening),
                Message::Heard(notice, arrival) => self.hear(*notice, arrival, None),
                Message::Asked(..) => {}
            }
        }
        self.flush_or_note().await;
        Err(Error::quitting())
    }

    fn refuse_all(mut self, error: &Error) {
        self.services.mailboxes.close(&self.id);
        while let Ok(message) = self.messages.try_recv() {
            if let Message::Asked(_, reply) = message {
                // Whoever asked may have gone.
                reply.send(Err(error.clone())).ok();
            }
        }
    }
}

fn leased_effects(services: &Services, run: &Run) -> Result<Arc<Effects>> {
    let effects = Effects::new(services);
    effects.begin(run).map(|()| effects)
}

fn reasons_for_withdrawals(step: &Step) -> HashMap<InputId, String> {
    let withdrawn = step.events.iter().filter_map(|(_, event)| match event {
        EventKind::Withdrawn { input, reason } => Some((input.clone(), reason.clone())),
        _ => None,
    });
    withdrawn.collect()
}
