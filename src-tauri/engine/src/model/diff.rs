//! Compares two texts for a person to read.

use diffy::{DiffOptions, Line};

use super::{DiffKind, DiffLine};

const CONTEXT_LINES: usize = 2;

/// Empty if they are the same.
pub(crate) fn diff_lines(before: &str, after: &str) -> Vec<DiffLine> {
    let patch = DiffOptions::new().set_context_len(CONTEXT_LINES).create_patch(before, after);
    let shown = |line: &Line<'_, str>| {
        let (kind, text) = match line {
            Line::Context(text) => (DiffKind::Same, text),
            Line::Delete(text) => (DiffKind::Removed, text),
            Line::Insert(text) => (DiffKind::Added, text),
        };
        DiffLine { kind, text: text.trim_end_matches('\n').to_owned() }
    };
    let hunks: Vec<Vec<_>> =
        patch.hunks().iter().map(|hunk| hunk.lines().iter().map(shown).collect()).collect();
    hunks.join(&DiffLine { kind: DiffKind::Gap, text: String::new() })
}
