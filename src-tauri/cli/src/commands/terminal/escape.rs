//! Makes others' text fit to be shown on a terminal, or approved there.

use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;

/// Spells out each character that a terminal would obey rather than show.
pub fn harmless(text: &str) -> String {
    replace(&text.replace("\r\n", "\n"), is_obeyed, |letter| letter.escape_default().to_string())
}

/// The same document, with nothing in it that is obeyed or cannot be seen. Such characters only
/// occur in strings, where an escape means the same.
pub fn exact_json(document: &str) -> String {
    let spell = |letter: char| {
        letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    };
    replace(
        document,
        |letter| is_obeyed(letter) || (!letter.is_ascii() && is_unseen(letter)),
        spell,
    )
}

fn is_obeyed(letter: char) -> bool {
    let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders || (letter.is_control() && !matches!(letter, '\n' | '\t'))
}

fn is_unseen(letter: char) -> bool {
    let marks_line_or_annotation =
        matches!(letter, '\u{2028}' | '\u{2029}' | '\u{fff9}'..='\u{fffb}');
    marks_line_or_annotation
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(letter)
}

fn replace(text: &str, is_spelled: fn(char) -> bool, spell: fn(char) -> String) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_spelled(letter) {
            shown += &spell(letter);
        } else {
            shown.push(letter);
        }
    }
    shown
}
