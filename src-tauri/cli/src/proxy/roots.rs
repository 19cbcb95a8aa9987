//! Learns the roots of an agent that declares them, in the way of its era.
#![expect(deprecated, reason = "agents and servers still use roots")]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::{Peer, RoleServer};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::timeout;
use url::Url;

use super::RequestContext;
use super::session::Session;
use super::shape::Era;
use crate::commands::note;

/// An agent that declares roots and never lists them holds up its first request this long.
const REPLY_LIMIT: Duration = Duration::from_secs(10);
const KEY: &str = "taskwatch-roots";

#[derive(Default)]
pub struct Roots {
    /// The lock is held while the agent is asked, so that its next request waits for the roots.
    is_known: Mutex<bool>,
}

impl Roots {
    pub async fn ask_legacy_once(&self, session: &Session, peer: &Peer<RoleServer>) {
        let mut is_known = self.is_known.lock().await;
        if !*is_known {
            *is_known = ask_legacy(session, peer).await;
        }
    }

    pub async fn ask_legacy_again(&self, session: &Session, peer: &Peer<RoleServer>) {
        let mut is_known = self.is_known.lock().await;
        *is_known = ask_legacy(session, peer).await;
    }

    /// A modern agent can only be asked in reply to a request, which it then repeats with the
    /// answer. Gives that reply, if it is due.
    pub async fn ask_modern(
        &self,
        session: &Session,
        params: &Value,
        context: &RequestContext,
    ) -> Option<Value> {
        let declares_roots = context.client_capabilities().is_some_and(|it| it.roots.is_some());
        let mut is_known = self.is_known.lock().await;
        if *is_known || !declares_roots || Era::of(context) != Era::Modern {
            return None;
        }
        if params["requestState"] != KEY {
            return Some(json!({
                "resultType": "input_required",
                "inputRequests": { KEY: { "method": "roots/list" } },
                "requestState": KEY,
            }));
        }
        share(session, &params["inputResponses"][KEY]).await;
        *is_known = true;
        None
    }
}

/// Returns `false` without asking if the agent is modern or declares no roots.
async fn ask_legacy(session: &Session, peer: &Peer<RoleServer>) -> bool {
    if peer.peer_info().is_none_or(|agent| agent.capabilities.roots.is_none()) {
        return false;
    }
    match timeout(REPLY_LIMIT, peer.list_roots()).await {
        Ok(Ok(listed)) => share(session, &json!(listed)).await,
        _ => note("taskwatch: The client declares roots, but did not list them."),
    }
    true
}

async fn share(session: &Session, listed: &Value) {
    // If there is no host, the next one is told, and the agent's request fails by itself.
    session.set_roots(folders(listed)).await.ok();
}

/// Those roots in a reply to `roots/list` that are folders on this machine.
fn folders(listed: &Value) -> Vec<PathBuf> {
    let folder = |root: &Value| {
        let url = Url::parse(root["uri"].as_str()?).ok().filter(|url| url.scheme() == "file")?;
        url.to_file_path().ok().filter(|path| path.to_str().is_some())
    };
    listed["roots"].as_array().into_iter().flatten().filter_map(folder).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use proptest::prelude::*;
    use taskwatch_testkit::{any_json, seeded, soup};

    use super::*;

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_root_comes_back_as_its_folder_and_nothing_else_does(
            name in soup(&[" ", "%", "%20", "#", "?", "\\", ":", "é", "a", "\n"]),
            other in any_json(&["uri", "file", "a"]),
        ) {
            let folder = PathBuf::from(format!("/a{}z", name.replace('/', "")));
            let uri = Url::from_file_path(&folder).unwrap();
            let uris = ["https://localhost", "file://elsewhere", "file://"]
                .map(|start| json!({ "uri": format!("{start}{}", uri.path()) }));
            let listed = json!({ "roots": [other, { "uri": other }, uris[0], uris[1], uris[2]] });
            prop_assert_eq!(folders(&listed), [folder]);
        }
    }
}
