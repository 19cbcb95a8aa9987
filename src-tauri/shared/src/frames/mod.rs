//! Reads JSON-RPC frames from bytes, with one tolerance and one set of limits for servers and agents.

mod lines;
mod outline;
mod parse;
mod progress_merger;
mod reader;
#[cfg(test)]
mod tests;

pub use lines::{is_cut, next_line, skip_long_line, split_line};
pub use outline::UNREADABLE;
pub use parse::{frames, mend};
pub use progress_merger::ProgressMerger;
pub use reader::{FrameReader, Received};
