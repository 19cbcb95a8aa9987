//! Event streams: the one that answers a request, a legacy server's standing one, and the only one
//! of the old transport.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::{FutureExt, Stream, StreamExt};
use reqwest::{Method, Response};
use rmcp::transport::common::http_header::HEADER_LAST_EVENT_ID;
use sse_stream::Sse;
use taskwatch_shared::frames::{ProgressMerger, frames};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::endpoint::Endpoint;
use super::events::events;
use super::inbound::{Inbound, InboundQueue, log_line};
use super::response;
use super::rpc::{is_nameless_error, replies_to, too_large};
use crate::model::{Error, Fault, FaultKind, LogLine, LogSource};

const USUAL_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// Reconnections in a row that may bring nothing new before a stream is given up.
const MOST_FRUITLESS: u32 = 3;
/// Some servers send no headers on the standing stream until they have something to say.
const OPENING_WAIT: Duration = Duration::from_millis(500);
/// How long the old transport's stream may take to name its address for messages.
const FIRST_EVENT: Duration = Duration::from_secs(10);

/// Where a stream has got to, so that it can be resumed.
struct Position {
    last_event: Option<String>,
    retry: Duration,
}

impl Position {
    fn new() -> Self {
        Self { last_event: None, retry: USUAL_RETRY }
    }
}

enum End {
    Replied,
    Closed,
    TooLarge,
}

#[derive(Clone)]
pub struct EventStreams {
    endpoint: Arc<Endpoint>,
    inbound: InboundQueue,
    closed: CancellationToken,
}

impl EventStreams {
    pub fn new(endpoint: Arc<Endpoint>, inbound: InboundQueue, closed: CancellationToken) -> Self {
        Self { endpoint, inbound, closed }
    }

    /// Reads a request's stream up to its reply, and resumes it where a legacy server allows that.
    pub async fn follow_reply(
        &self,
        first: Response,
        id: i64,
        headers: &[(String, String)],
    ) -> Result<(), Fault> {
        let mut position = Position::new();
        let mut response = Some(first);
        let mut fruitless = 0;
        loop {
            let before = position.last_event.clone();
            if let Some(response) = response {
                match self.read_events(events(response), Some(id), &mut position).await {
                    End::Replied => return Ok(()),
                    End::TooLarge => return Err(Fault::broken(too_large())),
                    End::Closed => {}
                }
            }
            fruitless = if position.last_event == before { fruitless + 1 } else { 0 };
            if !self.endpoint.is_legacy()
                || position.last_event.is_none()
                || fruitless >= MOST_FRUITLESS
            {
                return Err(Fault::broken(Error::unreachable(
                    "The server closed the stream before it replied.",
                )));
            }
            sleep(position.retry).await;
            // A failure to reopen it counts as one more try that brought nothing.
            response = self.open_stream(headers, &position).await.ok();
        }
    }

    /// Keeps the stream open on which a legacy server speaks unprompted. Returns once it is open,
    /// since some servers drop what they have to say until then.
    pub async fn open_standing(&self) {
        let (opened, opening) = oneshot::channel();
        let streams = self.clone();
        self.spawn_reader(async move { streams.keep_listening(opened).await });
        // The stream is tried again in the background if it is not open by then.
        timeout(OPENING_WAIT, opening).await.ok();
    }

    /// Opens the HTTP+SSE transport of 2024. Its one stream carries all that the server says, and
    /// the session lasts as long as it does. Returns the address that it names for messages.
    pub async fn open_old(&self, headers: &[(String, String)]) -> Result<Url, Fault> {
        let (named, endpoint) = oneshot::channel();
        let opening = async {
            let response = self.open_stream(headers, &Position::new()).await?;
            let (streams, base) = (self.clone(), response.url().clone());
            self.spawn_reader(async move {
                let mut events = pin!(events(response));
                let first = events
                    .next()
                    .await
                    .and_then(Result::ok)
                    .filter(|it| it.event.as_deref() == Some("endpoint"));
                // The send fails only if the handshake has given up waiting.
                named.send(first.and_then(|event| event.data)).ok();
                let cause = match streams.read_events(events, None, &mut Position::new()).await {
                    End::TooLarge => too_large(),
                    _ => Error::unreachable("The server closed its event stream."),
                };
                streams.inbound.push(Inbound::Closed(cause)).await;
            });
            let named = endpoint.await.ok().flatten();
            named.and_then(|named| base.join(named.trim()).ok()).ok_or_else(no_address)
        };
        self.inbound.within(FIRST_EVENT, opening).await.unwrap_or_else(|| Err(no_address()))
    }

