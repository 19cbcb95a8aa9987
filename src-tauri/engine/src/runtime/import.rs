//! Adds the servers that other clients know, and reads a pasted line.

use std::sync::Arc;

use super::{Hub, blocking};
use crate::model::{
    Error, ImportChoice, ImportList, ImportOutcome, ImportSource, Result, ServerSettings,
};
use crate::servers::import::{self, List};
use crate::servers::{free_name, parse_line};

impl Hub {
    pub async fn preview_import(self: &Arc<Self>, source: ImportSource) -> Result<Vec<ImportList>> {
        let saved = self.feed.servers();
        blocking(move || Ok(import::preview(&import::read(&source, &saved)?, &saved))).await
    }

    /// Reads the source again, since its secrets were in no preview.
    pub async fn import(
        self: &Arc<Self>,
        source: ImportSource,
        choices: Vec<ImportChoice>,
    ) -> Result<Vec<ImportOutcome>> {
        let saved = self.feed.servers();
        let lists = blocking(move || import::read(&source, &saved)).await?;
        let mut outcomes = Vec::new();
        for choice in &choices {
            let outcome = self.import_one(&lists, choice).await;
            outcomes.push(outcome.unwrap_or_else(|error| ImportOutcome::Refused { error }));
        }
        Ok(outcomes)
    }

    async fn import_one(
        self: &Arc<Self>,
        lists: &[List],
        choice: &ImportChoice,
    ) -> Result<ImportOutcome> {
        let mut candidates = lists.iter().flat_map(|list| &list.candidates);
        let candidate = candidates.find(|it| it.key == choice.key).ok_or_else(|| {
            Error::conflict("Its file has changed since it was shown. Look at it again.")
        })?;
        let settings = candidate.complete(&choice.name, &choice.values)?;
        let endpoint = import::saved_endpoint(&settings);
        if let Some(server) = self.feed.servers().into_iter().find(|it| it.endpoint == endpoint) {
            return Ok(ImportOutcome::Present { name: server.settings.name });
        }
        let server = self.save_server(None, settings).await?;
        Ok(ImportOutcome::Added { server: server.id, name: server.settings.name })
    }

    pub fn parse_server_line(&self, line: &str) -> Result<ServerSettings> {
        let settings = parse_line(line)?;
        let name = free_name(&settings.name, |name| self.server_by_name(name).is_ok());
        Ok(ServerSettings { name, ..settings })
    }
}
