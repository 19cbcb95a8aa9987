//! Opens the link to a server.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::link::{self, Http, InboundQueue, Link};
use super::oauth::Authorizer;
use crate::model::{Address, Error, SessionId};

/// The one way in which a session starts a process or reaches the network.
pub trait Dialer: Send + Sync {
    /// An error means that nothing was started.
    fn dial(&self, dial: Dial<'_>) -> Result<Link, Error>;
}

/// What a link is opened with.
pub struct Dial<'a> {
    pub session: &'a SessionId,
    pub address: &'a Address,
    pub authorizer: &'a Arc<Authorizer>,
    /// Takes all that the server says.
    pub inbound: InboundQueue,
    /// The link ends, and its process with it, when this fires.
    pub closed: CancellationToken,
    /// Waits for the server's process to be gone.
    pub children: &'a TaskTracker,
}

/// Starts child processes and makes HTTP requests.
#[derive(Default)]
pub struct SystemDialer;

impl Dialer for SystemDialer {
    fn dial(&self, dial: Dial<'_>) -> Result<Link, Error> {
        let Dial { session, address, authorizer, inbound, closed, children } = dial;
        match address.clone() {
            Address::Url { url, headers } => {
                Http::new(url, headers, authorizer.clone(), inbound, closed)
                    .map(|http| Link::Http(Arc::new(http)))
            }
            Address::Process { program, args, env, cwd } => {
                let mut command = tokio::process::Command::new(program);
                command.args(args).envs(env);
                if let Some(cwd) = cwd {
                    command.current_dir(cwd);
                }
                link::spawn(session, command, inbound, closed, children)
                    .map(|pipe| Link::Pipe(Arc::new(pipe)))
            }
        }
    }
}
