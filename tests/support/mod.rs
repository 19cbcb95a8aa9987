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

mod cli;
mod running;

pub use cli::{BINARY, Cli, HOST_BINARY, id_of};
pub use running::{Finished, Running};

// These need /proc, signals or a display of their own.
#[cfg(target_os = "linux")]
mod agent;
#[cfg(target_os = "linux")]
mod app;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod display;
#[cfg(target_os = "linux")]
mod host_processes;
#[cfg(target_os = "linux")]
mod installed;
#[cfg(target_os = "linux")]
mod own_server;
#[cfg(target_os = "linux")]
mod page;
#[cfg(target_os = "linux")]
mod pid;
#[cfg(target_os = "linux")]
mod x11;

#[cfg(target_os = "linux")]
pub use {
    agent::{Agent, AgentOptions, Era, Request},
    app::App,
    desktop::{Desktop, DesktopOptions, Theme},
    display::DisplayServer,
    installed::Installed,
    own_server::OwnServer,
    pid::Pid,
};
