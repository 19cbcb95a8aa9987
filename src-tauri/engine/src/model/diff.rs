//! Compares two texts for a person to read.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

use super::{DiffKind, DiffLine};

const CONTEXT_LINES: usize = 2;
/// After this the search for what is common ends, and the rest counts as replaced.
pub(crate) const LONGEST_SEARCH: Duration = Duration::from_secs(2);

/// Empty if they have the same lines.
pub(crate) fn diff_lines(before: &str, after: &str) -> Vec<DiffLine> {
    let [before, after] = [before, after].map(|text| Vec::from_iter(text.split_terminator('\n')));
    diff_listed_lines(&before, &after, Instant::now() + LONGEST_SEARCH)
}

pub(crate) fn diff_listed_lines(before: &[&str], after: &[&str], until: Instant) -> Vec<DiffLine> {
    let lines = |kind, texts: &[&str]| {
        Vec::from_iter(texts.iter().map(|text| DiffLine { kind, text: (*text).to_owned() }))
    };
    let shown = |step: &DiffOp| match step.as_tag_tuple() {
        (DiffTag::Equal, old, _) => lines(DiffKind::Same, &before[old]),
        (_, old, new) => {
            [lines(DiffKind::Removed, &before[old]), lines(DiffKind::Added, &after[new])].concat()
        }
    };
    let hunks = group_diff_ops(align(before, after, until), CONTEXT_LINES);
    let hunks: Vec<Vec<_>> = hunks.iter().map(|it| it.iter().flat_map(shown).collect()).collect();
    hunks.join(&DiffLine { kind: DiffKind::Gap, text: String::new() })
}

pub(crate) fn align(before: &[&str], after: &[&str], until: Instant) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Myers, before, after, Some(until))
}
