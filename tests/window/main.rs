//! The product as a person uses it: the real window, the real engine, and real servers.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

// What the scenarios share.
mod backdating;
mod browser;
mod disk;
mod elsewhere;
mod film;
mod reading;
mod screen;
mod steps;

// The scenarios.
mod accessibility;
mod agent_runs;
mod agents;
mod appearance;
mod connect;
mod content;
mod facts;
mod faults;
mod forms;
mod history;
mod import;
mod inputs;
mod kept_work;
mod keyboard;
mod load;
mod logs;
mod main_job;
mod offers;
mod one_run;
mod overview;
mod own_server;
mod pictures;
mod pointer;
mod recovery;
mod results;
mod rules;
mod runs;
mod sampling;
mod saved_calls;
mod servers;
mod sign_in;
mod start;
mod triage;
mod typed_values;
