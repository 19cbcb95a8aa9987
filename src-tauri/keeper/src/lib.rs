//! The keeper: a small process that starts one stdio server and holds its pipes, so that the server
//! can outlive the host. It knows lines, not MCP.
//!
//! Invariants:
//! - A line of the server's is numbered once, and kept until a host acknowledges or answers it. Only
//!   stderr and notifications are ever thinned.
//! - A host's line reaches the server whole or not at all, and its receipt is numbered first.
//! - Hosts are served in turn, so a host hears of all that the one before it sent.
//! - The server's process group ends before the keeper does, or right after it if it is killed.
//!
//! Internal. Programs use the command line; this API changes without notice.

mod backlog;
mod folders;
mod life;
mod pipes;
mod process;
pub mod protocol;
mod relay;
mod spool;
#[cfg(test)]
mod tests;

pub use folders::{Attached, Found, Keepers};
pub use life::main;
pub use relay::relay_in_memory;
