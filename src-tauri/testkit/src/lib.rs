//! Starts the real servers and services that tests run against, and ends them on drop.
//! Also makes the inputs of property tests.
//!
//! Internal. It knows nothing of Taskwatch itself, so the tests of any crate can use it.
//! Every failure here is a panic, since it can only fail the test.

mod browser;
mod bus;
mod home;
mod port;
mod process;
mod process_tree;
mod property;
#[cfg(unix)]
mod redis;
mod servers;
mod tools;
mod wait;

pub use browser::visit;
pub use bus::{Bus, Keyring};
pub use port::Port;
pub use process::Process;
pub use property::{JSON_SYNTAX, any_json, seeded, soup};
#[cfg(unix)]
pub use redis::Redis;
pub use servers::{FastMcpOptions, HttpServer, everything_stdio, fastmcp_stdio, filesystem_stdio};
pub use tools::{program, python, servers_dir};
pub use wait::{Check, LONGEST_WAIT, eventually, eventually_blocking};
