//! JSON that belongs to a user or a server.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use super::limits::unreadable_json;
use super::{Error, Result};

/// A JSON document as text. It crosses into the page as a string, because JavaScript's numbers
/// would round 64-bit integers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Json(#[specta(type = String)] Arc<str>);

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
        Self(value.to_string().into())
    }

    /// Takes back text that came from [`Self::as_str`].
    pub fn from_stored(text: String) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.0).unwrap_or_default()
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The string at `key` of an object, if there is one.
pub fn text_at(value: &Value, key: &str) -> Option<String> {
    value[key].as_str().map(str::to_owned)
}
