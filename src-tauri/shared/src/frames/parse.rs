//! Reads frames from bytes. A reply that is dropped leaves its call waiting for ever, so a flawed
//! one is mended if it can be, and otherwise becomes an error.

use serde_json::Value;

use super::outline::Outline;
use taskwatch_api::limits::{MOST_VALUES, unreadable_json};

/// The JSON-RPC frames in `bytes`: one, or a batch of them. `None` if it is anything else.
pub fn frames(bytes: &[u8]) -> Option<Vec<Value>> {
    // A value takes two bytes at least and follows one of these, so few frames need an outline.
    let leaders = || bytes.iter().filter(|byte| matches!(byte, b'{' | b'[' | b',')).count();
    let may_have_too_many = bytes.len() > MOST_VALUES * 2 && leaders() > MOST_VALUES;
    let outline = may_have_too_many.then(|| Outline::of(bytes));
    if let Some(outline) = outline.filter(|outline| outline.values > MOST_VALUES) {
        return Some(vec![
            outline.stand_in(&format!("it is over the limit of {MOST_VALUES} values"))?,
        ]);
    }
    let parsed = serde_json::from_slice(bytes).or_else(|_| {
        let text = mend(bytes);
        let stand_in = |cause| Outline::of(text.as_bytes()).stand_in(&unreadable_json(&cause));
        serde_json::from_str(&text).or_else(|cause| stand_in(cause).ok_or(()))
    });
    let frames = match parsed.ok()? {
        Value::Array(batch) if !batch.is_empty() => batch,
        single => vec![single],
    };
    frames.iter().all(|frame| frame.get("jsonrpc").is_some()).then_some(frames)
}

/// Replaces what is not Unicode. JavaScript that cuts a string in the middle of an emoji sends half
/// a surrogate pair.
pub fn mend(bytes: &[u8]) -> String {
    let text = &*String::from_utf8_lossy(bytes);
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find('\\') {
        mended += &rest[..at];
        rest = &rest[at..];
        let (kept, length) = match unit(rest) {
            Some(0xD800..=0xDBFF) if matches!(unit(&rest[6..]), Some(0xDC00..=0xDFFF)) => {
                (&rest[..12], 12)
            }
            Some(0xD800..=0xDFFF) => ("\\ufffd", 6),
            _ if rest.starts_with("\\\\") => (&rest[..2], 2),
            _ => (&rest[..1], 1),
        };
        mended += kept;
        rest = &rest[length..];
    }
    mended + rest
}
