//! Keeps secrets out of whatever a session reports.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::mcp::oauth::Authorizer;
use crate::model::limits::LONGEST_LINE;
use crate::model::{Error, Secrets};

/// A secret is never forgotten, since a server can echo one long after it was replaced.
pub struct Masker {
    secrets: Mutex<Secrets>,
    /// Knows the OAuth tokens. A process has none.
    authorizer: Option<Arc<Authorizer>>,
}

impl Masker {
    pub fn new(secrets: Secrets, authorizer: Option<Arc<Authorizer>>) -> Self {
        Self { secrets: Mutex::new(secrets), authorizer }
    }

    pub fn add(&self, secrets: &Secrets) {
        self.secrets.lock().extend(secrets);
    }

    pub fn text(&self, text: &str) -> String {
        let masked = self.secrets.lock().mask(text);
        match &self.authorizer {
            Some(authorizer) => authorizer.tokens().mask(&masked),
            None => masked,
        }
    }

    /// A server's line as it is kept: masked, and cut if it is very long.
    pub fn line(&self, text: &str) -> String {
        let mut text = self.text(text);
        if text.len() > LONGEST_LINE {
            let (length, kept) = (text.len(), text.floor_char_boundary(LONGEST_LINE));
            text.replace_range(kept.., &format!("… ({} more bytes left out)", length - kept));
        }
        text
    }

    pub fn error(&self, error: Error) -> Error {
        let detail = error.detail.as_deref().map(|detail| self.text(detail));
        Error { message: self.text(&error.message), detail, ..error }
    }
}
