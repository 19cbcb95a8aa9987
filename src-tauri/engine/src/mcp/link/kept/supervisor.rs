//! Runs the connection to a keeper: writes to it, acknowledges its lines, and at the end either
//! leaves it running or waits until it has gone.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use taskwatch_keeper::Keepers;
use taskwatch_keeper::protocol::{Kind, Record};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufWriter};
use tokio::process::Child;
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::arrival::{Ledger, ProcessOwner};
use super::reader::{ReadMode, Reader};
use super::sender::KeeperLink;
use crate::mcp::link::inbound::InboundQueue;
use crate::model::{KeeperId, Quit, SessionId};

/// Lines that are handled within this share one acknowledgement.
const ACKNOWLEDGEMENT_DELAY: Duration = Duration::from_millis(500);
/// Longer than a keeper takes to end a server that resists.
const LONGEST_ENDING: Duration = Duration::from_secs(10);

/// All that a link to a keeper is run with, but for its stream.
pub struct Supervisor<'a> {
    pub session: &'a SessionId,
    pub keepers: &'a Keepers,
    pub owner: &'a Arc<dyn ProcessOwner>,
    pub inbound: InboundQueue,
    /// The link ends when this fires, and the server with it unless a quit keeps its work.
    pub closed: CancellationToken,
    /// Waits for the keeper to be gone.
    pub children: &'a TaskTracker,
}

pub struct KeeperProcess {
    pub id: KeeperId,
    /// `None` if an earlier host started it.
    pub child: Option<Child>,
    pub server_pid: Option<u32>,
}

impl Supervisor<'_> {
    pub fn start(
        self,
        keeper: KeeperProcess,
        stream: impl AsyncRead + AsyncWrite + Send + 'static,
        mode: ReadMode,
    ) -> Arc<KeeperLink> {
        let Self { session, keepers, owner, inbound, closed, children } = self;
        let ((records, writer), (outbox, due)) =
            (tokio::io::split(stream), mpsc::unbounded_channel());
        let kept = Arc::new(KeeperLink::new(
            Ledger::new(keeper.id, owner.clone()),
            outbox,
            closed.clone(),
        ));
        let reader =
            Reader::new(kept.clone(), inbound.clone(), mode, session.clone(), keeper.server_pid);
        let reading = async move { inbound.reading(pin!(reader.read(records))).await };
        let reading = AbortOnDropHandle::new(tokio::spawn(reading));
        let writing = AbortOnDropHandle::new(tokio::spawn(write(writer, due, owner.holds_work())));
        let (link, keepers, child) = (kept.clone(), keepers.clone(), keeper.child);
        children.spawn(async move {
            closed.run_until_cancelled(keep_acknowledging(&link)).await;
            let owner = link.ledger().owner();
            if owner.quitting() != Some(Quit::KeepWork) || !*owner.holds_work().borrow() {
                end(&link, reading, child).await;
                clear_away(&link, &keepers).await;
            }
            drop(writing);
        });
        kept
    }
}

/// A change in `holds_work` goes first, so that no call reaches a keeper that would end with the host.
async fn write(
    writer: impl AsyncWrite + Unpin,
    mut due: mpsc::UnboundedReceiver<Record>,
    mut holds_work: watch::Receiver<bool>,
) -> std::io::Result<()> {
    let mut writer = BufWriter::new(writer);
    holds_work.mark_changed();
    loop {
        let record = tokio::select! {
            biased;
            Ok(()) = holds_work.changed() => None,
            Some(record) = due.recv() => Some(record),
            else => return Ok(()),
        };
        if record.is_none() || holds_work.has_changed().unwrap_or(false) {
            let hold = Record::with_json(Kind::HOLD, &*holds_work.borrow_and_update());
            hold.write(&mut writer).await?;
        }
        if let Some(record) = record {
            record.write(&mut writer).await?;
        }
        if due.is_empty() {
            writer.flush().await?;
        }
    }
}

async fn keep_acknowledging(link: &KeeperLink) {
    let mut changes = link.ledger().changes();
    changes.mark_changed();
    while changes.changed().await.is_ok() {
        sleep(ACKNOWLEDGEMENT_DELAY).await;
        changes.mark_unchanged();
        if !link.acknowledge().await {
            changes.mark_changed();
        }
    }
}

async fn end(link: &KeeperLink, reading: AbortOnDropHandle<()>, child: Option<Child>) {
    // The keeper spools any reply or request that is left, and the next host would have to read it.
    link.ledger().give_up_answering();
    if link.ledger().owner().quitting().is_some() {
        link.acknowledge().await;
    }
    link.tell(Record::new(Kind::END, []));
    if timeout(LONGEST_ENDING, reading).await.is_err() {
        tracing::warn!(keeper = %link.keeper(), "a keeper did not end when it was told to");
    }
    if let Some(mut child) = child
        && let Err(cause) = child.kill().await
    {
        tracing::warn!(keeper = %link.keeper(), %cause, "could not wait for a keeper");
    }
}

/// Removes the keeper's spool once all of it is saved. A quit leaves that to the next host.
async fn clear_away(link: &KeeperLink, keepers: &Keepers) {
    let (ledger, id) = (link.ledger(), link.keeper());
    while keepers.has_folder(id.as_str()) {
        if ledger.owner().quitting().is_some() {
            return;
        }
        let is_handled = ledger.changes().borrow().are_all_handled();
        if is_handled && ledger.owner().save_all().await {
            keepers.remove(id.as_str());
            break;
        }
        sleep(ACKNOWLEDGEMENT_DELAY).await;
    }
    ledger.owner().forget(id);
}
