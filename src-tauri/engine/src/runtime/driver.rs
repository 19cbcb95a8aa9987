//! One task for each run that has anything going on. It feeds the run's rules, saves what they
//! decide, and only then tells anyone or does anything.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::line::Line;
use super::{Hub, blocking, clock};
use crate::lifecycle::{Effect, Happening, Machine, Order, Save, Step};
use crate::model::{Error, EventKind, Result, Run, RunId, RunState, TaskHome};
use crate::servers::write_json_file;
use crate::store::Change;

const RETRY_SAVE: Duration = Duration::from_secs(1);
/// How many waiting messages are taken in before a save, so that a flood shares its writes.
const LARGEST_BATCH: usize = 1024;
const LONGEST_FAREWELL: Duration = Duration::from_secs(30);

pub type Mailbox = mpsc::UnboundedSender<Message>;

pub enum Message {
    Happened(Box<Happening>),
    /// Answered with the run as it was saved.
    Wished(Box<Wish>, oneshot::Sender<Result<Arc<Run>>>),
}

pub enum Wish {
    /// Does nothing if there already is a run with this id.
    Create(Run),
    Order(Order),
    HandOff(PathBuf),
    /// Follows a settled run's task again, as the given run. Does nothing to a live one.
    Revive(Run),
}

pub struct Driver {
    hub: Arc<Hub>,
    id: RunId,
    mailbox: Mailbox,
    messages: mpsc::UnboundedReceiver<Message>,
    /// `None` while there is no such run.
    machine: Option<Machine>,
    line: Arc<Line>,
    under_way: HashMap<Discriminant<Effect>, AbortOnDropHandle<()>>,
    /// The machine holds a step that could not be saved.
    unsaved: bool,
}

impl Driver {
    pub fn new(hub: &Arc<Hub>, id: RunId, machine: Option<Machine>) -> Self {
        let (mailbox, messages) = mpsc::unbounded_channel();
        let line = Line::new(hub.clone());
        Self {
            hub: hub.clone(),
            id,
            mailbox,
            messages,
            machine,
            line,
            under_way: HashMap::new(),
            unsaved: false,
        }
    }

    pub fn mailbox(&self) -> Mailbox {
        self.mailbox.clone()
    }

    pub fn spawn(self) {
        let span = tracing::info_span!("run", id = %self.id, context = tracing::field::Empty);
        self.hub.workers.clone().spawn(self.drive().instrument(span));
    }

    async fn drive(mut self) {
        if let Err(error) = self.load().await {
            return self.refuse_all(&error);
        }
        let quitting = self.hub.quitting.clone();
        loop {
            self.unsaved = self.flush().await.is_err();
            if self.machine.as_ref().is_none_or(Machine::is_settled) {
                self.under_way.clear();
                if !self.unsaved && self.leave() {
                    return;
                }
            }
            let message = tokio::select! {
                biased;
                () = quitting.cancelled() => return self.quit().await,
                Some(message) = self.messages.recv() => message,
                () = tokio::time::sleep(self.machine.as_ref().map_or(Duration::MAX, |it| patience(it, self.unsaved))) => {
                    Message::Happened(Box::new(Happening::Tick))
                }
            };
            let waiting = std::iter::from_fn(|| self.messages.try_recv().ok()).take(LARGEST_BATCH);
            for message in [message].into_iter().chain(waiting).collect::<Vec<_>>() {
                match message {
                    Message::Happened(happening) => self.observe(*happening),
                    Message::Wished(wish, reply) => drop(reply.send(self.grant(*wish).await)),
                }
            }
        }
    }

