//! Plain data that every other part shares. Nothing here does I/O.

mod agent;
mod command;
mod error;
mod event;
mod frame;
mod ids;
mod import;
mod input;
mod json;
mod library;
pub(crate) mod limits;
#[cfg(test)]
pub(crate) mod property;
mod question;
mod report;
mod run;
mod schema;
mod schema_cost;
mod server;
mod sign_in;
mod task;
mod text;
mod time;
mod tool;
mod view;

pub use agent::*;
pub use command::*;
pub use error::*;
pub use event::*;
pub use frame::*;
pub use ids::*;
pub use import::*;
pub use input::*;
pub use json::*;
pub use library::*;
pub use question::*;
pub(crate) use report::*;
pub use run::*;
pub use schema::*;
pub use server::*;
pub use sign_in::*;
pub use task::*;
pub use text::*;
pub use time::*;
pub use tool::*;
pub use view::*;
