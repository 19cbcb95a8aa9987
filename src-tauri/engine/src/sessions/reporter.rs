//! Takes what a connection reports to the run, server or log that it concerns.

use std::sync::{Arc, Weak};

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use super::{Services, Slot, standing_roots};
use crate::mcp::{Arrival, ServerNotice, Session, SessionListener, UnownedQuestion};
use crate::model::limits::MOST_OPEN_PER_SERVER;
use crate::model::{
    Answer, EventKind, Frame, ListChange, ListKind, LogLine, LogSource, Millis, Notice,
    OnAmbiguous, Question, Response, RunId, ServerId, ServerProblem, SessionId, Target, Timestamp,
    Tool, is_allowed_in_advance, respond,
};
use crate::store::{Change, ToolList, Trust, TrustedTool};

const PROBLEMS_SHOWN: usize = 10;

pub struct Reporter {
    services: Arc<Services>,
    slot: Weak<Slot>,
    server: ServerId,
    session: SessionId,
    is_agents: bool,
    /// Has fired if it was we who closed the connection.
    stop: CancellationToken,
    /// The frames and the server's events of a keeper's lines up to this one are saved already.
    heard_before: u64,
}

impl Reporter {
    pub fn new(slot: &Arc<Slot>, stop: CancellationToken, heard_before: u64) -> Self {
        let Target { server, session, .. } = slot.target();
        let (services, is_agents) = (slot.services.clone(), slot.is_agents());
        Self {
            services,
            slot: Arc::downgrade(slot),
            server,
            session,
            is_agents,
            stop,
            heard_before,
        }
    }

    fn record(&self, kind: EventKind) {
        self.save(Millis(0), |at| Change::ServerEvent { server: self.server.clone(), at, kind });
        let feed = &self.services.feed;
        feed.change_server(&self.server, |it| it.log_revision = it.log_revision.wrapping_add(1));
    }

    /// What comes of a keeper's line is saved once, with the time at which the line came.
    fn save(&self, age: Millis, change: impl FnOnce(Timestamp) -> Change) {
        let Services { store, clock, .. } = &*self.services;
        match Arrival::current().as_ref().map(Arrival::line) {
            None => store.defer(change(clock.ago(age))),
            Some(line) if line.number <= self.heard_before => {}
            Some(line) => {
                let change = change(line.waited_since.unwrap_or_else(|| clock.ago(age)));
                store.defer(Change::OfLine(line.clone(), change.into()));
            }
        }
    }

    fn save_sight_of(&self, tools: &[Tool], is_current: bool) {
        let Services { store, feed, clock, .. } = &*self.services;
        let is_stand_in = self.is_agents || !is_current;
        let list = ToolList::new(self.server.clone(), tools, clock.wall(), is_stand_in);
        store.defer(Change::ToolList(list));
        let library = feed.library();
        let sight = |tool: &Tool| match is_allowed_in_advance(&library, &self.server, &tool.name) {
            true => TrustedTool::new(tool, Trust::IfFirst),
            false => TrustedTool::new(tool, Trust::Instead),
        };
        let tools = tools.iter().map(sight).collect();
        store.defer(Change::TrustTools { server: self.server.clone(), tools });
    }

    fn tell_runs(&self, notice: Notice) {
        if let Some(observer) = self.services.observer() {
            observer.server_notice(&self.server, notice);
        }
    }
}

impl SessionListener for Reporter {
    fn run(&self, run: &RunId, notice: Notice) {
        match (notice, self.services.observer()) {
            (Notice::Log(line), _) if self.services.feed.live_run(run).is_none() => {
                self.server(ServerNotice::Log(line))
            }
            (notice, Some(observer)) => observer.run_notice(run, notice),
            (_, None) => {}
        }
    }

    fn frame(&self, run: &RunId, age: Millis, frame: Frame) {
        self.save(age, |at| Change::Frame { run: run.clone(), at, frame });
    }

