//! Lays out text for people: tables, times and short ids.

use std::time::{SystemTime, UNIX_EPOCH};

use console::{Alignment, Term, measure_text_width, pad_str, truncate_str};
pub use taskwatch_api::short_id as short;
use taskwatch_api::{DiffKind, DiffLine, Millis, Timestamp, one_line};

use super::escape::harmless;

const LONGEST_CELL: usize = 300;
const NARROWEST_LAST_COLUMN: usize = 20;

/// Each row stays on one line. On a terminal, the last column is cut to fit.
pub fn table<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows = rows.map(|row| row.map(|cell| harmless(&one_line(&cell, LONGEST_CELL))));
    let rows: Vec<_> = std::iter::once(head.map(str::to_owned)).chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or_default()
    });
    let screen = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));

    let line = |row: &[String; N]| {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(widths).take(N - 1) {
            line += &pad_str(cell, width + 2, Alignment::Left, None);
        }
        let room = screen.map_or(usize::MAX, |all| all.saturating_sub(measure_text_width(&line)));
        line += &truncate_str(&row[N - 1], room.max(NARROWEST_LAST_COLUMN), "…");
        line.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// `text` after `label`, with its further lines under its first, so none can pass for a label.
pub fn labelled(label: &str, width: usize, text: &str) -> String {
    let indent = format!("\n{:width$}", "");
    format!("{label:width$}{}", text.trim_end().replace('\n', &indent))
}

/// Writes a time as RFC 3339, in UTC.
pub fn date(at: Timestamp) -> String {
    at.to_string()
}

pub fn now() -> Timestamp {
    Timestamp(0) + Millis::from(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}

pub fn ago(at: Timestamp) -> String {
    format!("{} ago", span(now().since(at)))
}

/// Writes a span in its two largest units, such as `3m 20s`.
pub fn span(Millis(millis): Millis) -> String {
    match millis / 1000 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        seconds @ ..86_400 => format!("{}h {}m", seconds / 3600, seconds / 60 % 60),
        seconds => format!("{}d {}h", seconds / 86_400, seconds / 3600 % 24),
    }
}

/// Each line after its sign, as `diff` prints it.
pub fn diff(lines: &[DiffLine]) -> String {
    let signed = |DiffLine { kind, text }: &DiffLine| match kind {
        DiffKind::Same => format!("  {text}"),
        DiffKind::Removed => format!("- {text}"),
        DiffKind::Added => format!("+ {text}"),
        DiffKind::Gap => "  …".to_owned(),
    };
    lines.iter().map(signed).collect::<Vec<_>>().join("\n")
}
