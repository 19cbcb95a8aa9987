//! Gathers what the policies need to know of an agent's call, and asks them.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use derive_new::new;
use soft_canonicalize::soft_canonicalize;

use crate::feed::Feed;
use crate::model::policy::{CallFacts, Decision, Resolve, Ruling, decide, mention, names_tool};
use crate::model::{
    AgentKind, ArgumentTest, DiffLine, Error, Fault, HeldCall, Permission, Policy, Result, Run,
    ServerId, Tool, ToolTerms, diff_lines, is_allowed_in_advance,
};
use crate::store::Store;
use crate::workers::detached_within;

/// A path that takes longer to follow, as on a mount that hangs, cannot be judged.
const LONGEST_LOOK: Duration = Duration::from_secs(3);

#[derive(Clone, new)]
pub struct Judge {
    store: Store,
    feed: Feed,
}

/// The policies of one server that could match one tool, and the server's own setting.
#[derive(Clone)]
pub struct PoliciesInForce {
    pub policies: Vec<Policy>,
    default: Permission,
}

impl Judge {
    pub fn in_force(&self, server: &ServerId, tool: &str) -> Result<PoliciesInForce> {
        let view = self.feed.require_server(server)?;
        let library = self.feed.library();
        let policies = library.policies.iter();
        let policies = policies.filter(|it| it.server == *server && names_tool(it, tool));
        Ok(PoliciesInForce {
            policies: policies.cloned().collect(),
            default: view.settings.agents.calls,
        })
    }

    /// Most calls have no policy and are allowed, and those go out with no delay.
    pub fn has_a_say_in(&self, run: &Run) -> bool {
        let Some((call, _)) = run.call.as_ref().zip(run.origin.as_ref()) else { return false };
        let in_force = self.in_force(&run.target.server, &call.tool);
        !in_force.is_ok_and(|it| it.policies.is_empty() && it.default == Permission::Allow)
    }

    /// `find_tool` reaches the server, so it is awaited only if the ruling depends on it.
    pub async fn rule_on(
        &self,
        run: &Run,
        find_tool: impl Future<Output = Result<Option<Tool>, Fault>>,
    ) -> Result<Ruling, Fault> {
        let (server, name) = (&run.target.server, run.call.as_ref().map_or("", |it| &it.tool));
        let in_force = self.in_force(server, name).map_err(Fault::unsent)?;
        let mut find_tool = Some(find_tool);
        let needs_hint = in_force.policies.iter().any(|it| it.conditions.read_only);
        let mut tool = match find_tool.take_if(|_| needs_hint) {
            Some(finding) => finding.await?,
            None => None,
        };
        let facts = call_facts(run, tool.as_ref()).into_iter().collect();
        let Some(decision) = in_force.decide_all(facts).await.pop() else {
            return Err(Fault::unsent(Error::internal(&"the run is no agent's call")));
        };
        match (decision.permission, &decision.policy) {
            (Permission::Deny, _) => return Ok(Ruling::Deny(decision.policy)),
            (Permission::Allow, None) => return Ok(Ruling::Allow(None)),
            _ => {}
        }
        if let Some(finding) = find_tool {
            // The person can decide while the server is away, and it may be back by then.
            let needs_no_tool = run.held_call.is_none()
                && !is_allowed_in_advance(&self.feed.library(), server, name);
            tool =
                finding.await.or_else(|fault| if needs_no_tool { Ok(None) } else { Err(fault) })?;
        }
        let tool_changes = self.changes(server, tool.as_ref()).await.map_err(Fault::unsent)?;
        if decision.permission == Permission::Allow && tool_changes.is_empty() {
            return Ok(Ruling::Allow(decision.policy));
        }
        let reason = reason_to_hold(&decision, !tool_changes.is_empty());
        let asker = decision.policy.filter(|_| decision.permission == Permission::Ask);
        let agent = run.origin.as_ref().and_then(|origin| AgentKind::of_client(&origin.client));
        Ok(Ruling::Ask(asker, Arc::new(HeldCall { agent, tool, reason, tool_changes })))
    }

