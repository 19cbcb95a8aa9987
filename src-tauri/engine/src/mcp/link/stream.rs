//! Event streams: the one that answers a request, and a legacy server's standing one.

use std::future::ready;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::{Stream, StreamExt, TryStreamExt, stream};
use reqwest::{Method, Response};
use rmcp::transport::common::http_header::HEADER_LAST_EVENT_ID;
use sse_stream::{Error as SseError, Sse, SseStream};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tokio_util::bytes::Bytes;

use super::{
    Http, Inbound, LARGEST_FRAME, frames, is_nameless_error, pipe, replies_to, response, too_large,
};
use crate::model::{Error, Fault, FaultKind, LogSource};

const USUAL_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(30);
/// Reconnections in a row that may bring nothing new before a stream is given up.
const MOST_FRUITLESS: u32 = 3;
/// Some servers send no headers on the standing stream until they have something to say.
const OPENING_WAIT: Duration = Duration::from_millis(500);

/// Where a stream has got to, so that it can be resumed.
pub(super) struct Position {
    last_event: Option<String>,
    retry: Duration,
}

impl Position {
    pub(super) fn new() -> Self {
        Self { last_event: None, retry: USUAL_RETRY }
    }
}

enum End {
    Replied,
    Closed,
    TooLarge,
}

impl Http {
    pub(super) async fn follow_reply_stream(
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
                match self.read_events(response, Some(id), &mut position).await {
                    End::Replied => return Ok(()),
                    End::TooLarge => return Err(Fault::broken(too_large())),
                    End::Closed => {}
                }
            }
            fruitless = if position.last_event == before { fruitless + 1 } else { 0 };
            if !self.is_legacy() || position.last_event.is_none() || fruitless >= MOST_FRUITLESS {
                return Err(Fault::broken(Error::unreachable(
                    "The server closed the stream before it replied.",
                )));
            }
            sleep(position.retry).await;
            response = self.open_stream(headers, &position).await.ok();
        }
    }

    /// Keeps the stream open on which a legacy server speaks unprompted. Returns once it is open,
    /// since some servers drop what they have to say until then.
    pub async fn listen(self: &Arc<Self>) {
        let (opened, opening) = oneshot::channel();
        let http = self.clone();
        self.spawn_reader(async move { http.keep_listening(opened).await });
        timeout(OPENING_WAIT, opening).await.ok();
    }

    /// The reader ends with the link.
    pub(super) fn spawn_reader(&self, reader: impl Future<Output = ()> + Send + 'static) {
        let reading = self.inbound.clone().reading(reader);
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(reading));
    }

    async fn keep_listening(&self, opened: oneshot::Sender<()>) {
        let mut opened = Some(opened);
        let mut position = Position::new();
        let (mut failures, mut refusals, mut was_open) = (0_u32, 0, false);
        while refusals < MOST_FRUITLESS {
            let attempt = self.open_stream(&[], &position).await;
            drop(opened.take());
            // Either is how a deployment looks from here.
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
                    self.read_events(response, None, &mut position).await;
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

    pub(super) async fn open_stream(
        &self,
        headers: &[(String, String)],
        position: &Position,
    ) -> Result<Response, Fault> {
        let mut headers = headers.to_vec();
        headers.extend(position.last_event.clone().map(|id| (HEADER_LAST_EVENT_ID.to_owned(), id)));
        let response = self.request(Method::GET, &headers, None).await?;
        if response::is_event_stream(&response) {
            return Ok(response);
        }
        Err(Fault::rejected(Error::protocol("The server did not answer with an event stream.")))
    }

    async fn read_events(
        &self,
        response: Response,
        stream: Option<i64>,
        position: &mut Position,
    ) -> End {
        let mut events = pin!(events(response));
        while let Some(event) = events.next().await {
            let Ok(event) = event else { return End::TooLarge };
            position.last_event = event.id.clone().or(position.last_event.take());
            position.retry =
                event.retry.map_or(position.retry, Duration::from_millis).min(LONGEST_RETRY);
            if self.pass_on(event, stream).await {
                return End::Replied;
            }
        }
        End::Closed
    }

    /// Returns whether the event held the reply to `stream`.
    pub(super) async fn pass_on(&self, event: Sse, stream: Option<i64>) -> bool {
        let data = event.data.unwrap_or_default();
        let Some(frames) = frames(data.as_bytes()) else {
            if let Some(line) = pipe::log_line(LogSource::Stdout, data.as_bytes()) {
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

/// Ends when the response does or breaks, and with an error if an event is too large.
pub(super) fn events(response: Response) -> impl Stream<Item = Result<Sse, Error>> {
    let unparsed = Arc::new(AtomicUsize::new(0));
    let (counted, reset) = (unparsed.clone(), unparsed.clone());
    let bytes = response.bytes_stream().take_while(move |chunk| {
        let size = chunk.as_ref().map_or(0, |chunk| chunk.len());
        ready(counted.fetch_add(size, Ordering::Relaxed) + size <= LARGEST_FRAME)
    });
    // The parser would end the stream at a byte that is not UTF-8, which the standard replaces.
    let mut decoder = encoding_rs::UTF_8.new_decoder_with_bom_removal();
    let bytes = bytes.map_ok(move |chunk| {
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or(0));
        // With that much room, all of the chunk is read.
        let _ = decoder.decode_to_string(&chunk, &mut text, false);
        Bytes::from(text)
    });
    // The parser refuses lines that the standard says to ignore, and drops what came with them.
    let lines = bytes.flat_map(|chunk| {
        stream::iter(match chunk {
            Ok(chunk) => chunk
                .split_inclusive(|byte| *byte == b'\n')
                .map(|line| Ok(chunk.slice_ref(line)))
                .collect(),
            Err(cause) => vec![Err(cause)],
        })
    });
    let parsed = SseStream::from_bytes_stream(lines)
        .take_while(|event| ready(!matches!(event, Err(SseError::Body(_)))))
        .filter_map(move |event| {
            ready(event.ok().inspect(|_| reset.store(0, Ordering::Relaxed)).map(Ok))
        });
    let overflow =
        async move { (unparsed.load(Ordering::Relaxed) > LARGEST_FRAME).then(|| Err(too_large())) };
    parsed.chain(stream::once(overflow).filter_map(ready))
}
