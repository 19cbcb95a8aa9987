//! JSON that belongs to a user or a server.

use std::fmt;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use super::limits::unreadable_json;
use super::{Error, Result};

const LONGEST_ABRIDGED: usize = 256 << 10;

/// A JSON document as text. It crosses into the page as a string, because JavaScript's numbers
/// would round 64-bit integers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Json(
    // Making an `Arc<str>` would copy a large result once more.
    #[specta(type = String)] Arc<String>,
);

impl Json {
    /// Reads text that a person wrote. `what` names it in the error.
    pub fn parse(text: &str, what: &str) -> Result<Self> {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map(|value| Self::of(&value))
            .map_err(|cause| {
                Error::invalid(format!(
                    "Could not read {what} as JSON: {}.",
                    unreadable_json(&cause)
                ))
            })
    }

    /// Like [`Self::parse`], for a document that must be an object. Blank text is an empty one.
    pub fn parse_object(text: &str, what: &str) -> Result<Self> {
        let json = Self::parse(if text.trim().is_empty() { "{}" } else { text }, what)?;
        if json.0.starts_with('{') {
            return Ok(json);
        }
        Err(Error::invalid(format!(r#"Write {what} as a JSON object, like {{"name": "value"}}."#)))
    }

    pub fn of(value: &Value) -> Self {
        Self::from_stored(value.to_string())
    }

    /// Takes back text that came from [`Self::as_str`].
    pub fn from_stored(mut text: String) -> Self {
        text.shrink_to_fit();
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.0).unwrap_or_default()
    }

    /// Its value with each string cut to [`LONGEST_ABRIDGED`] bytes as written, for a reader that
    /// wants only beginnings. The rest of a large result is never copied.
    pub fn abridged(&self) -> Value {
        let (mut kept, mut rest) = (String::new(), self.as_str());
        while let Some(start) = rest.find('"').filter(|_| rest.len() > LONGEST_ABRIDGED) {
            let mut strings = serde_json::Deserializer::from_str(&rest[start..]).into_iter();
            let Some(Ok(IgnoredAny)) = strings.next() else { break };
            let (string, after) = rest[start..].split_at(strings.byte_offset());
            kept += &rest[..start];
            kept += cut_string(string).as_deref().unwrap_or(string);
            rest = after;
        }
        serde_json::from_str(&(kept + rest)).unwrap_or_default()
    }
}

/// `None` if it is short enough. The cut is never inside a letter or an escape.
fn cut_string(quoted: &str) -> Option<String> {
    let ends = (1..=LONGEST_ABRIDGED).rev().take_while(|_| quoted.len() > LONGEST_ABRIDGED + 1);
    let mut cuts = ends.filter_map(|end| Some(format!("{}\"", quoted.get(..end)?)));
    cuts.find(|cut| serde_json::from_str::<String>(cut).is_ok())
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The JSON Pointer to the member `key` of the object at `parent`.
pub fn pointer_below(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// The string at `key` of an object, if there is one.
pub fn text_at(value: &Value, key: &str) -> Option<String> {
    value[key].as_str().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_abridged_document_keeps_all_but_the_ends_of_long_strings() {
        for shift in 0..12 {
            let long = "x".repeat(shift) + &"é\"\u{1}\\".repeat(LONGEST_ABRIDGED);
            let mut whole = json!({ "a\"": [1, long, "\\"], "isError": true });
            let abridged = Json::of(&whole).abridged();
            let start = abridged["a\""][1].as_str().unwrap();
            assert!(long.starts_with(start));
            assert!((LONGEST_ABRIDGED / 3..LONGEST_ABRIDGED).contains(&start.len()));
            whole["a\""][1] = start.into();
            assert_eq!(abridged, whole);
        }
    }
}
