//! The person's model, and the replies that it drafts for them to review.

use tokio_util::sync::CancellationToken;

use super::Hub;
use crate::mcp;
use crate::model::{Draft, Error, InputId, ModelSettings, Question, Result};
use crate::servers::{Sealing, Vault, http_url, resolve_secret, slots_in};

/// No id can be the same, since it has a dot.
const OWNER: &str = "sampling.model";

impl Hub {
    pub(super) async fn set_model(&self, model: Option<ModelSettings>) -> Result<()> {
        let (vault, old) = (Vault::of(OWNER), slots_in(&self.feed.library().preferences.model));
        let mut model = model.map(tidy).transpose()?;
        if let Some(model) = &mut model {
            let sealing = Sealing::of_secret("key", &mut model.key);
            sealing.require_known(&old)?;
            sealing.store(&vault).await?;
        }
        let unused = &old - &slots_in(&model);
        self.edit_library(|library| library.preferences.model = model).await?;
        vault.remove_all(unused).await;
        Ok(())
    }

    /// An input has one draft under way at most: a second stops the first.
    pub async fn draft_reply(&self, id: &InputId) -> Result<Draft> {
        let mut updates = self.feed.subscribe();
        let input = self.input(id).await?;
        if !matches!(input.question, Question::Sampling { .. }) {
            return Err(Error::invalid("Only a request for a model's reply can be drafted."));
        }
        let model = self.feed.library().preferences.model.clone();
        let model =
            model.ok_or_else(|| Error::not_found("No model is set up. Add one in Settings."))?;
        let drafting = async {
            let key = match &model.key {
                Some(key) => Some(resolve_secret(key, Vault::of(OWNER)).await?),
                None => None,
            };
            mcp::draft(http_url(&model.url)?, &model.model, key, &input.request).await
        };
        let closed =
            async { while updates.next().await.is_some() && self.feed.input(id).is_some() {} };

        let stopped = CancellationToken::new();
        self.drafts.lock().insert(id.clone(), stopped.clone()).inspect(CancellationToken::cancel);
        let draft = tokio::select! {
            draft = drafting => draft,
            () = closed => Err(Error::conflict("The input is no longer open, so the draft was stopped.")),
            () = stopped.cancelled() => Err(Error::conflict("The draft was stopped.")),
        };
        stopped.cancel();
        self.drafts.lock().retain(|_, stopped| !stopped.is_cancelled());
        draft
    }

    pub fn stop_draft(&self, id: &InputId) {
        self.drafts.lock().get(id).inspect(|stopped| stopped.cancel());
    }
}

fn tidy(given: ModelSettings) -> Result<ModelSettings> {
    let (url, model) = (given.url.trim().to_owned(), given.model.trim().to_owned());
    let parsed = http_url(&url)
        .map_err(|_| Error::invalid("Write the model's URL like http://localhost:11434/v1."))?;
    if parsed.password().is_some() {
        return Err(Error::invalid("The model's URL holds a password. Give that as its key."));
    }
    if model.is_empty() {
        return Err(Error::invalid("Give the model's name, as its server knows it."));
    }
    let key = given.key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
    if key.as_ref().is_some_and(|key| key.contains(char::is_control)) {
        return Err(Error::invalid("The model's key has a line break or control character."));
    }
    Ok(ModelSettings { url, model, key })
}
