//! `taskwatch proxy`: an MCP server on stdio whose tool calls become runs. It is a client of the
//! host, with no rules of its own.

mod call;
mod edited;
mod environment;
mod errors;
#[cfg(test)]
mod frame_tests;
mod introduction;
mod lists;
mod progress;
mod roots;
mod server;
mod session;
mod shape;
mod stdio;

use std::io::{IsTerminal, stdin};
use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use taskwatch_api::Error;

use crate::commands::{Failure, Output, Status, note};
use introduction::Introduction;
use server::Untyped;
use session::Session;
use stdio::Stdio;

/// rmcp's own context. Whatever handles a request takes it as an argument, and does not keep it.
type RequestContext = rmcp::service::RequestContext<rmcp::RoleServer>;

/// Serves one agent until it closes stdin.
pub async fn serve(server: String) -> Status {
    // Even with `--json`, stdout is for frames alone.
    let report = |error: Error| Failure::from(error).report(Output { json: false });
    let stdio = Stdio::open();
    let session = match Session::open(server).await {
        Ok(session) => Arc::new(session),
        Err(error) => {
            let status = report(error.clone());
            if !stdin().is_terminal() {
                stdio.refuse_all(errors::passed_on(error)).await;
            }
            return status;
        }
    };
    if stdin().is_terminal() {
        note("This is an MCP server, for an agent to launch. Ctrl-D ends it.");
    }
    let introduction = Arc::new(Introduction::new(session.clone()));
    match Untyped::new(session.clone(), introduction.clone(), stdio.closed()).serve(stdio).await {
        Ok(running) => {
            tokio::spawn(lists::tell_legacy_client(session, introduction, running.peer().clone()));
            running.waiting().await.map_or_else(|it| report(Error::internal(&it)), |_| Status::Done)
        }
        Err(ServerInitializeError::ConnectionClosed(_)) => Status::Done,
        // Its cause has been given to both the agent and stderr.
        Err(ServerInitializeError::InitializeFailed(_)) => Status::Failed,
        Err(_) => report(Error::protocol("The client did not open an MCP connection.")),
    }
}
