//! Serves one host at a time: sends it the backlog, and takes its lines and its word.

use std::io;
use std::sync::Arc;

use futures::FutureExt;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, BufWriter};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use crate::backlog::Backlog;
use crate::pipes::{self, ForServer};
use crate::protocol::{Hello, Kind, Record, VERSION};
use crate::spool::Spool;

pub struct Relay<'a> {
    backlog: &'a watch::Sender<Backlog>,
    hello: Hello,
    to_server: mpsc::UnboundedSender<ForServer>,
    log: mpsc::UnboundedReceiver<Record>,
    /// Fires once the server's processes have gone.
    server_gone: CancellationToken,
    /// Fires when a host or a signal tells the keeper to end.
    told_to_end: CancellationToken,
    /// As the latest host said. It stands until another says otherwise.
    holds_work: bool,
}

impl<'a> Relay<'a> {
    pub fn new(
        backlog: &'a watch::Sender<Backlog>,
        hello: Hello,
        to_server: mpsc::UnboundedSender<ForServer>,
        log: mpsc::UnboundedReceiver<Record>,
        server_gone: CancellationToken,
        told_to_end: CancellationToken,
    ) -> Self {
        let hello = Hello { version: VERSION, ..hello };
        Self { backlog, hello, to_server, log, server_gone, told_to_end, holds_work: false }
    }

    pub fn holds_work(&self) -> bool {
        self.holds_work
    }

    /// Returns once the host has gone and all that it sent is taken, or once the keeper has ended as
    /// it was told to.
    pub async fn serve(
        &mut self,
        host: impl AsyncRead + AsyncWrite + Unpin,
        mut spool: Option<&mut Spool>,
    ) {
        let Self { backlog, hello, to_server, log, server_gone, told_to_end, holds_work } = self;
        let ((reader, writer), (replies, due)) =
            (tokio::io::split(host), mpsc::unbounded_channel());
        let mut waiting = vec![Record::with_json(Kind::HELLO, hello).into()];
        hello.earlier_hosts += 1;
        backlog.send_modify(|backlog| waiting.extend(backlog.host_came()));
        waiting.push(Record::new(Kind::CAUGHT_UP, []).into());

        let taking = async {
            let mut reader = BufReader::new(reader);
            while let Some(record) = Record::read(&mut reader).await {
                let for_server = match record.kind {
                    Kind::LINE => take_line(record, backlog),
                    Kind::ASK_IF_READ => record,
                    other => {
                        match other {
                            Kind::ACKNOWLEDGE => {
                                acknowledge(&record, backlog, spool.as_deref_mut())
                            }
                            Kind::HOLD => *holds_work = record.json().unwrap_or(true),
                            Kind::END => told_to_end.cancel(),
                            _ => {}
                        }
                        continue;
                    }
                };
                // A server that has ended takes no more, and the host hears of that.
                to_server.send((for_server, replies.clone())).ok();
            }
        };
        let sending = async {
            let is_over = async { tokio::join!(told_to_end.cancelled(), server_gone.cancelled()) };
            if send(writer, waiting, backlog, due, log, is_over.map(drop)).await.is_err() {
                // What the host sent before it went is still to be read.
                backlog.send_modify(Backlog::host_left);
                std::future::pending().await
            }
        };
        tokio::select! {
            () = taking => {}
            () = sending => {}
        }
        backlog.send_modify(Backlog::host_left);
    }
}

/// Numbers the line's receipt and drops the request that it answers. Returns it without its label.
fn take_line(mut record: Record, backlog: &watch::Sender<Backlog>) -> Record {
    let length = memchr::memchr(b'\n', &record.body).map_or(0, |end| end + 1);
    let mut label: Vec<u8> = record.body.drain(..length).collect();
    label.pop();
    backlog.send_modify(|backlog| {
        backlog.answered(record.number);
        if !label.is_empty() {
            backlog.push(Record::new(Kind::RECEIPT, label));
        }
    });
    record
}

fn acknowledge(record: &Record, backlog: &watch::Sender<Backlog>, spool: Option<&mut Spool>) {
    let Some(mut except) = record.json::<Vec<u64>>() else { return };
    except.sort_unstable();
    backlog.send_modify(|backlog| backlog.acknowledge(record.number, &except));
    // A spool that holds too much is harmless, since a replayed line has no second effect.
    spool.map(|spool| spool.trim(|| backlog.borrow().records()).ok());
}

async fn send(
    writer: impl AsyncWrite + Unpin,
    mut batch: Vec<Arc<Record>>,
    backlog: &watch::Sender<Backlog>,
    mut replies: mpsc::UnboundedReceiver<Record>,
    log: &mut mpsc::UnboundedReceiver<Record>,
    is_over: impl Future<Output = ()>,
) -> io::Result<()> {
    let (mut writer, mut changes) =
        (BufWriter::with_capacity(64 << 10, writer), backlog.subscribe());
    let mut is_over = std::pin::pin!(is_over);
    loop {
        for record in std::mem::take(&mut batch) {
            record.write(&mut writer).await?;
        }
        writer.flush().await?;
        tokio::select! {
            biased;
            Some(reply) = replies.recv() => batch.push(reply.into()),
            Some(line) = log.recv() => batch.push(line.into()),
            _ = changes.wait_for(Backlog::has_unsent).map(drop) => {}
            () = &mut is_over => return Ok(()),
        }
        backlog.send_modify(|backlog| batch.extend(backlog.take_unsent()));
    }
}

/// A keeper's relay between two streams, for one host and with no process or spool. It lets tests
/// run a session on a paused clock.
pub async fn relay_in_memory(
    host: impl AsyncRead + AsyncWrite + Unpin,
    server: impl AsyncRead + AsyncWrite + Unpin,
) {
    let (backlog, (stdout, stdin)) = (watch::Sender::default(), tokio::io::split(server));
    let ((to_server, mut queue), (_, log)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    let (gone, told) = (CancellationToken::new(), CancellationToken::new());
    let mut relay =
        Relay::new(&backlog, Hello::default(), to_server, log, gone.clone(), told.clone());
    let running = async {
        tokio::select! {
            () = pipes::read_stdout(stdout, &backlog) => {}
            () = pipes::write_stdin(stdin, &mut queue, |_| false) => {}
            () = told.cancelled() => {}
        }
        backlog.send_modify(|backlog| backlog.end("The server exited.", true));
        gone.cancel();
    };
    tokio::join!(running, relay.serve(host, None).map(|()| told.cancel()));
}
