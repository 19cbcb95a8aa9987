//! Starts the real servers and services that tests run against, and ends them on drop.
//!
//! Internal. It knows nothing of Taskwatch itself, so the tests of any crate can use it.
//! Every failure here is a panic, since it can only fail the test.
#![cfg(unix)]

mod browser;
mod bus;
mod port;
mod process;
mod servers;
mod tools;
mod wait;

pub use browser::visit;
pub use bus::{Bus, Keyring};
pub use port::Port;
pub use process::Process;
pub use servers::{FastMcpOptions, HttpServer, Redis, everything_stdio, filesystem_stdio};
pub use tools::{program, servers_dir};
pub use wait::{Check, PATIENCE, eventually, eventually_blocking};