    fn server(&self, notice: ServerNotice) {
        let feed = &self.services.feed;
        match notice {
            ServerNotice::Log(line) => self.record(EventKind::Log { line }),
            ServerNotice::Problem(message) => {
                let at = self.services.clock.wall();
                self.record(EventKind::Problem { message: message.clone() });
                feed.change_server(&self.server, |server| {
                    server.problems.retain(|known| known.message != message);
                    server.problems.push(ServerProblem { at, message });
                    server.problems.drain(..server.problems.len().saturating_sub(PROBLEMS_SHOWN));
                });
            }
            ServerNotice::Status(status) => self.slot.upgrade().map_or((), |it| it.show(status)),
            ServerNotice::ListChanged(list) if self.is_agents => {
                feed.list_changed(&ListChange { session: self.session.clone(), list });
            }
            ServerNotice::ListChanged(ListKind::Tools) => {
                feed.change_server(&self.server, |server| {
                    server.tools_revision = server.tools_revision.wrapping_add(1)
                });
            }
            ServerNotice::ListChanged(ListKind::Resources | ListKind::Prompts) => {
                feed.change_server(&self.server, |server| {
                    server.offers_revision = server.offers_revision.wrapping_add(1)
                });
            }
            ServerNotice::ToolsRead { tools, digest, unasked } => {
                let before = self.slot.upgrade().and_then(|slot| slot.note_tools(digest));
                // A process that is being replaced may still have the old code.
                let is_current = self.slot.upgrade().is_some_and(|slot| !slot.is_retired());
                if before != Some(digest) {
                    self.save_sight_of(&tools, is_current);
                }
                if unasked && before.is_some_and(|before| before != digest) {
                    self.server(ServerNotice::ListChanged(ListKind::Tools));
                }
            }
            ServerNotice::Retracted(peer) => self.tell_runs(Notice::Retracted(peer)),
            // The session lives on at the server, and a later connection may rejoin it.
            ServerNotice::Ended { .. } if self.stop.is_cancelled() => {}
            ServerNotice::Ended { conversation, cause } => {
                let text = format!("The session has ended. {cause}");
                self.record(EventKind::Log { line: LogLine::plain(LogSource::Taskwatch, text) });
                if let Some(slot) = self.slot.upgrade() {
                    slot.conversation_ended(&conversation, &cause);
                }
                self.tell_runs(Notice::ConversationEnded(conversation));
            }
        }
    }

    fn roots(&self) -> BoxFuture<'static, Response> {
        let slot = self.slot.upgrade();
        let answering = async move {
            let slot = slot?;
            let folders = standing_roots(&slot).await.map(|(folders, _)| folders);
            let feed = &slot.services.feed;
            feed.change_server(&slot.server_id(), |it| it.wants_roots = folders.is_none());
            respond(&Question::Roots, &Answer::Share { folders: folders?, save: false }).ok()
        };
        answering.map(|given| given.unwrap_or_else(no_roots)).boxed()
    }

    fn offer(&self, connection: Arc<Session>, question: UnownedQuestion) -> bool {
        let feed = &self.services.feed;
        let server = feed.server(&self.server);
        let asks = (question.is_of_read && !self.is_agents)
            || server.is_some_and(|it| it.settings.on_ambiguous == OnAmbiguous::Ask);
        let Some(observer) = self.services.observer().filter(|_| asks) else { return false };
        if !feed.has_room_for_input(&self.server) {
            let message =
                format!("The server is at the limit of {MOST_OPEN_PER_SERVER} open inputs.");
            self.server(ServerNotice::Problem(message));
            return false;
        }
        observer.unowned_question(&self.server, connection, question);
        true
    }
}

fn no_roots() -> Response {
    let nothing = Answer::Share { folders: Vec::new(), save: false };
    respond(&Question::Roots, &nothing).unwrap_or_else(|_| Question::Roots.dismiss())
}
