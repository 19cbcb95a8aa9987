//! The one queue through which all that a server says reaches its session, in order.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::time::{Instant, sleep, timeout};

use crate::model::{Error, Line, LogLine, LogSource};

/// The queue is bounded, so that a server that floods us is slowed down rather than buffered.
const QUEUE_LENGTH: usize = 256;
/// Readers that have had nothing to do for this long have read all that has arrived.
const QUIET: Duration = Duration::from_millis(50);
/// The readers of a server that talks all the time are never quiet.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(3);

pub enum Inbound {
    /// `stream` is the id of our request on whose response stream the frame came.
    Frame {
        body: Value,
        stream: Option<i64>,
    },
    /// This many progress notifications were left out before the next with this token.
    Merged {
        token: String,
        count: u32,
    },
    /// The standing stream was down, or the server has forgotten it.
    Gap,
    Log(LogLine),
    Closed(Error),
    /// The keeper has the frame with this label.
    Receipt(String),
    /// All that comes of one of a keeper's lines.
    Line(Line, Vec<Inbound>),
    /// The session drops this, which shows that it has handled everything before it.
    Marker(oneshot::Sender<()>),
}

/// The end of the queue that a link's readers hold.
#[derive(Clone)]
pub struct InboundQueue(Arc<Shared>);

struct Shared {
    sender: mpsc::Sender<Inbound>,
    /// How often a reader has been polled. The two differ while one is at work.
    polls_begun: AtomicU64,
    polls_ended: AtomicU64,
    /// When the last quiet spell began. Held while waiting for one, so that many callers share it.
    quiet_since: Mutex<Option<Instant>>,
}

impl InboundQueue {
    pub fn new() -> (Self, mpsc::Receiver<Inbound>) {
        let (sender, receiver) = mpsc::channel(QUEUE_LENGTH);
        let shared = Shared {
            sender,
            polls_begun: AtomicU64::new(0),
            polls_ended: AtomicU64::new(0),
            quiet_since: Mutex::default(),
        };
        (Self(Arc::new(shared)), receiver)
    }

    pub async fn push(&self, item: Inbound) {
        // It fails once the session has closed. Reading on still keeps the server from blocking.
        self.0.sender.send(item).await.ok();
    }

    /// Runs a future that reads from the server. Every such future must run through here, or
    /// [`Self::catch_up`] does not wait for it. It is borrowed, since moving it in would double
    /// the memory of each request in flight.
    pub async fn reading<T>(&self, mut reader: Pin<&mut impl Future<Output = T>>) -> T {
        poll_fn(|context| {
            self.0.polls_begun.fetch_add(1, Ordering::SeqCst);
            let polled = reader.as_mut().poll(context);
            self.0.polls_ended.fetch_add(1, Ordering::SeqCst);
            polled
        })
        .await
    }

    /// Returns once all that has arrived is read and handled, or after [`LONGEST_CATCH_UP`].
    ///
    /// What waits in a socket, a TLS session or the HTTP library cannot be seen from here, but it
    /// wakes its reader. So this waits until no reader has run for a while.
    pub async fn catch_up(&self) {
        let asked_at = Instant::now();
        let catching_up = async {
            let mut quiet_since = self.0.quiet_since.lock().await;
            while quiet_since.is_none_or(|since| since <= asked_at) {
                let began = Instant::now();
                if self.stays_quiet().await {
                    *quiet_since = Some(began);
                    return;
                }
            }
        };
        if timeout(LONGEST_CATCH_UP, catching_up).await.is_err() {
            tracing::debug!("the server was still sending after the time to catch up");
        }
    }

    async fn stays_quiet(&self) -> bool {
        let ended = self.0.polls_ended.load(Ordering::SeqCst);
        let (marker, handled) = oneshot::channel();
        self.push(Inbound::Marker(marker)).await;
        // The marker is dropped and never sent on, so the error is the signal.
        handled.await.ok();
        // This is also the time in which requesters take the replies that came before the marker.
        sleep(QUIET).await;
        self.0.polls_begun.load(Ordering::SeqCst) == ended
    }

    /// Waits out a limit on the server's silence. If the timer fires late, this process was stopped
    /// or starved, and what the server said in the meantime is read first.
    pub async fn wait_out(&self, limit: Duration) {
        let timer = sleep(limit);
        let due = timer.deadline();
        timer.await;
        if due.elapsed() > QUIET {
            self.catch_up().await;
        }
    }

    /// `None` if the limit is [waited out](Self::wait_out) first.
    pub async fn within<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            done = work => Some(done),
            () = self.wait_out(limit) => None,
        }
    }
}

/// `None` for a blank line.
pub fn log_line(source: LogSource, bytes: &[u8]) -> Option<LogLine> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end();
    (!text.is_empty()).then(|| LogLine::plain(source, text))
}
