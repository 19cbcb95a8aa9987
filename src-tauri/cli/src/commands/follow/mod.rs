//! Follows a run to its end: draws it, puts its questions, and obeys Ctrl-C.

mod ask;
mod progress;

use std::time::Duration;

use taskwatch_api::{
    Error, ErrorCode, InputId, InputView, Interest, RunId, RunSummary, Update, command,
};
use taskwatch_socket::{Client, CommandError, Updates};
use tokio::time::timeout;

use crate::commands::terminal::interrupts::Interrupts;
use crate::commands::terminal::keyboard::Keyboard;
use crate::commands::terminal::output::note;
use crate::commands::{CliResult, Failure, Status, inputs};
use progress::ProgressDisplay;

/// The second Ctrl-C must end the command even if the host is stuck.
const STOP_WAITING_LIMIT: Duration = Duration::from_secs(5);

pub async fn to_end(client: &Client, id: &RunId, interrupts: &mut Interrupts) -> CliResult {
    let mut follower = Follower::new(client, id).await?;
    tokio::select! {
        biased;
        () = interrupts.until_pressed(1) => {}
        ended = follower.follow(Keyboard::of_terminal()) => return ended,
    }
    follower.display.hide();
    note("\nCancelling. Press Ctrl-C again to stop waiting for the server.");
    let cancelling = async {
        unless_ended(follower.client.execute(command::CancelRun { run: id.clone() }).await)?;
        follower.follow(None).await
    };
    tokio::select! {
        biased;
        ended = cancelling => return ended,
        () = interrupts.until_pressed(2) => {}
    }
    let stopping = timeout(STOP_WAITING_LIMIT, stop_waiting(follower.client, id));
    stopping.await.map_err(|_| host_not_answering())?.map(drop)
}

/// A run that has just ended by itself is as good as one that was stopped.
pub async fn stop_waiting(client: &Client, id: &RunId) -> CliResult<RunSummary> {
    unless_ended(client.execute(command::StopWaiting { run: id.clone() }).await)?;
    Ok(client.execute(command::GetRun { run: id.clone() }).await?.summary)
}

pub fn host_not_answering() -> Failure {
    let error = Error::new(ErrorCode::Interrupted, "Stopped waiting for the Taskwatch host.");
    Failure { error, status: Status::CtrlC, run: None }
}

fn unless_ended(reply: Result<RunSummary, CommandError>) -> CliResult {
    match reply.map_err(Failure::from) {
        Err(failure) if failure.error.code != ErrorCode::Conflict => Err(failure),
        _ => Ok(()),
    }
}

struct Follower<'a> {
    client: &'a Client,
    feed: Updates,
    run: RunSummary,
    /// The run was missing from a snapshot. Those hold only live runs, so it has to be read again.
    may_have_ended: bool,
    display: ProgressDisplay,
    /// The run's open inputs, oldest first.
    open: Vec<InputView>,
    /// The inputs that the person has been shown, so that none is asked twice.
    shown: Vec<InputId>,
}

impl<'a> Follower<'a> {
    async fn new(client: &'a Client, id: &RunId) -> CliResult<Self> {
        let run = client.execute(command::GetRun { run: id.clone() }).await?.summary;
        Ok(Self {
            client,
            feed: client.subscribe(Interest::Run(id.clone())),
            run,
            may_have_ended: false,
            display: ProgressDisplay::default(),
            open: Vec::new(),
            shown: Vec::new(),
        })
    }

    /// Without a keyboard, questions are only announced.
    async fn follow(&mut self, mut keyboard: Option<Keyboard>) -> CliResult {
        while self.run.state.is_live() {
            let unshown = self.open.iter().find(|input| !self.shown.contains(&input.id));
            let Some(input) = unshown.cloned() else {
                self.display.show(&self.run);
                self.take_update().await?;
                continue;
            };
            self.shown.push(input.id.clone());
            self.display.hide();
            match &mut keyboard {
                Some(keyboard) => ask::in_place(self, keyboard, &input).await?,
                None => note(&inputs::describe(&input)),
            }
        }
        Ok(())
    }

    /// Waits until the input is no longer open, and says why. Cancel-safe.
    async fn until_closed(&mut self, id: &InputId) -> CliResult<String> {
        let mut withdrawn = None;
        while self.open.iter().any(|input| input.id == *id) {
            let update = self.feed.update().await?;
            let closed = update.closed.iter().find(|closed| closed.id == *id);
            withdrawn = closed.map(|closed| closed.withdrawn.clone());
            self.apply(update);
        }
        Ok(match withdrawn {
            Some(Some(reason)) => format!("The question was withdrawn. {reason}"),
            Some(None) => "The question was answered elsewhere.".to_owned(),
            None => "The question is no longer open.".to_owned(),
        })
    }

    async fn take_update(&mut self) -> CliResult {
        if self.may_have_ended {
            self.run =
                self.client.execute(command::GetRun { run: self.run.id.clone() }).await?.summary;
            self.may_have_ended = false;
        } else {
            let update = self.feed.update().await?;
            self.apply(update);
        }
        Ok(())
    }

    fn apply(&mut self, Update { number, runs, opened, closed, .. }: Update) {
        let id = self.run.id.clone();
        let news = runs.into_iter().find(|run| run.id == id);
        if number == 0 {
            self.open.clear();
            self.may_have_ended = news.is_none();
        }
        // A new host may count from an earlier revision, since progress is saved in batches.
        if let Some(run) = news.filter(|run| number == 0 || run.revision >= self.run.revision) {
            self.run = run;
        }
        let is_ours = |it: &InputView| it.run.as_ref() == Some(&id) || it.candidates.contains(&id);
        self.open.retain(|input| closed.iter().all(|closed| closed.id != input.id));
        self.open.extend(opened.into_iter().filter(is_ours));
    }
}
