//! Reads the server lists of other clients. It starts nothing and writes nothing.

mod agent_entries;
mod candidate;
mod clients;
mod document;
mod entry;
mod fields;
mod preview;
mod registry;
mod sameness;
mod switches;
mod tokens;
mod variables;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use taskwatch_shared::files::{read_text_file, require_few_values, unreadable};

use super::resolve::from_home;
use crate::model::limits::MOST_IMPORTED;
use crate::model::{Error, ImportSource, Result, ServerView};
use clients::Client;
use sameness::{assign_tenants, tell_apart};
use switches::Switches;

pub use agent_entries::{AgentsEntry, entries_of, proxied_server};
pub use candidate::Candidate;
pub use clients::Places;
pub use document::{normalized, parse_json, parse_toml};
pub use preview::preview;
pub use sameness::is_launched_as;
pub use switches::claude_project;

pub struct List {
    client: Option<Client>,
    path: Option<PathBuf>,
    problem: Option<String>,
    pub candidates: Vec<Candidate>,
}

/// What is `saved` decides which candidates need a tenant. Blocks.
pub fn read(source: &ImportSource, saved: &[ServerView]) -> Result<Vec<List>> {
    let mut lists = read_source(source)?;
    assign_tenants(lists.iter_mut().flat_map(|list| &mut list.candidates), saved);
    Ok(lists)
}

fn read_source(source: &ImportSource) -> Result<Vec<List>> {
    let places = Places::from_env();
    let switches = &mut Switches::new(&places, None);
    let (list, name) = match source {
        ImportSource::Found { project } => return Ok(discover(&places, project.as_deref())),
        ImportSource::File { path } => {
            let path = from_home(path);
            (read_file(&path, &places, switches)?, path.display().to_string())
        }
        ImportSource::Text { text } => {
            (read_text(text, None, None, switches)?, "the text".to_owned())
        }
    };
    if list.candidates.is_empty() {
        return Err(Error::invalid(format!(
            "There are no servers in {name}. They are looked for under mcpServers, servers, \
             context_servers, mcp_servers, mcp and remotes."
        )));
    }
    Ok(vec![list])
}

/// A file that is broken is listed with its problem, and one without servers not at all.
fn discover(places: &Places, project: Option<&Path>) -> Vec<List> {
    let mut switches = Switches::new(places, project);
    let read = |path: PathBuf| {
        read_file(&path, places, &mut switches).unwrap_or_else(|error| List {
            client: Client::of_path(&path),
            path: Some(path),
            problem: Some(error.message),
            candidates: Vec::new(),
        })
    };
    let lists = places.files(project).into_iter().map(read);
    lists.filter(|list| list.problem.is_some() || !list.candidates.is_empty()).collect()
}

fn read_file(path: &Path, places: &Places, switches: &mut Switches<'_>) -> Result<List> {
    // A pipe or a device might never end.
    if path.exists() && !path.is_file() {
        return Err(unreadable(&path.display().to_string(), "it is not a regular file"));
    }
    read_text(&read_text_file(path)?, Some(path), places.project_of(path), switches)
}

fn read_text(
    text: &str,
    path: Option<&Path>,
    project: Option<PathBuf>,
    switches: &mut Switches<'_>,
) -> Result<List> {
    let name = path.map_or_else(|| "the text".to_owned(), |path| path.display().to_string());
    require_few_values(text, &name)?;
    let document = document::parse(text).map_err(|cause| unreadable(&name, cause))?;
    let by_path = path.and_then(Client::of_path);
    let mut entries = document::listed(&document);
    if entries.is_empty() {
        entries = registry::listed(&document);
    }
    // A client's general settings are full of other things that have a command or a URL.
    let is_general = path.is_some_and(|path| {
        ["settings.json", "config.toml", ".claude.json"].iter().any(|name| path.ends_with(name))
    });
    let is_general = is_general && by_path.is_some() || by_path == Some(Client::Opencode);
    if entries.is_empty() && !is_general {
        entries = document::unlisted(&document);
    }
    require_few_entries(entries.len(), &name)?;
    let client = by_path.or_else(|| entries.iter().find_map(|listed| listed.client));
    let (mut candidates, mut first_at) = (Vec::new(), HashMap::new());
    for mut listed in entries {
        listed.client = by_path.or(listed.client).or(client);
        listed.project = listed.project.or_else(|| project.clone());
        let is_off = switches.is_off(&listed, &document, path);
        let mut candidate = Candidate::read(&listed, path, is_off);
        let place = (candidate.endpoint(), candidate.project().map(str::to_owned));
        if let Some(twin) = first_at.get(&place) {
            tell_apart(&mut candidate, &candidates[*twin]);
        }
        first_at.entry(place).or_insert(candidates.len());
        candidates.push(candidate);
    }
    Ok(List { client, path: path.map(Path::to_owned), problem: None, candidates })
}

fn require_few_entries(count: usize, name: &str) -> Result<()> {
    if count > MOST_IMPORTED {
        return Err(unreadable(
            name,
            format!("its {count} servers are over the limit of {MOST_IMPORTED}"),
        ));
    }
    Ok(())
}
