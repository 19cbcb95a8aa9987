//! Runs the built product in its real window, on a desktop that belongs to the test.
//!
//! ```ignore
//! let desktop = Desktop::start().await;
//! let app = desktop.launch().await;
//! app.click("New run").await;
//! app.sigkill();
//! let app = desktop.launch().await;
//! ```

// Each test binary compiles this module and uses a part of it.
#![allow(dead_code, unused_imports)]

mod agent;
mod app;
mod cli;
mod desktop;
mod installed;
mod own_server;
mod page;
mod pid;
mod running;

pub use agent::{Agent, AgentOptions, Era, Request};
pub use app::App;
pub use cli::{BINARY, Cli, HOST_BINARY, id_of};
pub use desktop::{Desktop, DesktopOptions, Theme};
pub use installed::Installed;
pub use own_server::OwnServer;
pub use pid::Pid;
pub use running::{Finished, Running};
