//! Starts the real servers and services that tests run against, and ends them on drop.
//! Also makes the inputs of property tests.
//!
//! Internal. It knows nothing of Taskwatch itself, so the tests of any crate can use it.
//! Every failure here is a panic, since it can only fail the test.

mod browser;
#[cfg(unix)]
mod bus;
mod port;
#[cfg(unix)]
mod process;
mod property;
#[cfg(unix)]
mod servers;
mod tools;
mod wait;

pub use browser::visit;
#[cfg(unix)]
pub use bus::{Bus, Keyring};
pub use port::Port;
#[cfg(unix)]
pub use process::Process;
pub use property::{JSON_SYNTAX, any_json, seeded, soup};
#[cfg(unix)]
pub use servers::{
    FastMcpOptions, HttpServer, Redis, everything_stdio, fastmcp_stdio, filesystem_stdio,
};
pub use tools::{program, servers_dir};
pub use wait::{Check, LONGEST_WAIT, eventually, eventually_blocking};