    async fn changes(&self, server: &ServerId, tool: Option<&Tool>) -> Result<Vec<DiffLine>> {
        let library = self.feed.library();
        let Some(tool) = tool.filter(|it| is_allowed_in_advance(&library, server, &it.name)) else {
            return Ok(Vec::new());
        };
        let (server, name, terms) = (server.clone(), tool.name.clone(), ToolTerms::of(tool));
        let trusted = self.store.read(move |store| store.trusted_terms(&server, &name)).await?;
        let latest = trusted.last().filter(|_| !trusted.contains(&terms));
        Ok(latest.map_or_else(Vec::new, |latest| diff_lines(&latest.readable(), &terms.readable())))
    }
}

impl PoliciesInForce {
    /// A decision for each call, in their order.
    pub async fn decide_all(self, calls: Vec<CallFacts>) -> Vec<Decision> {
        let needs_disk = self.policies.iter().map(|policy| &policy.conditions).any(|conditions| {
            let mut tests = conditions.arguments.iter().map(|argument| argument.test);
            conditions.folder.is_some() || tests.any(|test| test == ArgumentTest::Under)
        });
        let decide_all = Arc::new(move |resolve: Resolve<'_>| {
            calls.iter().map(|call| decide(&self.policies, self.default, call, resolve)).collect()
        });
        if needs_disk {
            let on_thread = decide_all.clone();
            let deciding = detached_within(LONGEST_LOOK, move || on_thread(&possible_targets));
            if let Some(decisions) = deciding.await {
                return decisions;
            }
        }
        decide_all(&|_| Vec::new())
    }
}

/// `None` unless an agent made the call.
pub fn call_facts(run: &Run, tool: Option<&Tool>) -> Option<CallFacts> {
    let (call, origin) = run.call.as_ref().zip(run.origin.as_ref())?;
    Some(CallFacts {
        tool: call.tool.clone(),
        arguments: call.arguments.value(),
        is_read_only: tool.is_some_and(|tool| tool.read_only),
        client: origin.client.clone(),
        folder: origin.folder.clone().into(),
    })
}

fn reason_to_hold(decision: &Decision, has_changed: bool) -> Option<String> {
    let policy = decision.policy.as_ref().filter(|_| decision.permission == Permission::Ask);
    match policy.map(mention) {
        Some(policy) if decision.is_in_doubt => {
            Some(format!("Held because {policy} cannot judge this call."))
        }
        Some(policy) => Some(format!("Held by {policy}.")),
        None => {
            has_changed.then(|| "Held because the tool has changed since it was allowed.".into())
        }
    }
}

/// The system follows a link before a `..` that comes after it, and many servers drop both first.
fn possible_targets(path: &Path) -> Vec<PathBuf> {
    let read = |follows_links_first: bool| {
        let mut place = PathBuf::new();
        for part in path.components() {
            if part != Component::ParentDir {
                place.push(part);
                continue;
            }
            if follows_links_first {
                place = soft_canonicalize(place)?;
            }
            place.pop();
        }
        soft_canonicalize(place)
    };
    [true, false].into_iter().map(read).collect::<Result<_, _>>().unwrap_or_default()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_path_leads_through_the_links_that_exist_whether_or_not_their_targets_do() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path: &str| folder.path().canonicalize().unwrap().join(path);
        std::fs::create_dir_all(at("outside/deep")).unwrap();
        std::fs::create_dir(at("inside")).unwrap();
        symlink("../outside/deep", at("inside/link")).unwrap();
        symlink("../outside/new", at("inside/dangling")).unwrap();
        symlink("loop", at("inside/loop")).unwrap();

        for (path, expected) in [
            ("inside/new/../../outside/x", ["outside/x"; 2]),
            ("inside/link/new", ["outside/deep/new"; 2]),
            ("inside/new/../link/x", ["outside/deep/x"; 2]),
            ("inside/dangling", ["outside/new"; 2]),
            ("inside/new/../link/../x", ["outside/x", "inside/x"]),
            ("inside/link/../x", ["outside/x", "inside/x"]),
        ] {
            assert_eq!(possible_targets(&at(path)), expected.map(at), "{path}");
        }
        assert_eq!(possible_targets(&at("inside/loop/x")), [] as [PathBuf; 0]);
        assert_eq!(possible_targets(&at("inside/a\0b")), [] as [PathBuf; 0]);
    }
}
