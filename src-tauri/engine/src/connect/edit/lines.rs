//! Gives back what a library's edit loses: each line's own ending and spaces, and the comments
//! within a value that was replaced.

use std::ops::Range;

use similar::{ChangeTag, TextDiff};

use crate::servers::import::normalized;

pub struct Comment {
    /// The line on which it starts, counted from 0.
    line: usize,
    text: String,
}

/// The comments of the old text that the new one lacks. Each text comes with its comments' places.
pub fn lost_comments(
    (old, in_old): (&str, Vec<Range<usize>>),
    (new, in_new): (&str, Vec<Range<usize>>),
) -> Vec<Comment> {
    let mut kept: Vec<_> = in_new.into_iter().map(|place| &new[place]).collect();
    let mut lost = Vec::new();
    let removed = removed_lines(old, new);
    let comments = in_old.into_iter().map(|place| Comment {
        line: old[..place.start].matches('\n').count(),
        text: old[place].to_owned(),
    });
    // Of two that read the same, the one on a line that stays is the one that was kept.
    let (at_risk, safe): (Vec<_>, Vec<_>) = comments.partition(|it| removed.contains(&it.line));
    for comment in safe.into_iter().chain(at_risk) {
        match kept.iter().position(|text| *text == comment.text) {
            Some(index) => drop(kept.swap_remove(index)),
            None => lost.push(comment),
        }
    }
    lost
}

/// `new`, with each line that it shares with `raw` as it stands there. A comment that was lost gets
/// a line of its own where it was.
pub fn carry_over(raw: &str, new: &str, lost: Vec<Comment>) -> String {
    let ending = usual_ending(raw);
    let is_open_ended = !raw.is_empty() && !raw.ends_with(['\r', '\n']);
    let closed = [raw, if is_open_ended { ending } else { "" }].concat();
    let (mut old_lines, mut done) = (with_endings(&closed).enumerate(), String::new());
    let mut indent = None;
    for step in steps(&normalized(raw), &normalized(new)) {
        indent = indent.filter(|_| matches!(step, Step::Remove));
        match step {
            Step::Keep => done.extend(old_lines.next().map(|(_, line)| line)),
            Step::Add(line) => done.extend([line.trim_end_matches('\n'), ending]),
            Step::Remove => {
                let Some((number, line)) = old_lines.next() else { continue };
                let own = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
                let indent = *indent.get_or_insert(own);
                for comment in lost.iter().filter(|it| it.line == number) {
                    done.extend([indent, &comment.text.replace('\n', ending), ending]);
                }
            }
        }
    }
    if is_open_ended {
        done.truncate(done.trim_end_matches(['\r', '\n']).len());
    }
    done
}

enum Step {
    Keep,
    Remove,
    Add(String),
}

/// The steps that turn `old` into `new`. Every line of `old` is either kept or removed.
fn steps(old: &str, new: &str) -> Vec<Step> {
    let diff = TextDiff::from_lines(old, new);
    let steps = diff.iter_all_changes().map(|change| match change.tag() {
        ChangeTag::Equal => Step::Keep,
        ChangeTag::Delete => Step::Remove,
        ChangeTag::Insert => Step::Add(change.value().to_owned()),
    });
    steps.collect()
}

fn removed_lines(old: &str, new: &str) -> Vec<usize> {
    let of_old = steps(old, new).into_iter().filter(|step| !matches!(step, Step::Add(_)));
    of_old.enumerate().filter(|(_, step)| matches!(step, Step::Remove)).map(|it| it.0).collect()
}

fn with_endings(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.find(['\r', '\n'])?;
        let (line, rest) = text.split_at(end + if text[end..].starts_with("\r\n") { 2 } else { 1 });
        text = rest;
        Some(line)
    })
}

/// The first line's ending, which new lines get too.
fn usual_ending(text: &str) -> &str {
    with_endings(text)
        .next()
        .map_or("\n", |line| &line[line.trim_end_matches(['\r', '\n']).len()..])
}
