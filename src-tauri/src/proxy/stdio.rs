//! rmcp's transport to the agent, which also tells when the agent has gone.

use std::io;

use rmcp::model::JsonRpcMessage;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use tokio::io::{Stdin, Stdout, stdin, stdout};
use tokio_util::sync::CancellationToken;

pub struct Stdio {
    frames: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    closed: CancellationToken,
}

impl Stdio {
    pub fn open() -> Self {
        Self { frames: AsyncRwTransport::new(stdin(), stdout()), closed: CancellationToken::new() }
    }

    /// rmcp itself goes on for some seconds, in which a run would seem to have an agent waiting.
    pub fn closed(&self) -> CancellationToken {
        self.closed.clone()
    }

    /// Of a server that only exits, an agent can say no more than that it did.
    pub async fn refuse_all(mut self, error: ErrorData) {
        while let Some(frame) = self.receive().await {
            if let JsonRpcMessage::Request(request) = frame {
                self.send(JsonRpcMessage::error(error.clone(), Some(request.id))).await.ok();
            }
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        frame: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.frames.send(frame)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let frame = self.frames.receive().await;
        if frame.is_none() {
            self.closed.cancel();
        }
        frame
    }

    async fn close(&mut self) -> io::Result<()> {
        self.frames.close().await
    }
}
