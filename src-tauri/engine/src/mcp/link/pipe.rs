//! Frames as lines on a pair of byte streams.

use std::pin::pin;
use std::sync::Arc;

use taskwatch_shared::frames::{is_cut, next_line, skip_long_line, split_line};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::inbound::{Inbound, InboundQueue};
use super::outgoing::{Outgoing, given_up};
use super::progress_merger::ProgressMerger;
use super::rpc::too_large;
use crate::model::limits::LARGEST_FRAME;
use crate::model::{Error, Fault, LogLine, LogSource};

/// Where frames are written.
pub trait Input: AsyncWrite + Send + Unpin + 'static {
    /// Whether the server is known to have read all that was written.
    fn is_all_read(&self) -> bool {
        false
    }
}

type Writer = Box<dyn Input>;

pub struct Pipe {
    writer: Arc<Mutex<Option<Writer>>>,
    closed: CancellationToken,
}

impl Pipe {
    /// The writer is dropped once `closed` fires, which is how a server is told to exit.
    pub fn new(writer: impl Input, closed: CancellationToken) -> Self {
        let writer = Arc::new(Mutex::new(Some(Box::new(writer) as Writer)));
        let (held, closing) = (writer.clone(), closed.clone());
        tokio::spawn(async move {
            closing.cancelled().await;
            held.lock().await.take();
        });
        Self { writer, closed }
    }

    pub fn is_all_read(&self) -> bool {
        self.writer
            .try_lock()
            .is_ok_and(|writer| writer.as_ref().is_some_and(|it| it.is_all_read()))
    }

    pub(super) async fn send(&self, frame: Outgoing) -> Result<(), Fault> {
        let Outgoing { body, ticket, .. } = frame;
        let mut writer = tokio::select! {
            biased;
            () = self.closed.cancelled() => return Err(ticket.fault(given_up())),
            () = ticket.abandoned() => return Err(ticket.fault(given_up())),
            writer = self.writer.clone().lock_owned() => writer,
        };
        if !ticket.claim() {
            return Err(Fault::unsent(given_up()));
        }
        // In a task of its own, since half a line would corrupt every frame after it.
        let writing = self.closed.clone().run_until_cancelled_owned(async move {
            let writer = writer.as_mut().ok_or(std::io::ErrorKind::BrokenPipe)?;
            writer.write_all(format!("{body}\n").as_bytes()).await?;
            writer.flush().await
        });
        match tokio::spawn(writing).await {
            Ok(Some(Ok(()))) => Ok(()),
            _ => Err(Fault::broken(Error::unreachable("The server no longer reads its input."))),
        }
    }

    /// Passes on what the server writes until it stops. Lines that are no frames go to its log.
    pub async fn read(reader: impl AsyncRead + Unpin, inbound: InboundQueue) {
        inbound.reading(pin!(Self::read_lines(reader, &inbound))).await;
    }

    async fn read_lines(reader: impl AsyncRead + Unpin, inbound: &InboundQueue) {
        let mut reader = BufReader::with_capacity(64 << 10, reader);
        let mut merger = ProgressMerger::new();
        while let Some(line) = next_line(&mut reader, LARGEST_FRAME).await {
            let line = merger.hold(line);
            if line.is_none() && reader.buffer().contains(&b'\n') {
                continue;
            }
            let mut items = Vec::new();
            for (token, (newest, count)) in merger.release() {
                items.push(Inbound::Merged { token, count });
                items.extend(read_line(&newest));
            }
            match line {
                Some(line) if is_cut(&line) => {
                    items.push(match skip_long_line(line, &mut reader).await {
                        Some(body) => Inbound::Frame { body, stream: None },
                        None => {
                            Inbound::Log(LogLine::plain(LogSource::Taskwatch, too_large().message))
                        }
                    });
                }
                Some(line) => items.extend(read_line(&line)),
                None => {}
            }
            for item in items {
                inbound.push(item).await;
            }
        }
    }
}

fn read_line(line: &[u8]) -> impl Iterator<Item = Inbound> + use<> {
    let (junk, frames) = split_line(line);
    let log = log_line(LogSource::Stdout, junk).map(Inbound::Log);
    log.into_iter().chain(frames.into_iter().map(|body| Inbound::Frame { body, stream: None }))
}

pub(super) fn log_line(source: LogSource, bytes: &[u8]) -> Option<LogLine> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end();
    (!text.is_empty()).then(|| LogLine::plain(source, text))
}

#[cfg(test)]
impl Input for tokio::io::WriteHalf<tokio::io::DuplexStream> {}
