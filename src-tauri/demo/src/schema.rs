//! Reads arguments and form answers by their JSON Schema, the one place for defaults and limits.

use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Fills in the schema's defaults and checks the outcome. The error names the field at fault.
pub fn read<T: DeserializeOwned>(schema: &Value, mut fields: JsonObject) -> Result<T, String> {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if let Some(default) = property.get("default") {
            fields.entry(name).or_insert_with(|| default.clone());
        }
    }
    let fields = Value::Object(fields);
    jsonschema::validate(schema, &fields).map_err(|error| {
        match error.instance_path().as_str().strip_prefix('/') {
            Some(field) => format!("{field}: {error}"),
            None => error.to_string(),
        }
    })?;
    serde_json::from_value(fields).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;
    use taskwatch_testkit::{any_json, seeded};

    use super::*;

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_field_is_as_given_or_its_default_or_else_named_as_wrong(
            given in prop::option::of(any_json(&["a", "1"])),
        ) {
            let schema = json!({ "properties": { "it": { "type": "string", "default": "x" } } });
            let fields = given.iter().map(|value| ("it".to_owned(), value.clone())).collect();
            let outcome = read::<Value>(&schema, fields);
            match given.unwrap_or(json!("x")) {
                Value::String(text) => prop_assert_eq!(outcome, Ok(json!({ "it": text }))),
                _ => prop_assert!(outcome.is_err_and(|cause| cause.starts_with("it: "))),
            }
        }
    }
}
