//! Builds a schema's fields within limits. What lies past them is written as JSON.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::schema::Schema;
use super::{Choice, Field, FieldShape, Property};
use crate::Json;

const MOST_DEPTH: usize = 8;
pub(super) const MOST_FIELDS: usize = 500;
/// Bytes that a field or a choice is charged beside its text.
const OVERHEAD: usize = 16;

/// `room` bounds both the text that is copied and the work that is done.
pub(super) fn read(root: &Value, room: usize) -> Vec<Property> {
    // As deep as every field can go alike, so that the first does not use up the room of the rest.
    let mut most_depth = MOST_DEPTH;
    loop {
        let mut reader = Reader { root, most_depth, fields: 0, room };
        let properties = reader.properties(&Schema::resolve(root, root), 0);
        if !reader.is_full() || most_depth == 1 {
            return properties;
        }
        most_depth -= 1;
    }
}

struct Reader<'a> {
    root: &'a Value,
    most_depth: usize,
    fields: usize,
    room: usize,
}

impl<'a> Reader<'a> {
    fn is_full(&self) -> bool {
        self.fields > MOST_FIELDS || self.room == 0
    }

    fn spend(&mut self, bytes: usize) {
        self.room = self.room.saturating_sub(bytes);
    }

    fn properties(&mut self, schema: &Schema<'a>, depth: usize) -> Vec<Property> {
        let listed = schema.list("required");
        self.spend(listed.len());
        let required: HashSet<_> = listed.iter().filter_map(Value::as_str).collect();
        let written = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
        let property = |(name, written): (&String, &'a Value)| {
            self.spend(name.len() + OVERHEAD);
            let required = required.contains(name.as_str());
            Property { name: name.clone(), required, field: self.field(written, depth) }
        };
        written.map(property).collect()
    }

    fn field(&mut self, written: &'a Value, depth: usize) -> Field {
        self.fields += 1;
        if self.room == 0 {
            return Field::default();
        }
        let schema = Schema::resolve(written, self.root);
        self.spend(schema.branches_seen);
        let (shape, suggestions) = match self.choices(&schema) {
            (options, true) if !options.is_empty() => (FieldShape::Choice { options }, Vec::new()),
            (suggestions, _) => (self.shape(&schema, depth), suggestions),
        };
        Field {
            shape,
            title: self.text(schema.get("title")),
            description: self.text(schema.get("description")),
            default: schema.get("default").map(|value| self.json(value)),
            nullable: schema.is_nullable(),
            suggestions,
        }
    }

    fn shape(&mut self, schema: &Schema<'a>, depth: usize) -> FieldShape {
        let types = schema.types();
        let may_nest = depth < self.most_depth && !self.is_full();
        let shape = match types[..] {
            ["string"] => Some(FieldShape::Text { format: self.text(schema.get("format")) }),
            ["integer"] => Some(FieldShape::Number { whole: true }),
            ["number"] => Some(FieldShape::Number { whole: false }),
            ["boolean"] => Some(FieldShape::Boolean),
            ["array"] => self.list(schema, depth, may_nest),
            ["object"] if may_nest => Some(self.properties(schema, depth + 1))
                .filter(|properties| !properties.is_empty())
                .map(|properties| FieldShape::Group { properties }),
            _ => None,
        };
        shape.unwrap_or_else(|| {
            self.spend(types.first().map_or(0, |name| name.len()));
            FieldShape::Json { first_type: types.first().map(|&name| name.to_owned()) }
        })
    }

    fn list(&mut self, schema: &Schema<'a>, depth: usize, may_nest: bool) -> Option<FieldShape> {
        let items = schema.get("items").filter(|items| items.is_object())?;
        // Options are no further field, so they are offered at any depth.
        let item = Schema::resolve(items, self.root);
        self.spend(item.branches_seen);
        match self.choices(&item) {
            (options, true) if !options.is_empty() => Some(FieldShape::Choices { options }),
            _ => may_nest.then(|| FieldShape::List { item: self.field(items, depth + 1).into() }),
        }
    }

    /// The values that the schema names, and whether it allows no others.
    fn choices(&mut self, schema: &Schema<'a>) -> (Vec<Choice>, bool) {
        let mut named = Vec::new();
        let mut is_closed = true;
        for branch in schema.branches() {
            self.spend(1);
            match branch.get("const") {
                Some(value) => named.push(self.choice(value, branch.get("title"))),
                None => is_closed = false,
            }
        }
        let own = schema.get("const").filter(|_| named.is_empty()).map(std::slice::from_ref);
        let listed = Some(schema.list("enum")).filter(|it| !it.is_empty()).or(own);
        let Some(listed) = listed else { return (named, is_closed) };

        let titles: HashMap<_, _> = named.iter().map(|it| (it.value.as_str(), &it.title)).collect();
        let names = schema.list("enumNames");
        let choice = |(index, value)| {
            let Choice { value, title } = self.choice(value, names.get(index));
            let title = title.or_else(|| {
                let title = (*titles.get(value.as_str())?).as_ref()?;
                self.spend(title.len());
                (self.room > 0).then(|| title.clone())
            });
            Choice { value, title }
        };
        (listed.iter().enumerate().map(choice).collect(), true)
    }

    fn choice(&mut self, value: &Value, title: Option<&Value>) -> Choice {
        self.spend(4);
        Choice { value: self.json(value), title: self.text(title) }
    }

    fn json(&mut self, value: &Value) -> Json {
        let json = Json::of(value);
        self.spend(json.as_str().len());
        json
    }

    fn text(&mut self, value: Option<&Value>) -> Option<String> {
        let text = match value? {
            Value::Null => return None,
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        self.spend(text.len());
        Some(text)
    }
}
