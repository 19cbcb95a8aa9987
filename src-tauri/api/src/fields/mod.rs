//! A JSON Schema read as the fields of a form, for every front end. No value is judged here.

mod reader;
mod schema;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::Json;

/// A named field of a form, or of a group in one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Property {
    pub name: String,
    pub required: bool,
    pub field: Field,
}

/// One value to be entered. Values are JSON text, so that they keep their digits in the page.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Field {
    pub shape: FieldShape,
    pub title: Option<String>,
    pub description: Option<String>,
    pub default: Option<Json>,
    pub nullable: bool,
    /// The values that it names, where it allows others too.
    pub suggestions: Vec<Choice>,
}

/// The kind of control that a field needs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum FieldShape {
    Text {
        format: Option<String>,
    },
    Number {
        whole: bool,
    },
    Boolean,
    /// One of the options.
    Choice {
        options: Vec<Choice>,
    },
    /// Any number of the options.
    Choices {
        options: Vec<Choice>,
    },
    List {
        item: Box<Field>,
    },
    Group {
        properties: Vec<Property>,
    },
    /// Whatever no other kind can show is written as JSON.
    Json {
        /// The first type that its schema names.
        #[serde(rename = "firstType")]
        first_type: Option<String>,
    },
}

impl Default for FieldShape {
    fn default() -> Self {
        Self::Json { first_type: None }
    }
}

/// A value that a field offers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Choice {
    pub value: Json,
    pub title: Option<String>,
}

/// Through references, a small schema can repeat its parts without end. So its fields get a
/// multiple of its own size, and this many bytes on top.
const EXTRA_ROOM: usize = 1 << 20;
/// The schemas of one list share this many extra bytes.
const EXTRA_ROOM_OF_A_LIST: usize = 32 << 20;

/// The fields of an object's schema: one for each of its properties, in their order.
pub fn read_fields(schema: &Json) -> Vec<Property> {
    read_fields_among(schema, 1)
}

/// Like [`read_fields`], for one of `count` schemas whose fields are held together.
pub fn read_fields_among(schema: &Json, count: usize) -> Vec<Property> {
    let extra = EXTRA_ROOM.min(EXTRA_ROOM_OF_A_LIST / count.max(1));
    reader::read(&schema.value(), extra + 8 * schema.as_str().len())
}
