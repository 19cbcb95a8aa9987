//! Gives a document another value, and leaves as they are all the lines that need not change.

mod json;
mod lines;
#[cfg(test)]
mod tests;
mod toml;

use std::ops::Range;

use serde_json::{Map, Value};
use similar::TextMerge;

use crate::servers::import::{normalized, parse_json, parse_toml};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Toml,
}

impl Syntax {
    /// An empty text is an empty object. An error never quotes the text, which may hold a secret.
    pub fn parse(self, text: &str) -> Result<Value, String> {
        let parsed = match self {
            Self::Json => parse_json(&normalized(text))?,
            Self::Toml => parse_toml(&normalized(text))?,
        };
        match parsed {
            Value::Null => Ok(Map::new().into()),
            Value::Object(_) => Ok(parsed),
            _ => Err("it is not an object of settings".to_owned()),
        }
    }

    /// Gives `text` the value `wanted`. `None` if that cannot be done in place, as when a key
    /// stands twice.
    pub fn edit(self, text: &str, wanted: &Value) -> Option<String> {
        let (old, value) = (normalized(text), self.parse(text).ok()?);
        let (from, to) = (value.as_object()?, wanted.as_object()?);
        let new = match self {
            Self::Json => json::edit(&old, from, to)?,
            Self::Toml => toml::edit(&old, from, to)?,
        };
        let lost = lines::lost_comments((&old, self.comments(&old)), (&new, self.comments(&new)));
        self.if_equal(lines::carry_over(text, &new, lost), wanted)
    }

    /// Takes the step from `written` back to `original` in `text`, if that gives `wanted`. Unlike
    /// an edit, it brings back the very lines that there were.
    pub fn undo(self, text: &str, written: &str, original: &str, wanted: &Value) -> Option<String> {
        let [written, original, now] = [written, original, text].map(normalized);
        let merged = TextMerge::from_lines(written.as_str(), original.as_str(), now.as_str());
        if merged.is_conflicted() {
            return None;
        }
        self.if_equal(lines::carry_over(text, &merged.to_string(), Vec::new()), wanted)
    }

    fn if_equal(self, text: String, wanted: &Value) -> Option<String> {
        (self.parse(&text).ok()? == *wanted).then_some(text)
    }

    fn comments(self, text: &str) -> Vec<Range<usize>> {
        match self {
            Self::Json => json::comments(text),
            Self::Toml => toml::comments(text),
        }
    }
}

/// Each key whose value differs, with its old and its new one. Those that go come last, so that an
/// object is never empty on the way, which would lose its layout.
fn differences<'a>(
    from: &'a Map<String, Value>,
    to: &'a Map<String, Value>,
) -> impl Iterator<Item = (&'a str, Option<&'a Value>, Option<&'a Value>)> {
    let keys = to.keys().chain(from.keys().filter(|key| !to.contains_key(*key)));
    keys.map(|key| (key.as_str(), from.get(key), to.get(key))).filter(|(_, old, new)| old != new)
}
