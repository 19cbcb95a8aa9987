//! Takes what a session reports to the run or server that it concerns.

use std::sync::{Arc, Weak};

use super::slot::Slot;
use super::{Hub, clock};
use crate::lifecycle::Happening;
use crate::mcp::{Listener, ServerNotice, Unowned};
use crate::model::limits::MOST_OPEN_PER_SERVER;
use crate::model::{
    Answer, EventKind, Frame, ListChange, ListKind, LogLine, LogSource, Millis, Notice,
    OnAmbiguous, Question, Response, RunId, ServerId, ServerProblem, SessionId, Target, Timestamp,
};
use crate::store::Change;

const PROBLEMS_SHOWN: usize = 10;

pub struct Ear {
    hub: Weak<Hub>,
    slot: Weak<Slot>,
    server: ServerId,
    session: SessionId,
}

impl Ear {
    pub fn new(hub: &Arc<Hub>, slot: &Arc<Slot>) -> Self {
        let Target { server, session, .. } = slot.target();
        Self { hub: Arc::downgrade(hub), slot: Arc::downgrade(slot), server, session }
    }

    fn record(&self, hub: &Hub, kind: EventKind) {
        hub.store.defer(Change::ServerEvent {
            server: self.server.clone(),
            at: clock::wall(),
            kind,
        });
        hub.feed.change_server(&self.server, |server| {
            server.log_revision = server.log_revision.wrapping_add(1)
        });
    }
}

impl Listener for Ear {
    fn run(&self, run: &RunId, notice: Notice) {
        let Some(hub) = self.hub.upgrade() else { return };
        match notice {
            // These matter even to a run that has settled.
            Notice::Task(_) | Notice::Asked { .. } => hub.wake(run, Happening::Noticed(notice)),
            Notice::Log(line) if hub.feed.live_run(run).is_none() => {
                self.server(ServerNotice::Log(line))
            }
            _ => hub.tell(run, Happening::Noticed(notice)),
        }
    }

    fn frame(&self, run: &RunId, age: Millis, frame: Frame) {
        let Some(hub) = self.hub.upgrade() else { return };
        let at = Timestamp(clock::wall().0.saturating_sub_unsigned(age.0));
        hub.store.defer(Change::Frame { run: run.clone(), at, frame });
    }

    fn server(&self, notice: ServerNotice) {
        let Some(hub) = self.hub.upgrade() else { return };
        match notice {
            ServerNotice::Log(line) => self.record(&hub, EventKind::Log { line }),
            ServerNotice::Problem(message) => {
                self.record(&hub, EventKind::Problem { message: message.clone() });
                hub.feed.change_server(&self.server, |server| {
                    server.problems.retain(|known| known.message != message);
                    server.problems.push(ServerProblem { at: clock::wall(), message });
                    server.problems.drain(..server.problems.len().saturating_sub(PROBLEMS_SHOWN));
                });
            }
            ServerNotice::Status(status) => {
                self.slot.upgrade().map_or((), |slot| slot.show(&hub, status))
            }
            ServerNotice::ListChanged(list) if hub.agent_slot(&self.session).is_ok() => {
                hub.feed.list_changed(&ListChange { session: self.session.clone(), list });
            }
            ServerNotice::ListChanged(ListKind::Tools) => {
                hub.feed.change_server(&self.server, |server| {
                    server.tools_revision = server.tools_revision.wrapping_add(1)
                });
            }
            ServerNotice::ListChanged(_) => {}
            ServerNotice::ToolsRead { digest, unasked } => {
                if self.slot.upgrade().is_some_and(|slot| slot.note_tools(digest)) && unasked {
                    self.server(ServerNotice::ListChanged(ListKind::Tools));
                }
            }
            ServerNotice::Retracted(peer) => {
                hub.withdraw_unowned("The server took the question back.", |it| {
                    it.peer.is_same_request(&peer)
                });
                hub.tell_all(&self.server, &Happening::Noticed(Notice::Retracted(peer)));
            }
            ServerNotice::Ended { conversation, cause } => {
                let line =
                    LogLine::plain(LogSource::Taskwatch, format!("The session has ended. {cause}"));
                self.record(&hub, EventKind::Log { line });
                if let Some(slot) = self.slot.upgrade() {
                    slot.session_ended(&hub, &conversation, &cause);
                }
                hub.withdraw_unowned("The session that asked has ended.", |it| {
                    it.peer.conversation == conversation
                });
                hub.tell_all(
                    &self.server,
                    &Happening::Noticed(Notice::ConversationEnded(conversation)),
                );
            }
        }
    }

    fn roots(&self) -> Response {
        let Some(hub) = self.hub.upgrade() else { return Question::Roots.dismiss() };
        let (folders, _) = hub.standing_roots(&self.server, &self.session).unzip();
        let folders = folders.unwrap_or_default();
        hub.feed.change_server(&self.server, |server| server.wants_roots = folders.is_empty());
        crate::model::respond(&Question::Roots, &Answer::Share { folders, save: false })
            .unwrap_or_else(|_| Question::Roots.dismiss())
    }

    fn offer(&self, question: Unowned) -> bool {
        let Some(hub) = self.hub.upgrade() else { return false };
        let server = hub.feed.server(&self.server);
        let Some(server) = server.filter(|server| server.settings.on_ambiguous == OnAmbiguous::Ask)
        else {
            return false;
        };
        if !hub.feed.has_room_for_input(&self.server) {
            let message =
                format!("The server is at the limit of {MOST_OPEN_PER_SERVER} open inputs.");
            self.server(ServerNotice::Problem(message));
            return false;
        }
        hub.ask_unowned(server, question);
        true
    }
}
