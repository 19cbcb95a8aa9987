//! What a server asks for, and how each kind of question is answered.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;

use super::{Error, FieldProblem, Formats, Json, Result, check, require_none};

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
    /// Declines a call, and tells the agent why.
    Refuse {
        reason: String,
    },
    Decline,
    Cancel,
}

/// An answer that fits its question, in the protocol's form. Only [`Question`] makes one.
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
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub fn result(&self) -> Option<&Json> {
        self.result.as_ref()
    }

    fn new(verdict: Verdict, result: Option<Value>) -> Self {
        Self { verdict, result: result.as_ref().map(Json::of) }
    }
}

impl Question {
    /// Checks the answer against this question and puts it in the protocol's form.
    pub(crate) fn respond(&self, answer: &Answer) -> Result<Response> {
        let result = match (self, answer) {
            (_, Answer::Decline) => return Ok(self.refuse(Verdict::Declined, "decline")),
            (_, Answer::Cancel) => return Ok(self.dismiss()),
            (Self::Form { schema, .. }, Answer::Accept { content }) => {
                let content =
                    content.as_deref().map_or_else(|| Ok(defaults(schema)), form_content)?;
                require_none(
                    &check(schema, &content, Formats::Enforce)?,
                    "The answer does not fit the form",
                )?;
                json!({ "action": "accept", "content": content })
            }
            (Self::Url { .. } | Self::Call { .. }, Answer::Accept { content: None }) => {
                json!({ "action": "accept" })
            }
            (Self::Call { .. }, Answer::Refuse { reason }) => {
                let result = json!({ "action": "decline", "reason": reason.trim() });
                return Ok(Response::new(Verdict::Declined, Some(result)));
            }
            (Self::Sampling { .. }, Answer::Reply { text, model, cut_short }) => json!({
                "role": "assistant",
                "content": { "type": "text", "text": text },
                "model": model.as_deref().unwrap_or("human"),
                "stopReason": if *cut_short { "maxTokens" } else { "endTurn" },
            }),
            (Self::Roots, Answer::Share { folders, .. }) => {
                json!({ "roots": folders.iter().map(|it| root(it)).collect::<Result<Vec<_>>>()? })
            }
            _ => return Err(Error::invalid(self.expected_answer())),
        };
        Ok(Response::new(Verdict::Accepted, Some(result)))
    }

    /// The response that commits nobody to anything.
    pub(crate) fn dismiss(&self) -> Response {
        self.refuse(Verdict::Cancelled, "cancel")
    }

    /// What is wrong with a form's content, field by field.
    pub(crate) fn check_content(&self, content: &str) -> Result<Vec<FieldProblem>> {
        let Self::Form { schema, .. } = self else {
            return Err(Error::invalid(self.expected_answer()));
        };
        check(schema, &form_content(content)?, Formats::Enforce)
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

    /// Each address and each sampling request is for the person to read.
    pub(crate) fn can_have_rule(&self) -> bool {
        !matches!(self, Self::Url { .. } | Self::Sampling { .. })
    }

    /// Whether the two ask the same, whatever the order of their keys.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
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

    fn expected_answer(&self) -> &'static str {
        match self {
            Self::Form { .. } => "This input is a form: accept it with its content.",
            Self::Url { .. } => {
                "This input asks you to visit an address: accept it with no content."
            }
            Self::Sampling { .. } => "This input asks for a model's reply: answer it with text.",
            Self::Roots => "This input asks for roots: answer it with folders.",
            Self::Call { .. } => {
                "This input is an agent's call: accept it with no content, or decline it."
            }
        }
    }
}

fn form_content(text: &str) -> Result<Value> {
    Ok(Json::parse_object(text, "the answer")?.value())
}

fn defaults(schema: &Json) -> Value {
    let schema = schema.value();
    let fields = schema["properties"].as_object().into_iter().flatten();
    Value::Object(
        fields
            .filter_map(|(name, field)| Some((name.clone(), field.get("default")?.clone())))
            .collect(),
    )
}

fn root(folder: &Path) -> Result<Value> {
    let uri = url::Url::from_file_path(folder).map_err(|()| {
        Error::invalid(format!("A root must be an absolute path, and {} is not.", folder.display()))
    })?;
    let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
    Ok(json!({ "uri": uri.as_str(), "name": name }))
}
