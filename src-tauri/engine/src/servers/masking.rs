//! Takes the secrets out of a document that is to leave this machine.

use serde_json::Value;

use super::secrets::is_secret_name;
use crate::model::{MASK, Secrets};

/// How often JSON in a text is read within JSON in a text. Each time can go as deep as a frame, so
/// without a limit a result could overflow the stack.
const MOST_EMBEDDED: u32 = 4;
const SCHEMA_TYPES: [&str; 6] = ["string", "number", "integer", "boolean", "object", "array"];

/// Masks every field that is named like a secret or a session id, and then its value and the
/// `known` ones wherever else they stand.
pub fn mask_document(document: &mut Value, mut known: Secrets) {
    mask_fields(document, &mut known, 0);
    each_text(document, &mut |text| *text = known.mask(text));
}

/// The values of the fields that are named like secrets.
pub fn secrets_in_document(text: &str) -> Secrets {
    let mut found = Secrets::default();
    mask_fields(&mut text.into(), &mut found, 0);
    found
}

/// Returns whether it masked anything.
fn mask_fields(value: &mut Value, found: &mut Secrets, embedded: u32) -> bool {
    let mut masked = false;
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(|it| masked |= mask_fields(it, found, embedded))
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                if hides(name, field) {
                    each_text(field, &mut |text| found.add(text));
                    (*field, masked) = (MASK.into(), true);
                } else {
                    masked |= mask_fields(field, found, embedded);
                }
            }
        }
        // Tools often give their JSON as text.
        Value::String(text) if text.trim_start().starts_with(['{', '[']) => {
            if embedded == MOST_EMBEDDED {
                (*text, masked) = (MASK.into(), true);
            } else if let Ok(mut inner) = serde_json::from_str(text)
                && mask_fields(&mut inner, found, embedded + 1)
            {
                (*text, masked) = (inner.to_string(), true);
            }
        }
        _ => {}
    }
    masked
}

fn hides(name: &str, field: &Value) -> bool {
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect();
    let is_named = is_secret_name(name) || letters.to_lowercase().ends_with("sessionid");
    // A schema only describes the secret, and a flag cannot be one.
    let is_schema = field["type"].as_str().is_some_and(|it| SCHEMA_TYPES.contains(&it));
    is_named && name != "progressToken" && !is_schema && !field.is_boolean() && !field.is_null()
}

fn each_text(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_text(field, visit)),
        _ => {}
    }
}
