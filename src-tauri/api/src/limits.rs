//! The limits on what a server or a file can bring. docs/limits.md lists them for users.

pub const LARGEST_FRAME: usize = 64 << 20;
/// Read into memory, a value takes some 70 bytes however short it is.
pub const MOST_VALUES: usize = 2_000_000;
/// This is serde_json's own limit, which keeps reading from overflowing the stack.
const DEEPEST_JSON: usize = 127;

pub const MOST_PAGES: usize = 1000;
pub const MOST_LISTED: usize = 20_000;

pub const MOST_OPEN_PER_RUN: usize = 100;
pub const MOST_OPEN_PER_SERVER: usize = 5000;

/// How long a stdio server that holds work stays with no host.
pub const LONGEST_KEPT: std::time::Duration = std::time::Duration::from_secs(24 * 3600);

pub const LARGEST_FILE: u64 = 64 << 20;
pub const MOST_IMPORTED: usize = 500;

/// The most files and folders that are watched for one server.
pub const MOST_WATCHED: usize = 20_000;
/// Two results are compared only if neither has more bytes than this.
pub const LARGEST_COMPARED: usize = 16 << 20;

/// A log line, a status message or a progress message is cut to this length.
pub const LONGEST_LINE: usize = 16 << 10;

/// Why JSON could not be read, naming the limit where that is the cause.
pub fn unreadable_json(cause: &serde_json::Error) -> String {
    let limit = format!("it is nested deeper than the limit of {DEEPEST_JSON} levels");
    cause.to_string().replace("recursion limit exceeded", &limit)
}
