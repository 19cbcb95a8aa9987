//! Bounds the work of a check before it begins. References let a schema of a few lines ask for
//! more steps than there is time for, and a check that has begun cannot be stopped.

use serde_json::Value;

const DEEPEST: usize = 256;
const STEPS: usize = 1_000_000;
/// A large value may take more, in proportion.
const STEPS_PER_VALUE: usize = 50;

/// The keywords whose schemas apply to the value itself, and those for each of its members.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
const FOR_MEMBERS: [&str; 8] = [
    "additionalItems",
    "additionalProperties",
    "contains",
    "items",
    "prefixItems",
    "propertyNames",
    "unevaluatedItems",
    "unevaluatedProperties",
];

/// Walks the schema as a check would if no branch ended early. The error names the limit.
pub fn require_affordable(schema: &Value, value: &Value) -> Result<(), String> {
    let steps = STEPS + STEPS_PER_VALUE * count(value);
    Walk { root: schema, steps_left: steps, path: Vec::new() }.apply(schema, value).map_err(
        |limit| match limit {
            Limit::Steps => format!("checking it is over the limit of {steps} steps"),
            Limit::Depth => {
                format!("its references nest deeper than the limit of {DEEPEST} levels")
            }
        },
    )
}

enum Limit {
    Steps,
    Depth,
}

struct Walk<'a> {
    root: &'a Value,
    steps_left: usize,
    path: Vec<(&'a Value, &'a Value)>,
}

impl<'a> Walk<'a> {
    fn apply(&mut self, schema: &'a Value, value: &'a Value) -> Result<(), Limit> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Limit::Steps)?;
        if let Value::Array(schemas) = schema {
            return schemas.iter().try_for_each(|schema| self.apply(schema, value));
        }
        // The validator cuts a circle of references at the same place.
        let is_circle =
            |(it, on): &(&Value, &Value)| std::ptr::eq(*it, schema) && std::ptr::eq(*on, value);
        if self.path.iter().any(is_circle) {
            return Ok(());
        }
        if self.path.len() >= DEEPEST {
            return Err(Limit::Depth);
        }
        self.path.push((schema, value));
        for (keyword, inner) in schema.as_object().into_iter().flatten() {
            self.follow(keyword, inner, value)?;
        }
        self.path.pop();
        Ok(())
    }

    fn follow(&mut self, keyword: &str, inner: &'a Value, value: &'a Value) -> Result<(), Limit> {
        match (keyword, inner) {
            ("$ref" | "$dynamicRef" | "$recursiveRef", Value::String(reference)) => {
                let target = self.resolve(reference)?;
                self.apply(target, value)
            }
            ("properties", Value::Object(schemas)) => {
                let fields = value.as_object().into_iter().flatten();
                let mut pairs =
                    fields.filter_map(|(name, field)| Some((schemas.get(name)?, field)));
                pairs.try_for_each(|(schema, field)| self.apply(schema, field))
            }
            ("dependencies" | "dependentSchemas", _) => {
                members(inner).try_for_each(|it| self.apply(it, value))
            }
            ("patternProperties", _) => {
                members(inner).try_for_each(|it| self.apply_to_members(it, value))
            }
            _ if FOR_MEMBERS.contains(&keyword) => self.apply_to_members(inner, value),
            _ if IN_PLACE.contains(&keyword) => self.apply(inner, value),
            _ => Ok(()),
        }
    }

    fn apply_to_members(&mut self, schema: &'a Value, value: &'a Value) -> Result<(), Limit> {
        members(value).try_for_each(|member| self.apply(schema, member))
    }

    /// A reference that leads nowhere gives null, and is left for the validator to refuse.
    fn resolve(&mut self, reference: &str) -> Result<&'a Value, Limit> {
        let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let fragment = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
        let base = match document.rsplit('/').next().filter(|name| !name.is_empty()) {
            Some(name) => self.find(self.root, name)?.unwrap_or(self.root),
            None => self.root,
        };
        match base.pointer(&fragment) {
            Some(target) => Ok(target),
            None => Ok(self.find(base, &fragment)?.unwrap_or(&Value::Null)),
        }
    }

    /// The schema that goes by this name.
    fn find(&mut self, within: &'a Value, name: &str) -> Result<Option<&'a Value>, Limit> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Limit::Steps)?;
        let names = ["$id", "$anchor", "$dynamicAnchor"].map(|key| within[key].as_str());
        if names.into_iter().flatten().any(|it| it.rsplit(['/', '#']).next() == Some(name)) {
            return Ok(Some(within));
        }
        members(within).find_map(|member| self.find(member, name).transpose()).transpose()
    }
}

fn members(value: &Value) -> impl Iterator<Item = &Value> {
    let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
    value.as_array().into_iter().flatten().chain(fields)
}

fn count(value: &Value) -> usize {
    1 + members(value).map(count).sum::<usize>()
}
