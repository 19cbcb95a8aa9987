//! The HTTP headers that mirror a modern request's body, for gateways that do not read it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::transport::common::http_header::{
    BASE64_HEADER_PREFIX, BASE64_HEADER_SUFFIX, HEADER_MCP_METHOD, HEADER_MCP_NAME,
    HEADER_MCP_PARAM_PREFIX, HEADER_MCP_PROTOCOL_VERSION,
};
use serde_json::Value;

use super::greeting::MODERN_VERSION;

const ANNOTATION: &str = "x-mcp-header";

pub fn standard(method: &str, params: &Value) -> Vec<(String, String)> {
    let name = ["name", "taskId", "uri"].iter().find_map(|key| params[key].as_str());
    let mut headers = vec![
        (HEADER_MCP_PROTOCOL_VERSION.to_owned(), MODERN_VERSION.to_owned()),
        (HEADER_MCP_METHOD.to_owned(), method.to_owned()),
    ];
    headers.extend(name.map(|name| (HEADER_MCP_NAME.to_owned(), encode(name))));
    headers
}

/// The arguments that a tool's schema asks to have mirrored.
pub struct Mirrors(Vec<Mirror>);

struct Mirror {
    name: String,
    path: Vec<String>,
}

impl Mirrors {
    /// Fails with the reason if the schema's annotations make the tool invalid.
    pub fn of(schema: &Value) -> Result<Self, String> {
        let mut mirrors = Self(Vec::new());
        mirrors.collect(schema, Some(Vec::new()))?;
        Ok(mirrors)
    }

    pub fn headers(&self, arguments: &Value) -> Vec<(String, String)> {
        let header = |mirror: &Mirror| {
            let value = match mirror.path.iter().fold(arguments, |value, key| &value[key]) {
                Value::String(text) => encode(text),
                value @ (Value::Bool(_) | Value::Number(_)) => value.to_string(),
                _ => return None,
            };
            Some((format!("{HEADER_MCP_PARAM_PREFIX}{}", mirror.name), value))
        };
        self.0.iter().filter_map(header).collect()
    }

    /// `path` is `None` wherever the way from the root has not been `properties` alone.
    fn collect(&mut self, schema: &Value, path: Option<Vec<String>>) -> Result<(), String> {
        if let Value::Array(schemas) = schema {
            return schemas.iter().try_for_each(|schema| self.collect(schema, None));
        }
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            match keyword.as_str() {
                ANNOTATION => self.add(value, schema, path.clone())?,
                "properties" => {
                    for (key, property) in value.as_object().into_iter().flatten() {
                        let path = path
                            .as_ref()
                            .map(|path| [path.as_slice(), std::slice::from_ref(key)].concat());
                        self.collect(property, path)?;
                    }
                }
                "default" | "const" | "enum" | "examples" => {}
                _ => self.collect(value, None)?,
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        name: &Value,
        schema: &Value,
        path: Option<Vec<String>>,
    ) -> Result<(), String> {
        let refuse = |why: &str| Err(format!("its {ANNOTATION} {name} {why}"));
        let is_primitive =
            |kind: &Value| matches!(kind.as_str(), Some("string" | "integer" | "boolean" | "null"));
        let kind = &schema["type"];
        let Some(name) = name.as_str().filter(|name| http::HeaderName::try_from(*name).is_ok())
        else {
            return refuse("is not a header name");
        };
        let Some(path) = path.filter(|path| !path.is_empty()) else {
            return refuse("is not on a plain property");
        };
        if !kind.as_array().map_or(is_primitive(kind), |kinds| kinds.iter().all(is_primitive)) {
            return refuse("is not on a string, integer or boolean");
        }
        if self.0.iter().any(|known| known.name.eq_ignore_ascii_case(name)) {
            return refuse("is used twice");
        }
        self.0.push(Mirror { name: name.to_owned(), path });
        Ok(())
    }
}

fn encode(text: &str) -> String {
    let looks_encoded =
        text.starts_with(BASE64_HEADER_PREFIX) && text.ends_with(BASE64_HEADER_SUFFIX);
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && text.trim() == text;
    if is_plain && !looks_encoded {
        return text.to_owned();
    }
    format!("{BASE64_HEADER_PREFIX}{}{BASE64_HEADER_SUFFIX}", BASE64_STANDARD.encode(text))
}
