//! Servers that other clients know, on their way in. Nothing in a preview holds a secret.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Error, ServerId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ImportSource {
    /// The files that other clients keep for this user, and in the folder `project`.
    Found {
        project: Option<PathBuf>,
    },
    File {
        path: PathBuf,
    },
    Text {
        text: String,
    },
}

/// The servers of one file, or of what was pasted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ImportList {
    pub client: Option<String>,
    pub path: Option<PathBuf>,
    /// Why a file that was found could not be read.
    pub problem: Option<String>,
    pub entries: Vec<ImportEntry>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ImportEntry {
    /// Changes with the entry, so that only what was shown can be added.
    pub key: String,
    pub name: String,
    /// Its URL or command line, with secrets masked.
    pub address: Option<String>,
    pub standing: Standing,
    /// Switched off in its own client, so not chosen unless the person says so.
    pub disabled: bool,
    pub notes: Vec<String>,
    pub asks: Vec<ImportAsk>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Standing {
    New,
    /// The saved server `name` has the same endpoint.
    Present {
        name: String,
    },
    /// The entry `name` of this preview has the same endpoint.
    Repeated {
        name: String,
    },
    /// Another server has its name. `suggestion` is free.
    Clash {
        suggestion: String,
    },
    Unusable {
        reason: String,
    },
}

/// A value that an entry needs and its file does not hold.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ImportAsk {
    pub id: String,
    pub label: String,
    pub secret: bool,
    /// The file has a default, which stands in for a blank answer.
    pub optional: bool,
    /// Empty if any text will do.
    pub options: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ImportChoice {
    pub key: String,
    /// The name to save it under.
    pub name: String,
    /// By the id of what was asked.
    pub values: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ImportOutcome {
    Added { server: ServerId, name: String },
    Present { name: String },
    Refused { error: Error },
}
