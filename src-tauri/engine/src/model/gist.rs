//! A line that a person can read, in place of JSON.

use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::one_line;

/// The fields that say it all when they hold a sentence, best first.
const SENTENCES: [&str; 3] = ["error", "message", "summary"];
const MOST_FIELDS: usize = 6;
const LONGEST_VALUE: usize = 60;
const LONGEST_ARGUMENTS: usize = 160;

/// The first few arguments on one line, such as `table orders, since 2026-01-01`.
pub(crate) fn arguments_preview(arguments: &Value) -> String {
    one_line(&fields(arguments.as_object().into_iter().flatten()), LONGEST_ARGUMENTS)
}

/// The start of `text` on one line. JSON gives its sentence or its main fields, even if it is cut short.
pub(crate) fn gist(text: &str, limit: usize) -> String {
    one_line(of_json(text).as_deref().unwrap_or(text), limit)
}

fn of_json(text: &str) -> Option<String> {
    let text = Some(text.trim()).filter(|text| text.starts_with(['{', '[']))?;
    let mut reader = serde_json::Deserializer::from_str(text.trim_end_matches('…'));
    let mut start = Value::Null;
    match reader.deserialize_any(PartialValue(&mut start)).and_then(|()| reader.end()) {
        Ok(()) => Some(describe(&start)),
        Err(cause) if !cause.is_eof() => None,
        Err(_) => Some(match &start {
            Value::Array(items) => list("A list", items),
            _ => describe(&start),
        }),
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::Array(items) => list(&count(items), items),
        Value::Object(all) => sentence(value).map(str::to_owned).unwrap_or_else(|| {
            let said = fields(all.iter().filter(|(_, it)| !it.is_null() && **it != ""));
            if said.is_empty() { "No fields".to_owned() } else { said }
        }),
        _ => brief(value),
    }
}

fn sentence(value: &Value) -> Option<&str> {
    SENTENCES.iter().find_map(|name| {
        let field = &value[name];
        field.as_str().or_else(|| field["message"].as_str()).filter(|it| !it.trim().is_empty())
    })
}

fn list(lead: &str, items: &[Value]) -> String {
    match items.first() {
        None => lead.to_owned(),
        Some(first @ (Value::Array(_) | Value::Object(_))) => {
            format!("{lead}, first: {}", describe(first))
        }
        Some(_) => format!("{lead}: {}", plain_items(items)),
    }
}

fn fields<'a>(all: impl Iterator<Item = (&'a String, &'a Value)>) -> String {
    let shown = all.take(MOST_FIELDS).map(|(name, value)| format!("{name} {}", brief(value)));
    shown.collect::<Vec<_>>().join(", ")
}

fn brief(value: &Value) -> String {
    let inside = match value {
        Value::String(text) => return one_line(text, LONGEST_VALUE),
        Value::Object(all) => fields(all.iter()),
        Value::Array(items) => match items.first() {
            None | Some(Value::Array(_) | Value::Object(_)) => count(items),
            Some(_) => plain_items(items),
        },
        _ => return value.to_string(),
    };
    format!("({})", one_line(&inside, LONGEST_VALUE))
}

fn plain_items(items: &[Value]) -> String {
    let more = (items.len() > MOST_FIELDS).then(|| "…".to_owned());
    items.iter().take(MOST_FIELDS).map(brief).chain(more).collect::<Vec<_>>().join(", ")
}

fn count(items: &[Value]) -> String {
    if items.len() == 1 { "1 item".to_owned() } else { format!("{} items", items.len()) }
}

/// Keeps what it has read of an object or an array when the text ends too soon.
struct PartialValue<'a>(&'a mut Value);

impl<'de> Visitor<'de> for PartialValue<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        *self.0 = Map::new().into();
        while let Some(name) = entries.next_key::<String>()? {
            self.0[&name] = "…".into();
            self.0[&name] = entries.next_value()?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let mut read: Vec<Value> = Vec::new();
        let mut read_all = || {
            while let Some(item) = items.next_element()? {
                read.push(item);
            }
            Ok(())
        };
        let outcome = read_all();
        *self.0 = read.into();
        outcome
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn json_reads_as_its_sentence_or_its_main_fields() {
        for (text, line) in [
            (r#"{"ok": false, "error": {"code": 5, "message": "No\ntable"}}"#, "No table"),
            (r#"{"error": null, "id": 1, "message": "Deployed"}"#, "Deployed"),
            (r#"{"id": 9007199254740993, "note": "", "next": null}"#, "id 9007199254740993"),
            (
                r#"{"rows": [{"a": 1}, {"a": 2}], "tags": ["x", "y"]}"#,
                "rows (2 items), tags (x, y)",
            ),
            (r#"[{"name": "main"}, {"name": "dev"}]"#, "2 items, first: name main"),
            ("[1, 2, 3, 4, 5, 6, 7]", "7 items: 1, 2, 3, 4, 5, 6, …"),
            (" [] ", "0 items"),
            ("{}", "No fields"),
        ] {
            assert_eq!(gist(text, 200), line);
        }
    }

    #[test]
    fn json_that_was_cut_short_gives_what_it_has() {
        assert_eq!(gist(r#"{"total": 9, "rows": [{"a": "lo…"#, 200), "total 9, rows …");
        assert_eq!(gist(r#"[{"a": 1}, {"a":…"#, 200), "A list, first: a 1");
    }

    #[test]
    fn other_text_stays_as_it_is() {
        for text in ["[INFO] done", "[1] and [2] agree", "{name} is missing", "42", r#""quoted""#] {
            assert_eq!(gist(text, 200), text);
        }
    }

    #[test]
    fn nested_arguments_have_no_braces_or_quotes() {
        let arguments =
            json!({ "where": { "state": "open" }, "paths": ["a.rs", "b.rs"], "n": null });
        assert_eq!(arguments_preview(&arguments), "where (state open), paths (a.rs, b.rs), n null");
    }
}
