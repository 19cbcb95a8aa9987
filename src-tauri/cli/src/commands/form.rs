//! A form's fields, as they are described and typed at a terminal. The engine judges the values.

use serde_json::Value;
use taskwatch_api::Json;

/// A schema can refer to itself.
const DEEPEST_REFERENCE: usize = 8;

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
    /// Typed as JSON, which a number is too. Holds what to call it.
    Json(&'static str),
}

struct Choice {
    value: Value,
    title: Option<String>,
}

pub fn fields(schema: &Json) -> Vec<Field> {
    let root = schema.value();
    let is_required = |name: &str| items(&root["required"]).iter().any(|it| it == name);
    let properties = root["properties"].as_object().into_iter().flatten();
    let field = |(name, outer): (&String, &Value)| {
        let inner = resolve(outer, &root);
        let keyword = |key| outer.get(key).or(inner.get(key)).filter(|value| !value.is_null());
        Field {
            name: name.clone(),
            required: is_required(name),
            title: keyword("title").map(plain),
            description: keyword("description").map(plain),
            default: keyword("default").cloned(),
            kind: kind(inner, &root),
        }
    };
    properties.map(field).collect()
}

impl Field {
    /// One line, for someone who will write the answer as JSON.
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
            _ => plain(default),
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
            Kind::YesOrNo => match word.to_lowercase().as_str() {
                "y" | "yes" | "true" => true.into(),
                "n" | "no" | "false" => false.into(),
                _ => word.into(),
            },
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

/// Looks through references, and through a choice between one type and null.
fn resolve<'a>(mut schema: &'a Value, root: &'a Value) -> &'a Value {
    for _ in 0..DEEPEST_REFERENCE {
        let target = schema["$ref"].as_str().and_then(|it| root.pointer(it.strip_prefix('#')?));
        let mut types = items(&schema["anyOf"]).iter().filter(|it| it["type"] != "null");
        let only_type = types.next().filter(|it| types.next().is_none() && it["const"].is_null());
        match target.or(only_type) {
            Some(inner) => schema = inner,
            None => break,
        }
    }
    schema
}

fn kind(schema: &Value, root: &Value) -> Kind {
    if let Some(choices) = choices(schema) {
        return Kind::OneOf(choices);
    }
    let named = items(&schema["type"]).iter().find(|it| *it != "null").unwrap_or(&schema["type"]);
    match named.as_str() {
        Some("string") => Kind::Text,
        Some("boolean") => Kind::YesOrNo,
        Some("integer") => Kind::Json("a whole number"),
        Some("number") => Kind::Json("a number"),
        Some("array") => {
            choices(resolve(&schema["items"], root)).map_or(Kind::Json("a JSON list"), Kind::SomeOf)
        }
        _ => Kind::Json("JSON"),
    }
}

fn choices(schema: &Value) -> Option<Vec<Choice>> {
    let listed = items(&schema["enum"]).iter().enumerate().map(|(index, value)| Choice {
        value: value.clone(),
        title: schema["enumNames"].get(index).map(plain),
    });
    let titled = items(&schema["oneOf"]).iter().chain(items(&schema["anyOf"])).filter_map(|it| {
        Some(Choice { value: it.get("const")?.clone(), title: it.get("title").map(plain) })
    });
    Some(listed.chain(titled).collect::<Vec<_>>()).filter(|choices| !choices.is_empty())
}

/// By its value, or failing that by its title.
fn choose(choices: &[Choice], word: &str) -> Value {
    let is_titled = |title: &String| title.to_lowercase() == word.to_lowercase();
    let by_title = || choices.iter().find(|it| it.title.as_ref().is_some_and(is_titled));
    let by_value = |write: fn(&Value) -> String| choices.iter().find(|it| write(&it.value) == word);
    let chosen = by_value(Value::to_string).or_else(|| by_value(plain)).or_else(by_title);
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

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
