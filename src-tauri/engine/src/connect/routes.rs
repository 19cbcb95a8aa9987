//! Finds the server in Taskwatch for each of an agent's entries, or the reason to leave the entry.

use std::collections::BTreeMap;

use futures::future::join_all;

use super::dialect;
use super::settings::{Entry, Settings};
use crate::mcp::wants_sign_in;
use crate::model::{AgentKind, ProtocolChoice, ServerSettings, ServerView, SignIn, Transport};
use crate::servers::import::is_launched_as;
use crate::servers::{Keyring, free_name, has_reference, http_url, saved_endpoint};

const NO_KEYRING: &str = "It has a secret, and the system keyring is not available. Start or unlock \
                          that, or move the secret to a variable.";

pub struct Route {
    /// The name of its server, which is saved or among the new ones.
    pub server: Option<String>,
    pub reason_to_leave: Option<String>,
}

pub struct Routing {
    /// There is one route for each entry, in the order of the entries.
    pub routes: Vec<Route>,
    /// These are not saved yet, so they hold their secrets as they stood in the file.
    pub new_servers: Vec<ServerSettings>,
}

struct Router<'a> {
    settings: &'a Settings,
    saved: &'a [ServerView],
    keyring: &'a Keyring,
    new_servers: Vec<ServerSettings>,
    /// The entry's name for each server that is taken. Entries of two names never share a server,
    /// so that each can have policies of its own.
    taken: BTreeMap<String, &'a str>,
}

pub async fn find_routes(settings: &Settings, saved: &[ServerView], keyring: &Keyring) -> Routing {
    let claim = |it: &'_ Entry| it.server().unwrap_or(&it.name).to_owned();
    let taken = settings.entries.iter().map(|it| (claim(it), it.name.as_str())).collect();
    let mut router = Router { settings, saved, keyring, new_servers: Vec::new(), taken };
    let mut servers = Vec::new();
    for entry in &settings.entries {
        servers.push(router.server_for(entry).await);
    }
    let routes =
        settings.entries.iter().zip(servers).map(|(entry, server)| router.route(entry, server));
    Routing { routes: join_all(routes).await, new_servers: router.new_servers }
}

impl<'a> Router<'a> {
    async fn route(&self, entry: &Entry, server: Result<String, String>) -> Route {
        let server = match server {
            Ok(server) => server,
            Err(reason) => return Route { server: None, reason_to_leave: Some(reason) },
        };
        let is_signed_in = self.find(&server).is_some_and(|it| it.sign_in == SignIn::In);
        let is_ready =
            is_signed_in || entry.server() == Some(&server) || !needs_sign_in(entry).await;
        let reason_to_leave = (!is_ready).then(|| {
            format!("It needs a sign-in. Sign in to the server {server} in Taskwatch, and connect again.")
        });
        Route { server: Some(server), reason_to_leave }
    }

    async fn server_for(&mut self, entry: &'a Entry) -> Result<String, String> {
        match entry.server() {
            Some(name) if self.find(name).is_some() => return Ok(name.to_owned()),
            Some(name) if !entry.was_routed_by_us() => {
                return Err(format!("It starts the proxy for {name}, which is no saved server."));
            }
            _ => {}
        }
        let wanted = self.movable(entry)?;
        let name = match self.same_server(entry, wanted).await? {
            Some(name) => name,
            None => self.add(entry, wanted).await?,
        };
        self.taken.insert(name.clone(), &entry.name);
        Ok(name)
    }

    fn movable(&self, entry: &'a Entry) -> Result<&'a ServerSettings, String> {
        let agent = self.settings.files.agent;
        let wanted = entry.candidate.settings.as_ref().map_err(String::clone)?;
        if entry.candidate.disabled {
            return Err("It is switched off.".to_owned());
        }
        if let Some(key) = dialect::unmovable_key(&entry.original) {
            return Err(format!("Only {} can carry out its {key}.", agent.title()));
        }
        if dialect::would_expand(agent, &entry.name) {
            return Err(format!("{} would take its name for a variable.", agent.title()));
        }
        if agent == AgentKind::Cursor && entry.candidate.uses_project() {
            return Err(
                "It needs the project's folder, which Cursor may not tell the proxy.".to_owned()
            );
        }
        Ok(wanted)
    }

    /// Finds a saved or planned server that is the entry's. One with other variables or secrets
    /// does not count, since it may reach another database or account.
    async fn same_server(
        &self,
        entry: &Entry,
        wanted: &ServerSettings,
    ) -> Result<Option<String>, String> {
        if !entry.candidate.wanted.is_empty() {
            return Ok(entry.candidate.saved_among(self.saved).map(|it| it.settings.name.clone()));
        }
        let is_alike = |it: &ServerSettings| {
            self.taken.get(&it.name).is_none_or(|name| *name == entry.name)
                && is_launched_as(wanted, it)
        };
        let mut planned = self.new_servers.iter();
        if let Some(same) = planned.find(|it| is_alike(it) && it.transport == wanted.transport) {
            return Ok(Some(same.name.clone()));
        }
        let mut alike: Vec<_> = self.saved.iter().filter(|it| is_alike(&it.settings)).collect();
        alike.sort_by_key(|it| it.settings.name != entry.name);
        'servers: for server in alike {
            for (slot, secret) in entry.candidate.secrets() {
                let saved = self.keyring.vault(&server.id).find(&slot).await;
                if saved.map_err(|_| NO_KEYRING)? != Some(secret) {
                    continue 'servers;
                }
            }
            return Ok(Some(server.settings.name.clone()));
        }
        Ok(None)
    }

    async fn add(&mut self, entry: &Entry, wanted: &ServerSettings) -> Result<String, String> {
        let saved = self.saved.iter().map(|server| &server.settings);
        let known: Vec<_> = saved.chain(&self.new_servers).collect();
        let name = free_name(&wanted.name, |name| {
            known.iter().any(|it| it.name == name)
                || self.taken.get(name).is_some_and(|it| *it != entry.name)
        });
        let mut new = entry.candidate.complete(&name, &BTreeMap::new()).map_err(|error| {
            format!("{} Import it with that value, and connect again.", error.message)
        })?;
        if entry.candidate.holds_secret() && !self.keyring.is_available().await {
            return Err(NO_KEYRING.to_owned());
        }
        if known.iter().any(|it| saved_endpoint(it) == saved_endpoint(&new)) {
            new.tenant = Some(name.clone());
        }
        self.new_servers.push(new);
        Ok(name)
    }

    fn find(&self, name: &str) -> Option<&'a ServerView> {
        self.saved.iter().find(|server| server.settings.name == name)
    }
}

/// An entry that brings credentials of its own is taken to need no others.
async fn needs_sign_in(entry: &Entry) -> bool {
    let Ok(settings) = &entry.candidate.settings else { return false };
    let Transport::Http { url, headers } = &settings.transport else { return false };
    if dialect::has_sign_in_settings(&entry.original) {
        return true;
    }
    let has_credentials = entry.candidate.holds_secret()
        || has_reference(url)
        || headers.iter().any(|header| has_reference(&header.value));
    match http_url(url) {
        Ok(url) if !has_credentials => {
            wants_sign_in(url, settings.protocol == ProtocolChoice::Sse).await
        }
        _ => false,
    }
}
