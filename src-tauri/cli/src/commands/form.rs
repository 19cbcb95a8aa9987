//! A form's fields, as they are described and typed at a terminal. The engine judges the values.

use serde_json::Value;
use taskwatch_api::{FieldShape, Json, Property};

use super::values::unquoted;

pub struct Field {
    pub name: String,
    required: bool,
    title: Option<String>,
    description: Option<String>,
    default: Option<Value>,
    kind: Kind,
}

enum Kind {
    Text,
    YesOrNo,
    OneOf(Vec<Choice>),
    SomeOf(Vec<Choice>),
    /// The value is typed as JSON, which covers numbers too. The text names it in the prompt.
    Json(&'static str),
}

struct Choice {
    value: Value,
    title: Option<String>,
}

pub fn fields(properties: &[Property]) -> Vec<Field> {
    let field = |Property { name, required, field }: &Property| Field {
        name: name.clone(),
        required: *required,
        title: field.title.clone(),
        description: field.description.clone(),
        default: field.default.as_ref().map(Json::value).filter(|value| !value.is_null()),
        kind: kind(field),
    };
    properties.iter().map(field).collect()
}

impl Field {
    /// Describes the field in one line, for someone who will write the answer as JSON.
    pub fn summary(&self) -> String {
        let values = |choices: &[Choice]| {
            choices.iter().map(|it| it.value.to_string()).collect::<Vec<_>>().join(", ")
        };
        let kind = match &self.kind {
            Kind::Text => "text".to_owned(),
            Kind::YesOrNo => "true or false".to_owned(),
            Kind::OneOf(choices) => format!("one of {}", values(choices)),
            Kind::SomeOf(choices) => format!("a list of {}", values(choices)),
            Kind::Json(noun) => (*noun).to_owned(),
        };
        format!("{}{}: {kind}", self.name, if self.required { " (required)" } else { "" })
    }

    pub fn explanation(&self) -> String {
        let title = self.title.as_ref().unwrap_or(&self.name);
        let mut lines = vec![format!("{title}{}", if self.required { "" } else { " (optional)" })];
        lines.extend(self.description.clone());
        if let Kind::OneOf(choices) | Kind::SomeOf(choices) = &self.kind {
            lines.extend(choices.iter().map(|Choice { value, title }| match title {
                Some(title) => format!("- {}: {title}", spelled(value)),
                None => format!("- {}", spelled(value)),
            }));
        }
        lines.join("\n").replace('\n', "\n  ")
    }

    pub fn prompt(&self) -> String {
        let wanted = match self.kind {
            Kind::Text => "text",
            Kind::YesOrNo => "yes or no",
            Kind::OneOf(_) => "one of these",
            Kind::SomeOf(_) => "any of these, with commas between",
            Kind::Json(noun) => noun,
        };
        let default = self.default.as_ref().map(|default| match (&self.kind, default) {
            (Kind::SomeOf(_), _) => {
                items(default).iter().map(spelled).collect::<Vec<_>>().join(", ")
            }
            (_, Value::Bool(yes)) => if *yes { "yes" } else { "no" }.to_owned(),
            _ => unquoted(default),
        });
        format!("  {wanted}{}: ", default.map(|text| format!(" [{text}]")).unwrap_or_default())
    }

    /// `None` leaves the key out. What cannot be read stays text, for the engine to object to.
    pub fn read(&self, typed: &str) -> Option<Value> {
        let word = typed.trim();
        if word.is_empty() {
            let blank = match self.kind {
                Kind::Text => Some(typed.into()),
                Kind::SomeOf(_) => Some(Value::Array(Vec::new())),
                _ => None,
            };
            return self.default.clone().or(blank.filter(|_| self.required));
        }
        Some(match &self.kind {
            Kind::Text => typed.into(),
            Kind::YesOrNo => yes_or_no(word).map_or_else(|| word.into(), Value::Bool),
            Kind::OneOf(choices) => choose(choices, word),
            Kind::SomeOf(choices) => match serde_json::from_str(word) {
                Ok(list @ Value::Array(_)) => list,
                _ => between_commas(word).map(|it| choose(choices, it)).collect(),
            },
            Kind::Json(_) => serde_json::from_str(word).unwrap_or_else(|_| word.into()),
        })
    }

