//! Taskwatch's engine: MCP sessions, the rules of a run, and the store. It knows neither Tauri
//! nor a terminal.
//!
//! Internal. Programs use the command line; this API changes without notice.

mod agents;
mod catalog;
mod clock;
mod commands;
mod connect;
mod feed;
mod history;
mod inbox;
mod library;
mod lifecycle;
mod mcp;
pub mod model;
mod offers;
mod parts;
mod restarts;
mod runs;
mod servers;
mod sessions;
mod store;
#[cfg(test)]
mod tests;
mod workers;

use std::sync::Arc;

pub use clock::Clock;
pub use feed::Subscription;
use model::{Command, Error, Interest, Quit, Reply, Request, Result};
pub use parts::Config;
use parts::{Parts, System};
pub use store::Migration;

/// The one API that every front end calls.
#[derive(Clone)]
pub struct Engine(Arc<Parts>);

impl Engine {
    /// Locks the data folder, opens the store, and resumes every live run. Fails with
    /// [`model::ErrorCode::Conflict`] if another process has the folder.
    pub async fn start(config: Config) -> Result<Self> {
        Self::start_with_clock(config, Clock::system()).await
    }

    pub async fn start_with_clock(config: Config, clock: Clock) -> Result<Self> {
        mcp::raise_open_file_limit();
        let system = System { clock, ..System::real(config.keeper.clone()) };
        Self::start_on(config, system).await
    }

    async fn start_on(config: Config, system: System) -> Result<Self> {
        Ok(Self(Arc::new(Parts::start(config, system).await?)))
    }

    /// A command that has begun is carried through even if its caller goes away. Only an agent's
    /// request and a reading end with their caller, since they change nothing and may take long.
    pub async fn execute(&self, command: Command) -> Result<Reply> {
        if matches!(command, Command::AgentRequest { .. } | Command::ReadOffer { .. }) {
            return Box::pin(commands::execute(&self.0, command)).await;
        }
        let parts = self.0.clone();
        let executing =
            workers::spawn_boxed(async move { commands::execute(&parts, command).await });
        executing.await.map_err(|cause| Error::internal(&cause))?
    }

    /// Like [`Self::execute`], with the reply in its own type.
    pub async fn request<R: Request>(&self, request: R) -> Result<R::Reply> {
        R::read(self.execute(request.into()).await?)
    }

    pub fn subscribe(&self, interest: Interest) -> Subscription {
        self.0.feed.subscribe(interest)
    }

    /// Whether a shutdown now would stop or endanger work: a live run, or a task that was handed
    /// off and lives in one of our child processes.
    pub fn holds_work(&self) -> bool {
        self.0.sessions.holds_work() || self.0.workers.has_final_messages()
    }

    /// How many requests and run drivers are outstanding. Zero when nothing is going on.
    pub fn pending(&self) -> usize {
        self.0.sessions.open_requests() + self.0.runs.count_drivers()
    }

    /// Resolves once the data folder has been deleted or moved. Calls are refused from then on.
    pub async fn folder_gone(&self) {
        self.0.store.folder_gone().await;
    }

    /// Ends the stdio servers, but for those that `quit` keeps, and unlocks the folder. Cancels no
    /// task and deletes no session.
    /// Returns a sentence for each run whose latest step could not be saved, and is lost.
    pub async fn shutdown(&self, quit: Quit) -> Vec<String> {
        self.0.stop(quit).await
    }
}
