//! What a server asks for, and how each kind of question is answered.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;

use super::{Json, Property, one_line, read_fields};

const LONGEST_HEADLINE: usize = 600;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Question {
    Form {
        message: String,
        schema: Json,
    },
    /// The address is always http or https, and normalized, so that a look-alike host shows as
    /// punycode.
    Url {
        message: String,
        url: String,
        host: String,
        punycode: bool,
        insecure: bool,
    },
    Sampling {
        system: Option<String>,
        turns: Vec<Turn>,
    },
    Roots,
    /// An agent's call, held until the person approves it.
    Call {
        tool: String,
        arguments: Json,
    },
}

/// One message of a sampling request. Content other than text is described in brackets.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Turn {
    pub role: String,
    pub text: String,
}

/// What a person says to a question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Answer {
    /// For a form, with its content as JSON text or with none for its defaults; or for a URL
    /// or a call.
    Accept {
        content: Option<String>,
    },
    /// For a sampling request.
    Reply {
        text: String,
        /// The model that drafted it.
        model: Option<String>,
        /// It ends where the draft reached the token limit.
        #[serde(default, rename = "cutShort")]
        cut_short: bool,
    },
    /// For a roots request. With `save` they become the server's roots.
    Share {
        folders: Vec<PathBuf>,
        save: bool,
    },
    /// Approves a call with other arguments, which are a JSON object as text.
    Edit {
        arguments: String,
    },
    /// Declines a call, and tells the agent why.
    Refuse {
        reason: String,
    },
    Decline,
    Cancel,
}

/// An answer that fits its question, in the protocol's form.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Response {
    verdict: Verdict,
    /// `None` where the protocol has no way to say no but an error.
    result: Option<Json>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Accepted,
    Declined,
    Cancelled,
}

impl Response {
    /// Takes back a response that a question made earlier.
    pub fn from_stored(verdict: Verdict, result: Option<Json>) -> Self {
        Self { verdict, result }
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub fn result(&self) -> Option<&Json> {
        self.result.as_ref()
    }

    pub fn new(verdict: Verdict, result: Option<Value>) -> Self {
        Self { verdict, result: result.as_ref().map(Json::of) }
    }
}

impl Question {
    pub fn decline(&self) -> Response {
        self.refuse(Verdict::Declined, "decline")
    }

    /// The response that commits nobody to anything.
    pub fn dismiss(&self) -> Response {
        self.refuse(Verdict::Cancelled, "cancel")
    }

    /// The question in one sentence.
    pub fn headline(&self) -> &str {
        match self {
            Self::Form { message, .. } | Self::Url { message, .. } => message,
            Self::Sampling { .. } => "Asks for a model's reply",
            Self::Roots => "Asks which folders it may read",
            Self::Call { .. } => "An agent wants to call this tool",
        }
    }

    /// The start of the headline, on one line.
    pub fn short_headline(&self) -> String {
        one_line(self.headline(), LONGEST_HEADLINE)
    }

    /// The fields of its form, if it has one.
    pub fn fields(&self) -> Vec<Property> {
        match self {
            Self::Form { schema, .. } => read_fields(schema),
            _ => Vec::new(),
        }
    }

    /// Each address and each sampling request is for the person to read.
    pub fn can_have_rule(&self) -> bool {
        !matches!(self, Self::Url { .. } | Self::Sampling { .. })
    }

    /// Whether the two ask the same, whatever the order of their keys.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Form { message, schema }, Self::Form { message: said, schema: given }) => {
                message == said && schema.value() == given.value()
            }
            (Self::Call { tool, arguments }, Self::Call { tool: named, arguments: given }) => {
                tool == named && arguments.value() == given.value()
            }
            _ => self == other,
        }
    }

    fn refuse(&self, verdict: Verdict, action: &str) -> Response {
        let result = match self {
            Self::Form { .. } | Self::Url { .. } | Self::Call { .. } => {
                Some(json!({ "action": action }))
            }
            Self::Roots => Some(json!({ "roots": [] })),
            Self::Sampling { .. } => None,
        };
        Response::new(verdict, result)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Request,
    Task,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Delivery {
    PeerRequest,
    RequestRetry,
    TaskUpdate,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct FieldProblem {
    /// A JSON Pointer to the field, also to one that is missing. Empty for the whole value.
    pub pointer: String,
    pub message: String,
}
