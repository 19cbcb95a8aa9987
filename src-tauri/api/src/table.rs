//! Makes the types of the commands from their table.

use crate::{Command, Reply, Result};

/// A command that knows the type of its reply.
pub trait Request: Into<Command> {
    type Reply;

    /// Fails only if the other end answered another command.
    fn read(reply: Reply) -> Result<Self::Reply>;
}

macro_rules! commands {
    ($(
        $(#[$doc:meta])*
        $name:ident $({ $($field:ident: $type:ty),* })? -> $reply:ty $(, $flag:ident)?;
    )*) => {
        /// Any command, as it crosses the socket or comes from the page.
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, specta::Type)]
        #[serde(tag = "type", rename_all = "camelCase")]
        pub enum Command {
            $($(#[$doc])* $name $({ $($field: $type),* })?,)*
        }

        /// The reply to the command of the same name.
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, specta::Type)]
        #[serde(tag = "type", content = "value", rename_all = "camelCase")]
        #[allow(clippy::large_enum_variant, reason = "a reply is moved once, and never kept")]
        pub enum Reply {
            $($name($reply),)*
        }

        impl Command {
            pub fn is_repeatable(&self) -> bool {
                match self {
                    $(Self::$name { .. } => $crate::table::is_repeatable!($($flag)?),)*
                }
            }
        }

        $(
            $(#[$doc])*
            pub struct $name { $($(pub $field: $type),*)? }

            impl From<$name> for Command {
                fn from($name { $($($field),*)? }: $name) -> Self {
                    Self::$name $({ $($field),* })?
                }
            }

            impl Request for $name {
                type Reply = $reply;

                fn read(reply: Reply) -> Result<$reply> {
                    match reply {
                        Reply::$name(value) => Ok(value),
                        _ => Err(Error::internal(&"the reply belongs to another command")),
                    }
                }
            }
        )*
    };
}

macro_rules! is_repeatable {
    () => {
        false
    };
    (repeatable) => {
        true
    };
}

pub(crate) use {commands, is_repeatable};
