//! How a span of time that a person typed is read.

use crate::{Error, Millis, Result};

/// The most that JavaScript's numbers hold exactly.
const LONGEST_IN_A_FORM: u64 = (1 << 53) - 1;
const UNITS: [(&str, f64); 5] = [("ms", 1.0), ("s", 1e3), ("m", 6e4), ("h", 36e5), ("d", 864e5)];

impl Millis {
    /// Reads numbers with their units, such as `500ms`, `1.5h` or `1h 30m`.
    pub fn parse(text: &str) -> Option<Self> {
        humantime::parse_duration(text).ok().map(Self::from).or_else(|| rounded(text))
    }

    /// Reads a form's field, where blank is no span, a bare number is seconds, and case is ignored.
    pub fn parse_field(text: &str) -> Result<Option<Self>> {
        let text = text.trim().to_lowercase();
        if text.is_empty() {
            return Ok(None);
        }
        let unit = if text.chars().all(is_numeral) { "s" } else { "" };
        let span = Self::parse(&format!("{text}{unit}"))
            .filter(|span| (1..=LONGEST_IN_A_FORM).contains(&span.0))
            .ok_or_else(|| Error::invalid("write a span of time, like 30s, 5m or 1h 30m."))?;
        Ok(Some(span))
    }
}

/// humantime refuses a fraction that does not divide evenly, such as `1.234h`.
fn rounded(text: &str) -> Option<Millis> {
    let (mut rest, mut total) = (text.trim(), None);
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|letter| !is_numeral(letter))?);
        let after = after.trim_start();
        let (unit, size) = UNITS.iter().find(|(unit, _)| after.starts_with(unit))?;
        let millis = (number.parse::<f64>().ok()? * size).round();
        total = Some(total.unwrap_or(0.0) + millis);
        rest = after[unit.len()..].trim_start();
    }
    total.filter(|total| *total <= LONGEST_IN_A_FORM as f64).map(|total| Millis(total as u64))
}

fn is_numeral(letter: char) -> bool {
    letter.is_ascii_digit() || letter == '.'
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use taskwatch_testkit::seeded;

    use super::*;

    #[test]
    fn a_flag_and_a_field_read_a_span_alike() {
        for (text, millis) in [
            ("500ms", 500),
            ("1.5 s", 1500),
            ("1h30m", 5_400_000),
            ("1.234h", 4_442_400),
            ("5 minutes", 300_000),
            ("2weeks", 1_209_600_000),
        ] {
            assert_eq!(Millis::parse(text), Some(Millis(millis)), "{text}");
            assert_eq!(Millis::parse_field(text), Ok(Some(Millis(millis))), "{text}");
        }
        for text in ["soon", "-5s", "1m 30", "1.2.3", "1.2.3s", "s", "99999999999999999d"] {
            assert_eq!(Millis::parse(text), None, "{text}");
            assert!(Millis::parse_field(text).is_err(), "{text}");
        }
    }

    #[test]
    fn only_a_field_may_be_blank_or_bare_or_in_capitals() {
        for (text, millis) in [(" ", None), ("90", Some(90_000)), ("1H 30M", Some(5_400_000))] {
            assert_eq!(Millis::parse_field(text), Ok(millis.map(Millis)), "{text}");
            assert_eq!(Millis::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_field_is_neither_zero_nor_more_than_the_page_can_hold() {
        for text in ["0", "0s", "9999999999999d"] {
            assert!(Millis::parse_field(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn a_span_is_the_sum_of_its_parts_and_anything_else_in_it_has_it_refused(
            parts in vec((1..1000_u64, prop::sample::select(&UNITS[..])), 1..6),
            gap in " {0,2}",
            stray in "[-+,x:]",
            place: prop::sample::Index,
        ) {
            let written = parts.iter().map(|(count, (unit, _))| format!("{count}{gap}{unit}"));
            let mut text = written.collect::<Vec<_>>().join(&gap);
            let sum = parts.iter().map(|(count, (_, size))| count * *size as u64).sum();
            prop_assert_eq!(Millis::parse_field(&text), Ok(Some(Millis(sum))));
            text.insert_str(place.index(text.len() + 1), &stray);
            prop_assert!(Millis::parse_field(&text).is_err(), "{}", text);
        }
    }
}
