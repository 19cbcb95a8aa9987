//! Holds a client's connection. It starts the host again after a crash and repeats what is safe
//! to repeat, but never undoes a quit.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use taskwatch_api::{Command, Error, ErrorCode, Interest, Reply, Result, Update};
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use crate::protocol::{Connection, ToClient, ToHost};
use crate::reach::{Hosts, connect_or_start};
use crate::transport::{self, Stream};
use crate::{CommandError, HostEnvironment};

/// A host that dies this often in a row, each time this soon, will not do better the next time.
const MOST_QUICK_LOSSES: u32 = 20;
const QUICK: Duration = Duration::from_secs(1);

pub enum Instruction {
    Execute(Box<Command>, oneshot::Sender<Result<Reply, CommandError>>),
    /// Some command's reply is no longer awaited.
    Abandon,
    Subscribe(Interest, mpsc::UnboundedSender<Result<Update>>),
}

pub struct Relay {
    data_dir: PathBuf,
    environment: HostEnvironment,
    instructions: mpsc::UnboundedReceiver<Instruction>,
    pending: BTreeMap<u32, Pending>,
    last_id: u32,
    feed: Option<(Interest, mpsc::UnboundedSender<Result<Update>>)>,
    /// The latest `AgentArrived`, which each new host must hear before anything else.
    arrival: Option<Box<Command>>,
    quick_losses: u32,
}

struct Pending {
    command: Box<Command>,
    reply: oneshot::Sender<Result<Reply, CommandError>>,
    is_sent: bool,
}

impl Relay {
    pub fn new(
        data_dir: PathBuf,
        environment: HostEnvironment,
        instructions: mpsc::UnboundedReceiver<Instruction>,
    ) -> Self {
        Self {
            data_dir,
            environment,
            instructions,
            pending: BTreeMap::new(),
            last_id: 0,
            feed: None,
            arrival: None,
            quick_losses: 0,
        }
    }

    /// Ends when the client is dropped.
    pub async fn run(mut self, mut connection: Connection<Stream>) {
        loop {
            let connected_at = Instant::now();
            let Err(cause) = self.exchange_messages(connection).await else { return };
            self.quick_losses =
                if connected_at.elapsed() < QUICK { self.quick_losses + 1 } else { 0 };
            self.give_up_unrepeatable();
            if self.quick_losses > MOST_QUICK_LOSSES {
                self.give_up_all(&self.keeps_going_away(&cause));
            }
            let Some(next) = self.reconnect().await else { return };
            connection = next;
        }
    }

    async fn exchange_messages(&mut self, mut connection: Connection<Stream>) -> io::Result<()> {
        if let Some(command) = self.arrival.clone() {
            connection.send(&ToHost::Execute { id: 0, command }).await?;
            connection.receive::<ToClient>().await?;
        }
        let interests = self.feed.iter().map(|(interest, _)| interest.clone());
        let mut due: Vec<_> = interests.map(|interest| ToHost::Subscribe { interest }).collect();
        due.extend(self.pending.iter().map(|(id, pending)| pending.message(*id)));
        loop {
            for message in due.drain(..) {
                if let ToHost::Execute { id, .. } = &message {
                    self.pending.entry(*id).and_modify(|pending| pending.is_sent = true);
                }
                connection.queue(&message)?;
            }
            tokio::select! {
                // A host that is known to have gone is sent nothing more.
                biased;
                message = connection.receive() => self.deliver(message?),
                instruction = self.instructions.recv() => match instruction {
                    Some(instruction) => due.push(self.accept(instruction)),
                    None => return Ok(()),
                },
            }
        }
    }

    /// Returns what to tell the host.
    fn accept(&mut self, instruction: Instruction) -> ToHost {
        match instruction {
            Instruction::Subscribe(interest, feed) => {
                self.feed = Some((interest.clone(), feed));
                ToHost::Subscribe { interest }
            }
            Instruction::Abandon => {
                let abandoned = self.pending.extract_if(.., |_, it| it.reply.is_closed());
                ToHost::Abandon { ids: abandoned.map(|(id, _)| id).collect() }
            }
            Instruction::Execute(command, reply) => {
                if matches!(*command, Command::AgentArrived { .. }) {
                    self.arrival = Some(command.clone());
                }
                self.last_id += 1;
                let pending = Pending { command, reply, is_sent: false };
                self.pending.entry(self.last_id).or_insert(pending).message(self.last_id)
            }
        }
    }

    fn deliver(&mut self, message: ToClient) {
        match message {
            ToClient::Executed { id, outcome } => {
                if let Some(pending) = self.pending.remove(&id) {
                    pending.reply.send(outcome.map_err(CommandError::Refused)).ok();
                }
            }
            ToClient::Update(update) => self.tell_feed(Ok(update)),
            ToClient::WindowOpened(_) | ToClient::ShutDown { .. } => {}
        }
    }

    /// At once if anything waits for the host, and otherwise at the next instruction.
    async fn reconnect(&mut self) -> Option<Connection<Stream>> {
        let has_reader = self.feed.as_ref().is_some_and(|(_, feed)| !feed.is_closed());
        let keeps_dying = self.quick_losses > MOST_QUICK_LOSSES;
        let mut is_wanted = !self.pending.is_empty() || (has_reader && !keeps_dying);
        loop {
            if !is_wanted {
                let instruction = self.instructions.recv().await?;
                self.accept(instruction);
            }
            let data_dir = &self.data_dir;
            let unless_quit = || transport::is_listed(data_dir).then_some(()).ok_or_else(was_quit);
            match connect_or_start(data_dir, &self.environment, Hosts::ThisOrNewer, unless_quit)
                .await
            {
                Ok(connection) => return Some(connection),
                Err(error) => self.give_up_all(&error),
            }
            is_wanted = false;
        }
    }

    fn give_up_unrepeatable(&mut self) {
        let message = "The Taskwatch host ended before it replied, so the command may or may not \
                       have been carried out.";
        let is_over = |_: &u32, it: &mut Pending| {
            it.reply.is_closed() || (it.is_sent && !it.command.is_repeatable())
        };
        for (_, pending) in self.pending.extract_if(.., is_over) {
            pending.fail(Error::new(ErrorCode::Interrupted, message));
        }
    }

    fn give_up_all(&mut self, error: &Error) {
        while let Ok(instruction) = self.instructions.try_recv() {
            self.accept(instruction);
        }
        std::mem::take(&mut self.pending).into_values().for_each(|it| it.fail(error.clone()));
        self.tell_feed(Err(error.clone()));
    }

    fn tell_feed(&self, news: Result<Update>) {
        if let Some((_, feed)) = &self.feed {
            feed.send(news).ok();
        }
    }

    fn keeps_going_away(&self, cause: &io::Error) -> Error {
        let message = format!(
            "The Taskwatch host keeps going away ({cause}). Its log is in {}.",
            self.data_dir.join("logs").display()
        );
        Error::new(ErrorCode::Internal, message)
    }
}

impl Pending {
    fn message(&self, id: u32) -> ToHost {
        ToHost::Execute { id, command: self.command.clone() }
    }

    fn fail(self, error: Error) {
        let error =
            if self.is_sent { CommandError::Lost(error) } else { CommandError::Refused(error) };
        self.reply.send(Err(error)).ok();
    }
}

pub fn was_quit() -> Error {
    Error::new(ErrorCode::Interrupted, "Taskwatch was quit.")
}
