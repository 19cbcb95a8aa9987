//! Turns a keeper's records into what a session hears.

use std::collections::VecDeque;
use std::sync::Arc;

use taskwatch_keeper::protocol::{Ending, Kind, Record};
use taskwatch_shared::frames::{ProgressMerger, split_line};
use tokio::io::{AsyncRead, BufReader};
use tokio::sync::oneshot;

use super::sender::KeeperLink;
use crate::mcp::link::inbound::{Inbound, InboundQueue, log_line};
use crate::mcp::link::rpc::too_large;
use crate::model::{Error, Line, LogLine, LogSource, SessionId, Timestamp, describe_crash};

const TAIL_LINES: usize = 40;
const KEEPER_GONE: &str =
    "The process that held the server's pipes has gone, and so has the server.";

/// How the records are to be taken.
#[derive(Default)]
pub struct ReadMode {
    /// Set where earlier hosts had this keeper. It is dropped once what was waiting has been handled.
    pub caught_up: Option<oneshot::Sender<()>>,
    /// The secrets are not known, so nothing that would have to be masked is passed on.
    pub only_replies: bool,
}

pub struct Reader {
    kept: Arc<KeeperLink>,
    inbound: InboundQueue,
    mode: ReadMode,
    session: SessionId,
    pid: Option<u32>,
    merger: ProgressMerger,
    /// The newest lines of stderr.
    tail: VecDeque<String>,
    /// The number and the time of the newest numbered record.
    last: (u64, Timestamp),
    has_ended: bool,
}

impl Reader {
    pub fn new(
        kept: Arc<KeeperLink>,
        inbound: InboundQueue,
        mode: ReadMode,
        session: SessionId,
        pid: Option<u32>,
    ) -> Self {
        let (merger, tail, last) = (ProgressMerger::default(), VecDeque::new(), Default::default());
        Self { kept, inbound, mode, session, pid, merger, tail, last, has_ended: false }
    }

    /// Returns at the end of the records, which for a running keeper is when it has gone.
    pub async fn read(mut self, records: impl AsyncRead + Unpin) {
        let mut records = BufReader::with_capacity(64 << 10, records);
        while let Some(mut record) = Record::read(&mut records).await {
            // What was waiting is thinned already, and each line of it has a time worth keeping.
            if record.kind == Kind::STDOUT && self.mode.caught_up.is_none() {
                match self.merger.hold(std::mem::take(&mut record.body)) {
                    Some(line) => record.body = line,
                    None => {
                        self.last.0 = record.number;
                        if !Record::is_whole_in(records.buffer()) {
                            self.release_progress().await;
                        }
                        continue;
                    }
                }
            }
            self.release_progress().await;
            self.take(record).await;
        }
        if !self.has_ended {
            self.last.0 += 1;
            self.pass_on(vec![Inbound::Closed(Error::unreachable(KEEPER_GONE))]).await;
        }
        self.mark_caught_up().await;
    }

    async fn take(&mut self, record: Record) {
        let note = |text: String| vec![Inbound::Log(LogLine::plain(LogSource::Taskwatch, text))];
        let mut items = match record.kind {
            Kind::STDOUT => read_line(&record.body).collect(),
            Kind::STDERR => self.read_stderr(&record.body),
            Kind::RECEIPT => vec![Inbound::Receipt(String::from_utf8_lossy(&record.body).into())],
            Kind::TOO_LONG => note(too_large().message),
            Kind::THINNED => note(format!(
                "{} lines of stderr and notifications were left out while Taskwatch was closed.",
                record.json::<u64>().unwrap_or_default()
            )),
            Kind::ENDED => vec![Inbound::Closed(self.read_ending(&record))],
            Kind::CAUGHT_UP => return self.mark_caught_up().await,
            Kind::WRITTEN => return self.kept.note_written(),
            Kind::ALL_READ => return self.kept.note_all_read(),
            Kind::LOG => {
                let event = String::from_utf8_lossy(&record.body);
                return tracing::info!(session = %self.session, pid = self.pid, "{event}");
            }
            _ => return,
        };
        if self.mode.only_replies {
            items.retain(|item| match item {
                Inbound::Frame { body, .. } => body.get("method").is_none(),
                other => !matches!(other, Inbound::Log(_)),
            });
        }
        self.last = (record.number, Timestamp(record.at));
        drop(record);
        self.pass_on(items).await;
    }

    async fn release_progress(&mut self) {
        let mut items = Vec::new();
        for (token, (newest, count)) in self.merger.release() {
            items.push(Inbound::Merged { token, count });
            items.extend(read_line(&newest));
        }
        if !items.is_empty() {
            self.pass_on(items).await;
        }
    }

    async fn pass_on(&self, items: Vec<Inbound>) {
        let (keeper, (number, at)) = (self.kept.keeper().clone(), self.last);
        let line = Line { keeper, number, waited_since: self.mode.caught_up.as_ref().map(|_| at) };
        self.inbound.push(Inbound::Line(line, items)).await;
    }

    async fn mark_caught_up(&mut self) {
        if let Some(marker) = self.mode.caught_up.take() {
            self.inbound.push(Inbound::Marker(marker)).await;
        }
    }

    fn read_stderr(&mut self, bytes: &[u8]) -> Vec<Inbound> {
        let Some(line) = log_line(LogSource::Stderr, bytes) else { return Vec::new() };
        if self.tail.len() == TAIL_LINES {
            self.tail.pop_front();
        }
        self.tail.extend((!self.mode.only_replies).then(|| line.text.clone()));
        vec![Inbound::Log(line)]
    }

    fn read_ending(&mut self, record: &Record) -> Error {
        self.has_ended = true;
        Error::unreachable(match record.json() {
            Some(Ending { cause, is_own: true }) if !self.tail.is_empty() => {
                describe_crash(&cause, self.tail.make_contiguous())
            }
            Some(Ending { cause, .. }) => cause,
            None => KEEPER_GONE.to_owned(),
        })
    }
}

/// What is no frame goes to the server's log.
fn read_line(line: &[u8]) -> impl Iterator<Item = Inbound> + use<> {
    let (junk, frames) = split_line(line);
    let log = log_line(LogSource::Stdout, junk).map(Inbound::Log);
    log.into_iter().chain(frames.into_iter().map(|body| Inbound::Frame { body, stream: None }))
}
