//! Edits TOML in place.

use std::ops::Range;

use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, TableLike};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;
use toml_writer::{ToTomlValue, TomlStringBuilder};

use super::differences;

pub fn edit(text: &str, from: &Map<String, Value>, to: &Map<String, Value>) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    edit_table(document.as_table_mut(), from, to)?;
    Some(document.to_string())
}

pub fn comments(text: &str) -> Vec<Range<usize>> {
    let comments = Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    comments.map(|token| token.span().start()..token.span().end()).collect()
}

fn edit_table(
    table: &mut dyn TableLike,
    from: &Map<String, Value>,
    to: &Map<String, Value>,
) -> Option<()> {
    for (key, old, new) in differences(from, to) {
        match (old, new, table.get_mut(key)) {
            (Some(Value::Object(old)), Some(Value::Object(new)), Some(item)) => {
                edit_table(item.as_table_like_mut()?, old, new)?;
                // A key that is added to an inline table would stand after its closing space.
                item.as_inline_table_mut().into_iter().for_each(toml_edit::InlineTable::fmt);
            }
            (_, Some(new), Some(Item::Value(value))) => {
                let spacing_and_comment = value.decor().clone();
                *value = input(new)?;
                *value.decor_mut() = spacing_and_comment;
            }
            (_, Some(new), _) => drop(table.insert(key, input(new)?.into())),
            (_, None, _) => drop(table.remove(key)),
        }
    }
    Some(())
}

fn input(value: &Value) -> Option<toml_edit::Value> {
    match value {
        Value::Null => None,
        Value::Bool(it) => Some((*it).into()),
        Value::Number(it) => it.as_i64().map(Into::into).or_else(|| it.as_f64().map(Into::into)),
        // A string of several lines would have their endings and spaces treated as the file's own.
        Value::String(it) => TomlStringBuilder::new(it).as_basic().to_toml_value().parse().ok(),
        Value::Array(items) => items.iter().map(input).collect(),
        Value::Object(fields) => fields.iter().map(|(key, it)| Some((key, input(it)?))).collect(),
    }
}
