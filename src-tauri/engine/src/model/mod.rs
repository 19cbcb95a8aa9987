//! The engine's own state, beside the plain data that it shares with front ends. Nothing here does
//! I/O.

mod answering;
mod compare;
mod crash;
mod diff;
mod gist;
mod input;
mod kept;
mod measure;
pub(crate) mod policy;
mod report;
mod run;
mod run_facts;
mod schema;
mod schema_cost;
mod secrets;
mod server;
mod tool_terms;
mod view;
mod waits;

pub(crate) use answering::*;
pub(crate) use compare::*;
pub(crate) use crash::*;
pub(crate) use diff::*;
pub(crate) use gist::*;
pub(crate) use input::*;
pub(crate) use kept::*;
pub(crate) use measure::*;
pub(crate) use report::*;
pub(crate) use run::*;
pub(crate) use schema::*;
pub(crate) use secrets::*;
pub(crate) use server::*;
pub use taskwatch_api::*;
pub(crate) use tool_terms::*;
pub(crate) use waits::*;
