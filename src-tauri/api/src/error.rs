//! Why a command was refused or a run went wrong.

use serde::{Deserialize, Serialize};
use specta::Type;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A cause for programs and a sentence for people.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type, thiserror::Error)]
#[serde(rename_all = "camelCase")]
#[error("{message}")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    /// The server's own JSON-RPC code, where it sent one.
    pub rpc_code: Option<i32>,
    /// The protocol's side of the story, for those who ask.
    pub detail: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// What was given cannot be used. Nothing was sent.
    InvalidInput,
    NotFound,
    /// The request is sound but comes at the wrong time, such as a second answer.
    Conflict,
    Keyring,
    /// A secret or environment variable that the settings refer to is not there.
    MissingValue,
    Storage,
    /// The server could not be started or reached.
    Unreachable,
    Unauthorized,
    /// The server answered with an error.
    ServerError,
    /// The server broke the protocol.
    Protocol,
    /// The call certainly did not leave this machine.
    NotSent,
    /// The person, or their setting, did not let an agent's call through.
    Refused,
    Interrupted,
    TimedOut,
    Lost,
    Internal,
}

impl ErrorCode {
    /// Whether the settings refer to something that cannot be had just now.
    pub fn is_missing_value(self) -> bool {
        matches!(self, Self::MissingValue | Self::Keyring)
    }
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), rpc_code: None, detail: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidInput, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Conflict, message)
    }

    pub fn protocol(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Protocol, message)
    }

    pub fn unreachable(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Unreachable, message)
    }

    pub fn quitting() -> Self {
        Self::conflict("Taskwatch is quitting.")
    }

    pub fn internal(cause: &dyn std::fmt::Display) -> Self {
        Self::new(ErrorCode::Internal, format!("Taskwatch failed: {cause}."))
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }
}
