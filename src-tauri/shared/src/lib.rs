//! What both programs need of files, frames and the system.
//!
//! Internal. Programs use the command line; this API changes without notice.

pub mod data_dir;
pub mod files;
pub mod frames;
pub mod login_shell;
mod program;
#[cfg(windows)]
pub mod windows;

pub use program::{Program, proxy_launch};