    /// Whether a JSON Pointer leads to this field or into it.
    pub fn is_at(&self, pointer: &str) -> bool {
        pointer.split('/').nth(1) == Some(&self.name.replace('~', "~0").replace('/', "~1"))
    }
}

/// A line has no room for a list or a group, so those are typed as JSON.
fn kind(field: &taskwatch_api::Field) -> Kind {
    let type_name = match &field.shape {
        FieldShape::Choice { options } => return Kind::OneOf(choices(options)),
        FieldShape::Choices { options } => return Kind::SomeOf(choices(options)),
        _ if !field.suggestions.is_empty() => return Kind::OneOf(choices(&field.suggestions)),
        FieldShape::List { item } if !item.suggestions.is_empty() => {
            return Kind::SomeOf(choices(&item.suggestions));
        }
        FieldShape::Text { .. } => "string",
        FieldShape::Boolean => "boolean",
        FieldShape::Number { whole: true } => "integer",
        FieldShape::Number { whole: false } => "number",
        FieldShape::List { .. } => "array",
        FieldShape::Group { .. } => "object",
        FieldShape::Json { first_type } => first_type.as_deref().unwrap_or_default(),
    };
    match type_name {
        "string" => Kind::Text,
        "boolean" => Kind::YesOrNo,
        "integer" => Kind::Json("a whole number"),
        "number" => Kind::Json("a number"),
        "array" => Kind::Json("a JSON list"),
        _ => Kind::Json("JSON"),
    }
}

fn choices(options: &[taskwatch_api::Choice]) -> Vec<Choice> {
    options.iter().map(|it| Choice { value: it.value.value(), title: it.title.clone() }).collect()
}

fn yes_or_no(word: &str) -> Option<bool> {
    match word.to_lowercase().as_str() {
        "y" | "yes" | "true" => Some(true),
        "n" | "no" | "false" => Some(false),
        _ => None,
    }
}

/// Finds the choice by its value, or failing that by its title, or as yes or no.
fn choose(choices: &[Choice], word: &str) -> Value {
    let is_titled = |title: &String| title.to_lowercase() == word.to_lowercase();
    let by_title = || choices.iter().find(|it| it.title.as_ref().is_some_and(is_titled));
    let by_value = |write: fn(&Value) -> String| choices.iter().find(|it| write(&it.value) == word);
    let by_yes_or_no =
        || yes_or_no(word).and_then(|said| choices.iter().find(|it| it.value == said));
    let chosen = by_value(Value::to_string)
        .or_else(|| by_value(unquoted))
        .or_else(by_title)
        .or_else(by_yes_or_no);
    chosen.map_or_else(|| word.into(), |choice| choice.value.clone())
}

/// A choice as it is to be typed: bare, or as JSON where that would be misread.
fn spelled(value: &Value) -> String {
    let is_bare = |text: &&str| {
        let is_special = |letter: char| letter.is_control() || matches!(letter, ',' | '"' | '[');
        !text.is_empty() && text.trim() == *text && !text.contains(is_special)
    };
    value.as_str().filter(is_bare).map_or_else(|| value.to_string(), str::to_owned)
}

/// A comma within a JSON string divides nothing.
fn between_commas(typed: &str) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let divides = move |letter: char| {
        is_quoted ^= letter == '"' && !is_escaped;
        is_escaped = is_quoted && letter == '\\' && !is_escaped;
        letter == ',' && !is_quoted
    };
    typed.split(divides).map(str::trim).filter(|item| !item.is_empty())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use taskwatch_api::read_fields;

    use super::*;

    #[test]
    fn a_field_that_the_window_shows_otherwise_is_still_typed_plainly() {
        let some_named =
            json!({ "anyOf": [{ "const": "a", "title": "Alpha" }, { "type": "string" }] });
        for (schema, typed, value) in [
            (json!({ "type": "boolean", "const": true }), "yes", json!(true)),
            (json!({ "type": ["string", "boolean"] }), "12", json!("12")),
            (json!({ "type": "array", "items": some_named }), "alpha, b", json!(["a", "b"])),
            (some_named.clone(), "alpha", json!("a")),
            (json!({ "allOf": [{ "type": "boolean" }] }), "no", json!(false)),
        ] {
            let form = read_fields(&Json::of(&json!({ "properties": { "it": schema } })));
            assert_eq!(fields(&form)[0].read(typed), Some(value), "{schema}");
        }
    }
}
