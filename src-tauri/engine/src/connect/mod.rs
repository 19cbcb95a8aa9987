//! The only part that changes other programs' files: it routes an agent's servers through the proxy,
//! and undoes that.
//!
//! Invariants:
//! - Only what a preview showed is done.
//! - Wherever a change is cut short, no call is less guarded than before it or after it.

mod connecting;
mod dialect;
mod draft;
mod edit;
mod file;
mod plan;
mod routes;
mod settings;
mod undo;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use derive_new::new;
use taskwatch_shared::proxy_launch;

use crate::catalog::Catalog;
use crate::library::Librarian;
use crate::model::{
    AgentChange, AgentFiles, AgentKind, AgentPlan, AgentSetup, Environment, Error, Permission,
    Result, ServerId,
};
use crate::servers::Keyring;
use crate::servers::import::Places;
use crate::workers::blocking;
use connecting::Connecting;
use file::FileEdit;
use plan::Plan;
use settings::{Settings, setup};

#[derive(new)]
pub struct Connections {
    catalog: Catalog,
    librarian: Librarian,
    keyring: Keyring,
    data_dir: Arc<Path>,
    /// Held from planning a change until it is done.
    #[new(default)]
    changing: tokio::sync::Mutex<()>,
}

impl Connections {
    pub async fn setups(
        &self,
        project: Option<PathBuf>,
        environment: Option<Environment>,
    ) -> Result<Vec<AgentSetup>> {
        let places = blocking(move || Ok(Places::of(environment.as_ref()))).await?;
        let mut all = AgentKind::ALL.map(|agent| places.of_agent(agent, None)).to_vec();
        let in_project =
            |project| AgentKind::ALL.map(|agent| places.of_agent(agent, Some(project)));
        all.extend(project.as_deref().into_iter().flat_map(in_project));
        let others: Vec<_> = self.connected().into_iter().filter(|it| !all.contains(it)).collect();
        all.extend(others);
        let mut setups = self.read_setups(all).await?;
        // VS Code's general settings say nothing of whether it is used as an agent.
        setups.retain(|it| {
            let is_editor_alone = it.files.agent == AgentKind::Vscode && it.entries.is_empty();
            it.is_connected || (!it.found.is_empty() && (it.problem.is_some() || !is_editor_alone))
        });
        Ok(setups)
    }

    /// Fails unless one of the files exists, or they were connected and so there may be more to undo.
    pub async fn find_files(
        &self,
        agent: AgentKind,
        project: Option<PathBuf>,
        environment: Option<Environment>,
    ) -> Result<AgentFiles> {
        let connected = self.connected();
        blocking(move || {
            let files = Places::of(environment.as_ref()).of_agent(agent, project.as_deref());
            if connected.contains(&files) || files.servers.iter().any(|path| path.exists()) {
                return Ok(files);
            }
            let paths: Vec<_> =
                files.servers.iter().map(|path| path.display().to_string()).collect();
            Err(Error::not_found(match paths.is_empty() {
                true => format!("{} keeps no servers in a project.", agent.title()),
                false => format!("{} has no settings in {}.", agent.title(), paths.join(" or ")),
            }))
        })
        .await
    }

    pub async fn users_of(&self, server: &str) -> Result<Vec<AgentSetup>> {
        let mut setups = self.read_setups(self.connected()).await?;
        setups.retain_mut(|setup| {
            setup.entries.retain(|entry| entry.server.as_deref() == Some(server));
            !setup.entries.is_empty()
        });
        Ok(setups)
    }

    pub async fn preview(&self, files: &AgentFiles, change: AgentChange) -> Result<AgentPlan> {
        Ok(self.plan(files, change).await?.shown())
    }

    pub async fn apply(
        &self,
        files: AgentFiles,
        change: AgentChange,
        key: &str,
    ) -> Result<AgentPlan> {
        let _changing = self.changing.lock().await;
        let plan = self.plan(&files, change).await?;
        let shown = plan.shown();
        if shown.key != key {
            return Err(Error::conflict(format!(
                "{}'s settings or the saved servers have changed since the preview, so nothing was \
                 done. Look at it again.",
                files.agent.title()
            )));
        }
        let is_connected = change != AgentChange::Disconnect;
        if is_connected && !plan.edits.is_empty() && !self.connected().contains(&files) {
            self.librarian.edit(|library| library.connections.push(files.clone())).await?;
        }
        self.carry_out(plan).await?;
        if !is_connected {
            self.librarian.edit(|library| library.connections.retain(|it| *it != files)).await?;
            let settings = self.read(files).await?;
            blocking(move || settings.all_files().try_for_each(|file| file.forget())).await?;
        }
        Ok(shown)
    }

