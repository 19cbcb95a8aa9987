//! Tells the engine when an agent has gone. It may be killed with its proxy, so that is whenever
//! the connection that announced it ends.

use std::time::Duration;

use futures::StreamExt;
use taskwatch_api::{SessionId, command};
use taskwatch_engine::Engine;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::serve::Replies;

/// A server that is slow to end an agent's session holds up a quit no longer than this.
const LEAVING_LIMIT: Duration = Duration::from_secs(3);

/// All that are connected.
#[derive(Clone, Default)]
pub struct Agents {
    present: TaskTracker,
    disconnecting: CancellationToken,
}

impl Agents {
    /// A quit ends every agent's wait. Once that is saved, no held call can be approved with
    /// nobody to hear the result, and a call that is made again later joins its task.
    pub async fn disconnect(&self) {
        self.disconnecting.cancel();
        self.present.close();
        if timeout(LEAVING_LIMIT, self.present.wait()).await.is_err() {
            tracing::warn!("quitting before every agent's session has ended");
        }
    }
}

/// The agent behind one connection, if it has one.
pub struct ConnectedAgent<'host> {
    agents: Agents,
    session: Option<(SessionId, TaskTrackerToken)>,
    /// To the commands that its leaving must not overtake.
    pub replies: Replies<'host>,
}

impl ConnectedAgent<'_> {
    pub fn new(agents: Agents) -> Self {
        Self { agents, session: None, replies: Replies::new() }
    }

    pub fn arrive(&mut self, session: &SessionId) {
        self.session = Some((session.clone(), self.agents.present.token()));
    }

    /// Never ends for a connection that has no agent.
    pub fn must_disconnect(&self) -> impl Future<Output = ()> + use<> {
        let disconnecting = self.session.as_ref().map(|_| self.agents.disconnecting.clone());
        disconnecting.unwrap_or_default().cancelled_owned()
    }

    pub async fn leave(self, engine: &Engine) {
        let Some((session, _present)) = self.session else { return };
        self.replies.count().await;
        if let Err(error) = engine.request(command::AgentLeft { session }).await {
            tracing::warn!(%error, "cannot end an agent's session");
        }
    }
}
