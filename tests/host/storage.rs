//! A host whose data folder fails it.

use std::fs;

use nix::sys::signal::Signal;
use serde_json::json;
use taskwatch_testkit::eventually_blocking;

use crate::support::{Cli, Pid};

#[test]
fn a_host_ends_with_its_servers_when_its_data_folder_is_deleted() {
    let cli = Cli::with_sample();
    cli.run_in_state(&cli.detach("sample", "backfill", r#"{"seconds": 600}"#), "working");
    let host = cli.host();
    let servers = Pid::descendants_of(host.id);
    assert_ne!(servers, []);

    // The next host is up before this one notices, so that its socket is in the way.
    host.signal(Signal::SIGSTOP);
    fs::remove_dir_all(&cli.data_dir).unwrap();
    let listed = cli.run(&["list", "--json"]);
    host.signal(Signal::SIGCONT);
    let next = cli.host();

    eventually_blocking("all to end", || !servers.iter().chain([&host]).any(|it| it.is_running()));
    assert_eq!(listed.exits(0).json(), json!([]));
    assert_eq!(cli.host(), next);
}
