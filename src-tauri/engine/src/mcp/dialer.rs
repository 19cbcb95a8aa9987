//! Opens the link to a server.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use taskwatch_keeper::protocol::Launch;

use super::link::{Http, KeeperProcess, Link, ReadMode, Supervisor, given_up};
use super::oauth::Authorizer;
use crate::model::limits::LONGEST_KEPT;
use crate::model::{Address, Error, KeeperId, Secrets};

/// The one way in which a session starts a process or reaches the network.
pub trait Dialer: Send + Sync {
    /// An error means that nothing was started.
    fn dial<'a>(&'a self, dial: Dial<'a>) -> BoxFuture<'a, Result<Link, Error>>;
}

/// What a link is opened with.
pub struct Dial<'a> {
    pub address: &'a Address,
    pub secrets: &'a Secrets,
    pub authorizer: &'a Arc<Authorizer>,
    pub supervisor: Supervisor<'a>,
}

/// Starts keepers and makes HTTP requests.
pub struct SystemDialer {
    /// The program and arguments that run a keeper.
    pub keeper: (PathBuf, Vec<String>),
}

impl Dialer for SystemDialer {
    fn dial<'a>(&'a self, dial: Dial<'a>) -> BoxFuture<'a, Result<Link, Error>> {
        let Dial { address, secrets, authorizer, supervisor } = dial;
        match address.clone() {
            Address::Url { url, headers } => {
                let Supervisor { inbound, closed, .. } = supervisor;
                let http = Http::new(url, headers, authorizer.clone(), inbound, closed);
                std::future::ready(http.map(|http| Link::Http(Arc::new(http)))).boxed()
            }
            Address::Process { program, args, env, cwd } => {
                let launch = Launch {
                    program: program.into(),
                    args,
                    env,
                    cwd: cwd.map(Into::into),
                    secrets: secrets.values().cloned().collect(),
                    longest_alone: longest_alone(),
                };
                self.start(launch, supervisor).boxed()
            }
        }
    }
}

impl SystemDialer {
    /// If this is dropped halfway, the keeper finds itself with no host and no work, and ends.
    async fn start(&self, launch: Launch, supervisor: Supervisor<'_>) -> Result<Link, Error> {
        if supervisor.closed.is_cancelled() {
            return Err(given_up());
        }
        let (id, mut command) = (KeeperId::random(), tokio::process::Command::new(&self.keeper.0));
        command.args(&self.keeper.1);
        #[cfg(unix)]
        super::open_files::OpenFiles::get().restore_in(&mut command);
        let started = supervisor.keepers.start(command, id.as_str(), &launch).await;
        let (child, attached) = started.map_err(|cause| {
            let session = supervisor.session;
            tracing::info!(%session, %cause, "could not start a server's process");
            Error::unreachable(format!("Could not start {}: {cause}.", launch.program.display()))
        })?;
        let process = KeeperProcess { id, child: Some(child), server_pid: attached.hello.pid };
        Ok(Link::Kept(supervisor.start(process, attached.stream, ReadMode::default())))
    }
}

/// The variable is internal. Tests set it, so that they need not wait a day.
fn longest_alone() -> Duration {
    let seconds = std::env::var("TASKWATCH_KEPT_SECONDS").ok().and_then(|text| text.parse().ok());
    seconds.map_or(LONGEST_KEPT, Duration::from_secs)
}
