//! The host of the built binary: its process, its window's comings and goings, its tray icon and
//! its notifications.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod clicks;
mod dunst;
mod ending;
mod notifications;
mod panel;
mod problems;
mod programs;
mod screen;
mod starting;
mod storage;
mod tray;
mod upgrade;
mod window;
