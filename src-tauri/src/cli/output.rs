//! The only way to stdout and stderr, so that no server's text reaches a terminal as it came.

use std::io::{self, Write};

use serde_json::Value;

use super::failure::Outcome;
use taskwatch_engine::model::{Error, ErrorCode};

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a command's one document, or its text for people.
    pub fn print(self, document: &Value, text: impl FnOnce() -> String) -> Outcome {
        if self.json { print_json(&format!("{document:#}")) } else { write(&harmless(&text())) }
    }

    /// For a command whose text is only a remark.
    pub fn confirm(self, document: &Value, remark: &str) -> Outcome {
        if !self.json {
            note(remark);
        }
        self.print(document, String::new)
    }

    /// For a list, which says on stderr how to fill it if it is empty.
    pub fn list(self, items: Vec<Value>, if_empty: &str, text: impl FnOnce() -> String) -> Outcome {
        if items.is_empty() {
            return self.confirm(&items.into(), if_empty);
        }
        self.print(&items.into(), text)
    }
}

/// A line on stderr.
pub fn note(text: &str) {
    writeln!(io::stderr(), "{}", harmless(text)).ok();
}

/// Leaves the cursor after it.
pub fn prompt(text: &str) {
    write!(io::stderr(), "{}", harmless(text)).ok();
}

fn write(text: &str) -> Outcome {
    if text.is_empty() {
        return Ok(());
    }
    match writeln!(io::stdout(), "{}", text.strip_suffix('\n').unwrap_or(text)) {
        // A reader such as `head` has had all that it wants.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            let message = format!("Could not write the output: {cause}.");
            Err(Error::new(ErrorCode::Storage, message).into())
        }
        _ => Ok(()),
    }
}

/// Spells out each character that a terminal would obey rather than show.
pub fn harmless(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), |letter| letter.escape_default().to_string())
}

/// JSON lets some control characters stand. They only occur in strings, where an escape means
/// the same.
pub fn print_json(document: &str) -> Outcome {
    write(&escape(document, |letter| format!("\\u{:04x}", u32::from(letter))))
}

fn escape(text: &str, spell: impl Fn(char) -> String) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (letter.is_control() && !matches!(letter, '\n' | '\t')) {
            shown += &spell(letter);
        } else {
            shown.push(letter);
        }
    }
    shown
}
