//! Tasks that come from elsewhere or go elsewhere: attach, hand off and resume.

use std::path::PathBuf;
use std::sync::Arc;

use derive_new::new;

use super::Runs;
use super::mailboxes::Instruction;
use crate::clock::Clock;
use crate::feed::Feed;
use crate::model::{
    EndpointId, Error, Generation, HandedOff, Limits, Result, Run, RunId, RunOptions, RunSummary,
    ServerId, Task, TaskHome, TaskId, TaskReference, Transport, random_id,
};
use crate::servers::{EarlierSecrets, Keyring, read_json_file, settle_options};
use crate::sessions::{Sessions, Slot};
use crate::store::Store;
use crate::workers::blocking;

#[derive(new)]
pub struct TaskReferences {
    store: Store,
    feed: Feed,
    sessions: Sessions,
    runs: Runs,
    clock: Clock,
    keyring: Keyring,
    /// Held from looking for a task's run until one is saved, so that a task never gets two.
    #[new(default)]
    attaching: tokio::sync::Mutex<()>,
}

impl TaskReferences {
    pub async fn hand_off(&self, id: &RunId, file: PathBuf) -> Result<HandedOff> {
        let run = self.runs.drivers.instruct(id, Instruction::HandOff(file)).await?;
        let warning = run.task.as_ref().and_then(|task| match task.home {
            TaskHome::Server => None,
            TaskHome::Session => Some(
                "This task lives in Taskwatch's session with the server, which other clients cannot \
                 join. The session is kept, so it can be resumed here.",
            ),
            TaskHome::Process => Some(
                "This task may live only in the process or connection that Taskwatch opened. That \
                 is kept, and the task can be resumed here, until you quit Taskwatch.",
            ),
        });
        Ok(HandedOff {
            run: run.summary(),
            reference: run.task_reference()?,
            warning: warning.map(Into::into),
        })
    }

    pub async fn attach(
        &self,
        server: &ServerId,
        task: TaskId,
        options: RunOptions,
    ) -> Result<RunSummary> {
        let task = TaskId(task.0.trim().to_owned());
        if task.0.is_empty() {
            return Err(Error::invalid("Give the id of the task."));
        }
        let _one_at_a_time = self.attaching.lock().await;
        let slot = self.sessions.of_person(server)?;
        let known = self.run_of_task(slot.target().endpoint, task.clone()).await?;
        self.follow(&slot, known, task, None, options).await
    }

    pub async fn resume(
        &self,
        file: PathBuf,
        server: Option<ServerId>,
        options: RunOptions,
    ) -> Result<RunSummary> {
        let TaskReference { endpoint_id, generation, task_id, .. } =
            blocking(move || read_reference(&file)).await?;
        let _one_at_a_time = self.attaching.lock().await;
        let mut known = self.run_of_task(endpoint_id.clone(), task_id.clone()).await?;
        let slot = match server {
            Some(server) => self.sessions.of_person(&server)?,
            None => self.slot_at(&endpoint_id, known.as_ref())?,
        };
        known = self.run_of_task(slot.target().endpoint, task_id.clone()).await?.or(known);
        self.follow(&slot, known, task_id, Some(generation), options).await
    }

    pub async fn follow_again(&self, id: &RunId) -> Result<RunSummary> {
        let run = self.runs.get(id).await?;
        if !run.can_follow_again() {
            return Err(Error::conflict("This run has no task that could still be at work."));
        }
        let slot = self.sessions.of_person(&run.target.server)?;
        self.take_up(&slot, Run::clone(&run), RunOptions::default()).await
    }

    async fn follow(
        &self,
        slot: &Slot,
        known: Option<Run>,
        task: TaskId,
        generation: Option<Generation>,
        options: RunOptions,
    ) -> Result<RunSummary> {
        match known {
            Some(run) if run.can_follow_again() => {
                // An agent's task may live in that agent's session.
                let is_in_place =
                    run.origin.is_some() && run.target.endpoint == slot.target().endpoint;
                let target = if is_in_place { run.target } else { slot.target() };
                self.take_up(slot, Run { target, ..run }, options).await
            }
            Some(run) => Ok(run.summary()),
            None => {
                let (id, server): (RunId, _) = (random_id(), slot.server());
                let options =
                    settle_options(&self.keyring.vault(&id), &server, options, None).await?;
                let is_process = matches!(server.settings.transport, Transport::Stdio { .. });
                let home = if is_process { TaskHome::Process } else { TaskHome::Server };
                let task = Some(Task {
                    id: task,
                    generation,
                    expires_at: None,
                    poll_interval: None,
                    home,
                });
                let run = Run {
                    task,
                    ..Run::new(id.clone(), slot.target(), None, options, self.clock.wall())
                };
                self.runs.create(run).await
            }
        }
    }

    /// The run keeps every option that is not given anew, but for a deadline that has passed.
    async fn take_up(&self, slot: &Slot, mut run: Run, given: RunOptions) -> Result<RunSummary> {
        let (now, limits) = (self.clock.wall(), given.limits);
        let own = Some(EarlierSecrets::new(self.keyring.vault(&run.id), &run.options));
        let given =
            settle_options(&self.keyring.vault(&run.id), &slot.server(), given, own).await?;
        let kept = run.options.limits;
        let kept_deadline = run.deadline_at.filter(|at| *at > now);
        run.deadline_at = limits.deadline.map(|span| now + span).or(kept_deadline);
        run.options = RunOptions {
            headers: if given.headers.is_empty() { run.options.headers } else { given.headers },
            limits: limits.or(Limits { deadline: kept_deadline.and(kept.deadline), ..kept }),
            context: given.context.or(run.options.context),
        };
        Ok(self
            .runs
            .drivers
            .instruct(&run.id.clone(), Instruction::FollowAgain(run))
            .await?
            .summary())
    }

    async fn run_of_task(&self, endpoint: EndpointId, task: TaskId) -> Result<Option<Run>> {
        self.store.read(move |store| store.run_of_task(&endpoint, &task)).await
    }

    /// Two servers can share an endpoint and differ in their headers, so the run's own comes first.
    fn slot_at(&self, endpoint: &EndpointId, known: Option<&Run>) -> Result<Arc<Slot>> {
        let mut servers = self.feed.servers();
        servers.retain(|server| server.endpoint == *endpoint);
        let own =
            servers.iter().find(|server| known.is_some_and(|run| run.target.server == server.id));
        let server = own.or(servers.first()).ok_or_else(|| {
            Error::invalid(format!(
                "This task belongs to the endpoint {endpoint}, which is none of your servers. If one \
                 of them is the same server, name it to send the task's id there."
            ))
        })?;
        self.sessions.of_person(&server.id)
    }
}

fn read_reference(file: &std::path::Path) -> Result<TaskReference> {
    let not_one =
        |why: String| Error::invalid(format!("{} is not a task reference: {why}.", file.display()));
    let value = read_json_file(file)?.value();
    let reference: TaskReference =
        serde_json::from_value(value).map_err(|cause| not_one(cause.to_string()))?;
    if reference.original_operation != "tools/call" {
        return Err(not_one(format!(
            "Taskwatch follows tools/call, and this is {:?}",
            reference.original_operation
        )));
    }
    if reference.task_id.0.is_empty() {
        return Err(not_one("its taskId is empty".to_owned()));
    }
    Ok(reference)
}