    async fn load(&mut self) -> Result<()> {
        if self.machine.is_none() {
            let id = self.id.clone();
            let run = self.hub.store.read(move |store| store.run(&id)).await?;
            self.machine = run.map(|run| Machine::new(run, clock::now()));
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
        // Quitting cuts every connection, and that is no news about the run.
        let is_fallout = self.hub.quitting.is_cancelled() && !happening.is_from_server();
        if let Some(machine) = self.machine.as_mut().filter(|_| !is_fallout) {
            machine.observe(happening, clock::now());
        }
    }

    /// A wish that cannot be saved is undone, so that the person can try again.
    async fn grant(&mut self, wish: Wish) -> Result<Arc<Run>> {
        if self.hub.quitting.is_cancelled() {
            return Err(Error::quitting());
        }
        let before = self.machine.clone();
        match (wish, &mut self.machine) {
            (Wish::Create(_), Some(_)) => {}
            (Wish::Create(run), None) if run.call.is_some() => {
                let permission = self.hub.permission(&run);
                self.machine = Some(Machine::start(run, permission, clock::now()))
            }
            (Wish::Create(run), None) => self.machine = Some(Machine::attach(run, clock::now())),
            (_, None) => {}
            (Wish::Order(order), Some(machine)) => machine.obey(order, clock::now())?,
            (Wish::HandOff(file), Some(machine)) => {
                machine.run().require_live()?;
                let reference = machine.run().task_reference()?;
                blocking(move || write_json_file(&file, &reference)).await?;
                machine.obey(Order::HandOff, clock::now())?;
            }
            (Wish::Revive(run), Some(machine))
                if machine.is_settled() && machine.run().revision == run.revision =>
            {
                *machine = Machine::attach(run, clock::now());
                self.line = Line::new(self.hub.clone());
            }
            (Wish::Revive(_), Some(_)) => {}
        }
        let run = self.flush().await.inspect_err(|_| self.machine.clone_from(&before))?;
        if before.is_none() && run.is_some() {
            self.hub.feed.count_new_run();
            self.trace_context();
        }
        run.ok_or_else(|| Error::not_found(format!("There is no run {}.", self.id)))
    }

    /// Saves, then publishes, then acts.
    async fn flush(&mut self) -> Result<Option<Arc<Run>>> {
        self.give_standing_answers();
        let Some(machine) = &mut self.machine else { return Ok(None) };
        if !self.hub.feed.has_room_for_inputs(machine.run()) {
            machine.observe(Happening::InboxFull, clock::now());
        }
        let step = machine.take_step();
        let run = Arc::new(machine.run().clone());
        let change = || Change::Run {
            run: run.clone(),
            events: step.events.clone(),
            result: step.result.clone(),
        };
        match step.save {
            Save::Nothing => self.hub.feed.refresh(run.clone()),
            Save::Soon => self.hub.store.defer(change()),
            Save::First => {
                if let Err(error) = self.hub.store.commit(vec![change()]).await {
                    machine.put_back(step);
                    return Err(error);
                }
            }
        }
        if step.save != Save::Nothing {
            self.publish(&run, &step);
        }
        if run.outcome().is_none() {
            step.effects.into_iter().for_each(|effect| self.begin(&run, effect));
        } else if step.save != Save::Nothing || !step.effects.is_empty() {
            self.part(run.clone(), step.effects);
        }
        Ok(Some(run))
    }

    /// One that does not fit is refused like any other answer, and so the person is asked.
    fn give_standing_answers(&mut self) {
        let Some(machine) = &mut self.machine else { return };
        let run = machine.run();
        let orders = run.open_inputs().filter_map(|input| {
            let (answer, by) = self.hub.standing_answer(run, input)?;
            Some(Order::Answer { input: input.id.clone(), answer, by })
        });
        for order in orders.collect::<Vec<_>>() {
            machine.obey(order, clock::now()).ok();
        }
    }

    fn publish(&self, run: &Arc<Run>, step: &Step) {
        let withdrawn = step.events.iter().filter_map(|(_, event)| match event {
            EventKind::Withdrawn { input, reason } => Some((input.clone(), reason.clone())),
            _ => None,
        });
        self.hub.feed.publish(run.clone(), &withdrawn.collect());
        if step.save == Save::First {
            tracing::debug!(state = run.state().name(), "saved");
        }
    }

    fn begin(&mut self, run: &Arc<Run>, effect: Effect) {
        // Saving takes time. Past the deadline nothing more goes out, and the next tick settles it.
        if self.hub.quitting.is_cancelled() || run.deadline_at.is_some_and(|at| at <= clock::wall())
        {
            return;
        }
        let (kind, line, run, mailbox) =
            (discriminant(&effect), self.line.clone(), run.clone(), self.mailbox());
        let work = async move {
            let happening = line.perform(&run, effect).await;
            mailbox.send(Message::Happened(Box::new(happening))).ok();
        };
        self.under_way.insert(kind, AbortOnDropHandle::new(tokio::spawn(work.in_current_span())));
    }

    /// Abandons what is under way, and sends the run's last words without waiting for them.
    fn part(&mut self, run: Arc<Run>, effects: Vec<Effect>) {
        self.under_way.clear();
        self.hub.run_settled(&run.id);
        let (hub, line) = (self.hub.clone(), self.line.clone());

        if run.state() == RunState::HandedOff
            && run.task.as_ref().is_some_and(|task| task.home == TaskHome::Process)
        {
            self.hub.keepers.lock().extend(line.session().as_ref().map(Arc::downgrade));
        }
        let farewell = async move {
            let last_words = join_all(effects.into_iter().map(|effect| line.perform(&run, effect)));
            tokio::time::timeout(LONGEST_FAREWELL, last_words).await.ok();
            if let Some(session) = line.session() {
                session.release(&run.id, run.has_left_task());
            }
            hub.end_session_if_unused(&run.target.session).await;
        };
        self.hub
            .farewells
            .spawn(self.hub.quitting.clone().run_until_cancelled_owned(farewell.in_current_span()));
    }

    /// Messages are sent under the same lock, so none can slip in after this look.
    fn leave(&mut self) -> bool {
        let mut mailboxes = self.hub.mailboxes.lock();
        self.messages.is_empty() && mailboxes.remove(&self.id).is_some()
    }

    /// What the server has already said is saved, since it may name a task.
    async fn quit(mut self) {
        while let Ok(message) = self.messages.try_recv() {
            if let Message::Happened(happening) = message {
                self.observe(*happening);
            }
        }
        self.flush().await.ok();
        self.refuse_all(&Error::quitting());
    }

    fn refuse_all(mut self, error: &Error) {
        self.hub.mailboxes.lock().remove(&self.id);
        while let Ok(message) = self.messages.try_recv() {
            if let Message::Wished(_, reply) = message {
                reply.send(Err(error.clone())).ok();
            }
        }
    }
}

fn patience(machine: &Machine, unsaved: bool) -> Duration {
    let own = machine.until_next_tick(clock::now()).map_or(Duration::MAX, Duration::from);
    if unsaved { own.min(RETRY_SAVE) } else { own }
}
