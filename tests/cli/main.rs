//! The command line of the built binary, with no display. Only tests of secrets have a keyring.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod backup;
mod connect;
mod connect_guards;
mod crash;
mod holder;
mod import;
mod inputs;
mod keepers;
mod network;
mod offers;
mod open_files;
mod output;
mod own_server;
mod process_log;
mod run_states;
mod runs;
mod secrets;
mod servers;
mod sign_in;
mod stats;
mod stopped_host;
mod storage;
mod tasks;
mod terminal;
mod tmux;
mod witness;
