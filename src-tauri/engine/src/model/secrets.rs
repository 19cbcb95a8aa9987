//! Takes known secrets out of text.

use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};

pub const MASK: &str = "•••";
/// Masking anything shorter would garble ordinary text and hide nothing worth hiding.
const SHORTEST: usize = 6;

/// The secret values in use, so that a server that echoes one does not get it written down. An
/// export can have one for every row of a result, so text is read once however many there are.
/// An automaton would do that too, but takes many times the memory of a long value.
#[derive(Clone, Default)]
pub struct Secrets {
    values: BTreeSet<String>,
    /// The [`bit`] of each one's first letter, which rules out most places in a text.
    initials: u128,
}

impl Secrets {
    pub fn add(&mut self, value: &str) {
        // "Bearer abc" is echoed as often without its scheme as with it.
        let credential = value.split_once(' ').map(|(_, rest)| rest.trim());
        for part in [Some(value), credential].into_iter().flatten() {
            if part.len() >= SHORTEST {
                self.insert(part.to_owned());
            }
        }
    }

    fn insert(&mut self, value: String) {
        self.initials |= value.chars().next().map_or(0, bit);
        self.values.insert(value);
    }

    pub fn extend(&mut self, other: &Self) {
        self.values.extend(other.values.iter().cloned());
        self.initials |= other.initials;
    }

    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.values.iter()
    }

    pub fn mask(&self, text: &str) -> String {
        if self.values.is_empty() {
            return text.to_owned();
        }
        let (mut masked, mut done) = (String::new(), 0);
        for (at, letter) in text.char_indices() {
            if at >= done
                && self.initials & bit(letter) != 0
                && let Some(secret) = self.longest_at_start(&text[at..])
            {
                masked.extend([&text[done..at], MASK]);
                done = at + secret.len();
            }
        }
        masked + &text[done..]
    }

    /// The longest secret that `text` starts with. It is the last that sorts before the text, or
    /// else lies within the start that this last one shares with the text.
    fn longest_at_start(&self, mut text: &str) -> Option<&str> {
        loop {
            let nearest = self.values.range::<str, _>((Unbounded, Included(text))).next_back()?;
            if text.starts_with(nearest) {
                return Some(nearest);
            }
            let shared = text.bytes().zip(nearest.bytes()).take_while(|(a, b)| a == b).count();
            text = &text[..text.floor_char_boundary(shared)];
        }
    }
}

/// Takes back the [`Secrets::values`] of another set as they are, without deriving more from them.
impl FromIterator<String> for Secrets {
    fn from_iter<I: IntoIterator<Item = String>>(values: I) -> Self {
        let mut secrets = Self::default();
        values.into_iter().for_each(|value| secrets.insert(value));
        secrets
    }
}

fn bit(letter: char) -> u128 {
    1 << (u32::from(letter) % u128::BITS)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use taskwatch_testkit::seeded;

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn the_longest_secret_at_each_place_is_masked_and_nothing_else(
            values in prop::collection::vec("[aéè]{6,8}", 0..60),
            text in "[aéè]{0,60}",
        ) {
            let (mut expected, mut rest) = (String::new(), text.as_str());
            while let Some(letter) = rest.chars().next() {
                let longest = values.iter().filter(|it| rest.starts_with(*it)).map(String::len).max();
                expected += if longest.is_some() { MASK } else { &rest[..letter.len_utf8()] };
                rest = &rest[longest.unwrap_or(letter.len_utf8())..];
            }
            let mut secrets = Secrets::default();
            values.iter().for_each(|value| secrets.add(value));
            prop_assert_eq!(secrets.mask(&text), expected);
        }
    }
}
