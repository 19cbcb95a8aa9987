//! The command line of the built binary, with no display. Only tests of secrets have a keyring.

#[path = "../support/mod.rs"]
mod support;

mod inputs;
mod offers;
mod platform;
mod run_states;
mod runs;
mod servers;
mod tasks;
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "Linux's tests use the rest"))]
mod witness;

// These need /proc, signals, tmux or a keyring of their own.
#[cfg(target_os = "linux")]
mod backup;
#[cfg(target_os = "linux")]
mod connect;
#[cfg(target_os = "linux")]
mod connect_guards;
#[cfg(target_os = "linux")]
mod crash;
#[cfg(target_os = "linux")]
mod holder;
#[cfg(target_os = "linux")]
mod import;
#[cfg(target_os = "linux")]
mod keepers;
#[cfg(target_os = "linux")]
mod network;
#[cfg(target_os = "linux")]
mod open_files;
#[cfg(target_os = "linux")]
mod output;
#[cfg(target_os = "linux")]
mod own_server;
#[cfg(target_os = "linux")]
mod process_log;
#[cfg(target_os = "linux")]
mod secrets;
#[cfg(target_os = "linux")]
mod sign_in;
#[cfg(target_os = "linux")]
mod stats;
#[cfg(target_os = "linux")]
mod stopped_host;
#[cfg(target_os = "linux")]
mod storage;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(target_os = "linux")]
mod tmux;
