//! Sessions with MCP servers. Only this module knows which protocol revision a server speaks.
//!
//! rmcp pairs requests with replies, cancels them and answers pings. Its typed layer drops fields
//! that a monitor must show, and its handlers run out of order, so frames pass through our own
//! [`edge`], raw and in sequence, on their way to and from a [`link`].
//!
//! ```text
//! out: session → calls, tasks, relay, tool_list → requests → rmcp → edge → link
//! in:  link → edge → inbound → report → the listener
//!                            └→ rmcp → requests, for a reply
//! ```
//!
//! A session is made of parts with private state, each of which imports only those below it:
//!
//! 1. [`connect`] and [`rejoin`] open a [`session`], which is the front of the rest.
//! 2. [`edge`], [`inbound`], [`handshake`], [`calls`], [`tasks`] and [`relay`].
//! 3. [`tool_list`], [`subscriptions`] and [`hosted`].
//! 4. [`requests`], and the [`context`] that a request's handler gets.
//! 5. [`session_core`], which holds the [`connection`], [`report`], [`routes`], [`adopted`] and
//!    [`facts`].
//! 6. [`link`], and below it [`oauth`] and [`open_files`].
//!
//! Locks are taken in that same order. So a part may call a lower one, or the listener, while it
//! holds its own lock, and [`routes`] and the masker call nothing under theirs. Only async locks are
//! held across an `await`.

mod adopted;
mod call_reply;
mod caller;
mod calls;
mod connect;
mod connection;
mod context;
mod dialer;
mod edge;
mod facts;
mod greeting;
mod handshake;
mod headers;
mod hosted;
mod http_client;
mod inbound;
mod link;
mod listing;
#[cfg(test)]
mod memory_dialer;
mod meta;
mod oauth;
mod offers;
mod open_files;
mod questions;
#[cfg(test)]
mod reader_tests;
mod rejoin;
mod relay;
mod report;
mod requests;
mod routes;
mod sampling;
mod session;
mod session_core;
mod sign_in_probe;
mod subscriptions;
mod task_report;
mod tasks;
#[cfg(test)]
mod tests;
mod tool_list;

pub use caller::Caller;
pub use calls::{CallPlan, CallRound, Checks};
pub use connect::{Connect, connect};
pub use dialer::{Dialer, SystemDialer};
pub use link::{Arrival, ProcessOwner};
#[cfg(test)]
pub use memory_dialer::{MemoryDialer, MemoryProcess, Startup};
pub use oauth::{Authorizer, GrantStore};
pub use open_files::raise_open_file_limit;
pub use rejoin::{Rejoin, rejoin};
pub use relay::{LONGEST_READ, foreign_meta};
pub use report::{ServerNotice, UnownedQuestion};
pub use sampling::draft;
pub use session::{Session, SessionListener};
pub use sign_in_probe::wants_sign_in;
