//! The product as a person uses it: the real window, the real engine, and real servers.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod accessibility;
mod agent_runs;
mod agents;
mod appearance;
mod browser;
mod content;
mod faults;
mod film;
mod forms;
mod history;
mod import;
mod inputs;
mod keyboard;
mod load;
mod main_job;
mod one_run;
mod pictures;
mod recovery;
mod results;
mod rules;
mod runs;
mod sampling;
mod saved_calls;
mod screen;
mod servers;
mod sign_in;
mod start;
mod steps;
