//! Reads server-sent events from a response, as leniently as the standard asks.

use std::future::ready;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::{Stream, StreamExt, TryStreamExt, stream};
use reqwest::Response;
use sse_stream::{Error as SseError, Sse, SseStream};
use tokio_util::bytes::Bytes;

use super::rpc::too_large;
use crate::model::Error;
use crate::model::limits::LARGEST_FRAME;

/// Ends when the response does or breaks, and with an error if an event is too large.
pub fn events(response: Response) -> impl Stream<Item = Result<Sse, Error>> {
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
