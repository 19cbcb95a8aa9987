//! What can be learnt of a frame without holding it: how many values it has, and its outermost
//! fields. That is enough to refuse one request instead of ending the session.

use serde_json::{Value, json};

const PARSE_ERROR: i32 = -32700;
/// Far more than the outermost fields of any frame.
const LONGEST_KEPT: usize = 4096;

/// The field that takes the place of the params in a request that could not be read.
pub const UNREADABLE: &str = "taskwatch/unreadable";

#[derive(Default)]
pub struct Outline {
    /// The frame with all that is nested in it left out.
    kept: Vec<u8>,
    depth: usize,
    in_string: bool,
    escaped: bool,
    pub values: usize,
}

impl Outline {
    pub fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.feed(bytes);
        outline
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let before = self.depth;
            match (self.in_string, byte) {
                (true, _) if std::mem::take(&mut self.escaped) => {}
                (true, b'\\') => self.escaped = true,
                (_, b'"') => self.in_string = !self.in_string,
                (false, b'{' | b'[') => (self.depth, self.values) = (before + 1, self.values + 1),
                (false, b'}' | b']') => self.depth = before.saturating_sub(1),
                (false, b',') => self.values += 1,
                _ => {}
            }
            if before.min(self.depth) <= 1 && self.kept.len() < LONGEST_KEPT {
                self.kept.push(byte);
            }
        }
    }

    /// What stands in for the frame: an error for a reply, and a marked request for a request.
    /// `None` for anything else, since nobody waits for that.
    pub fn stand_in(&self, why: &str) -> Option<Value> {
        let frame: Value = serde_json::from_slice(&self.kept).ok()?;
        let (version, id) = (frame.get("jsonrpc")?, frame.get("id")?);
        let message = format!(
            "The server replied, so the call may have taken effect, but the reply cannot be read: {why}."
        );
        Some(match frame.get("method") {
            Some(method) => {
                json!({ "jsonrpc": version, "id": id, "method": method, UNREADABLE: why })
            }
            None => {
                json!({ "jsonrpc": version, "id": id, "error": { "code": PARSE_ERROR, "message": message } })
            }
        })
    }
}
