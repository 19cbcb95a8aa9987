//! The one way in for every answer.

mod drafts;
mod lasting;

use derive_new::new;

use crate::catalog::Catalog;
use crate::feed::Feed;
use crate::library::Policies;
use crate::lifecycle::Order;
use crate::model::{
    Answer, Answerer, Error, InputId, InputView, Json, Result, Tool, check_arguments, require_none,
};
use crate::runs::{Runs, no_longer_open};
use crate::servers::Folders;
use crate::store::Store;
pub use drafts::Drafts;
pub use lasting::LastingAnswers;

#[derive(Clone, new)]
pub struct Inbox {
    store: Store,
    feed: Feed,
    runs: Runs,
    catalog: Catalog,
    policies: Policies,
    folders: Folders,
}

impl Inbox {
    pub async fn answer(&self, id: &InputId, mut answer: Answer) -> Result<()> {
        let input = self.open_input(id).await?;
        if let Answer::Share { folders, .. } = &mut answer {
            self.folders.check_roots(folders, &[]).await?;
        }
        let held = input.held_call.as_deref();
        if let (Answer::Edit { arguments }, Some(tool)) =
            (&answer, held.and_then(|it| it.tool.as_ref()))
        {
            require_fit(arguments, tool)?;
        }
        match &input.run {
            Some(run) => {
                let order = Order::Answer {
                    input: id.clone(),
                    answer: answer.clone(),
                    by: Answerer::Person,
                    rule: None,
                };
                self.runs.order(run, order).await?;
            }
            None => self.runs.unowned_questions().answer(&input, &answer).await?,
        }
        match (answer, held) {
            (Answer::Share { folders, save: true }, _) => {
                self.catalog.set_roots(&input.server_id, folders).await.map(drop)
            }
            (Answer::Accept { .. } | Answer::Edit { .. }, Some(held)) => {
                self.policies.trust(&input.server_id, held).await
            }
            _ => Ok(()),
        }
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

/// The agent's own arguments are for the server to judge, but the person's are checked here.
fn require_fit(arguments: &str, tool: &Tool) -> Result<()> {
    let arguments = Json::parse_object(arguments, "the arguments")?.value();
    let problems = check_arguments(&tool.input_schema, &arguments);
    require_none(&problems, "The arguments do not fit the tool")
}