    /// The reader ends with the link.
    fn spawn_reader(&self, reader: impl Future<Output = ()> + Send + 'static) {
        let inbound = self.inbound.clone();
        let reading = async move { inbound.reading(pin!(reader)).await };
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(reading));
    }

    async fn keep_listening(&self, opened: oneshot::Sender<()>) {
        let mut opened = Some(opened);
        let mut position = Position::new();
        let (mut failures, mut refusals, mut was_open) = (0_u32, 0, false);
        while refusals < MOST_FRUITLESS {
            let attempt = self.open_stream(&[], &position).await;
            drop(opened.take());
            // A deployment looks like a stream that comes back, or like a session that is gone.
            let is_gap = match &attempt {
                Ok(_) => failures + refusals > 0,
                Err(fault) => fault.kind == FaultKind::SessionGone && refusals == 0,
            };
            if was_open && is_gap {
                self.inbound.push(Inbound::Gap).await;
            }
            match attempt {
                Ok(response) => {
                    (failures, refusals, was_open) = (0, 0, true);
                    let end = self.read_events(events(response), None, &mut position).await;
                    if matches!(end, End::TooLarge) {
                        // Resuming would fetch the same event again.
                        position.last_event = None;
                        let note = LogLine::plain(LogSource::Taskwatch, too_large().message);
                        self.inbound.push(Inbound::Log(note)).await;
                    }
                }
                // A server need not offer the stream. Whether the session is gone is for a POST to find.
                Err(fault)
                    if matches!(fault.kind, FaultKind::Rejected | FaultKind::SessionGone) =>
                {
                    refusals += 1;
                    position.last_event = None;
                }
                Err(_) => failures += 1,
            }
            sleep((position.retry.max(USUAL_RETRY) * (1 << failures.min(5))).min(LONGEST_RETRY))
                .await;
        }
    }

    async fn open_stream(
        &self,
        headers: &[(String, String)],
        position: &Position,
    ) -> Result<Response, Fault> {
        let mut headers = headers.to_vec();
        headers.extend(position.last_event.clone().map(|id| (HEADER_LAST_EVENT_ID.to_owned(), id)));
        let response = self.endpoint.request(Method::GET, &headers, None).await?;
        if response::is_event_stream(&response) {
            return Ok(response);
        }
        Err(Fault::rejected(Error::protocol("The server did not answer with an event stream.")))
    }

    async fn read_events(
        &self,
        events: impl Stream<Item = Result<Sse, Error>>,
        stream: Option<i64>,
        position: &mut Position,
    ) -> End {
        let (mut events, mut merger) = (pin!(events), ProgressMerger::default());
        let end = loop {
            let next = match events.next().now_or_never() {
                Some(next) => next,
                None => {
                    self.release_progress(&mut merger, stream).await;
                    events.next().await
                }
            };
            let event = match next {
                Some(Ok(event)) => event,
                Some(Err(_)) => break End::TooLarge,
                None => break End::Closed,
            };
            position.last_event = event.id.or(position.last_event.take());
            position.retry =
                event.retry.map_or(position.retry, Duration::from_millis).min(LONGEST_RETRY);
            let Some(data) = merger.hold(event.data.unwrap_or_default().into()) else { continue };
            self.release_progress(&mut merger, stream).await;
            if self.pass_on(&data, stream).await {
                break End::Replied;
            }
        };
        self.release_progress(&mut merger, stream).await;
        end
    }

    async fn release_progress(&self, merger: &mut ProgressMerger, stream: Option<i64>) {
        for (token, (newest, count)) in merger.release() {
            self.inbound.push(Inbound::Merged { token, count }).await;
            self.pass_on(&newest, stream).await;
        }
    }

    /// Returns whether the event's data held the reply to `stream`.
    async fn pass_on(&self, data: &[u8], stream: Option<i64>) -> bool {
        let Some(frames) = frames(data) else {
            if let Some(line) = log_line(LogSource::Stdout, data) {
                self.inbound.push(Inbound::Log(line)).await;
            }
            return false;
        };
        let is_reply = |frame| replies_to(frame) == stream || is_nameless_error(frame);
        let replied = stream.is_some() && frames.iter().any(is_reply);
        for body in frames {
            self.inbound.push(Inbound::Frame { body, stream }).await;
        }
        replied
    }
}

fn no_address() -> Fault {
    Fault::rejected(Error::protocol(
        "The server's event stream names no address for messages. Check the URL.",
    ))
}
