//! The one way in for every answer.

mod drafts;

use derive_new::new;

use crate::catalog::Catalog;
use crate::clock::Clock;
use crate::feed::Feed;
use crate::library::Librarian;
use crate::lifecycle::{Happening, Order};
use crate::model::{
    Answer, Answerer, Error, InputId, InputView, Result, Rule, RuleSpan, random_id,
};
use crate::runs::{Runs, no_longer_open};
use crate::servers::Folders;
use crate::store::Store;
pub use drafts::Drafts;

#[derive(new)]
pub struct Inbox {
    store: Store,
    feed: Feed,
    runs: Runs,
    catalog: Catalog,
    librarian: Librarian,
    clock: Clock,
    folders: Folders,
}

impl Inbox {
    pub async fn answer(&self, id: &InputId, mut answer: Answer) -> Result<()> {
        let input = self.open_input(id).await?;
        if let Answer::Share { folders, .. } = &mut answer {
            self.folders.check_roots(folders, &[]).await?;
        }
        match &input.run {
            Some(run) => {
                let order = Order::Answer {
                    input: id.clone(),
                    answer: answer.clone(),
                    by: Answerer::Person,
                };
                self.runs.order(run, order).await?;
            }
            None => self.runs.unowned_questions().answer(&input, &answer).await?,
        }
        if let Answer::Share { folders, save: true } = answer {
            self.catalog.set_roots(&input.server_id, folders).await?;
        }
        Ok(())
    }

    pub async fn answer_and_remember(
        &self,
        id: &InputId,
        answer: Answer,
        span: RuleSpan,
    ) -> Result<()> {
        let input = self.open_input(id).await?;
        if !input.question.can_have_rule() {
            return Err(Error::invalid(
                "A rule never answers a request to visit an address or for a model's reply.",
            ));
        }
        let Some(run) = &input.run else {
            return Err(Error::invalid("A rule never answers a question that no single run owns."));
        };
        let run = self.runs.get(run).await?;
        let Some(call) = &run.call else {
            return Err(Error::invalid("A rule is for a tool, and this task's tool is not known."));
        };
        self.answer(id, answer.clone()).await?;

        let now = self.clock.wall();
        let rule = Rule {
            id: random_id(),
            server: run.target.server.clone(),
            endpoint: run.target.endpoint.clone(),
            tool: call.tool.clone(),
            question: input.question,
            answer,
            created_at: now,
            expires_at: span.length().map(|length| now + length),
        };
        let saved = self.librarian.edit(|library| {
            library.rules.retain(|old| !run.is_covered_by(old, &rule.question));
            library.rules.push(rule);
        });
        saved.await.map_err(|error| Error {
            message: format!("The answer was saved, but the rule was not. {error}"),
            ..error
        })?;
        // The same question may be waiting in other runs.
        self.runs.tell_all(&run.target.server, &Happening::Tick);
        Ok(())
    }

    /// The input if it is open, and otherwise what became of it.
    pub async fn open_input(&self, id: &InputId) -> Result<InputView> {
        match self.feed.input(id) {
            Some(input) => Ok(input),
            None => Err(self.why_not_open(id.0.clone()).await?),
        }
    }

    pub async fn by_prefix(&self, prefix: String) -> Result<InputView> {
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
                let run = self.runs.get(run).await?;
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
}
