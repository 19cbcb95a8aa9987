//! What the person keeps beside servers and runs.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{
    AgentFiles, Answer, Call, EndpointId, Millis, Policy, Question, RuleId, RunOptions,
    SavedCallId, ServerId, ServerView, Timestamp,
};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Library {
    pub preferences: Preferences,
    /// Oldest first, as are the other lists.
    pub policies: Vec<Policy>,
    pub rules: Vec<Rule>,
    pub saved_calls: Vec<SavedCall>,
    /// The agents' files that `connect` has changed.
    pub connections: Vec<AgentFiles>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Preferences {
    pub theme: Theme,
    pub retention: Retention,
    pub model: Option<ModelSettings>,
    pub panes: Option<Panes>,
    pub window: Option<WindowSize>,
    pub notifications: Notifications,
}

/// One at a time, so that two writers never undo each other.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", content = "value", rename_all = "camelCase")]
pub enum Preference {
    Theme(Theme),
    Retention(Retention),
    Model(Option<ModelSettings>),
    Panes(Panes),
    Window(WindowSize),
    Notifications(Notifications),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

/// A run that has ended is deleted once it is past either limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Retention {
    /// For how many days after its end a run is kept.
    pub days: Option<u32>,
    /// How many of those that ended last are kept.
    pub runs: Option<u32>,
}

/// What the person is told of, and how.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Notifications {
    pub needs: bool,
    /// Runs that the person started and that went wrong.
    pub problems: bool,
    pub agents_problems: bool,
    /// Any other end is told of if the run took this long. `None` for never.
    pub ends_after: Option<Millis>,
    pub on_desktop: bool,
    /// A line for the system's shell, which gets each notification as JSON on its stdin.
    pub command: Option<String>,
}

impl Notifications {
    /// Whoever started a shorter run has probably not turned away.
    pub const LONG_RUN: Millis = Millis::seconds(10);

    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Default for Notifications {
    fn default() -> Self {
        Self {
            needs: true,
            problems: true,
            agents_problems: true,
            ends_after: Some(Self::LONG_RUN),
            on_desktop: true,
            command: None,
        }
    }
}

/// An OpenAI-compatible endpoint that drafts replies to sampling requests.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ModelSettings {
    /// Up to `/chat/completions`, such as `http://localhost:11434/v1`.
    pub url: String,
    pub model: String,
    /// Once saved, a reference such as `${secret:…}`. Saving that back keeps the key.
    pub key: Option<String>,
}

/// A model's reply, for the person to review.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    pub text: String,
    pub model: String,
    /// The model reached the request's token limit.
    pub cut_short: bool,
}

/// Widths in CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Panes {
    pub sidebar: u32,
    pub list: u32,
}

/// In logical pixels, as it is when not maximized.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct WindowSize {
    pub width: u32,
    pub height: u32,
    pub maximized: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct SavedCall {
    pub id: SavedCallId,
    pub name: String,
    pub server: ServerId,
    pub call: Call,
    pub options: RunOptions,
}

/// A standing answer, which is given whenever a tool asks the same question again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub id: RuleId,
    pub server: ServerId,
    pub endpoint: EndpointId,
    pub tool: String,
    pub question: Question,
    pub answer: Answer,
    pub created_at: Timestamp,
    /// `None` for one that stands until it is removed.
    pub expires_at: Option<Timestamp>,
}

impl Rule {
    /// A rule lapses with its time, with its server, and when the server's address changes.
    pub fn stands(&self, server: Option<&ServerView>, now: Timestamp) -> bool {
        self.expires_at.is_none_or(|at| at > now)
            && server.is_some_and(|server| server.endpoint == self.endpoint)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum RuleSpan {
    FifteenMinutes,
    UntilRemoved,
}

impl RuleSpan {
    pub fn length(self) -> Option<Millis> {
        (self == Self::FifteenMinutes).then_some(Millis::seconds(15 * 60))
    }
}
