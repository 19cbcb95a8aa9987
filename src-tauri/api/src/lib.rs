//! What Taskwatch's programs share: plain data and the table of commands.
//!
//! Internal. Programs use the command line; this API changes without notice.

mod agent;
pub mod command;
mod environment;
mod error;
mod event;
mod fields;
mod frame;
mod ids;
mod import;
mod json;
mod library;
pub mod limits;
mod question;
mod run;
mod run_request;
mod server;
mod server_edit;
mod sign_in;
mod span;
mod table;
mod task;
mod text;
mod time;
mod tool;
mod view;

pub use agent::*;
pub use command::{Command, Reply};
pub use environment::*;
pub use error::*;
pub use event::*;
pub use fields::*;
pub use frame::*;
pub use ids::*;
pub use import::*;
pub use json::*;
pub use library::*;
pub use question::*;
pub use run::*;
pub use run_request::*;
pub use server::*;
pub use sign_in::*;
pub use table::Request;
pub use task::*;
pub use text::*;
pub use time::*;
pub use tool::*;
pub use view::*;
