//! The replies that the person's model drafts for them to review.

use std::collections::HashMap;

use derive_new::new;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::feed::Feed;
use crate::library::model_vault;
use crate::mcp;
use crate::model::{Draft, Error, InputId, InputView, Interest, Question, Result};
use crate::servers::{Keyring, http_url, resolve_secret};

#[derive(new)]
pub struct Drafts {
    feed: Feed,
    keyring: Keyring,
    #[new(default)]
    under_way: Mutex<HashMap<InputId, CancellationToken>>,
}

impl Drafts {
    /// An input has one draft under way at most: a second stops the first.
    pub async fn draft(&self, input: InputView) -> Result<Draft> {
        let (id, mut updates) = (&input.id, self.feed.subscribe(Interest::InputsAndLibrary));
        if !matches!(input.question, Question::Sampling { .. }) {
            return Err(Error::invalid("Only a request for a model's reply can be drafted."));
        }
        let model = self.feed.library().preferences.model.clone();
        let model =
            model.ok_or_else(|| Error::not_found("No model is set up. Add one in Settings."))?;
        let drafting = async {
            let key = match &model.key {
                Some(key) => Some(resolve_secret(key, model_vault(&self.keyring)).await?),
                None => None,
            };
            mcp::draft(http_url(&model.url)?, &model.model, key, &input.request).await
        };
        let closed =
            async { while updates.next().await.is_some() && self.feed.input(id).is_some() {} };

        let stopped = CancellationToken::new();
        self.under_way
            .lock()
            .insert(id.clone(), stopped.clone())
            .inspect(CancellationToken::cancel);
        let draft = tokio::select! {
            draft = drafting => draft,
            () = closed => Err(Error::conflict("The input is no longer open, so the draft was stopped.")),
            () = stopped.cancelled() => Err(Error::conflict("The draft was stopped.")),
        };
        stopped.cancel();
        self.under_way.lock().retain(|_, stopped| !stopped.is_cancelled());
        draft
    }

    pub fn stop(&self, id: &InputId) {
        self.under_way.lock().get(id).inspect(|stopped| stopped.cancel());
    }
}
