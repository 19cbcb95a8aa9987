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
