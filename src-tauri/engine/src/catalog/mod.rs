//! The owner of the saved servers: adding, changing and removing them while runs go on.
//!
//! Lock order: a server's own edit lock, then `naming`. The keyring is used under the first alone,
//! so one that is locked holds up only the edits of that server.

#![allow(clippy::too_many_arguments, reason = "an edit of a server concerns most other parts")]

mod import;
mod known_tools;
mod sign_in;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use derive_new::new;
use futures::future::join_all;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use crate::feed::Feed;
use crate::library::Librarian;
use crate::lifecycle::Happening;
use crate::mcp::Authorizer;
use crate::model::{
    Error, ListedTask, Result, RunId, SavedSession, Server, ServerId, ServerSettings, ServerStatus,
    ServerView, SignIn, Tool, did_you_mean, random_id,
};
use crate::restarts::{Watches, require_watchable};
use crate::runs::Runs;
use crate::servers::{Folders, Keyring, Sealing, endpoint_id, slots_in, tidy};
use crate::sessions::{Sessions, Slot, adapt_session};
use crate::store::{Change, Store};
pub use import::{import, parse_server_line, preview_import};
pub use known_tools::{known_tools, latest_tool_changes};
pub use sign_in::SignIns;

#[derive(Clone, new)]
pub struct Catalog {
    store: Store,
    feed: Feed,
    sessions: Sessions,
    runs: Runs,
    librarian: Librarian,
    sign_ins: SignIns,
    keyring: Keyring,
    folders: Folders,
    watches: Watches,
    #[new(default)]
    edit_locks: Arc<Mutex<HashMap<ServerId, Arc<tokio::sync::Mutex<()>>>>>,
    /// Held from finding a name free until it is saved.
    #[new(default)]
    naming: Arc<tokio::sync::Mutex<()>>,
}

impl Catalog {
    pub async fn load(&self) -> Result<()> {
        let servers = self.store.read(|store| store.servers()).await?;
        let roots = join_all(servers.iter().map(|(it, _)| self.folders.sort(&it.settings.roots)));
        for ((server, has_grant), (_, missing_roots)) in servers.iter().zip(roots.await) {
            let session = self.saved_session(server).await?;
            let authorizer = self.sign_ins.new_authorizer(&server.id, *has_grant);
            self.sessions.set_server(server, session, &authorizer, false);
            self.feed.add_server(new_view(server, authorizer.state(), missing_roots));
        }
        Ok(())
    }

    pub fn all(&self) -> Vec<ServerView> {
        self.feed.servers()
    }

    pub fn by_name(&self, name: &str) -> Result<ServerView> {
        let servers = self.all();
        servers.iter().find(|server| server.settings.name == name).cloned().ok_or_else(|| {
            let hint =
                did_you_mean(name, servers.iter().map(|server| server.settings.name.as_str()));
            Error::not_found(format!("There is no server \"{name}\".{hint}"))
        })
    }

    pub async fn list_tools(&self, id: &ServerId) -> Result<Vec<Tool>> {
        let lease = self.sessions.lease_for_person(id)?;
        let tools = lease.request(|it| async move { it.list_tools(None).await });
        Ok(tools.await.map_err(|fault| fault.error)?.to_vec())
    }

    pub async fn list_tasks(&self, id: &ServerId) -> Result<Option<Vec<ListedTask>>> {
        let lease = self.sessions.lease_for_person(id)?;
        lease.request(|it| async move { it.list_tasks().await }).await.map_err(|fault| fault.error)
    }

    pub async fn save(&self, id: Option<ServerId>, settings: ServerSettings) -> Result<ServerView> {
        match id {
            Some(id) => self.change(&id, |_| Ok(settings)).await,
            None => self.apply(None, settings).await,
        }
    }

    pub async fn set_roots(&self, id: &ServerId, roots: Vec<PathBuf>) -> Result<ServerView> {
        self.change(id, |settings| Ok(ServerSettings { roots, ..settings })).await
    }

    /// `edit` is given the settings as they are once it is this edit's turn.
    pub async fn change(
        &self,
        id: &ServerId,
        edit: impl FnOnce(ServerSettings) -> Result<ServerSettings>,
    ) -> Result<ServerView> {
        let _editing = self.lock_for_edit(id).await;
        let slot = self.sessions.of_person(id)?;
        let settings = edit(slot.server().settings)?;
        self.apply(Some(slot), settings).await
    }

    /// If this fails, neither the settings nor their secrets have changed.
    async fn apply(&self, slot: Option<Arc<Slot>>, settings: ServerSettings) -> Result<ServerView> {
        let old = slot.as_ref().map(|slot| slot.server());
        let id = old.as_ref().map_or_else(random_id, |old| old.id.clone());
        let (old, mut settings) = (old.map(|old| old.settings), tidy(settings)?);
        let old_roots = old.as_ref().map_or(&[][..], |old| &old.roots);
        self.folders.check_roots(&mut settings.roots, old_roots).await?;
        require_watchable(&settings.watch, old.as_ref().map_or(&[], |old| &old.watch)).await?;
        self.require_free(&settings.name, &id)?;

        let (vault, old_secrets) = (self.keyring.vault(&id), slots_in(&old));
        let sealing = Sealing::of_edit(&mut settings, old.as_ref());
        sealing.require_known(&old_secrets)?;
        let has_new_credentials = sealing.found_any()
            || old.as_ref().is_none_or(|old| {
                (&old.transport, &old.env_file, &old.project)
                    != (&settings.transport, &settings.env_file, &settings.project)
            });
        let server = Server { id: id.clone(), settings };
        let (left_slot, kept_authorizer) = match slot {
            Some(slot) if slot.target().endpoint == endpoint_id(&server.settings) => {
                (None, Some(slot.authorizer()))
            }
            slot => (slot, None),
        };
        // A token goes only to the address that it was issued for.
        let authorizer =
            kept_authorizer.unwrap_or_else(|| self.sign_ins.new_authorizer(&id, false));
        let committing =
            self.commit(&server, &authorizer, has_new_credentials, left_slot.is_some());
        let stale = sealing.store_for(&vault, &old_secrets, committing).await?;

        self.watches.set(&id, &server.settings.watch);
        self.sessions.readdress(&stale).await;
        self.runs.tell_all(&id, &Happening::ServerChanged);
        if old_roots != server.settings.roots {
            self.sessions.roots_changed(&id);
        }
        self.librarian.drop_lapsed_rules().await;
        if let Some(left_slot) = left_slot {
            self.sign_ins.discard(&left_slot).await;
        }
        vault.remove_all(&old_secrets - &slots_in(&server.settings)).await;
        self.feed.require_server(&id)
    }

