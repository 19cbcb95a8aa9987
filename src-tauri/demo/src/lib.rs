//! The sample MCP server that `taskwatch demo-server` runs. Internal.
//!
//! It speaks revision 2026-07-28 with the tasks extension. Its tasks must outlive its process, so
//! it keeps nothing in memory: a task is a file, and its status follows from the times saved there.

mod input;
mod schema;
mod server;
mod tasks;
#[cfg(test)]
mod tests;
mod tools;

use std::io;
use std::path::PathBuf;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncRead, AsyncWrite};

use server::SampleServer;
use tasks::Store;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot keep tasks in {}", dir.display())]
    StateDir { dir: PathBuf, source: io::Error },
    #[error("the client did not open an MCP connection")]
    Connection(#[source] Box<ServerInitializeError>),
    #[error("the sample server stopped unexpectedly")]
    Stopped(#[from] tokio::task::JoinError),
}

/// Serves one client on stdin and stdout until stdin closes, keeping tasks in `state_dir`.
/// Several processes may share that folder.
pub async fn serve_stdio(state_dir: PathBuf) -> Result<(), Error> {
    serve(state_dir, tokio::io::stdin(), tokio::io::stdout()).await
}

async fn serve(
    state_dir: PathBuf,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result<(), Error> {
    let store =
        Store::open(&state_dir).map_err(|source| Error::StateDir { dir: state_dir, source })?;
    match SampleServer::new(store).serve((input, output)).await {
        Ok(running) => running.waiting().await.map(drop).map_err(Error::from),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(Error::Connection(Box::new(error))),
    }
}
