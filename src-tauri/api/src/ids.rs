//! Identifiers, each a type of its own so that one cannot stand in for another.

use std::fmt;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Error, Result};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type)]
        #[serde(transparent)]
        pub struct $name(pub String);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }
    };
}

id!(
    /// Chosen by whoever starts the run, so that submitting it twice is safe.
    RunId
);
id!(InputId);
id!(PolicyId);
id!(RuleId);
id!(SavedCallId);
id!(ServerId);
id!(SessionId);
id!(
    /// Issued by a server, and meaningful only at its endpoint.
    TaskId
);
id!(
    /// A server's stable identity: a digest of how it is reached, without names or secrets.
    EndpointId
);

const LONGEST_CHOSEN: usize = 64;
const SHORT: usize = 8;

/// The start of an id, which is enough for a person to tell it from others and to type it.
pub fn short_id(id: &impl fmt::Display) -> String {
    id.to_string().chars().take(SHORT).collect()
}

/// For an id that a client chose.
pub fn check_chosen_id(id: &str) -> Result<()> {
    let is_plain = id.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
    if is_plain && (1..=LONGEST_CHOSEN).contains(&id.len()) {
        return Ok(());
    }
    Err(Error::invalid(format!("An id is 1 to {LONGEST_CHOSEN} letters, digits and hyphens.")))
}

/// A new id of any kind. Random from its first character, so that a short prefix is unique.
pub fn random_id<T: for<'a> From<&'a str>>() -> T {
    T::from(&uuid::Uuid::new_v4().simple().to_string())
}
