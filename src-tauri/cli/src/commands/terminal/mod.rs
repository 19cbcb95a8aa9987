//! Reads from the terminal and writes to it. Nothing here knows a particular command.

pub mod escape;
pub mod interrupts;
pub mod keyboard;
pub mod output;
pub mod text;
