//! The only way to stdout and stderr, so that no server's text reaches a terminal as it came.

use std::io::{self, Write};

use serde_json::Value;
use taskwatch_api::{Error, ErrorCode};

use super::escape::{exact_json, harmless};
use crate::commands::CliResult;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a command's one document, or its text for people.
    pub fn print(self, document: &Value, text: impl FnOnce() -> String) -> CliResult {
        if self.json { print_json(&format!("{document:#}")) } else { print_text(&text()).map(drop) }
    }

    /// Prints the document, or for people only a remark. That goes to stderr, as it is not data.
    pub fn confirm(self, document: &Value, remark: &str) -> CliResult {
        if !self.json {
            note(remark);
        }
        self.print(document, String::new)
    }

    /// Prints a list. For people, an empty one is replaced by `if_empty` on stderr.
    pub fn list(
        self,
        items: Vec<Value>,
        if_empty: &str,
        text: impl FnOnce() -> String,
    ) -> CliResult {
        if items.is_empty() {
            return self.confirm(&items.into(), if_empty);
        }
        self.print(&items.into(), text)
    }
}

pub fn print_json(document: &str) -> CliResult {
    write(&exact_json(document)).map(drop)
}

/// Returns `false` if stdout turns out to have no reader, so that endless output can stop.
pub fn print_text(text: &str) -> CliResult<bool> {
    write(&harmless(text))
}

/// Writes a line on stderr. If that fails, there is nowhere left to say so.
pub fn note(text: &str) {
    writeln!(io::stderr(), "{}", harmless(text)).ok();
}

/// Writes on stderr with no line break, so that the reply is typed on the same line.
pub fn prompt(text: &str) {
    write!(io::stderr(), "{}", harmless(text)).ok();
}

fn write(text: &str) -> CliResult<bool> {
    if text.is_empty() {
        return Ok(true);
    }
    match writeln!(io::stdout(), "{}", text.strip_suffix('\n').unwrap_or(text)) {
        Ok(()) => Ok(true),
        // A reader such as `head` has had all that it wants.
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(cause) => {
            let message = format!("Could not write the output: {cause}.");
            Err(Error::new(ErrorCode::Storage, message).into())
        }
    }
}
