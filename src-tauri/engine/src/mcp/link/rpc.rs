//! What a link has to know of JSON-RPC: which frames are replies, and what an error says.

use serde_json::Value;

use crate::model::limits::LARGEST_FRAME;
use crate::model::{Error, ErrorCode};

pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
/// A modern request's headers do not mirror its body.
pub const HEADER_MISMATCH: i32 = -32020;

pub fn too_large() -> Error {
    let limit = LARGEST_FRAME >> 20;
    Error::protocol(format!("The server sent a message over the limit of {limit} MiB."))
}

/// The id of a frame that is a reply, from either side.
pub fn reply_id(frame: &Value) -> Option<&Value> {
    frame.get("id").filter(|_| frame.get("method").is_none())
}

/// The id of ours that a frame replies to. Some servers turn a number into a string.
pub fn replies_to(frame: &Value) -> Option<i64> {
    let id = reply_id(frame)?;
    id.as_i64().or_else(|| id.as_str()?.parse().ok())
}

/// A server that cannot read a frame's id answers with an error that has none.
pub fn is_nameless_error(frame: &Value) -> bool {
    frame["id"].is_null() && frame["error"].is_object()
}

/// A reply's error. One that is null counts as none.
pub fn error_of(frame: &Value) -> Option<&Value> {
    frame.get("error").filter(|error| !error.is_null())
}

/// Reads a JSON-RPC error object, keeping its data as the detail.
pub fn rpc_error(error: &Value) -> Error {
    Error {
        code: ErrorCode::ServerError,
        message: error["message"]
            .as_str()
            .unwrap_or("The server sent an error with no message.")
            .into(),
        rpc_code: error["code"].as_i64().and_then(|code| code.try_into().ok()),
        detail: error.get("data").filter(|data| !data.is_null()).map(Value::to_string),
    }
}
