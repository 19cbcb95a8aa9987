//! The folders that answer a request for roots without asking the person.

use std::path::PathBuf;

use super::Slot;
use crate::model::Answerer;

/// The server's saved roots that are still folders, or else those of the session's agent. The
/// saved ones that have gone are flagged.
pub async fn standing_roots(slot: &Slot) -> Option<(Vec<PathBuf>, Answerer)> {
    let services = &slot.services;
    // A slot that is retired no longer hears of edits, and the feed does.
    let server = services.feed.server(&slot.server_id())?;
    let (folders, by) = match slot.agent() {
        Some(agent) if server.settings.roots.is_empty() => (agent.roots, Answerer::AgentRoots),
        _ => {
            let (present, missing) = services.folders.sort(&server.settings.roots).await;
            if missing != server.missing_roots {
                services.feed.change_server(&server.id, |server| server.missing_roots = missing);
            }
            (present, Answerer::SavedRoots)
        }
    };
    (!folders.is_empty()).then_some((folders, by))
}
