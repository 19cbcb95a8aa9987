//! Adds the servers that other clients know, and reads a pasted line.

use super::Catalog;
use crate::model::{
    Error, ImportChoice, ImportList, ImportOutcome, ImportSource, Result, ServerSettings,
};
use crate::servers::import::{self, List};
use crate::servers::{free_name, parse_line, saved_endpoint};
use crate::workers::blocking;

pub async fn preview_import(catalog: &Catalog, source: ImportSource) -> Result<Vec<ImportList>> {
    let saved = catalog.all();
    blocking(move || Ok(import::preview(&import::read(&source, &saved)?, &saved))).await
}

/// Reads the source again, since its secrets were in no preview.
pub async fn import(
    catalog: &Catalog,
    source: ImportSource,
    choices: Vec<ImportChoice>,
) -> Result<Vec<ImportOutcome>> {
    let saved = catalog.all();
    let lists = blocking(move || import::read(&source, &saved)).await?;
    let mut outcomes = Vec::new();
    for choice in &choices {
        let outcome = import_one(catalog, &lists, choice).await;
        outcomes.push(outcome.unwrap_or_else(|error| ImportOutcome::Refused { error }));
    }
    Ok(outcomes)
}

async fn import_one(
    catalog: &Catalog,
    lists: &[List],
    choice: &ImportChoice,
) -> Result<ImportOutcome> {
    let mut candidates = lists.iter().flat_map(|list| &list.candidates);
    let candidate = candidates.find(|it| it.key == choice.key).ok_or_else(|| {
        Error::conflict("Its file has changed since it was shown. Look at it again.")
    })?;
    let settings = candidate.complete(&choice.name, &choice.values)?;
    let endpoint = saved_endpoint(&settings);
    if let Some(server) = catalog.all().into_iter().find(|it| it.endpoint == endpoint) {
        return Ok(ImportOutcome::Present { name: server.settings.name });
    }
    let server = catalog.save(None, settings).await?;
    Ok(ImportOutcome::Added { server: server.id, name: server.settings.name })
}

pub fn parse_server_line(catalog: &Catalog, line: &str) -> Result<ServerSettings> {
    let settings = parse_line(line)?;
    let name = free_name(&settings.name, |name| catalog.by_name(name).is_ok());
    Ok(ServerSettings { name, ..settings })
}
