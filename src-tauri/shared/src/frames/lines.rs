//! Frames as lines on a byte stream.

use serde_json::Value;
use taskwatch_api::limits::LARGEST_FRAME;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use super::outline::Outline;
use super::parse::frames;

/// Whether reading it stopped at the limit.
pub fn is_cut(line: &[u8]) -> bool {
    line.len() >= LARGEST_FRAME && !line.ends_with(b"\n")
}

/// Reads the rest of a cut line without keeping it, so that the frames after it still arrive. Returns the
/// frame that stands in for it, if anyone waits for one.
pub async fn skip_long_line(
    start: Vec<u8>,
    reader: &mut (impl AsyncBufRead + Unpin),
) -> Option<Value> {
    let mut outline = Outline::of(&start);
    drop(start);
    while let Some(part) = next_line(reader, 1 << 20).await {
        outline.feed(&part);
        if part.ends_with(b"\n") {
            break;
        }
    }
    outline.stand_in(&over_size())
}

pub fn over_size() -> String {
    format!("it is over the limit of {} MiB", LARGEST_FRAME >> 20)
}

/// A banner that lacks its newline ends up in front of the first frame.
pub fn split_line(line: &[u8]) -> (&[u8], Vec<Value>) {
    let after_banner = line.windows(2).position(|pair| pair == b"{\"").filter(|start| *start > 0);
    let mut starts = [Some(0), after_banner].into_iter().flatten();
    starts
        .find_map(|start| Some((&line[..start], frames(&line[start..])?)))
        .unwrap_or((line, Vec::new()))
}

/// The next line, or as much of it as `limit` allows. `None` at the end of the stream.
pub async fn next_line(reader: &mut (impl AsyncBufRead + Unpin), limit: usize) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    let read = reader.take(limit as u64).read_until(b'\n', &mut line).await.ok()?;
    (read > 0).then_some(line)
}
