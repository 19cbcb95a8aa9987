//! An entry's keys, with a record of which were read, so that none goes missing without a word.

use serde_json::Value;

pub struct Fields<'a>(Vec<Field<'a>>);

struct Field<'a> {
    key: &'a str,
    value: &'a Value,
    is_read: bool,
}

impl<'a> Fields<'a> {
    /// Cline nests the address in `transport`, and Zed used to in `command`, with a `path`. What is
    /// nested comes first, and so wins.
    pub fn of(entry: &'a Value) -> Self {
        let (mut nested, mut own) = (Vec::new(), Vec::new());
        let field = |key, value| Field { key, value, is_read: false };
        for (key, value) in entry.as_object().into_iter().flatten() {
            match (key.as_str(), value) {
                (holder @ ("transport" | "command"), Value::Object(inner)) => {
                    nested.extend(inner.iter().map(|(key, value)| match (holder, key.as_str()) {
                        ("command", "path") => field(holder, value),
                        (_, key) => field(key, value),
                    }));
                }
                (key, _) => own.push(field(key, value)),
            }
        }
        nested.extend(own);
        Self(nested)
    }

    /// Looks at a key without counting it as read.
    pub fn peek(&self, key: &str) -> &'a Value {
        self.0.iter().find(|field| field.key == key).map_or(&Value::Null, |field| field.value)
    }

    pub fn read(&mut self, key: &str) -> &'a Value {
        let Some(field) = self.0.iter_mut().find(|field| field.key == key) else {
            return &Value::Null;
        };
        field.is_read = true;
        field.value
    }

    pub fn text(&mut self, key: &str) -> Result<Option<&'a str>, String> {
        match self.read(key) {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
            _ => Err(format!("Its {key} must be text.")),
        }
    }

    pub fn list(&mut self, key: &str) -> Result<Vec<String>, String> {
        let texts = match self.read(key) {
            Value::Null => Some(Vec::new()),
            Value::Array(items) => items.iter().map(scalar).collect(),
            _ => None,
        };
        texts.ok_or_else(|| format!("Its {key} must be a list of texts."))
    }

    /// The keys that hold something and were not read.
    pub fn unread(&self) -> Vec<&'a str> {
        let unread = self.0.iter().filter(|field| !field.is_read && !is_empty(field.value));
        unread.map(|field| field.key).collect()
    }
}

pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

pub fn is_set(value: &Value) -> bool {
    !is_empty(value) && value != false
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(pairs) => pairs.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}
