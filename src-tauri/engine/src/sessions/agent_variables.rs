//! The variables of a session's agent. They are never stored, so a new host has them only once
//! the agent's proxy has come back.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;

use crate::model::Environment;

/// How long a resumed run waits for its agent. A proxy that is still there returns at once.
const RETURN_WAIT: Duration = Duration::from_secs(3);

#[derive(Clone, Default)]
pub struct AgentVariables(watch::Sender<State>);

#[derive(Clone, Default)]
enum State {
    #[default]
    Awaited,
    /// The agent did not come back in time, and its session went on without them.
    Missed,
    Known(Arc<Environment>),
}

impl AgentVariables {
    /// Returns false if a session may have been opened without them.
    pub fn set(&self, environment: Environment) -> bool {
        !matches!(self.0.send_replace(State::Known(environment.into())), State::Missed)
    }

    /// `None` if the agent has not come back.
    pub async fn get(&self) -> Option<Arc<Environment>> {
        let mut states = self.0.subscribe();
        let has_come = states.wait_for(|state| !matches!(state, State::Awaited));
        drop(timeout(RETURN_WAIT, has_come).await);
        let mut known = None;
        self.0.send_modify(|state| match state {
            State::Known(environment) => known = Some(environment.clone()),
            _ => *state = State::Missed,
        });
        known
    }
}
