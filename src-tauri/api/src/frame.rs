//! What crossed the wire for a run.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Json, Millis, Seq, Timestamp};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct RecordedFrame {
    pub seq: Seq,
    pub at: Timestamp,
    pub frame: Frame,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Frame {
    pub direction: Direction,
    pub kind: FrameKind,
    /// For a reply, that of its request, if this process saw it.
    pub method: Option<String>,
    /// For a reply, the time since its request.
    pub latency: Option<Millis>,
    /// With secrets masked. Always valid JSON.
    pub body: Json,
    /// Long strings and lists in the body were cut.
    pub shortened: bool,
    /// How many frames before this one were not recorded: unchanged polls, or a flood.
    pub skipped: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Sent,
    Received,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum FrameKind {
    Request,
    Notification,
    Result,
    Error,
}
