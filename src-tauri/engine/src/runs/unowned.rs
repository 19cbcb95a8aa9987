//! The questions that no single run owns. They live in memory only. A keeper gives the next host
//! those that are still open, and on HTTP the calls that could own them end with the host.

use std::collections::HashMap;
use std::sync::Arc;

use derive_new::new;
use parking_lot::Mutex;

use super::mailboxes::Mailboxes;
use crate::clock::Clock;
use crate::feed::Feed;
use crate::lifecycle::Happening;
use crate::mcp;
use crate::model::{
    Answer, Answerer, ClosedInput, Delivery, Error, EventKind, InputId, InputView, Notice,
    PeerRequest, Result, RunId, Scope, ServerId, random_id, respond,
};
use crate::store::{Change, Store};
use crate::workers::Workers;

#[derive(new)]
pub struct UnownedQuestions {
    store: Store,
    feed: Feed,
    workers: Workers,
    clock: Clock,
    mailboxes: Mailboxes,
    #[new(default)]
    open: Mutex<HashMap<InputId, Open>>,
}

struct Open {
    peer: PeerRequest,
    connection: Arc<mcp::Session>,
    view: InputView,
}

impl UnownedQuestions {
    pub(super) fn ask(&self, server: &ServerId, question: mcp::UnownedQuestion) {
        let Some(server) = self.feed.server(server) else { return };
        let mcp::UnownedQuestion { session: connection, peer, request, candidates } = question;
        let view = InputView {
            origin: None,
            held_call: None,
            tool_hints: Default::default(),
            id: random_id(),
            run: None,
            candidates,
            server_id: server.id,
            server: server.settings.name,
            asked_at: self.clock.wall(),
            scope: Some(Scope::Request),
            delivery: Some(Delivery::PeerRequest),
            headline: request.question.short_headline(),
            fields: request.question.fields(),
            can_be_remembered: false,
            question: request.question,
            request: request.params,
            context: None,
        };
        let asked = EventKind::Asked { input: view.id.clone(), question: view.question.clone() };
        self.store.defer(self.event(&view, asked));
        self.tell_candidates(&view, true);
        self.open.lock().insert(view.id.clone(), Open { peer, connection, view: view.clone() });
        self.feed.open_input(view);
    }

    pub async fn answer(&self, view: &InputView, answer: &Answer) -> Result<()> {
        let response = respond(&view.question, answer)?;
        let open = self.open.lock().remove(&view.id).ok_or_else(no_longer_open)?;
        let answered = EventKind::Answered {
            rule: None,
            input: view.id.clone(),
            by: Answerer::Person,
            response: response.clone(),
        };
        if let Err(error) = self.store.commit(vec![self.event(view, answered)]).await {
            self.open.lock().insert(view.id.clone(), open);
            return Err(error);
        }
        self.feed.close_input(&ClosedInput { id: view.id.clone(), withdrawn: None });
        self.tell_candidates(view, false);
        open.connection.respond(None, &open.peer, &response).await.map_err(|fault| fault.error)
    }

    pub fn server_removed(&self, server: &ServerId) {
        self.withdraw("The server was removed.", |it| it.view.server_id == *server);
    }

    pub(super) fn server_notice(&self, notice: &Notice) {
        match notice {
            Notice::Retracted(peer) => {
                self.withdraw("The server took the question back.", |it| {
                    it.peer.is_same_request(peer)
                });
            }
            Notice::ConversationEnded(conversation) => {
                self.withdraw(SESSION_ENDED, |it| it.peer.conversation == *conversation);
            }
            _ => {}
        }
    }

    pub(super) fn disconnected(&self) {
        self.withdraw(SESSION_ENDED, |it| !it.connection.is_open());
    }

    pub(super) fn run_ended(&self, run: &RunId) {
        let is_orphan = |it: &Open| {
            let candidates = &it.view.candidates;
            candidates.contains(run)
                && candidates.iter().all(|run| self.feed.live_run(run).is_none())
        };
        for Open { peer, connection, view } in
            self.withdraw("Every run that could have asked has ended.", is_orphan)
        {
            self.workers.spawn_final_message(async move {
                if let Err(fault) = connection.respond(None, &peer, &view.question.dismiss()).await
                {
                    tracing::debug!(error = %fault.error, "a question was left unanswered");
                }
            });
        }
    }

    fn withdraw(&self, reason: &str, chosen: impl Fn(&Open) -> bool) -> Vec<Open> {
        let withdrawn: Vec<_> =
            self.open.lock().extract_if(|_, it| chosen(it)).map(|(_, it)| it).collect();
        for Open { view, .. } in &withdrawn {
            let (id, reason) = (view.id.clone(), reason.to_owned());
            let event = EventKind::Withdrawn { input: id.clone(), reason: reason.clone() };
            self.store.defer(self.event(view, event));
            self.feed.close_input(&ClosedInput { id, withdrawn: Some(reason) });
            self.tell_candidates(view, false);
        }
        withdrawn
    }

    fn tell_candidates(&self, view: &InputView, open: bool) {
        for run in &view.candidates {
            self.mailboxes.tell(run, Happening::SharedQuestion { open });
        }
    }

    fn event(&self, view: &InputView, kind: EventKind) -> Change {
        Change::ServerEvent { server: view.server_id.clone(), at: self.clock.wall(), kind }
    }
}

const SESSION_ENDED: &str = "The session that asked has ended.";

pub fn no_longer_open() -> Error {
    Error::conflict("This input has already been answered or withdrawn.")
}
