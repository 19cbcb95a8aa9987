//! Adding, listing and removing policies, and trusting a tool that has changed.

use derive_new::new;

use super::Librarian;
use crate::clock::Clock;
use crate::feed::Feed;
use crate::lifecycle::Happening;
use crate::model::policy::{self, Decision};
use crate::model::{
    Conditions, Error, HeldCall, Permission, Policy, PolicyTrial, PolicyView, Result, ServerId,
    Timestamp, Tool, random_id,
};
use crate::runs::{Runs, call_facts};
use crate::store::{Change, Store, Trust, TrustedTool};

const MOST_TRIED_CALLS: u32 = 20;

#[derive(Clone, new)]
pub struct Policies {
    store: Store,
    feed: Feed,
    librarian: Librarian,
    runs: Runs,
    clock: Clock,
}

impl Policies {
    pub async fn list(&self) -> Result<Vec<PolicyView>> {
        let uses = self.store.read(|store| store.last_uses()).await?;
        let policies = self.librarian.library().policies.clone();
        let with_use = |policy: Policy| view(uses.get(&policy.id.0).copied(), policy);
        Ok(policies.into_iter().map(with_use).collect())
    }

    pub async fn add(
        &self,
        server: &ServerId,
        permission: Permission,
        conditions: Conditions,
    ) -> Result<PolicyView> {
        let new = self.draft(server, permission, conditions)?;
        let added = self.librarian.edit(|library| {
            let is_same = |it: &&Policy| {
                (&it.server, it.permission, &it.conditions) == (server, permission, &new.conditions)
            };
            library.policies.iter().find(is_same).cloned().unwrap_or_else(|| {
                library.policies.push(new.clone());
                new
            })
        });
        let added = added.await?;
        self.runs.tell_all(server, &Happening::PoliciesChanged);
        let uses = self.store.read(|store| store.last_uses()).await?;
        Ok(view(uses.get(&added.id.0).copied(), added))
    }

    pub async fn remove(&self, prefix: &str) -> Result<PolicyView> {
        let mut found = self.list().await?;
        found.retain(|it| it.policy.id.0.starts_with(prefix));
        let Some(view) = found.pop() else {
            return Err(Error::not_found(format!("There is no policy {prefix}.")));
        };
        // An empty prefix names no policy, even where there is only one.
        if !found.is_empty() || prefix.is_empty() {
            let message = format!("Several policies start with \"{prefix}\". Give more of the id.");
            return Err(Error::invalid(message));
        }
        self.librarian
            .edit(|library| library.policies.retain(|it| it.id != view.policy.id))
            .await?;
        self.runs.tell_all(&view.policy.server, &Happening::PoliciesChanged);
        Ok(view)
    }

    /// Counts the recent calls that a new policy would have allowed. The policies that ask or deny
    /// take part, since one of them may overrule it.
    pub async fn try_allowing(
        &self,
        server: &ServerId,
        (name, tool): (&str, Option<&Tool>),
        conditions: Conditions,
    ) -> Result<PolicyTrial> {
        let tried = self.draft(server, Permission::Allow, conditions)?;
        let mut in_force = self.runs.judge().in_force(server, name)?;
        in_force.policies.retain(|it| it.permission != Permission::Allow);
        in_force.policies.push(tried);
        let (server, name) = (server.clone(), name.to_owned());
        let recent = self.store.browse(move |it| it.agents_calls(&server, &name, MOST_TRIED_CALLS));
        let calls = recent.await?.iter().filter_map(|run| call_facts(run, tool)).collect();
        let decisions = in_force.decide_all(calls).await;
        let is_its_own = |it: &&Decision| it.permission == Permission::Allow && it.policy.is_some();
        let allowed = decisions.iter().filter(is_its_own).count();
        Ok(PolicyTrial { calls: decisions.len() as u32, allowed: allowed as u32 })
    }

    /// Trusts the tool of a call that the person has approved, on the terms that they saw.
    pub async fn trust(&self, server: &ServerId, held: &HeldCall) -> Result<()> {
        let tools = held.tool.iter().map(|tool| TrustedTool::new(tool, Trust::AsWell)).collect();
        let change = Change::TrustTools { server: server.clone(), tools };
        if held.tool_changes.is_empty() {
            self.store.defer(change);
            return Ok(());
        }
        self.store.commit(vec![change]).await?;
        self.runs.tell_all(server, &Happening::PoliciesChanged);
        Ok(())
    }

    fn draft(
        &self,
        server: &ServerId,
        permission: Permission,
        conditions: Conditions,
    ) -> Result<Policy> {
        policy::check(&conditions)?;
        self.feed.require_server(server)?;
        let (server, created_at) = (server.clone(), self.clock.wall());
        Ok(Policy { id: random_id(), server, permission, conditions, created_at })
    }
}

fn view(last_used_at: Option<Timestamp>, policy: Policy) -> PolicyView {
    PolicyView { text: policy.conditions.to_string(), policy, last_used_at }
}
