//! The questions that no single run owns. They live in memory only. A keeper gives the next host
//! those that are still open, and on HTTP the calls that could own them end with the host.

use std::collections::HashMap;
use std::sync::Arc;

use derive_new::new;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::mailboxes::Mailboxes;
use crate::clock::Clock;
use crate::feed::Feed;
use crate::lifecycle::Happening;
use crate::mcp;
use crate::model::{
    Answer, Answerer, ClosedInput, Delivery, Error, EventKind, InputId, InputRequest, InputView,
    Notice, PeerRequest, Reading, Response, Result, RunId, Scope, ServerId, ServerView, random_id,
    respond,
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
    /// The person's requests for a prompt or a resource that are under way, each described.
    #[new(default)]
    readings: Mutex<Vec<(ServerId, String)>>,
}

struct Open {
    asker: Asker,
    view: InputView,
}

/// Where the answer goes.
enum Asker {
    Peer(PeerRequest, Arc<mcp::Session>),
    /// A reading that will be repeated with the answer.
    Reader(oneshot::Sender<Response>),
}

impl Open {
    fn peer(&self) -> Option<(&PeerRequest, &mcp::Session)> {
        match &self.asker {
            Asker::Peer(peer, connection) => Some((peer, connection)),
            Asker::Reader(_) => None,
        }
    }
}

/// A reading that is under way. What it has raised is withdrawn when it is dropped.
pub struct OpenReading<'a> {
    questions: &'a UnownedQuestions,
    reading: (ServerId, String),
}

impl OpenReading<'_> {
    pub async fn ask(&self, request: InputRequest) -> Result<Response> {
        let ((server, reading), (reply, response)) = (&self.reading, oneshot::channel());
        let questions = self.questions;
        let view = questions.view(&questions.feed.require_server(server)?, request);
        let (reading, delivery) = (Some(reading.clone()), Some(Delivery::RequestRetry));
        questions.put(Asker::Reader(reply), InputView { reading, delivery, ..view });
        response.await.map_err(|_| no_longer_open())
    }
}

impl Drop for OpenReading<'_> {
    fn drop(&mut self) {
        let (server, mut readings) = (&self.reading.0, self.questions.readings.lock());
        if let Some(index) = readings.iter().position(|it| *it == self.reading) {
            readings.remove(index);
        }
        let is_last = readings.iter().all(|(other, _)| other != server);
        drop(readings);
        self.questions.dismiss("The reading has ended.", |it| match &it.asker {
            Asker::Peer(..) => is_last && it.view.server_id == *server && it.view.reading.is_some(),
            Asker::Reader(reply) => reply.is_closed(),
        });
    }
}

impl UnownedQuestions {
    pub fn begin_reading(&self, server: &ServerId, reading: &Reading) -> OpenReading<'_> {
        let reading = (server.clone(), reading.describe());
        self.readings.lock().push(reading.clone());
        OpenReading { questions: self, reading }
    }

    pub(super) fn ask(
        &self,
        server: &ServerId,
        connection: Arc<mcp::Session>,
        question: mcp::UnownedQuestion,
    ) {
        let Some(server) = self.feed.server(server) else { return };
        let mcp::UnownedQuestion { peer, request, candidates, is_of_read } = question;
        let reading = is_of_read.then(|| self.describe_readings(&server.id));
        let view = InputView { candidates, reading, ..self.view(&server, request) };
        self.put(Asker::Peer(peer, connection), view);
    }

    fn describe_readings(&self, server: &ServerId) -> String {
        let readings = self.readings.lock();
        let mut own = readings.iter().filter(|(other, _)| other == server);
        match (own.next(), own.next()) {
            (Some((_, only)), None) => only.clone(),
            _ => "a resource or a prompt".to_owned(),
        }
    }

    fn view(&self, server: &ServerView, request: InputRequest) -> InputView {
        InputView {
            origin: None,
            held_call: None,
            tool_hints: Default::default(),
            id: random_id(),
            run: None,
            candidates: Vec::new(),
            reading: None,
            server_id: server.id.clone(),
            server: server.settings.name.clone(),
            asked_at: self.clock.wall(),
            scope: Some(Scope::Request),
            delivery: Some(Delivery::PeerRequest),
            headline: request.question.short_headline(),
            fields: request.question.fields(),
            can_be_remembered: false,
            question: request.question,
            request: request.params,
            context: None,
        }
    }

    fn put(&self, asker: Asker, view: InputView) {
        let asked = EventKind::Asked { input: view.id.clone(), question: view.question.clone() };
        self.store.defer(self.event(&view, asked));
        self.tell_candidates(&view, true);
        self.open.lock().insert(view.id.clone(), Open { asker, view: view.clone() });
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
        match open.asker {
            Asker::Peer(peer, connection) => {
                connection.respond(None, &peer, &response).await.map_err(|fault| fault.error)
            }
            Asker::Reader(reply) => reply.send(response).map_err(|_| no_longer_open()),
        }
    }

    pub fn server_removed(&self, server: &ServerId) {
        self.withdraw("The server was removed.", |it| it.view.server_id == *server);
    }

    pub(super) fn server_notice(&self, notice: &Notice) {
        match notice {
            Notice::Retracted(peer) => {
                self.withdraw("The server took the question back.", |it| {
                    it.peer().is_some_and(|(own, _)| own.is_same_request(peer))
                });
            }
            Notice::ConversationEnded(conversation) => {
                self.withdraw(SESSION_ENDED, |it| {
                    it.peer().is_some_and(|(peer, _)| peer.conversation == *conversation)
                });
            }
            _ => {}
        }
    }

    pub(super) fn disconnected(&self) {
        self.withdraw(SESSION_ENDED, |it| {
            it.peer().is_some_and(|(_, connection)| !connection.is_open())
        });
    }

    pub(super) fn run_ended(&self, run: &RunId) {
        let is_orphan = |it: &Open| {
            let candidates = &it.view.candidates;
            candidates.contains(run)
                && candidates.iter().all(|run| self.feed.live_run(run).is_none())
        };
        self.dismiss("Every run that could have asked has ended.", is_orphan);
    }

    /// Withdraws them, and lets a server that is still waiting go on.
    fn dismiss(&self, reason: &str, chosen: impl Fn(&Open) -> bool) {
        for Open { asker, view } in self.withdraw(reason, chosen) {
            let Asker::Peer(peer, connection) = asker else { continue };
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
