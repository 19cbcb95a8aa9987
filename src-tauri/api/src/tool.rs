//! A tool as its server declares it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;

use super::{DiffLine, Json, Property, ServerId, Timestamp, read_fields_among, text_at};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub input_schema: Json,
    pub output_schema: Option<Json>,
    /// The server's own hint, which nothing enforces.
    pub read_only: bool,
    /// The server's own hint, which nothing enforces.
    pub destructive: bool,
    /// Everything, as the server sent it.
    pub declaration: Json,
}

/// What a server says of a tool's effects. Nothing enforces it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ToolHints {
    pub read_only: bool,
    pub destructive: bool,
}

impl ToolHints {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// A tool, with the fields of its arguments.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ToolView {
    #[serde(flatten)]
    pub tool: Tool,
    pub fields: Vec<Property>,
}

impl ToolView {
    pub fn of_all(tools: Vec<Tool>) -> Vec<Self> {
        let count = tools.len();
        let view = |tool: Tool| Self { fields: read_fields_among(&tool.input_schema, count), tool };
        tools.into_iter().map(view).collect()
    }
}

/// A tool as its server last listed it, which may be long ago.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct KnownTool {
    pub server: ServerId,
    pub name: String,
    pub title: Option<String>,
    /// Its beginning, on one line.
    pub description: Option<String>,
}

/// The latest change to a server's tools.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ToolChanges {
    pub at: Timestamp,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub changed: Vec<ChangedTool>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ChangedTool {
    pub name: String,
    pub lines: Vec<DiffLine>,
}

impl Tool {
    /// `None` if the declaration has no name to call it by.
    pub fn from_declaration(declaration: &Value) -> Option<Self> {
        let hints = &declaration["annotations"];
        let schema =
            |key| Some(&declaration[key]).filter(|it: &&Value| it.is_object()).map(Json::of);
        let read_only = hints["readOnlyHint"] == true;
        Some(Self {
            name: text_at(declaration, "name")?,
            title: text_at(declaration, "title").or_else(|| text_at(hints, "title")),
            description: text_at(declaration, "description"),
            input_schema: schema("inputSchema").unwrap_or_else(|| Json::of(&json!({}))),
            output_schema: schema("outputSchema"),
            read_only,
            destructive: !read_only && hints["destructiveHint"] == true,
            declaration: Json::of(declaration),
        })
    }
}
