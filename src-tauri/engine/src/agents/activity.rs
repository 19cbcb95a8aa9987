//! What each agent is doing: its live sessions, and its last call.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::model::{AgentActivity, AgentKind, FolderSessions, Result, RunFilter};
use crate::sessions::Sessions;
use crate::store::Store;

/// The agents come in the order of their clients' names.
pub async fn activity(store: &Store, sessions: &Sessions) -> Result<Vec<AgentActivity>> {
    let mut clients = BTreeMap::<String, BTreeMap<PathBuf, Vec<String>>>::new();
    for slot in sessions.of_present_agents() {
        let Some(agent) = slot.agent() else { continue };
        let servers = clients.entry(agent.client).or_default().entry(agent.folder).or_default();
        servers.push(slot.server().settings.name);
        servers.sort();
    }
    let found = store.browse(move |store| {
        for client in store.clients()? {
            clients.entry(client).or_default();
        }
        let describe = |(client, folders): (String, BTreeMap<_, _>)| {
            let folders =
                folders.into_iter().map(|(folder, servers)| FolderSessions { folder, servers });
            let filter =
                RunFilter { client: Some(client.clone()), limit: Some(1), ..RunFilter::default() };
            let (agent, last_call) =
                (AgentKind::of_client(&client), store.summaries(&filter)?.pop());
            Ok(AgentActivity { client, agent, folders: folders.collect(), last_call })
        };
        clients.into_iter().map(describe).collect()
    });
    found.await
}
