//! Servers that live in memory and on tokio's clock, for tests of who starts and ends them.

use std::time::Duration;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio_util::sync::CancellationToken;

use super::dialer::{Dial, Dialer};
use super::link::{KeeperProcess, Link, ReadMode, Supervisor, given_up};
use crate::model::{Address, Error, KeeperId, SessionId};

/// How a server's start goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Startup {
    /// After this long it answers the handshake, of either era.
    Answers(Duration),
    /// After this long it exits without a word. Under `ProtocolChoice::Auto`, that leads to one
    /// more start.
    Exits(Duration),
    /// There is never a process.
    CannotStart,
}

type ChooseStartup = dyn FnMut(&SessionId, &Address) -> Startup + Send;

/// Every address, a URL included, gets a "process" with the one tool `work`, which never returns.
pub struct MemoryDialer {
    choose: Mutex<Box<ChooseStartup>>,
    processes: Mutex<Vec<MemoryProcess>>,
}

#[derive(Clone)]
pub struct MemoryProcess {
    pub session: SessionId,
    pub address: Address,
    closed: CancellationToken,
    exited: CancellationToken,
}

impl MemoryDialer {
    /// `choose` is asked once for each start.
    pub fn new(choose: impl FnMut(&SessionId, &Address) -> Startup + Send + 'static) -> Self {
        Self { choose: Mutex::new(Box::new(choose)), processes: Mutex::default() }
    }

    /// All that were ever started, oldest first.
    pub fn processes(&self) -> Vec<MemoryProcess> {
        self.processes.lock().clone()
    }
}

impl MemoryProcess {
    /// Whether its session has ended it, or it has exited.
    pub fn is_ended(&self) -> bool {
        self.closed.is_cancelled() || self.has_exited()
    }

    /// Whether it went by itself, through [`Self::exit`] or [`Startup::Exits`].
    pub fn has_exited(&self) -> bool {
        self.exited.is_cancelled()
    }

    pub fn exit(&self) {
        if !self.is_ended() {
            self.exited.cancel();
        }
    }

    async fn live(self, startup: Startup, stream: DuplexStream) {
        let life = async {
            match startup {
                Startup::Answers(delay) => {
                    tokio::time::sleep(delay).await;
                    serve(stream).await;
                }
                Startup::Exits(delay) => {
                    tokio::time::sleep(delay).await;
                    self.exit();
                }
                Startup::CannotStart => unreachable!("it has no process"),
            }
        };
        self.closed.run_until_cancelled(self.exited.run_until_cancelled(life)).await;
    }
}

impl Dialer for MemoryDialer {
    fn dial<'a>(&'a self, dial: Dial<'a>) -> BoxFuture<'a, Result<Link, Error>> {
        Box::pin(std::future::ready(self.start(dial.address, dial.supervisor)))
    }
}

impl MemoryDialer {
    fn start(&self, address: &Address, supervisor: Supervisor<'_>) -> Result<Link, Error> {
        let Supervisor { session, closed, children, .. } = &supervisor;
        if closed.is_cancelled() {
            return Err(given_up());
        }
        let startup = self.choose.lock()(session, address);
        if startup == Startup::CannotStart {
            return Err(Error::unreachable("Could not start the server."));
        }
        let process = MemoryProcess {
            session: (*session).clone(),
            address: address.clone(),
            closed: closed.clone(),
            exited: CancellationToken::new(),
        };
        self.processes.lock().push(process.clone());
        let (ours, theirs) = duplex(64 << 10);
        children.spawn(process.live(startup, theirs));
        Ok(link_in_memory(ours, supervisor))
    }
}

/// The real link and the real keeper's relay, with a stream in place of the server's pipes.
pub fn link_in_memory(server: DuplexStream, supervisor: Supervisor<'_>) -> Link {
    let (ours, theirs) = duplex(64 << 10);
    tokio::spawn(taskwatch_keeper::relay_in_memory(theirs, server));
    let keeper = KeeperProcess { id: KeeperId::random(), child: None, server_pid: None };
    Link::Kept(supervisor.start(keeper, ours, ReadMode::default()))
}

async fn serve(stream: DuplexStream) {
    let mut lines = BufReader::new(stream).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        let request: Value = serde_json::from_str(&line).unwrap();
        let result = match request["method"].as_str() {
            Some("server/discover") => json!({ "supportedVersions": ["2026-07-28"] }),
            Some("initialize") => json!({ "protocolVersion": "2025-11-25" }),
            Some("tools/list") => json!({ "tools": [{ "name": "work" }] }),
            Some("ping") => json!({}),
            _ => continue,
        };
        let reply = json!({ "jsonrpc": "2.0", "id": request["id"], "result": result });
        if lines.get_mut().write_all(format!("{reply}\n").as_bytes()).await.is_err() {
            return;
        }
    }
}
