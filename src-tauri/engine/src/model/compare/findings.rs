//! Collects the places where two values differ. JSON is compared as it was written, so that no
//! digit is rounded.

use std::time::Instant;

use indexmap::IndexMap;
use serde_json::value::RawValue;
use similar::DiffTag;

use crate::model::{
    DiffKind, DiffLine, Difference, Differences, LONGEST_SEARCH, align, diff_listed_lines,
};

const MOST_PLACES: usize = 500;
const MOST_LINES: usize = 5000;
/// A line of more characters is shown from shortly before its first difference.
const LONGEST_LINE: usize = 1000;
const LEAD: usize = 80;
/// Below this, a value is compared as text, which takes no stack.
const DEEPEST: usize = 32;

/// A value before and after, with `None` on a side that lacks it.
type Pair<'a> = [Option<&'a str>; 2];

pub struct Findings {
    places: Vec<Difference>,
    lines: usize,
    is_cut: bool,
    until: Instant,
}

impl Findings {
    pub fn new() -> Self {
        Self { places: Vec::new(), lines: 0, is_cut: false, until: Instant::now() + LONGEST_SEARCH }
    }

    pub fn finish(self) -> Differences {
        let why = format!(
            "More differs than is shown. The limit is {MOST_PLACES} places and {MOST_LINES} lines."
        );
        Differences { places: self.places, shortfall: self.is_cut.then_some(why) }
    }

    pub fn of_text(&mut self, place: &str, texts: Pair<'_>) {
        if texts[0] == texts[1] {
            return;
        }
        if self.places.len() == MOST_PLACES || self.lines == MOST_LINES {
            self.is_cut = true;
            return;
        }
        let [before, after] =
            texts.map(|text| Vec::from_iter(text.into_iter().flat_map(|it| it.split('\n'))));
        let mut lines = diff_listed_lines(&before, &after, self.until);
        self.is_cut |= lines.len() > MOST_LINES - self.lines;
        lines.truncate(MOST_LINES - self.lines);
        self.lines += lines.len();
        let place = if place.is_empty() { "(all)" } else { place }.to_owned();
        self.places.push(Difference { place, lines: shortened(&lines) });
    }

    pub fn of_json(&mut self, place: &str, documents: Pair<'_>) {
        self.descend(place, documents.map(|it| it.map(str::trim)), 0);
    }

    fn descend(&mut self, place: &str, pair: Pair<'_>, depth: usize) {
        if pair[0] == pair[1] || self.is_cut {
            return;
        }
        if depth == DEEPEST {
            self.of_text(place, pair);
        } else if let Some([before, after]) = both::<IndexMap<String, &RawValue>>(pair) {
            let added = after.keys().filter(|key| !before.contains_key(*key));
            for key in before.keys().chain(added) {
                let members = [&before, &after].map(|side| side.get(key).map(|it| it.get()));
                self.descend(&member_of(place, key), members, depth + 1);
            }
        } else if let Some(lists) = both::<Vec<&RawValue>>(pair) {
            let [before, after] = lists.map(|list| Vec::from_iter(list.iter().map(|it| it.get())));
            self.of_items(place, &before, &after, depth + 1);
        } else {
            match both::<String>(pair) {
                Some([before, after])
                    if before == after || (before.clone() + &after).contains('\n') =>
                {
                    self.of_text(place, [Some(&before), Some(&after)]);
                }
                _ => self.of_text(place, pair),
            }
        }
    }

    /// An item that is put in or taken out moves the later ones, and changes none of them.
    fn of_items(&mut self, place: &str, before: &[&str], after: &[&str], depth: usize) {
        let steps = align(before, after, self.until).into_iter().map(|step| step.as_tag_tuple());
        for (_, mut old, mut new) in steps.filter(|(tag, ..)| *tag != DiffTag::Equal) {
            while !self.is_cut {
                let (was, is) = (old.next(), new.next());
                let Some(index) = is.or(was) else { break };
                let items = [was.map(|at| before[at]), is.map(|at| after[at])];
                self.descend(&format!("{place}[{index}]"), items, depth);
            }
        }
    }
}

fn both<'a, T: serde::Deserialize<'a>>([before, after]: Pair<'a>) -> Option<[T; 2]> {
    Some([serde_json::from_str(before?).ok()?, serde_json::from_str(after?).ok()?])
}

fn member_of(place: &str, key: &str) -> String {
    let is_word = !key.is_empty() && key.chars().all(|it| it.is_alphanumeric() || it == '_');
    match (is_word, place) {
        (true, "") => key.to_owned(),
        (true, _) => format!("{place}.{key}"),
        (false, _) => format!("{place}[{key:?}]"),
    }
}

fn shortened(lines: &[DiffLine]) -> Vec<DiffLine> {
    let shorten = |(index, DiffLine { kind, text }): (usize, &DiffLine)| {
        let counterpart = match kind {
            DiffKind::Removed => lines.get(index + 1).filter(|it| it.kind == DiffKind::Added),
            DiffKind::Added => lines[..index].last().filter(|it| it.kind == DiffKind::Removed),
            DiffKind::Same | DiffKind::Gap => None,
        };
        let other = counterpart.map_or("", |line| &line.text);
        let is_long = text.len().max(other.len()) > LONGEST_LINE;
        let common = text.chars().zip(other.chars()).take_while(|(a, b)| is_long && a == b).count();
        DiffLine { kind: *kind, text: excerpt(text, common.saturating_sub(LEAD)) }
    };
    lines.iter().enumerate().map(shorten).collect()
}

fn excerpt(text: &str, skipped: usize) -> String {
    let mut rest = text.chars().skip(skipped);
    let kept: String = rest.by_ref().take(LONGEST_LINE).collect();
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{kept}{}", mark(skipped > 0), mark(rest.next().is_some()))
}
