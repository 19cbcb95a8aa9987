//! Adding, changing and removing servers while runs go on.

use std::path::PathBuf;
use std::sync::Arc;

use super::Hub;
use super::line::with_fresh_session;
use super::slot::{Need, Slot};
use crate::lifecycle::{Happening, Order};
use crate::model::{
    Error, ErrorCode, ListedTask, ProtocolChoice, Result, SavedSession, Server, ServerId,
    ServerSettings, ServerStatus, ServerView, Tool, did_you_mean, random_id,
};
use crate::servers::{Sealing, Vault, check_roots, endpoint_id, slots_in, tidy};
use crate::store::Change;

impl Hub {
    pub(super) async fn load_servers(self: &Arc<Self>) -> Result<()> {
        for (server, has_grant) in self.store.read(|store| store.servers()).await? {
            let session = self.saved_session(&server).await?;
            let authorizer = self.new_authorizer(&server.id, has_grant);
            self.install(Slot::new(server, session, authorizer));
        }
        Ok(())
    }

    pub(super) fn slot(&self, id: &ServerId) -> Result<Arc<Slot>> {
        self.slots.lock().get(id).cloned().ok_or_else(removed)
    }

    pub fn server_by_name(&self, name: &str) -> Result<ServerView> {
        let servers = self.feed.servers();
        servers.iter().find(|server| server.settings.name == name).cloned().ok_or_else(|| {
            let hint =
                did_you_mean(name, servers.iter().map(|server| server.settings.name.as_str()));
            Error::not_found(format!("There is no server \"{name}\".{hint}"))
        })
    }

    pub async fn list_tools(self: &Arc<Self>, id: &ServerId) -> Result<Vec<Tool>> {
        let slot = self.slot(id)?;
        let tools = with_fresh_session(|| async {
            slot.connect(self, None, Need::Now).await?.list_tools(None).await
        });
        Ok(tools.await.map_err(|fault| fault.error)?.to_vec())
    }

    pub async fn list_tasks(self: &Arc<Self>, id: &ServerId) -> Result<Option<Vec<ListedTask>>> {
        let slot = self.slot(id)?;
        let tasks = with_fresh_session(|| async {
            slot.connect(self, None, Need::Now).await?.list_tasks().await
        });
        tasks.await.map_err(|fault| fault.error)
    }

    pub async fn save_server(
        self: &Arc<Self>,
        id: Option<ServerId>,
        settings: ServerSettings,
    ) -> Result<ServerView> {
        let _editing = self.editing_servers.lock().await;
        let old = id.map(|id| self.slot(&id)).transpose()?;
        self.apply_settings(old, settings).await
    }

    pub async fn edit_server(
        self: &Arc<Self>,
        id: &ServerId,
        from: &ServerSettings,
        to: &ServerSettings,
    ) -> Result<ServerView> {
        let _editing = self.editing_servers.lock().await;
        let slot = self.slot(id)?;
        let settings = slot.server().settings.with_edit(from, to)?;
        self.apply_settings(Some(slot), settings).await
    }

    pub async fn set_roots(
        self: &Arc<Self>,
        id: &ServerId,
        roots: Vec<PathBuf>,
    ) -> Result<ServerView> {
        let _editing = self.editing_servers.lock().await;
        let slot = self.slot(id)?;
        let settings = ServerSettings { roots, ..slot.server().settings };
        self.apply_settings(Some(slot), settings).await
    }

    async fn apply_settings(
        self: &Arc<Self>,
        old_slot: Option<Arc<Slot>>,
        settings: ServerSettings,
    ) -> Result<ServerView> {
        let old = old_slot.as_ref().map(|slot| slot.server());
        let id = old.as_ref().map_or_else(random_id, |old| old.id.clone());
        let old = old.map(|old| old.settings);
        let mut settings = tidy(settings)?;
        check_roots(&mut settings.roots, old.as_ref().map_or(&[], |old| &old.roots))?;
        if self.server_by_name(&settings.name).is_ok_and(|other| other.id != id) {
            return Err(Error::conflict(format!(
                "There already is a server named \"{}\".",
                settings.name
            )));
        }

        let (vault, old_secrets) = (Vault::of(&id), slots_in(&old));
        let sealing = Sealing::of_server(&mut settings);
        sealing.require_known(&old_secrets)?;
        let reaches_differently = sealing.found_any()
            || old.as_ref().is_none_or(|old| {
                (&old.transport, &old.env_file, &old.project)
                    != (&settings.transport, &settings.env_file, &settings.project)
            });
        sealing.store(&vault).await?;

        let server = Server { id: id.clone(), settings };
        let same_endpoint =
            |slot: &Arc<Slot>| slot.target().endpoint == endpoint_id(&server.settings);
        match old_slot {
            Some(slot) if slot.suits(&server.settings) => {
                self.store.commit(vec![Change::Server(server.clone().into())]).await?;
                slot.update(server.clone());
                if reaches_differently && !slot.readdress().await {
                    self.install(Slot::new(server.clone(), slot.saved(), slot.authorizer()));
                }
            }
            old_slot => {
                // A token goes only to the address that it was issued for.
                if old_slot.as_ref().is_some_and(|slot| !same_endpoint(slot)) {
                    self.sign_out(&id).await?;
                }
                let authorizer = old_slot
                    .filter(same_endpoint)
                    .map_or_else(|| self.new_authorizer(&id, false), |slot| slot.authorizer());
                let session = self.saved_session(&server).await?;
                self.store
                    .commit(vec![
                        Change::Server(server.clone().into()),
                        Change::Session(session.clone()),
                    ])
                    .await?;
                self.install(Slot::new(server.clone(), session, authorizer));
            }
        }
        self.renew_agent_sessions(&id, reaches_differently).await;
        self.drop_lapsed_rules().await;
        vault.remove_all(&old_secrets - &slots_in(&server.settings)).await;
        self.announce(&server, old.is_some_and(|old| old.roots != server.settings.roots));
        self.feed.server(&id).ok_or_else(removed)
    }

