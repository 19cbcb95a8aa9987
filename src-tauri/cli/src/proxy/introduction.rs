//! Learns what the server offers, to greet the agent with. An agent drops a server that keeps it
//! waiting, so one that is slow or down is stood in for until it comes up.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rmcp::model::ServerConfig;
use taskwatch_api::{Error, ErrorCode, ListKind, Result, command};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout_at};

use super::session::Session;
use super::shape;
use crate::commands::note;

/// Agents allow 30 seconds or more for the start and the first list together.
const START_WAIT: Duration = Duration::from_secs(20);
/// The wait for a server that is down is shorter, since it may stay down and it delays the agent.
const OUTAGE_WAIT: Duration = Duration::from_secs(5);
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub struct Introduction {
    session: Arc<Session>,
    server: watch::Sender<Server>,
    /// What the agent was told, which cannot change.
    offer: OnceLock<Offer>,
}

struct Offer {
    config: ServerConfig,
    is_stand_in: bool,
}

#[derive(Clone)]
enum Server {
    Untried,
    Connecting {
        since: Instant,
        is_down: bool,
    },
    Up(Arc<ServerConfig>),
    /// Trying again would not help.
    Unusable(Error),
}

impl Introduction {
    pub fn new(session: Arc<Session>) -> Self {
        Self { session, server: watch::Sender::new(Server::Untried), offer: OnceLock::new() }
    }

    /// Connects to the server, and returns once there is something to offer.
    pub async fn prepare(&self) -> Result<()> {
        if self.offer.get().is_some() {
            return Ok(());
        }
        let mut server = self.server.subscribe();
        if matches!(*server.borrow(), Server::Untried | Server::Unusable(_)) {
            self.server.send_replace(Server::Connecting { since: Instant::now(), is_down: false });
            tokio::spawn(connect_with_retries(self.session.clone(), self.server.clone()));
        }
        let offer = loop {
            let state = server.borrow_and_update().clone();
            let limit = match state {
                Server::Up(config) => {
                    break Offer { config: (*config).clone(), is_stand_in: false };
                }
                Server::Unusable(error) => return Err(error),
                Server::Connecting { since, is_down: true } => since + OUTAGE_WAIT,
                Server::Connecting { since, .. } => since + START_WAIT,
                Server::Untried => Instant::now(),
            };
            if timeout_at(limit, server.changed()).await.is_err() {
                break Offer {
                    config: shape::stand_in(&self.session.server_name),
                    is_stand_in: true,
                };
            }
        };
        self.offer.get_or_init(|| offer);
        Ok(())
    }

    /// The offer is empty until [`Self::prepare`] has succeeded.
    pub fn offer(&self) -> ServerConfig {
        self.offer.get().map(|offer| offer.config.clone()).unwrap_or_default()
    }

    pub fn is_connecting(&self) -> bool {
        matches!(*self.server.borrow(), Server::Connecting { .. })
    }

    /// A stand-in offers every list, and the server may turn out to have fewer.
    pub fn lacks(&self, list: ListKind) -> bool {
        matches!(&*self.server.borrow(), Server::Up(config) if !shape::offers(config, list))
    }

    /// Ends once the server that was stood in for has come up or failed, and never otherwise.
    pub async fn stand_in_ended(&self) {
        if !self.offer.get().is_some_and(|offer| offer.is_stand_in) {
            return std::future::pending().await;
        }
        let has_ended = |server: &Server| !matches!(server, Server::Connecting { .. });
        drop(self.server.subscribe().wait_for(has_ended).await);
    }
}

async fn connect_with_retries(session: Arc<Session>, server: watch::Sender<Server>) {
    let (since, mut pause) = (Instant::now(), SHORTEST_PAUSE);
    let outcome = loop {
        let said = session
            .client
            .execute(command::AgentIntroduction { session: session.id.clone() })
            .await;
        let error = match said {
            Ok(said) => break Server::Up(shape::offer(&session.server_name, said).into()),
            Err(error) => Error::from(error),
        };
        let message = format!("Taskwatch cannot use {}. {}", session.server_name, error.message);
        // A command that fails to start would only fail again.
        let is_outage = session.is_http && error.code == ErrorCode::Unreachable;
        if !is_outage || pause == SHORTEST_PAUSE {
            note(&format!("taskwatch: {message}"));
        }
        if !is_outage {
            // The server's code is dropped, or it would read as a verdict on the agent's request.
            break Server::Unusable(Error { message, rpc_code: None, ..error });
        }
        server.send_replace(Server::Connecting { since, is_down: true });
        sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 3 / 2);
    };
    server.send_replace(outcome);
}
