//! Checks JSON against a server's schema, and words the misfits for the person filling a form.

use std::fmt::Display;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;

use super::schema_cost::require_affordable;
use super::{Error, FieldProblem, Json, Result, one_line};

/// More than this helps nobody, and a large array can have millions.
const MOST_PROBLEMS: usize = 50;

/// In a form, `format` is a rule. In a tool's schema it is only a hint.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Formats {
    Enforce,
    Ignore,
}

/// Fails only if the schema itself cannot be used. References outside it are never fetched.
pub(crate) fn check(schema: &Json, value: &Value, formats: Formats) -> Result<Vec<FieldProblem>> {
    let schema = schema.value();
    let unusable = |cause: &dyn Display| {
        Error::protocol(format!("The server's schema cannot be used: {cause}"))
    };
    require_affordable(&schema, value).map_err(|limit| unusable(&limit))?;
    let validator = jsonschema::options()
        .should_validate_formats(formats == Formats::Enforce)
        .build(&schema)
        .map_err(|cause| unusable(&cause))?;
    Ok(validator.iter_errors(value).take(MOST_PROBLEMS).map(|it| describe(&it, &schema)).collect())
}

/// What is certainly wrong with a tool's arguments. The server is the judge where its schema
/// cannot be used, and of a null for an optional argument, which many take to mean "left out".
pub(crate) fn check_arguments(schema: &Json, arguments: &Value) -> Vec<FieldProblem> {
    let required = schema.value()["required"].as_array().cloned().unwrap_or_default();
    let mut given = arguments.as_object().cloned().unwrap_or_default();
    given.retain(|name, value| !value.is_null() || required.iter().any(|it| it == name));
    check(schema, &given.into(), Formats::Ignore).unwrap_or_default()
}

/// The problems, if there are any, as one error that opens with `lead`.
pub(crate) fn require_none(problems: &[FieldProblem], lead: &str) -> Result<()> {
    let line = |problem: &FieldProblem| match problem.pointer.strip_prefix('/') {
        Some(field) => format!("{field}: {}", problem.message),
        None => problem.message.clone(),
    };
    match problems.iter().map(line).collect::<Vec<_>>().as_slice() {
        [] => Ok(()),
        lines => Err(Error::invalid(format!("{lead}. {}", lines.join(" ")))),
    }
}

fn describe(error: &ValidationError<'_>, schema: &Value) -> FieldProblem {
    let mut pointer = error.instance_path().to_string();
    let keyword_path = error.schema_path().to_string();
    let field = keyword_path.rsplit_once('/').and_then(|(parent, _)| schema.pointer(parent));
    let field = field.unwrap_or(&Value::Null);
    let message = match error.kind() {
        Kind::Required { property } => {
            let name = property.as_str().unwrap_or_default();
            pointer = super::pointer_below(&pointer, name);
            "This is required.".to_owned()
        }
        Kind::Type { .. } | Kind::Minimum { .. } | Kind::Maximum { .. } if is_number(field) => {
            number_wanted(field)
        }
        Kind::MinLength { limit } => format!("Enter at least {}.", count(*limit, "character")),
        Kind::MaxLength { limit } => format!("Enter at most {}.", count(*limit, "character")),
        Kind::MinItems { limit } => format!("Give at least {}.", count(*limit, "item")),
        Kind::MaxItems { limit } => format!("Give at most {}.", count(*limit, "item")),
        Kind::Pattern { pattern } => format!("Enter text that matches {pattern}."),
        Kind::Format { format } => format_wanted(format),
        Kind::OneOfNotValid { .. } | Kind::AnyOf { .. } => {
            "This is none of the values allowed here.".to_owned()
        }
        _ => format!("{}.", one_line(&error.to_string(), 200)),
    };
    FieldProblem { pointer, message }
}

fn is_number(field: &Value) -> bool {
    field["type"] == "integer" || field["type"] == "number"
}

fn number_wanted(field: &Value) -> String {
    let noun = if field["type"] == "integer" { "a whole number" } else { "a number" };
    match (field.get("minimum"), field.get("maximum")) {
        (Some(least), Some(most)) => format!("Enter {noun} from {least} to {most}."),
        (Some(least), None) => format!("Enter {noun} of at least {least}."),
        (None, Some(most)) => format!("Enter {noun} of at most {most}."),
        (None, None) => format!("Enter {noun}."),
    }
}

fn format_wanted(format: &str) -> String {
    let wanted = match format {
        "email" => "an email address",
        "uri" => "a full address, like https://example.com",
        "date" => "a date, like 2026-01-31",
        "date-time" => "a date and time, like 2026-01-31T09:30:00Z",
        other => return format!("Enter a valid {other}."),
    };
    format!("Enter {wanted}.")
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use taskwatch_testkit::{any_json, seeded, soup};

    const NAMES: &[&str] = &["a", "b"];
    const REFERENCES: &[&str] = &["#", "/", "$defs", "a", "%61", "%", "~1", "0", "allOf", "é"];

    fn any_schema() -> impl Strategy<Value = Value> {
        let sound = prop::sample::select(&["#", "#/$defs/a", "#/$defs/%61", "#here"][..]);
        let reference = prop_oneof![9 => sound.prop_map(str::to_owned), 1 => soup(REFERENCES)];
        let leaf = prop_oneof![
            reference.prop_map(|to| json!({ "$ref": to })),
            Just(json!({ "type": "integer", "minimum": 1 })),
            Just(json!({ "required": ["a", "b/~"] })),
        ];
        leaf.prop_recursive(4, 16, 2, |inner| {
            (0..6, inner.clone(), inner).prop_map(|(keyword, one, other)| match keyword {
                0 => json!({ "allOf": [one, other] }),
                1 => json!({ "oneOf": [one, other] }),
                2 => json!({ "if": one, "then": other }),
                3 => json!({ "items": one, "not": other }),
                4 => json!({ "anyOf": [one], "unevaluatedProperties": other }),
                _ => json!({ "properties": { "a": one }, "additionalProperties": other }),
            })
        })
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn any_web_of_references_gives_problems_or_a_refusal(
            mut schema in any_schema(),
            mut named in any_schema(),
            value in any_json(NAMES),
        ) {
            named["$anchor"] = "here".into();
            schema["$defs"] = json!({ "a": named });
            match check(&Json::of(&schema), &value, Formats::Enforce) {
                Ok(problems) => for FieldProblem { pointer, message } in problems {
                    let is_there = value.pointer(&pointer).is_some();
                    prop_assert_eq!(is_there, message != "This is required.", "{}", pointer);
                },
                Err(error) => prop_assert!(error.message.contains("schema cannot be used")),
            }
        }
    }
}