    fn announce(&self, server: &Server, roots_changed: bool) {
        self.feed.change_server(&server.id, |view| {
            view.wants_roots &= server.settings.roots.is_empty();
            view.missing_roots = missing_roots(&server.settings);
            view.settings = server.settings.clone();
        });
        self.tell_all(&server.id, &Happening::ServerChanged);
        if roots_changed {
            let slots = self.slot(&server.id).into_iter().chain(self.agent_slots_of(&server.id));
            slots.for_each(|slot| slot.roots_changed());
        }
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

    fn install(&self, slot: Arc<Slot>) {
        let Server { id, settings } = slot.server();
        let mut view = ServerView {
            id: id.clone(),
            endpoint: slot.target().endpoint,
            status: ServerStatus::Idle,
            sign_in: slot.authorizer().state(),
            wants_roots: false,
            missing_roots: missing_roots(&settings),
            settings,
            problems: Vec::new(),
            tools_revision: 0,
            log_revision: 0,
        };
        let replaced = self.slots.lock().insert(id.clone(), slot);
        replaced.inspect(|old| old.retire());
        self.feed.change_servers(|servers| {
            match servers.iter_mut().find(|server| server.id == id) {
                Some(old) => {
                    (view.tools_revision, view.log_revision) =
                        (old.tools_revision.wrapping_add(1), old.log_revision);
                    *old = view;
                }
                None => servers.push(view),
            }
        });
    }

    pub async fn remove_server(self: &Arc<Self>, id: &ServerId, force: bool) -> Result<()> {
        let _editing = self.editing_servers.lock().await;
        let slot = self.slot(id)?;
        let (settings, live) = (slot.server().settings, self.feed.live_runs_of(id));
        if !live.is_empty() && !force {
            let runs = if live.len() == 1 {
                "1 live run".to_owned()
            } else {
                format!("{} live runs", live.len())
            };
            return Err(Error::conflict(format!(
                "{} has {runs}, which would no longer be followed.",
                settings.name
            )));
        }
        for run in &live {
            match self.order(run, Order::StopWaiting).await {
                Err(error) if error.code != ErrorCode::Conflict => return Err(error),
                _ => {}
            }
        }
        self.sign_out(id).await?;
        self.store.commit(vec![Change::RemoveServer(id.clone())]).await?;
        slot.retire();
        self.slots.lock().remove(id);
        self.drop_agent_sessions(id);
        self.feed.change_servers(|servers| servers.retain(|server| server.id != *id));
        self.withdraw_unowned("The server was removed.", |it| it.server() == id);

        self.drop_lapsed_rules().await;
        self.remove_saved_calls(|saved| saved.server == *id).await?;
        let wanted = id.clone();
        let runs = self.store.browse(move |store| store.runs_with_secrets(&wanted)).await?;
        for run in runs {
            Vault::of(&run.id).remove_all(slots_in(&run.options.headers)).await;
        }
        Vault::of(id).remove_all(slots_in(&settings)).await;
        Ok(())
    }

    /// The saved roots that are still folders. The others are flagged.
    pub(super) fn saved_roots(&self, id: &ServerId) -> Vec<PathBuf> {
        let Some(server) = self.feed.server(id) else { return Vec::new() };
        let (present, missing): (Vec<_>, Vec<_>) =
            server.settings.roots.into_iter().partition(|root| root.is_dir());
        if missing != server.missing_roots {
            self.feed.change_server(id, |server| server.missing_roots = missing);
        }
        present
    }
}

/// A handle goes only to the endpoint that issued it, and in its own protocol.
pub(super) fn adapt_session(saved: SavedSession, settings: &ServerSettings) -> SavedSession {
    let endpoint = endpoint_id(settings);
    let rejoins = saved.endpoint == endpoint
        && !matches!(settings.protocol, ProtocolChoice::Modern | ProtocolChoice::Sse);
    SavedSession { endpoint, handle: saved.handle.filter(|_| rejoins), ..saved }
}

fn missing_roots(settings: &ServerSettings) -> Vec<PathBuf> {
    settings.roots.iter().filter(|root| !root.is_dir()).cloned().collect()
}

fn removed() -> Error {
    Error::not_found("The server has been removed.")
}
