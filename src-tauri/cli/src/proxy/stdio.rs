//! rmcp's transport to the agent. rmcp's own drops a line that it cannot read, which leaves the
//! agent waiting for ever. This one answers it, and also tells when the agent has gone.

use std::io;
use std::sync::Arc;

use rmcp::model::{ClientRequest, ErrorCode, JsonRpcMessage, RequestId};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Serialize;
use serde_json::{Value, json};
use taskwatch_shared::frames::{FrameReader, Received};
use tokio::io::{AsyncWriteExt, Stdout, stdin, stdout};
use tokio::sync::{Mutex, mpsc};
use tokio_util::sync::CancellationToken;

use super::errors;
use crate::commands::note;

/// Reading runs ahead of rmcp, which takes no frame while it answers a probe.
const READ_AHEAD: usize = 8;

type Frame = RxJsonRpcMessage<RoleServer>;

pub struct Stdio {
    frames: mpsc::Receiver<Frame>,
    writer: Arc<Mutex<Writer>>,
    closed: CancellationToken,
}

struct Writer {
    stdout: Stdout,
    /// The agent's `server/discover`, while it has no reply.
    probe: Option<RequestId>,
    /// The agent has given up on its probe, and sent `initialize`. Codex would take a late reply to
    /// the probe for the reply to that, and drop the server.
    has_initialized: bool,
}

impl Stdio {
    pub fn open() -> Self {
        let writer = Writer { stdout: stdout(), probe: None, has_initialized: false };
        let ((sender, frames), writer) = (mpsc::channel(READ_AHEAD), Arc::new(Mutex::new(writer)));
        tokio::spawn(read(sender, writer.clone()));
        Self { frames, writer, closed: CancellationToken::new() }
    }

    /// The token is cancelled as soon as stdin closes. rmcp itself goes on for some seconds, in which
    /// a run would seem to have an agent waiting.
    pub fn closed(&self) -> CancellationToken {
        self.closed.clone()
    }

    /// Answers every request with `error`. If the proxy just exited, the agent could not say why.
    pub async fn refuse_all(mut self, error: ErrorData) {
        while let Some(frame) = self.receive().await {
            if let JsonRpcMessage::Request(request) = frame {
                self.send(JsonRpcMessage::error(error.clone(), Some(request.id))).await.ok();
            }
        }
    }
}

async fn read(frames: mpsc::Sender<Frame>, writer: Arc<Mutex<Writer>>) -> Option<()> {
    let mut reader = FrameReader::new(stdin());
    loop {
        for received in reader.next().await? {
            match typed(received) {
                Ok(frame) => {
                    if let JsonRpcMessage::Request(request) = &frame {
                        track_handshake(&writer, &request.request, &request.id).await;
                    }
                    frames.send(frame).await.ok()?;
                }
                Err(Some(refusal)) => writer.lock().await.write(&refusal).await.ok()?,
                Err(None) => note("taskwatch: The client sent a message that is not valid MCP."),
            }
        }
    }
}

async fn track_handshake(writer: &Mutex<Writer>, request: &ClientRequest, id: &RequestId) {
    match request {
        ClientRequest::DiscoverRequest(_) => {
            let mut writer = writer.lock().await;
            writer.probe = Some(id.clone()).filter(|_| !writer.has_initialized);
        }
        ClientRequest::InitializeRequest(_) => writer.lock().await.has_initialized = true,
        _ => {}
    }
}

/// Parses a frame. On failure it gives the error to reply with, unless no reply is expected.
fn typed(received: Received) -> Result<Frame, Option<Value>> {
    match received {
        Received::Unreadable { id: Value::Null, why } => {
            Err(Some(refusal(Value::Null, ErrorCode::PARSE_ERROR, &why)))
        }
        Received::Unreadable { id, why } => {
            Err(Some(refusal(id, ErrorCode::INVALID_REQUEST, &why)))
        }
        Received::Frame(frame) => {
            let id = frame.get("id").filter(|_| frame.get("method").is_some()).cloned();
            match (serde_json::from_value(frame), id) {
                (Ok(request @ JsonRpcMessage::Request(_)), _) | (Ok(request), None) => Ok(request),
                (_, id) => {
                    let why = "it is not a JSON-RPC request of MCP";
                    Err(id.map(|id| refusal(id, ErrorCode::INVALID_REQUEST, why)))
                }
            }
        }
    }
}

fn refusal(id: Value, code: ErrorCode, why: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": errors::unreadable(code, why) })
}

impl Writer {
    async fn write(&mut self, frame: &impl Serialize) -> io::Result<()> {
        let line = serde_json::to_string(frame)? + "\n";
        self.stdout.write_all(line.as_bytes()).await?;
        self.stdout.flush().await
    }

    async fn send(&mut self, frame: TxJsonRpcMessage<RoleServer>) -> io::Result<()> {
        let replies_to = match &frame {
            JsonRpcMessage::Response(reply) => Some(&reply.id),
            JsonRpcMessage::Error(reply) => reply.id.as_ref(),
            _ => None,
        };
        let ends_probe = self.probe.take_if(|probe| Some(&*probe) == replies_to).is_some();
        if ends_probe && self.has_initialized { Ok(()) } else { self.write(&frame).await }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        frame: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let writer = self.writer.clone();
        async move { writer.lock().await.send(frame).await }
    }

    async fn receive(&mut self) -> Option<Frame> {
        let frame = self.frames.recv().await;
        if frame.is_none() {
            self.closed.cancel();
        }
        frame
    }

    /// Each frame is flushed as it is written.
    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
