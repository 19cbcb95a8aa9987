//! Says what importing each candidate would do.

use std::collections::HashMap;

use super::{Candidate, List};
use crate::model::{ImportEntry, ImportList, ServerView, Standing};
use crate::servers::names::free_name;

pub fn preview(lists: &[List], saved: &[ServerView]) -> Vec<ImportList> {
    let standings =
        standings_by_key(lists.iter().flat_map(|list| &list.candidates).collect(), saved);
    let entry = |candidate: &Candidate| {
        let standing = standings[&*candidate.key].clone();
        let (mut notes, mut asks) = (Vec::new(), Vec::new());
        if matches!(standing, Standing::New | Standing::Clash { .. }) {
            notes.clone_from(&candidate.notes);
            notes.extend(candidate.holds_secret().then(|| "Its secrets go to the keyring.".into()));
            let reads = candidate.reads().join(", ");
            notes
                .extend((!reads.is_empty()).then(|| format!("On connecting it is given {reads}.")));
            asks.extend(candidate.wanted.iter().map(|wanted| wanted.ask.clone()));
        }
        if let Some(first) = other_checkout(candidate, saved) {
            notes.push(format!(
                "Your own runs of it start in {first}, and an agent's in its folder."
            ));
            notes.extend(candidate.holds_secret().then(|| "It keeps the secrets it has.".into()));
        }
        let (key, name) = (candidate.key.clone(), candidate.name.clone());
        let (address, disabled) = (candidate.address(), candidate.disabled);
        ImportEntry { key, name, address, standing, disabled, notes, asks }
    };
    let shown = |list: &List| ImportList {
        client: list.client.map(|client| client.title().to_owned()),
        path: list.path.clone(),
        problem: list.problem.clone(),
        entries: list.candidates.iter().map(entry).collect(),
    };
    lists.iter().map(shown).collect()
}

/// The project that a candidate was saved from, if that is not its own.
fn other_checkout<'a>(candidate: &Candidate, saved: &'a [ServerView]) -> Option<&'a str> {
    let own = candidate.project().filter(|project| !project.starts_with('$'))?;
    candidate.saved_among(saved)?.settings.project.as_deref().filter(|first| *first != own)
}

fn standings_by_key<'a>(
    mut all: Vec<&'a Candidate>,
    saved: &[ServerView],
) -> HashMap<&'a str, Standing> {
    // Of two that are the same, the one in use should be the one on offer.
    all.sort_by_key(|candidate| candidate.disabled);
    let mut taken: Vec<_> = saved.iter().map(|server| server.settings.name.clone()).collect();
    let mut offered = HashMap::new();
    let mut standings = HashMap::new();
    for candidate in &all {
        let (name, endpoint) = (&candidate.name, candidate.endpoint());
        let standing = if let Err(reason) = &candidate.settings {
            Standing::Unusable { reason: reason.clone() }
        } else if let Some(server) = candidate.saved_among(saved) {
            Standing::Present { name: server.settings.name.clone() }
        } else if let Some(first) = offered.get(&endpoint) {
            Standing::Repeated { name: String::clone(first) }
        } else if taken.contains(name) {
            let suggestion = free_name(name, |name| {
                taken.iter().chain(all.iter().map(|it| &it.name)).any(|it| it == name)
            });
            taken.push(suggestion.clone());
            offered.insert(endpoint, suggestion.clone());
            Standing::Clash { suggestion }
        } else {
            taken.push(name.clone());
            offered.insert(endpoint, name.clone());
            Standing::New
        };
        standings.entry(&*candidate.key).or_insert(standing);
    }
    standings
}
