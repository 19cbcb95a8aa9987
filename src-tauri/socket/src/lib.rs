//! The socket between a host and its clients: what crosses it, and the client's end.
//!
//! Internal. Programs use the command line; this API changes without notice.

mod background;
mod client;
mod environment;
#[cfg(test)]
mod framing_tests;
pub mod kept_work;
pub mod protocol;
mod reach;
mod relay;
pub mod transport;
pub mod upgrade;
mod wait;

pub use client::{Client, CommandError, Updates};
pub use environment::{
    DISPLAY_VARIABLES, HostEnvironment, desktop_variables, is_desktop_variable, own_variables,
};
pub use protocol::Variables;
pub use reach::{Hosts, Stopped, open_window, quit};
pub use relay::was_quit;
pub use wait::Wait;
