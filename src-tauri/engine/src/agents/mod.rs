//! The agents behind proxies: their coming and going, their requests and their calls.

mod activity;
mod calls;

use derive_new::new;

use crate::feed::Feed;
use crate::lifecycle::{Happening, Order};
use crate::model::{
    Agent, Environment, Introduction, Json, Limits, Result, ServerId, SessionId, check_chosen_id,
    one_line,
};
use crate::runs::Runs;
use crate::servers::Folders;
use crate::sessions::{Need, Sessions};
pub use activity::activity;
pub use calls::{AgentCalls, may_be_collected};

const LONGEST_CLIENT_NAME: usize = 100;

#[derive(new)]
pub struct Agents {
    feed: Feed,
    sessions: Sessions,
    runs: Runs,
    folders: Folders,
    /// Held while an arrival is saved, so that the agent's leaving cannot overtake it.
    #[new(default)]
    arriving: tokio::sync::Mutex<()>,
}

impl Agents {
    pub async fn arrived(
        &self,
        id: SessionId,
        server: &ServerId,
        mut agent: Agent,
        environment: Environment,
    ) -> Result<()> {
        check_chosen_id(&id.0)?;
        agent.client = one_line(&agent.client, LONGEST_CLIENT_NAME);
        agent.roots.retain(|root| root.is_absolute());
        agent.roots = self.folders.sort(&agent.roots).await.0;
        let arriving = self.arriving.lock().await;
        let is_late = self.sessions.admit_agent(&id, server, agent, environment).await?;
        drop(arriving);
        if is_late {
            self.sessions.readdress(&[self.sessions.of_agent(&id)?]).await;
            self.runs.tell_all(server, &Happening::ServerChanged);
        }
        Ok(())
    }

    pub async fn left(&self, id: &SessionId) -> Result<()> {
        let arriving = self.arriving.lock().await;
        self.sessions.release_agent(id);
        drop(arriving);
        for run in self.feed.live_runs(|run| run.waiter().is_some_and(|it| it.session == *id)) {
            self.runs.order(&run, Order::AgentLeft(id.clone())).await?;
        }
        Ok(())
    }

    pub async fn introduce(&self, id: &SessionId) -> Result<Introduction> {
        let lease = self.sessions.lease_for_agent(id)?;
        let connection = lease.connect(None, Need::Now).await;
        Ok(connection.map_err(|fault| fault.error)?.introduction())
    }

    pub async fn relay(&self, id: &SessionId, method: &str, params: &Json) -> Result<Json> {
        let lease = self.sessions.lease_for_agent(id)?;
        let Limits { timeout, deadline } = lease.slot().server().settings.limits;
        let limit = timeout.into_iter().chain(deadline).min();
        let result = lease.request(|it| async move { it.relay(method, params, limit).await });
        result.await.map_err(|fault| fault.error)
    }
}
