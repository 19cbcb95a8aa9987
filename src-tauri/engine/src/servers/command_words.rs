//! How a command line is split into its words: typed into the form, or pasted.

use std::iter::Peekable;
use std::str::Chars;

use crate::model::{Error, Platform, Result};

/// Splits a line from a shell, where `#` starts a comment. Nothing is expanded.
pub fn split_shell_line(line: &str) -> Result<Vec<String>> {
    shell_words::split(line).map_err(|_| unclosed())
}

/// Splits the form's Command field. It has no comments, which would drop `--colour #fff`
/// unseen, and it takes bash's `$'…'` and `$"…"`.
pub fn split_command(line: &str) -> Result<Vec<String>> {
    split_typed(line, Platform::CURRENT)
}

/// Splits a command that another client's entry gives together with its arguments.
pub fn split_imported_command(line: &str) -> Result<Vec<String>> {
    match Platform::CURRENT {
        Platform::Linux | Platform::MacOs => split_shell_line(line),
        Platform::Windows => split_command(line),
    }
}

/// On Windows a backslash separates the parts of a path, so it must stay.
fn split_typed(line: &str, platform: Platform) -> Result<Vec<String>> {
    let (mut posix, mut quote) = (String::new(), None);
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (None | Some('"'), '\\') if platform == Platform::Windows => posix.push_str(r"\\"),
            (None | Some('"'), '\\') => posix.extend(['\\', letters.next().ok_or_else(unclosed)?]),
            (None, '#') => posix.push_str(r"\#"),
            (None, '\r') => posix.push(' '),
            (None, '$') if letters.peek() == Some(&'"') => {}
            (None, '$') if letters.next_if_eq(&'\'').is_some() => {
                posix += &shell_words::quote(&escaped_text(&mut letters).ok_or_else(unclosed)?);
            }
            _ => {
                quote = match quote {
                    None => Some(letter).filter(|it| matches!(it, '\'' | '"')),
                    Some(open) => Some(open).filter(|open| *open != letter),
                };
                posix.push(letter);
            }
        }
    }
    split_shell_line(&posix)
}

fn unclosed() -> Error {
    Error::invalid("A quote in the command is not closed, or it ends in a backslash.")
}

/// The text of a `$'…'`, from after its opening quote. `None` if it is not closed.
fn escaped_text(letters: &mut Peekable<Chars<'_>>) -> Option<String> {
    let mut text = String::new();
    loop {
        match letters.next()? {
            '\'' => return Some(text),
            '\\' => {
                let mut ahead = letters.clone();
                let meant = escape(&mut ahead).inspect(|_| *letters = ahead);
                text.push(meant.unwrap_or('\\'));
            }
            letter => text.push(letter),
        }
    }
}

/// What the letters after a backslash stand for, if anything.
fn escape(letters: &mut Peekable<Chars<'_>>) -> Option<char> {
    if letters.peek()?.is_digit(8) {
        return numbered(letters, 8, 3);
    }
    Some(match letters.next()? {
        letter @ ('\\' | '\'' | '"' | '?') => letter,
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        'c' => char::from(u8::try_from(letters.next()?.to_ascii_uppercase()).ok()? ^ 0x40),
        'x' => numbered(letters, 16, 2)?,
        'u' => numbered(letters, 16, 4)?,
        'U' => numbered(letters, 16, 8)?,
        _ => return None,
    })
}

fn numbered(letters: &mut Peekable<Chars<'_>>, radix: u32, most_digits: usize) -> Option<char> {
    let digits = std::iter::from_fn(|| letters.next_if(|letter| letter.is_digit(radix)));
    let digits: String = digits.take(most_digits).collect();
    char::from_u32(u32::from_str_radix(&digits, radix).ok()?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use taskwatch_testkit::{seeded, soup};

    use super::*;

    #[test]
    fn a_command_is_split_as_a_shell_would_but_nothing_is_expanded_or_dropped() {
        for (line, words) in [
            (r#" npx  -y "a b" "#, &["npx", "-y", "a b"][..]),
            (r"paint #fff '#1' a\ b ''", &["paint", "#fff", "#1", "a b", ""]),
            ("run $HOME ~ a|b ${env:KEY}", &["run", "$HOME", "~", "a|b", "${env:KEY}"]),
            (r#"say $'it\'s\t\x41\101\z' $"a b" "$'""#, &["say", "it's\tAA\\z", "a b", "$'"]),
        ] {
            assert_eq!(split_typed(line, Platform::Linux).unwrap(), words, "{line}");
        }
    }

    #[test]
    fn an_open_quote_or_a_last_backslash_is_named() {
        for line in ["npx \"a", "npx 'a", "npx $'a", r"npx a\"] {
            let error = split_typed(line, Platform::Linux).unwrap_err();
            assert!(error.message.contains("quote"), "{line}");
        }
    }

    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        let line = r#"C:\bin\node.exe "C:\My Tools\" '\\host\share' dist\"#;
        let words = [r"C:\bin\node.exe", r"C:\My Tools\", r"\\host\share", r"dist\"];
        assert_eq!(split_typed(line, Platform::Windows).unwrap(), words);
    }

    const SIGNS: &[&str] = &["'", "\"", "\\", "$", "#", " ", "\n", "\r", "a", "é", "`", "~"];

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn the_words_come_back_from_the_line_that_the_form_shows(
            words in prop::collection::vec(soup(SIGNS), 0..4),
        ) {
            let quoted = words.iter().map(|word| format!("'{}'", word.replace('\'', r#"'"'"'"#)));
            let line = quoted.collect::<Vec<_>>().join(" ");
            prop_assert_eq!(split_command(&line).unwrap(), words);
        }
    }
}
