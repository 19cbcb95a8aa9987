//! Merges a flood of progress before it is parsed, which is where its time would go.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::IgnoredAny;

/// Until there are this many in a second, each is passed on.
const PASSED_PER_WINDOW: u32 = 200;
const WINDOW: Duration = Duration::from_secs(1);
/// A longer line is no progress, and not worth reading twice.
const LONGEST: usize = 4096;

/// As much of a frame as tells progress from anything else.
#[derive(Deserialize)]
struct ProgressFrame<'a> {
    method: &'a str,
    id: Option<IgnoredAny>,
    params: Params<'a>,
}

#[derive(Deserialize)]
struct Params<'a> {
    #[serde(rename = "progressToken")]
    token: &'a str,
}

pub struct ProgressMerger {
    since: Instant,
    count: u32,
    /// By token: the newest line, and how many came before it.
    held: HashMap<String, (Vec<u8>, u32)>,
}

impl Default for ProgressMerger {
    fn default() -> Self {
        Self { since: Instant::now(), count: 0, held: HashMap::new() }
    }
}

impl ProgressMerger {
    /// Gives the line back unless it is progress in a flood.
    pub fn hold(&mut self, line: Vec<u8>) -> Option<Vec<u8>> {
        let Some(token) = progress_token(&line) else { return Some(line) };
        self.count = self.count.saturating_add(1);
        match self.held.get_mut(token) {
            _ if self.count <= PASSED_PER_WINDOW => return Some(line),
            Some(held) => *held = (line, held.1 + 1),
            None => drop(self.held.insert(token.to_owned(), (line, 0))),
        }
        None
    }

    /// Gives up what is held. Call it before passing on any other line, and before waiting for more.
    pub fn release(&mut self) -> impl Iterator<Item = (String, (Vec<u8>, u32))> {
        if self.since.elapsed() >= WINDOW {
            (self.since, self.count) = (Instant::now(), 0);
        }
        self.held.drain()
    }
}

fn progress_token(line: &[u8]) -> Option<&str> {
    let frame: ProgressFrame<'_> = serde_json::from_slice(&line[..line.len().min(LONGEST)]).ok()?;
    (frame.method == "notifications/progress" && frame.id.is_none()).then_some(frame.params.token)
}