    pub async fn restore_prompts(&self, server: String) -> Result<()> {
        let _changing = self.changing.lock().await;
        let plan = self.with_prompts_restored(Plan::default(), vec![server], None).await?;
        self.carry_out(plan).await
    }

    async fn plan(&self, files: &AgentFiles, change: AgentChange) -> Result<Plan> {
        let settings = self.read(files.clone()).await?;
        let AgentChange::Connect { calls } = change else {
            return blocking(move || Plan::to_disconnect(&settings)).await;
        };
        let (saved, data_dir) = (self.catalog.all(), self.data_dir.clone());
        let routing = routes::find_routes(&settings, &saved, &self.keyring).await;
        let plan = blocking(move || {
            let launch = &proxy_launch(&data_dir)?;
            Connecting { settings: &settings, saved: &saved, calls, launch, data_dir: &data_dir }
                .plan(routing)
        });
        let plan = plan.await?;
        let saved = self.catalog.all().into_iter();
        let opened = saved.filter(|it| plan.calls.contains(&(it.id.clone(), Permission::Allow)));
        // A new server may get the name of one that was removed, which other agents still start.
        let new = plan.new_servers.iter().filter(|it| it.agents.calls == Permission::Allow);
        let opened =
            opened.map(|it| it.settings.name).chain(new.map(|it| it.name.clone())).collect();
        self.with_prompts_restored(plan, opened, Some(files)).await
    }

    /// Extends the plan so that each connected agent but `except` asks by itself again about calls
    /// to the servers.
    async fn with_prompts_restored(
        &self,
        mut plan: Plan,
        servers: Vec<String>,
        except: Option<&AgentFiles>,
    ) -> Result<Plan> {
        let mut others = self.connected();
        others.retain(|files| Some(files) != except && !servers.is_empty());
        let data_dir = self.data_dir.clone();
        blocking(move || {
            let servers: Vec<_> = servers.iter().map(String::as_str).collect();
            for files in others {
                let title = files.agent.title();
                match Settings::read(files, &data_dir) {
                    Ok(settings) => plan.restore_prompts(&settings, &servers)?,
                    // One agent's broken file must not keep the others from asking again.
                    Err(error) => plan.notes.push(format!("{title} is passed over. {error}")),
                }
            }
            Ok(plan)
        })
        .await
    }

    /// Taskwatch asks before an agent stops asking, and stops only once the agent asks again.
    async fn carry_out(&self, Plan { new_servers, calls, edits, .. }: Plan) -> Result<()> {
        for settings in new_servers {
            self.catalog.save(None, settings).await?;
        }
        let (opened, guarded) = calls.into_iter().partition(|it| it.1 == Permission::Allow);
        self.set_calls(guarded).await?;
        blocking(move || {
            edits.iter().try_for_each(FileEdit::require_unchanged)?;
            edits.iter().try_for_each(FileEdit::write)
        })
        .await?;
        self.set_calls(opened).await
    }

    async fn set_calls(&self, changes: Vec<(ServerId, Permission)>) -> Result<()> {
        for (server, calls) in changes {
            let changed = self.catalog.change(&server, |mut settings| {
                settings.agents.calls = calls;
                Ok(settings)
            });
            changed.await?;
        }
        Ok(())
    }

    fn connected(&self) -> Vec<AgentFiles> {
        self.librarian.library().connections.clone()
    }

    async fn read(&self, files: AgentFiles) -> Result<Settings> {
        let data_dir = self.data_dir.clone();
        blocking(move || Settings::read(files, &data_dir)).await
    }

    async fn read_setups(&self, all: Vec<AgentFiles>) -> Result<Vec<AgentSetup>> {
        let data_dir = self.data_dir.clone();
        blocking(move || Ok(all.into_iter().map(|files| setup(files, &data_dir)).collect())).await
    }
}
