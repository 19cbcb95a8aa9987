//! Reads an agent's frames with the tolerance and the limits that a server's get.

use serde_json::Value;
use tokio::io::{AsyncRead, BufReader};

use super::lines::{is_cut, next_line, over_size, skip_long_line, split_line};
use super::outline::UNREADABLE;
use taskwatch_api::limits::{LARGEST_FRAME, unreadable_json};

pub struct FrameReader<R>(BufReader<R>);

pub enum Received {
    /// JSON, which need not be a valid frame.
    Frame(Value),
    /// `id` is null where that could not be read either.
    Unreadable { id: Value, why: String },
}

impl<R: AsyncRead + Unpin> FrameReader<R> {
    pub fn new(reader: R) -> Self {
        Self(BufReader::with_capacity(64 << 10, reader))
    }

    /// What the next line holds. `None` at the end of the stream. Not cancel-safe.
    pub async fn next(&mut self) -> Option<Vec<Received>> {
        let nameless = |why| Received::Unreadable { id: Value::Null, why };
        let line = next_line(&mut self.0, LARGEST_FRAME).await?;
        if is_cut(&line) {
            let stand_in = skip_long_line(line, &mut self.0).await;
            return Some(vec![stand_in.map_or_else(|| nameless(over_size()), received)]);
        }
        let (_, frames) = split_line(&line);
        if !frames.is_empty() || line.trim_ascii().is_empty() {
            return Some(frames.into_iter().map(received).collect());
        }
        let parsed = serde_json::from_slice(&line);
        Some(vec![parsed.map_or_else(|cause| nameless(unreadable_json(&cause)), Received::Frame)])
    }
}

fn received(mut frame: Value) -> Received {
    match frame[UNREADABLE].as_str().map(str::to_owned) {
        Some(why) => Received::Unreadable { id: frame["id"].take(), why },
        None => Received::Frame(frame),
    }
}
