//! Secrets that nothing names as one. In a form the person ticks them; an import has to tell by
//! their looks.

use serde_json::Value;

use crate::model::{ServerSettings, Transport};
use crate::servers::sealing::sealed;
use crate::servers::secrets::is_secret_name;
use crate::servers::template::{Piece, mark, rewrite, templates};

const PREFIXES: &[&str] = &[
    "AIza",
    "eyJ",
    "figd_",
    "gho_",
    "ghp_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "hf_",
    "lin_api_",
    "ntn_",
    "rk_live_",
    "sbp_",
    "sk-",
    "sk_live_",
    "sk_test_",
    "tvly-",
    "xoxb-",
    "xoxp-",
];
const SHORTEST_WITH_PREFIX: usize = 20;
const SHORTEST_WITHOUT: usize = 32;

pub fn mark_tokens(transport: &mut Transport) {
    // A secret that has a name is left to saving, so that it gets the slot that a form would give it.
    let mut saved = sealed(&ServerSettings::new("", transport.clone()));
    for (template, saved) in templates(transport).into_iter().zip(templates(&mut saved.transport)) {
        if marked(saved) != *saved {
            *template = marked(template);
        }
    }
}

fn marked(whole: &str) -> String {
    let json: Value = serde_json::from_str(whole).unwrap_or_default();
    let mut template = whole.to_owned();
    for (name, value) in secret_fields(&json) {
        let written = value.to_string();
        if !whole.contains(&written) {
            // Its escapes are not ours, so it cannot be told from the rest.
            return mark("json", whole);
        }
        let name = name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let reference = mark(&format!("json.{name}"), &written[1..written.len() - 1]);
        template = template.replace(&written, &format!("\"{reference}\""));
    }
    rewrite(&template, |piece| match piece {
        Piece::Text(text) => Some(mark_words(text)),
        _ => None,
    })
}

fn secret_fields(json: &Value) -> Vec<(&str, &Value)> {
    let mut found = Vec::new();
    for (name, value) in json.as_object().into_iter().flatten() {
        let is_literal = value.as_str().is_some_and(|it| !it.is_empty() && !it.contains("${"));
        found.extend((is_literal && is_secret_name(name)).then_some((name.as_str(), value)));
        found.extend(secret_fields(value));
    }
    found
}

fn mark_words(text: &str) -> String {
    let is_separator = |it: char| !it.is_ascii_alphanumeric() && !"-_.".contains(it);
    let marked = |part: &str| match part.trim_end_matches(is_separator) {
        word if is_token(word) => mark("token", word) + &part[word.len()..],
        _ => part.to_owned(),
    };
    text.split_inclusive(is_separator).map(marked).collect()
}

/// Hashes and UUIDs, which are seldom secret, have letters of one case only.
fn is_token(word: &str) -> bool {
    let count = |is: fn(&u8) -> bool| word.bytes().filter(is).count();
    let is_random = |run: &str| run.len() >= SHORTEST_WITHOUT;
    let is_mixed = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase]
        .into_iter()
        .all(|is| count(is) >= 3);
    let has_prefix = PREFIXES.iter().any(|prefix| word.starts_with(prefix));
    has_prefix && word.len() >= SHORTEST_WITH_PREFIX && count(u8::is_ascii_digit) > 0
        || is_mixed && word.split(['-', '_', '.']).any(is_random)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::servers::template::unmark;
    use taskwatch_testkit::{seeded, soup};

    const SYNTAX: &[&str] = &["\"", "\\", "{", "}", "$", ":", "=", "/", " ", ".", "-", "a", "é"];

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_token_is_taken_out_and_the_text_can_be_put_together_again(
            token in "ghp_[0-9][A-Za-z0-9]{20,30}|([A-Z][a-z][0-9]){11}",
            before in soup(SYNTAX),
            after in soup(SYNTAX),
            is_json: bool,
        ) {
            let text = match is_json {
                true => json!({ "note": before, "db": { "password": format!("{after} {token}") } }).to_string(),
                false => format!("{before} {token} {after}"),
            };
            let marked = marked(&text);
            prop_assert!(!marked.contains(&token), "{}", marked);
            let restored = rewrite(&marked, |piece| match piece {
                Piece::Marked(_, code) => Some(unmark(code)),
                _ => None,
            });
            prop_assert_eq!(restored, text);
        }
    }
}
