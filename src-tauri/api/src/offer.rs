//! What a server offers beside its tools: resources, templates of resources, and prompts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use super::{Json, text_at};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum OfferKind {
    Resource,
    Template,
    Prompt,
}

impl OfferKind {
    /// The field of a declaration by which the offer is asked for.
    pub fn key(self) -> &'static str {
        match self {
            Self::Resource => "uri",
            Self::Template => "uriTemplate",
            Self::Prompt => "name",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Offer {
    pub kind: OfferKind,
    /// Its URI, its template, or a prompt's name.
    pub key: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub mime: Option<String>,
    /// Only a prompt has arguments.
    pub arguments: Vec<OfferArgument>,
    /// Everything, as the server sent it.
    pub declaration: Json,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct OfferArgument {
    pub name: String,
    pub description: Option<String>,
    pub required: bool,
}

impl Offer {
    /// `None` if the declaration has nothing to ask for it by.
    pub fn from_declaration(kind: OfferKind, declaration: &Value) -> Option<Self> {
        let argument = |declared: &Value| {
            Some(OfferArgument {
                name: text_at(declared, "name")?,
                description: text_at(declared, "description"),
                required: declared["required"] == true,
            })
        };
        let arguments = declaration["arguments"].as_array().into_iter().flatten();
        Some(Self {
            kind,
            key: text_at(declaration, kind.key())?,
            title: text_at(declaration, "title").or_else(|| text_at(declaration, "name")),
            description: text_at(declaration, "description"),
            mime: text_at(declaration, "mimeType"),
            arguments: arguments.filter_map(argument).collect(),
            declaration: Json::of(declaration),
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Reading {
    Resource { uri: String },
    Prompt { name: String, arguments: BTreeMap<String, String> },
}

impl Reading {
    /// Such as `the prompt review`.
    pub fn describe(&self) -> String {
        match self {
            Self::Resource { uri } => format!("the resource {uri}"),
            Self::Prompt { name, .. } => format!("the prompt {name}"),
        }
    }
}

/// An argument of a template or a prompt, as far as it has been typed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Unfinished {
    pub kind: OfferKind,
    pub key: String,
    pub argument: String,
    pub typed: String,
    /// The values of the other arguments, on which this one's may depend.
    pub others: BTreeMap<String, String>,
}
