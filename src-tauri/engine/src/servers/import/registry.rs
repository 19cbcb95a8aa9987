//! The MCP registry's `server.json`, put into the terms of a client's list.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::document::Listed;
use super::fields::scalar;
use crate::servers::template::input_reference;

/// The ways to reach the servers of a `server.json`, or of the registry's reply around some.
pub fn listed(document: &Value) -> Vec<Listed<'static>> {
    let records = document["servers"].as_array().map_or(std::slice::from_ref(document), |it| it);
    let (mut found, mut counts) = (Vec::new(), HashMap::new());
    for record in records {
        let server = record.get("server").unwrap_or(record);
        let Some(name) = server["name"].as_str() else { continue };
        let name = name.rsplit('/').next().unwrap_or(name);
        let all = |key: &str| server[key].as_array().into_iter().flatten();
        for mut way in all("remotes").map(remote).chain(all("packages").filter_map(package)) {
            let count = counts.entry(name).and_modify(|count| *count += 1).or_insert(1_usize);
            way.name = Some(if *count == 1 { name.into() } else { format!("{name}-{count}") });
            found.push(way);
        }
    }
    found
}

fn remote(remote: &Value) -> Listed<'static> {
    let (mut inputs, mut notes, mut headers) = (Vec::new(), Vec::new(), Map::new());
    let url = remote["url"].as_str().map(|url| with_inputs(url, &remote["variables"], &mut inputs));
    for header in remote["headers"].as_array().into_iter().flatten() {
        let name = header["name"].as_str().unwrap_or_default();
        let value = if let Some(value) = scalar(&header["value"]) {
            with_inputs(&value, &header["variables"], &mut inputs)
        } else if header["isRequired"] == true || !header["default"].is_null() {
            declare(name, header, &mut inputs)
        } else {
            notes.push(format!("Its header {name} is optional, and is left out."));
            continue;
        };
        headers.insert(name.to_owned(), value.into());
    }
    let entry = json!({ "type": remote["type"], "url": url, "headers": headers });
    Listed { inputs: Cow::Owned(inputs), notes, ..Listed::new(None, Cow::Owned(entry)) }
}

/// A package says what to install, and leaves it to each client to make up a command.
fn package(package: &Value) -> Option<Listed<'static>> {
    let text = |keys: &[&str]| keys.iter().find_map(|key| package[key].as_str());
    let kind = text(&["registryType", "registry_type", "registry_name"])?;
    let name = text(&["identifier", "name"])?;
    let reason = format!(
        "It is the {kind} package {name}, and not a command. Add the command that its README gives."
    );
    Some(Listed { unusable: Some(reason), ..Listed::new(None, Cow::Owned(Value::Null)) })
}

/// Turns each `{name}` into its fixed value, or else into a value to ask for.
fn with_inputs(text: &str, variables: &Value, inputs: &mut Vec<Value>) -> String {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_-.".contains(it))
    };
    let (mut done, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('{') {
        let Some((name, tail)) = after.split_once('}').filter(|(name, _)| is_name(name)) else {
            (done, rest) = (done + before + "{", after);
            continue;
        };
        let variable = &variables[name];
        let value = scalar(&variable["value"]).unwrap_or_else(|| declare(name, variable, inputs));
        // Publishers often write `${name}`, out of habit.
        (done, rest) = (done + before.strip_suffix('$').unwrap_or(before) + &value, tail);
    }
    done + rest
}

/// Declares an input as VS Code would, and returns the reference to it.
fn declare(id: &str, input: &Value, inputs: &mut Vec<Value>) -> String {
    if input.is_object() {
        inputs.push(json!({
            "id": id, "description": input["description"], "password": input["isSecret"],
            "default": scalar(&input["default"]), "options": input["choices"],
        }));
    }
    input_reference(id)
}
