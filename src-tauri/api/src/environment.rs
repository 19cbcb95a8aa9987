//! The variables that an agent gave its proxy.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use specta::Type;

/// It holds the agent's keys, so it is never stored, and its `Debug` shows nothing of it.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Environment(pub BTreeMap<String, String>);

impl Environment {
    /// Windows compares names without their case.
    pub fn get(&self, name: &str) -> Option<&str> {
        let is_it =
            |known: &str| known == name || (cfg!(windows) && known.eq_ignore_ascii_case(name));
        self.0.iter().find(|(known, _)| is_it(known)).map(|(_, value)| value.as_str())
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} variables", self.0.len())
    }
}
