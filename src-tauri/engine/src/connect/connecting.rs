//! Plans the routing of an agent's entries through the proxy. All of this blocks.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::dialect::{self, claudes_rule};
use super::draft::Draft;
use super::file::AgentFile;
use super::plan::Plan;
use super::routes::{Route, Routing};
use super::settings::{Entry, Settings};
use crate::model::{
    AgentKind, EntryStatus, Error, Permission, PlannedEntry, ProxyLaunch, Result, ServerView,
};
use crate::servers::import::{Places, claude_project, proxied_server};

pub struct Connecting<'a> {
    pub settings: &'a Settings,
    pub saved: &'a [ServerView],
    pub calls: Option<Permission>,
    pub launch: &'a ProxyLaunch,
    pub data_dir: &'a Path,
}

impl Connecting<'_> {
    pub fn plan(&self, Routing { routes, new_servers }: Routing) -> Result<Plan> {
        self.require_plain_paths()?;
        let (settings, mut plan) = (self.settings, Plan::default());
        plan.new_servers = new_servers;
        plan.new_servers.iter_mut().for_each(|it| it.agents.calls = self.calls_of(&it.name));
        let mut draft = Draft::of(settings);
        let unguarded = self.unguarded_rules(&routes);
        for (entry, route) in settings.entries.iter().zip(&routes) {
            let planned = self.plan_entry(&mut plan, &mut draft, entry, route, &unguarded);
            plan.entries.push(planned);
        }
        draft.drop_orphaned_rules();
        plan.add_edits(settings, draft.edits()?);
        self.add_notes(&mut plan);
        Ok(plan)
    }

    fn plan_entry(
        &self,
        plan: &mut Plan,
        draft: &mut Draft<'_>,
        entry: &Entry,
        route: &Route,
        unguarded: &[String],
    ) -> PlannedEntry {
        let (agent, title) = (self.settings.files.agent, self.settings.files.agent.title());
        let mut notes = Vec::from_iter(route.reason_to_leave.clone());
        let mut status = EntryStatus::Left;
        notes.extend(route.server.as_ref().and_then(|server| origin_note(plan, entry, server)));
        if let Some((server, drafted)) = routed_server(route).zip(draft.entry(entry)) {
            let is_routed = entry.server() == Some(server) && !has_lost_program(entry);
            status = if is_routed { EntryStatus::Connected } else { EntryStatus::Routed };
            if !is_routed {
                dialect::route(
                    agent,
                    drafted,
                    self.launch,
                    server,
                    &entry.candidate.variable_names(),
                );
            }
            if dialect::raise_timeout(agent, drafted) {
                notes.push(format!("{title} waits up to a day for its calls."));
            }
            notes.extend(self.change_calls(plan, server));
        }
        let asks =
            routed_server(route).is_some_and(|server| self.calls_of(server) == Permission::Ask);
        let is_shared = unguarded.contains(&claudes_rule(&entry.name));
        if asks && is_shared {
            notes.push(format!("{title} keeps asking too, since another server has this name."));
        }
        if asks && !is_shared {
            if draft.switch_prompt_off(entry) {
                notes.push(format!("{title}'s own prompt is switched off, since Taskwatch asks."));
            }
        } else if draft.restore_prompt(entry) {
            notes.push(format!("{title} gets its own prompt back."));
        }
        PlannedEntry { name: entry.name.clone(), server: route.server.clone(), status, notes }
    }

    /// A server that refuses calls is never opened up by connecting an agent.
    fn calls_of(&self, server: &str) -> Permission {
        match self.find(server).map(|it| it.settings.agents.calls) {
            Some(Permission::Deny) => Permission::Deny,
            saved => self.calls.or(saved).unwrap_or_else(|| self.calls_before_removal(server)),
        }
    }

    /// An entry whose prompt is off shows that its server, which is gone, used to ask.
    fn calls_before_removal(&self, server: &str) -> Permission {
        let mut entries = self.settings.entries.iter();
        match entries.any(|it| it.server() == Some(server) && self.settings.is_prompt_off(it)) {
            true => Permission::Ask,
            false => Permission::Allow,
        }
    }

    fn change_calls(&self, plan: &mut Plan, server: &str) -> Option<String> {
        let (saved, calls) = (self.find(server)?, self.calls_of(server));
        if calls == Permission::Deny {
            return Some("Its server refuses the calls that no policy allows.".to_owned());
        }
        let (was, change) = (saved.settings.agents.calls, (saved.id.clone(), calls));
        if was != calls && !plan.calls.contains(&change) {
            plan.calls.push(change);
        }
        (was != calls).then(|| {
            format!("Its calls go from {} to {}, for every agent.", was.name(), calls.name())
        })
    }

    /// The rules that would also cover a server that Taskwatch does not ask about. That can happen
    /// because Claude Code's rules go by the name alone.
    fn unguarded_rules(&self, routes: &[Route]) -> Vec<String> {
        if self.settings.permissions.is_none() {
            return Vec::new();
        }
        let asks =
            |server: Option<&str>| server.is_some_and(|it| self.calls_of(it) == Permission::Ask);
        let entries = self.settings.entries.iter().zip(routes);
        let own =
            entries.filter(|(_, route)| !asks(routed_server(route))).map(|(it, _)| it.name.clone());
        let is_guarded = |entry: &Value| {
            let server = proxied_server(entry).and_then(|name| self.find(name));
            server.is_some_and(|it| it.settings.agents.calls != Permission::Allow)
        };
        let others = self.other_scopes().into_iter().filter(|(_, entry)| !is_guarded(entry));
        own.chain(others.map(|(name, _)| name)).map(|name| claudes_rule(&name)).collect()
    }

    /// Claude Code's entries in other files that can take the place of these.
    fn other_scopes(&self) -> Vec<(String, Value)> {
        // A file that cannot be read gives Claude Code no servers either.
        let read =
            |path: PathBuf| AgentFile::read(&path, self.data_dir).map(|it| it.current.value).ok();
        let lists: Vec<Value> = match &self.settings.files.project {
            Some(project) => {
                let users = Places::from_env().of_agent(AgentKind::ClaudeCode, None).servers;
                let users = users.into_iter().filter_map(read);
                users
                    .filter_map(|it| claude_project(&it, Some(project.as_path())).cloned())
                    .collect()
            }
            None => {
                let known = self
                    .settings
                    .lists
                    .iter()
                    .filter_map(|it| it.current.value["projects"].as_object());
                known
                    .flatten()
                    .filter_map(|(folder, _)| read(Path::new(folder).join(".mcp.json")))
                    .collect()
            }
        };
        lists.iter().filter_map(|list| list["mcpServers"].as_object().cloned()).flatten().collect()
    }

    fn add_notes(&self, plan: &mut Plan) {
        let (files, title) = (&self.settings.files, self.settings.files.agent.title());
        if plan.edits.is_empty() {
            return;
        }
        let can_switch =
            files.permissions.is_some() || dialect::prompt_switch(files.agent).is_some();
        if self.calls == Some(Permission::Ask) && !can_switch && files.agent != AgentKind::Opencode
        {
            plan.notes
                .push(format!("{title} has its own prompt too, which only it can switch off."));
        }
        if files.permissions.as_ref().is_some_and(|path| plan.edits_file(path)) {
            plan.notes.push(format!(
                "{title}'s permissions go by name. They also cover a later server of the same name, \
                 and may cover the old one in a session that is still running."
            ));
        }
        if files.project.is_some() {
            plan.notes.push(
                "The project's entries will work only on this machine. Do not commit them."
                    .to_owned(),
            );
        }
        plan.note_restart(self.settings);
    }

    fn require_plain_paths(&self) -> Result<()> {
        let agent = self.settings.files.agent;
        let mut paths = [&self.launch.command].into_iter().chain(&self.launch.home);
        match paths.find(|path| path.to_str().is_none_or(|it| dialect::would_expand(agent, it))) {
            Some(path) => Err(Error::invalid(format!(
                "{} would misread the path {}. Move it to a folder with a plain name.",
                agent.title(),
                path.display()
            ))),
            None => Ok(()),
        }
    }

    fn find(&self, name: &str) -> Option<&ServerView> {
        self.saved.iter().find(|server| server.settings.name == name)
    }
}

fn routed_server(route: &Route) -> Option<&str> {
    route.server.as_deref().filter(|_| route.reason_to_leave.is_none())
}

/// Where an entry's server comes from, unless the entry has it already.
fn origin_note(plan: &Plan, entry: &Entry, server: &str) -> Option<String> {
    let Some(new) = plan.new_servers.iter().find(|it| it.name == server) else {
        return (entry.server() != Some(server))
            .then(|| format!("It uses the saved server {server}."));
    };
    let mut note = format!("It is saved as the server {server}.");
    if entry.candidate.holds_secret() {
        note += " Its secrets go to the keyring.";
    }
    if let Some(timeout) = new.limits.timeout {
        note += &format!(" Its calls time out after {timeout} of silence.");
    }
    Some(note)
}

/// Whether the program is no longer where we wrote in the entry, as when Taskwatch has been moved.
fn has_lost_program(entry: &Entry) -> bool {
    let command = &entry.current["command"];
    let program = command.as_str().or(command[0].as_str());
    entry.was_routed_by_us() && program.is_some_and(|it| !Path::new(it).exists())
}
