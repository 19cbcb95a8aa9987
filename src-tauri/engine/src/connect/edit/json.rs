//! Edits JSON with comments in place.

use std::ops::Range;

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner};
use serde_json::{Map, Value};

use super::differences;

pub fn edit(text: &str, from: &Map<String, Value>, to: &Map<String, Value>) -> Option<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default()).ok()?;
    edit_object(&root.object_value_or_create()?, from, to)?;
    Some(root.to_string())
}

pub fn comments(text: &str) -> Vec<Range<usize>> {
    let (mut scanner, mut found) = (Scanner::new(text, &Default::default()), Vec::new());
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            found.push(scanner.token_start()..scanner.token_end());
        }
    }
    found
}

fn edit_object(
    object: &CstObject,
    from: &Map<String, Value>,
    to: &Map<String, Value>,
) -> Option<()> {
    for (key, old, new) in differences(from, to) {
        match (old, new) {
            (Some(Value::Object(old)), Some(Value::Object(new))) => {
                edit_object(&object.object_value(key)?, old, new)?;
            }
            (Some(Value::Array(old)), Some(Value::Array(new)))
                if new.first().is_some_and(|first| old.contains(first)) =>
            {
                edit_array(&object.array_value(key)?, old, new);
            }
            (Some(_), Some(new)) => object.get(key)?.set_value(input(new)),
            (None, Some(new)) => drop(object.append(key, input(new))),
            (_, None) => object.get(key)?.remove(),
        }
    }
    Some(())
}

/// The items that stay keep their lines.
fn edit_array(array: &CstArray, from: &[Value], to: &[Value]) {
    let mut wanted = to.iter().peekable();
    let elements = array.elements().into_iter().zip(from);
    let gone: Vec<_> = elements.filter(|(_, old)| wanted.next_if_eq(old).is_none()).collect();
    wanted.for_each(|new| drop(array.append(input(new))));
    gone.into_iter().for_each(|(element, _)| element.remove());
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(it) => CstInputValue::Bool(*it),
        Value::Number(it) => CstInputValue::Number(it.to_string()),
        Value::String(it) => CstInputValue::String(it.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
