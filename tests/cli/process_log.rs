//! The host's log tells the life of each server's process and connection, and none of its secrets.

use std::fs;

use nix::sys::signal::Signal;
use taskwatch_testkit::{Keyring, Port, eventually_blocking};

use crate::holder::Holder;
use crate::support::Cli;

/// Waits for a line with all of these parts, and returns the whole log.
fn logged(cli: &Cli, parts: &[&str]) -> String {
    eventually_blocking(&format!("a line of the log with {parts:?}"), || {
        let files = fs::read_dir(cli.data_dir.join("logs")).unwrap();
        let log: String = files.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()).collect();
        let found = log.lines().any(|line| parts.iter().all(|part| line.contains(part)));
        if found { Ok(log) } else { Err(log) }
    })
}

#[test]
fn a_process_that_is_killed_is_logged_from_start_to_exit() {
    let cli = Cli::new(Keyring::Absent);
    let local = Holder::stdio(&cli, "local");
    cli.run(&["run", "local", "task"]).exits(0);
    let [server] = local.processes()[..] else { panic!("not one server") };
    let pid = format!("pid={}", server.id);
    logged(&cli, &["started a server's process", "session=", &pid]);
    logged(&cli, &["connected", "session=", "2025-11-25"]);

    server.signal(Signal::SIGKILL);
    logged(&cli, &["exited", "SIGKILL", &pid]);
    logged(&cli, &["the server ended the session", "session="]);
    let log = logged(&cli, &["the connection is closed", "session="]);
    assert!(!log.contains("ending a server's process") && !log.contains("holder.mjs"), "{log}");
}

#[test]
fn a_process_that_has_to_be_ended_is_logged_with_its_signal() {
    let cli = Cli::new(Keyring::Absent);
    let _local = Holder::in_shell(&cli, "local", r#""$0" "$@"; exec sleep 600"#);
    cli.run(&["run", "local", "task"]).exits(0);
    cli.run(&["quit"]).exits(0);
    for event in ["ending a server's process", "sent SIGTERM", "exited (signal: 15"] {
        logged(&cli, &[event, "session=", "pid="]);
    }
}

#[test]
fn a_failed_handshake_is_logged_without_its_address() {
    let port = Port::reserve();
    let cli = Cli::with_web(&format!("http://127.0.0.1:{}/private-path", port.number()));
    cli.run(&["run", "web", "hold"]).exits(1);
    let log = logged(&cli, &["could not connect", "session=", "Unreachable"]);
    assert!(!log.contains("private-path"), "{log}");
}
