//! The one way in for every answer, and the questions that no single run owns.

use std::sync::Arc;

use super::{Hub, clock};
use crate::lifecycle::{Happening, Order};
use crate::mcp;
use crate::model::{
    Answer, Answerer, ClosedInput, Delivery, Error, EventKind, InputId, InputView, PeerRequest,
    Result, RunId, Scope, ServerId, ServerView, random_id,
};
use crate::servers::check_roots;
use crate::store::Change;

pub struct Unowned {
    pub peer: PeerRequest,
    session: Arc<mcp::Session>,
    view: InputView,
}

impl Unowned {
    pub fn server(&self) -> &ServerId {
        &self.view.server_id
    }
}

impl Hub {
    pub async fn answer(self: &Arc<Self>, id: &InputId, mut answer: Answer) -> Result<()> {
        let input = self.input(id).await?;
        if let Answer::Share { folders, .. } = &mut answer {
            check_roots(folders, &[])?;
        }
        match &input.run {
            Some(run) => {
                let order = Order::Answer {
                    input: id.clone(),
                    answer: answer.clone(),
                    by: Answerer::Person,
                };
                self.order(run, order).await?;
            }
            None => self.answer_unowned(&input, &answer).await?,
        }
        if let Answer::Share { folders, save: true } = answer {
            self.set_roots(&input.server_id, folders).await?;
        }
        Ok(())
    }

    /// The input if it is open, and otherwise what became of it.
    pub async fn input(&self, id: &InputId) -> Result<InputView> {
        match self.feed.input(id) {
            Some(input) => Ok(input),
            None => Err(self.why_not_open(id.0.clone()).await?),
        }
    }

    pub async fn input_by_prefix(&self, prefix: String) -> Result<InputView> {
        let mut inputs = self.feed.inputs();
        inputs.retain(|input| input.id.0.starts_with(&prefix));
        match (inputs.pop(), inputs.is_empty() && !prefix.is_empty()) {
            (Some(input), true) => Ok(input),
            (Some(_), false) => Err(Error::invalid(format!(
                "Several inputs start with \"{prefix}\". Give more of the id."
            ))),
            (None, _) => Err(self.why_not_open(prefix).await?),
        }
    }

    async fn why_not_open(&self, prefix: String) -> Result<Error> {
        let missing = Error::not_found(format!("There is no open input {prefix}."));
        Ok(match self.store.read(move |store| store.inputs_by_prefix(&prefix)).await?.as_slice() {
            [(id, Some(run))] => {
                let run = self.run(run).await?;
                run.inputs
                    .iter()
                    .find(|input| input.id == *id)
                    .and_then(|input| input.require_open().err())
                    .unwrap_or(missing)
            }
            [(_, None)] => no_longer_open(),
            _ => missing,
        })
    }

    /// It lives in memory only: the calls that could own it would not outlive the host either.
    pub(super) fn ask_unowned(&self, server: ServerView, question: mcp::Unowned) {
        let mcp::Unowned { session, peer, request, candidates } = question;
        let view = InputView {
            id: random_id(),
            run: None,
            candidates,
            server_id: server.id,
            server: server.settings.name,
            asked_at: clock::wall(),
            scope: Some(Scope::Request),
            delivery: Some(Delivery::PeerRequest),
            headline: request.question.short_headline(),
            fields: request.question.fields(),
            can_be_remembered: false,
            question: request.question,
            request: request.params,
            context: None,
        };
        self.store.defer(event(
            &view,
            EventKind::Asked { input: view.id.clone(), question: view.question.clone() },
        ));
        self.tell_candidates(&view, true);
        self.unowned.lock().insert(view.id.clone(), Unowned { peer, session, view: view.clone() });
        self.feed.open_input(view);
    }

    async fn answer_unowned(&self, view: &InputView, answer: &Answer) -> Result<()> {
        let response = crate::model::respond(&view.question, answer)?;
        let unowned = self.unowned.lock().remove(&view.id).ok_or_else(no_longer_open)?;
        let answered = EventKind::Answered {
            input: view.id.clone(),
            by: Answerer::Person,
            response: response.clone(),
        };
        if let Err(error) = self.store.commit(vec![event(view, answered)]).await {
            self.unowned.lock().insert(view.id.clone(), unowned);
            return Err(error);
        }
        self.feed.close_input(&ClosedInput { id: view.id.clone(), withdrawn: None });
        self.tell_candidates(view, false);
        unowned.session.respond(None, &unowned.peer, &response).await.map_err(|fault| fault.error)
    }

    pub(super) fn run_settled(&self, run: &RunId) {
        let is_orphan = |it: &Unowned| {
            let candidates = &it.view.candidates;
            candidates.contains(run)
                && candidates.iter().all(|run| self.feed.live_run(run).is_none())
        };
        for Unowned { peer, session, view } in
            self.withdraw_unowned("Every run that could have asked has ended.", is_orphan)
        {
            self.farewells
                .spawn(async move { session.respond(None, &peer, &view.question.dismiss()).await });
        }
    }

    pub(super) fn withdraw_unowned(
        &self,
        reason: &str,
        chosen: impl Fn(&Unowned) -> bool,
    ) -> Vec<Unowned> {
        let withdrawn: Vec<_> =
            self.unowned.lock().extract_if(|_, it| chosen(it)).map(|(_, it)| it).collect();
        for Unowned { view, .. } in &withdrawn {
            self.store.defer(event(
                view,
                EventKind::Withdrawn { input: view.id.clone(), reason: reason.to_owned() },
            ));
            self.feed.close_input(&ClosedInput {
                id: view.id.clone(),
                withdrawn: Some(reason.to_owned()),
            });
            self.tell_candidates(view, false);
        }
        withdrawn
    }

    fn tell_candidates(&self, view: &InputView, open: bool) {
        view.candidates.iter().for_each(|run| self.tell(run, Happening::SharedQuestion { open }));
    }
}

fn event(view: &InputView, kind: EventKind) -> Change {
    Change::ServerEvent { server: view.server_id.clone(), at: clock::wall(), kind }
}

fn no_longer_open() -> Error {
    Error::conflict("This input has already been answered or withdrawn.")
}
