//! Decides when two sets of settings are one server.
//!
//! An endpoint id leaves out variables, headers and the project's folder. That lets two checkouts
//! of a project share a server, and makes it necessary to give a tenant to those that only look alike.

use std::collections::HashMap;

use super::candidate::Candidate;
use crate::model::{EndpointId, ServerSettings, ServerView, Transport};
use crate::servers::sealing::sealed;
use crate::servers::settings::endpoint_id;
use crate::servers::template::{HOME, Piece, env_reference, pieces, project_name, rewrite};

/// Gives each candidate the tenant under which it is saved already, or one that is free.
pub fn assign_tenants<'a>(
    candidates: impl Iterator<Item = &'a mut Candidate>,
    saved: &[ServerView],
) {
    let saved: Vec<_> = saved.iter().map(|it| (&it.settings, address(&it.settings))).collect();
    let mut earlier: HashMap<EndpointId, Vec<ServerSettings>> = HashMap::new();
    for candidate in candidates {
        let Ok(settings) = &mut candidate.settings else { continue };
        let stored = sealed(settings);
        let ours = address(&stored);
        let earlier = earlier.entry(endpoint_id(&ServerSettings { tenant: None, ..stored }));
        let earlier = earlier.or_default();
        let alike = saved.iter().filter(|(_, theirs)| all_fit(&ours, theirs));
        let alike: Vec<_> = alike.map(|(settings, _)| *settings).chain(&*earlier).collect();
        candidate.notes.extend(assign_tenant(settings, &alike));
        earlier.push(settings.clone());
    }
}

/// `alike` are the servers with the same address. Returns a note for the person.
fn assign_tenant(ours: &mut ServerSettings, alike: &[&ServerSettings]) -> Option<String> {
    let own_tenant = Some(match &ours.project {
        Some(project) => format!("{} in {project}", ours.name),
        None => ours.name.clone(),
    });
    let project = |settings: &ServerSettings| settings.project.clone().unwrap_or_default();
    let (near, far): (Vec<&ServerSettings>, Vec<_>) =
        alike.iter().partition(|theirs| fits(&project(ours), &project(theirs)));
    let itself = near.iter().find(|theirs| [&ours.tenant, &own_tenant].contains(&&theirs.tenant));
    let checkout = || far.iter().find(|theirs| is_checkout_of(ours, theirs));
    if let Some(same) = itself.or_else(checkout) {
        ours.tenant.clone_from(&same.tenant);
        return None;
    }
    let other = far.iter().find(|theirs| theirs.tenant == ours.tenant)?;
    ours.tenant = own_tenant;
    Some(format!("It has the address of {}, so it gets a tenant of its own.", other.name))
}

/// A saved secret is not read for this, so it matches any other in its place.
fn is_checkout_of(ours: &ServerSettings, theirs: &ServerSettings) -> bool {
    let suffix = theirs.name.strip_prefix(&ours.name);
    suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('-'))
        && [ours, &sealed(ours)].into_iter().any(|ours| all_fit(&launch(ours), &launch(theirs)))
}

/// A saved server may have the project's folder written out where `ours` has a reference. An
/// address with values left open is taken for that of a server which has its name and matches in
/// all else.
pub fn is_saved_as(ours: &ServerSettings, theirs: &ServerSettings) -> bool {
    let saved = address(theirs);
    let is_same = |words: Vec<String>| {
        words == saved || theirs.name.starts_with(&ours.name) && all_fit(&words, &saved)
    };
    ours.tenant == theirs.tenant && (is_same(address(ours)) || is_same(fixed_address(ours)))
}

/// Whether the two are reached in the same way, but perhaps for the values of their secrets.
pub fn is_launched_as(ours: &ServerSettings, theirs: &ServerSettings) -> bool {
    let in_order = |settings: &ServerSettings| {
        let mut settings = sealed(settings);
        if let Transport::Stdio { env: pairs, .. } | Transport::Http { headers: pairs, .. } =
            &mut settings.transport
        {
            pairs.sort_by(|a, b| a.name.cmp(&b.name));
        }
        launch(&settings)
    };
    in_order(ours) == in_order(theirs)
}

/// The parts of a transport that its endpoint id is made of.
fn address(settings: &ServerSettings) -> Vec<String> {
    match &settings.transport {
        Transport::Http { url, .. } => vec![one_spelling(url)],
        Transport::Stdio { command, args, cwd, .. } => {
            let words = [command].into_iter().chain(args).map(String::as_str);
            words.chain([cwd.as_deref().unwrap_or_default()]).map(one_spelling).collect()
        }
        Transport::Sample => Vec::new(),
    }
}

/// The address with the project's folder written out.
fn fixed_address(settings: &ServerSettings) -> Vec<String> {
    let mut words = address(settings);
    let Some(project) = &settings.project else { return words };
    if let Some(cwd) = words.last_mut().filter(|cwd| cwd.is_empty()) {
        cwd.clone_from(project);
    }
    let fill = |piece: Piece<'_>| match piece {
        Piece::ProjectFolder => Some(project.clone()),
        Piece::ProjectName => Some(project_name(project.as_ref())),
        _ => None,
    };
    words.iter().map(|word| rewrite(word, fill)).collect()
}

/// Everything that a server is reached with.
fn launch(settings: &ServerSettings) -> Vec<String> {
    let mut words = address(settings);
    if let Transport::Stdio { env: pairs, .. } | Transport::Http { headers: pairs, .. } =
        &settings.transport
    {
        words.extend(pairs.iter().flat_map(|it| [it.name.clone(), one_spelling(&it.value)]));
    }
    words.extend(settings.env_file.clone());
    words
}

/// Clients write the home folder and an unset variable in different ways, for the same server.
fn one_spelling(word: &str) -> String {
    let word = rewrite(word, |piece| match piece {
        Piece::Env(name, Some(default)) if default.is_empty() || default == format!("${name}") => {
            Some(env_reference(name))
        }
        _ => None,
    });
    word.strip_prefix(HOME).map(|below| format!("~{below}")).unwrap_or(word)
}

fn all_fit(ours: &[String], theirs: &[String]) -> bool {
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| fits(ours, theirs))
}

/// Whether `saved` begins and ends as `template` does around its open values.
fn fits(template: &str, saved: &str) -> bool {
    if !pieces(template).iter().any(|piece| matches!(piece, Piece::Input(_))) {
        return template == saved;
    }
    let gapped = rewrite(template, |piece| matches!(piece, Piece::Input(_)).then(|| "\0".into()));
    let mut parts = gapped.split('\0');
    saved.starts_with(parts.next().unwrap_or_default())
        && saved.ends_with(parts.next_back().unwrap_or_default())
}

/// Two entries of one list that differ only in variables or headers are two servers, such as a
/// staging and a production database.
pub fn tell_apart(candidate: &mut Candidate, twin: &Candidate) {
    if let (Ok(settings), Ok(twin)) = (&mut candidate.settings, &twin.settings)
        && (twin.transport != settings.transport || twin.env_file != settings.env_file)
    {
        settings.tenant = Some(settings.name.clone());
        let note = format!("It has the address of {}, so its name is also its tenant.", twin.name);
        candidate.notes.push(note);
    }
}