    /// Saves the settings and puts them in force. Returns the slots that need their new credentials.
    async fn commit(
        &self,
        server: &Server,
        authorizer: &Arc<Authorizer>,
        has_new_credentials: bool,
        has_moved: bool,
    ) -> Result<Vec<Arc<Slot>>> {
        let Server { id, settings } = server;
        let (_, missing_roots) = self.folders.sort(&settings.roots).await;
        let _naming = self.naming.lock().await;
        self.require_free(&settings.name, id)?;
        let (session, own) = (self.saved_session(server).await?, self.sessions.of_person(id).ok());
        let mut changes = vec![Change::Server(server.clone().into())];
        if own.as_ref().is_none_or(|own| !own.suits(settings)) {
            changes.push(Change::Session(session.clone()));
        }
        changes.extend(has_moved.then(|| Change::Grant { server: id.clone(), has_grant: false }));
        self.store.commit(changes).await?;

        let stale = self.sessions.set_server(server, session, authorizer, has_new_credentials);
        match own {
            None => self.feed.add_server(new_view(server, authorizer.state(), missing_roots)),
            Some(_) => self.feed.change_server(id, |view| {
                view.wants_roots &= settings.roots.is_empty();
                (view.settings, view.missing_roots) = (settings.clone(), missing_roots);
            }),
        }
        Ok(stale)
    }

    pub async fn remove(&self, id: &ServerId, force: bool) -> Result<()> {
        let _editing = self.lock_for_edit(id).await;
        let slot = self.sessions.of_person(id)?;
        let settings = slot.server().settings;
        // No run can begin from here on, so these are all.
        let live = self.sessions.close_server(id);
        let removing = async {
            self.give_up(&live, &settings.name, force).await?;
            self.store.commit(vec![Change::RemoveServer(id.clone())]).await
        };
        removing.await.inspect_err(|_| self.sessions.reopen_server(id))?;
        self.runs.unowned_questions().server_removed(id);
        self.watches.set(id, &[]);
        self.sessions.remove_server(id);
        self.feed.remove_server(id);
        self.edit_locks.lock().remove(id);

        self.librarian.drop_lapsed_rules().await;
        self.sign_ins.discard(&slot).await;
        self.librarian.edit(|library| library.policies.retain(|it| it.server != *id)).await?;
        self.librarian.remove_saved_calls(|saved| saved.server == *id).await?;
        let wanted = id.clone();
        for run in self.store.browse(move |store| store.runs_with_secrets(&wanted)).await? {
            self.keyring.vault(&run.id).remove_all(slots_in(&run.options.headers)).await;
        }
        self.keyring.vault(id).remove_all(slots_in(&settings)).await;
        Ok(())
    }

    async fn give_up(&self, live: &[RunId], server: &str, force: bool) -> Result<()> {
        if !live.is_empty() && !force {
            let runs = match live.len() {
                1 => "1 live run".to_owned(),
                count => format!("{count} live runs"),
            };
            let message = format!("{server} has {runs}, which would no longer be followed.");
            return Err(Error::conflict(message));
        }
        self.runs.give_up(live).await
    }

    fn require_free(&self, name: &str, id: &ServerId) -> Result<()> {
        if self.all().iter().any(|other| other.settings.name == name && other.id != *id) {
            return Err(Error::conflict(format!("There already is a server named \"{name}\".")));
        }
        Ok(())
    }

    async fn lock_for_edit(&self, id: &ServerId) -> OwnedMutexGuard<()> {
        let lock = self.edit_locks.lock().entry(id.clone()).or_default().clone();
        lock.lock_owned().await
    }

    /// The session that was saved for this address, so that changing it back finds its tasks again.
    async fn saved_session(&self, server: &Server) -> Result<SavedSession> {
        let (id, endpoint) = (server.id.clone(), endpoint_id(&server.settings));
        let fresh = SavedSession {
            id: random_id(),
            server: id.clone(),
            endpoint: endpoint.clone(),
            handle: None,
            agent: None,
        };
        let saved = self.store.read(move |store| store.session(&id, &endpoint)).await?;
        Ok(adapt_session(saved.unwrap_or(fresh), &server.settings))
    }
}

fn new_view(server: &Server, sign_in: SignIn, missing_roots: Vec<PathBuf>) -> ServerView {
    ServerView {
        id: server.id.clone(),
        settings: server.settings.clone(),
        endpoint: endpoint_id(&server.settings),
        status: ServerStatus::Idle,
        connected_at: None,
        is_stopped: false,
        sign_in,
        wants_roots: false,
        missing_roots,
        problems: Vec::new(),
        tools_revision: 0,
        offers_revision: 0,
        log_revision: 0,
    }
}
