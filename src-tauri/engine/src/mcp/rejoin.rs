//! Takes up a stdio session that an earlier host left to its keeper, with no second handshake.

use std::sync::Arc;

use taskwatch_keeper::{Found, Keepers};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::connection::OpenLink;
use super::facts::SessionFacts;
use super::greeting::Greeting;
use super::link::{InboundQueue, KeeperProcess, Link, ProcessOwner, ReadMode, Supervisor};
use super::session::{Session, SessionListener};
use crate::model::{KeptRun, SavedKeeper, Secrets};

pub struct Rejoin<'a> {
    pub saved: &'a SavedKeeper,
    pub runs: Vec<KeptRun>,
    pub keeps_tasks: bool,
    pub listener: Arc<dyn SessionListener>,
    pub keepers: &'a Keepers,
    pub owner: &'a Arc<dyn ProcessOwner>,
    /// Closes the session when it fires.
    pub shutdown: &'a CancellationToken,
    pub children: &'a TaskTracker,
}

/// Returns once the listener has heard all that the server said meanwhile. `None` if the server has
/// gone. A running keeper knows the secrets to mask, so `secrets` is awaited only for a spool.
pub async fn rejoin(
    rejoin: Rejoin<'_>,
    secrets: impl Future<Output = Option<Secrets>>,
) -> Option<Arc<Session>> {
    let Rejoin { saved, runs, keeps_tasks, listener, keepers, owner, shutdown, children } = rejoin;
    let (id, session) = (&saved.id, &saved.session);
    let ((queue, inbound), closed) = (InboundQueue::new(), shutdown.child_token());
    let (marker, caught_up) = oneshot::channel();
    let mode = ReadMode { caught_up: Some(marker), only_replies: false };
    let process = KeeperProcess { id: id.clone(), child: None, server_pid: None };
    let supervisor = Supervisor {
        session,
        keepers,
        owner,
        inbound: queue.clone(),
        closed: closed.clone(),
        children,
    };
    let (link, secrets, rejoined) = match keepers.find(id.as_str()).await {
        Ok(Found::Running(attached)) => {
            let hello = attached.hello;
            tracing::info!(%session, keeper = %id, pid = hello.pid, hello.version, "rejoined");
            let process = KeeperProcess { server_pid: hello.pid, ..process };
            let link = supervisor.start(process, attached.stream, mode);
            (link, hello.secrets.into_iter().collect(), hello.earlier_hosts)
        }
        Ok(Found::Spool(spool)) => {
            tracing::info!(%session, keeper = %id, "reading what a keeper has left");
            let secrets = secrets.await;
            let mode = ReadMode { only_replies: secrets.is_none(), ..mode };
            let stream = tokio::io::join(spool, tokio::io::sink());
            (supervisor.start(process, stream, mode), secrets.unwrap_or_default(), 1)
        }
        found => {
            tracing::info!(%session, keeper = %id, is_silent = found.is_err(), "a keeper is lost");
            let (keepers, owner, id) = (keepers.clone(), owner.clone(), id.clone());
            children.spawn(async move {
                keepers.end(id.as_str()).await;
                keepers.remove(id.as_str());
                owner.forget(&id);
            });
            return None;
        }
    };
    let link = Link::Kept(link);
    let facts = SessionFacts::new(session.clone(), link.clone(), keeps_tasks, rejoined);
    facts.set_greeting(Greeting::saved(saved.is_modern, saved.greeting.value()));
    let link = OpenLink { link, inbound: queue, closed };
    let session = Session::open(facts, link, inbound, secrets, listener, runs);
    session.handshake().resume();
    // The marker is dropped and never sent on, so the error is the signal.
    caught_up.await.ok();
    session.is_open().then_some(session)
}
