//! Moves lines between the server's three pipes and the keeper.

use taskwatch_api::limits::LARGEST_FRAME;
use taskwatch_shared::frames::{is_cut, next_line, skip_long_line};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, watch};

use crate::backlog::Backlog;
use crate::protocol::{Kind, Record};

const LONGEST_STDERR_LINE: usize = 64 << 10;

/// A host's record that concerns the server's stdin, and the way back to that host.
pub type ForServer = (Record, mpsc::UnboundedSender<Record>);

pub async fn read_stdout(stdout: impl AsyncRead + Unpin, backlog: &watch::Sender<Backlog>) {
    let (mut reader, mut changes) =
        (BufReader::with_capacity(64 << 10, stdout), backlog.subscribe());
    while let Some(line) = next_line(&mut reader, LARGEST_FRAME).await {
        let record = match is_cut(&line) {
            false => Record::new(Kind::STDOUT, line),
            true => match skip_long_line(line, &mut reader).await {
                Some(stand_in) => Record::with_json(Kind::STDOUT, &stand_in),
                None => Record::new(Kind::TOO_LONG, []),
            },
        };
        push(record, backlog, &mut changes).await;
    }
}

pub async fn read_stderr(stderr: impl AsyncRead + Unpin, backlog: &watch::Sender<Backlog>) {
    let (mut reader, mut changes) = (BufReader::new(stderr), backlog.subscribe());
    while let Some(line) = next_line(&mut reader, LONGEST_STDERR_LINE).await {
        push(Record::new(Kind::STDERR, line), backlog, &mut changes).await;
    }
}

async fn push(
    record: Record,
    backlog: &watch::Sender<Backlog>,
    changes: &mut watch::Receiver<Backlog>,
) {
    backlog.send_modify(|backlog| backlog.push(record));
    // It fails only without a sender, and one is borrowed here.
    changes.wait_for(Backlog::has_room).await.ok();
}

/// Returns once the server no longer reads its input.
pub async fn write_stdin<W: AsyncWrite + Unpin>(
    mut stdin: W,
    queue: &mut mpsc::UnboundedReceiver<ForServer>,
    is_all_read: impl Fn(&W) -> bool,
) {
    while let Some((record, host)) = queue.recv().await {
        let reply = match record.kind {
            Kind::LINE if stdin.write_all(&record.body).await.is_err() => return,
            Kind::LINE if stdin.flush().await.is_err() => return,
            Kind::LINE => Kind::WRITTEN,
            _ if is_all_read(&stdin) => Kind::ALL_READ,
            _ => continue,
        };
        // The host that sent it may have gone.
        host.send(Record::new(reply, [])).ok();
    }
}
