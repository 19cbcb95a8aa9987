//! How a host ends, and what becomes of its servers and its clients.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

use nix::sys::signal::Signal;
use serde_json::json;
use taskwatch_testkit::{Keyring, eventually_blocking};

use crate::support::{Cli, Pid, id_of};

const ENDLESS: &str = r#"{"seconds": 600}"#;

#[test]
fn quit_names_the_runs_that_it_harms_and_cancels_no_task() {
    let cli = Cli::with_sample();
    let task = cli.detach("sample", "prepare-release", "{}");
    let (input, call) = (cli.input(), cli.detach("sample", "backfill", ENDLESS));
    cli.run_in_state(&call, "working");
    let host = cli.host();

    let harmed = format!("Run {} (backfill on sample) is interrupted", &call[..8]);
    cli.run(&["quit"]).exits(0).says(&harmed);

    assert!(!host.is_running() && !cli.socket().exists());
    cli.run_in_state(&call, "interrupted");
    cli.json(&["answer", &id_of(&input), "--accept", "--content", r#"{"channel": "beta"}"#]);
    cli.run(&["wait", &task]).exits(0).prints("Published");
}

#[test]
fn no_child_is_left_after_a_quit_or_a_signal() {
    // Neither it nor its child ever answers, reads stdin or heeds SIGTERM.
    let stubborn = "trap '' TERM; sh -c 'touch up; while :; do sleep 600; done' & wait";
    for signal in [None, Some(Signal::SIGTERM), Some(Signal::SIGINT)] {
        let cli = Cli::new(Keyring::Absent);
        let serving = cli.spawn(&["serve"]);
        let host = cli.host();
        cli.json(&["server", "add", "stubborn", "--", "sh", "-c", stubborn]);
        let run = cli.detach("stubborn", "anything", "{}");
        eventually_blocking("the server's child", || cli.home().join("up").exists());
        let children = Pid::descendants_of(host.id);
        assert!(children.len() >= 2, "{children:?}");

        match signal {
            Some(signal) => host.signal(signal),
            None => drop(cli.json(&["quit"])),
        }

        serving.finish().exits(0);
        let left: Vec<_> = children.into_iter().filter(|child| child.is_running()).collect();
        left.iter().for_each(|child| child.signal(Signal::SIGKILL));
        assert_eq!(left, [], "after {signal:?}");
        assert!(!cli.socket().exists());
        assert_eq!(cli.json(&["show", &run])["error"]["code"], "not_sent");
    }
}

#[test]
fn servers_that_hold_no_work_see_their_stdin_close_when_the_host_is_killed() {
    let cli = Cli::new(Keyring::Absent);
    // Two, since one could hold the other's pipe open.
    let names = ["first", "second"];
    for name in names {
        let script = format!("touch {name}; cat >/dev/null; rm {name}");
        cli.json(&["server", "add", name, "--", "sh", "-c", &script]);
        cli.detach(name, "anything", "{}");
        eventually_blocking("the server to start", || cli.home().join(name).exists());
    }

    cli.kill_host();

    eventually_blocking("both to see the end", || {
        !names.iter().any(|it| cli.home().join(it).exists())
    });
}

#[test]
fn a_waiting_client_outlives_a_crash_of_the_host() {
    let cli = Cli::with_sample();
    let task = cli.spawn(&["run", "sample", "prepare-release", "--json"]);
    let input = id_of(&cli.input());
    let call = cli.spawn(&["run", "sample", "backfill", "--args", ENDLESS, "--json"]);
    eventually_blocking("the call", || cli.json(&["list", "--state", "working"]) != json!([]));

    cli.kill_host();

    cli.json(&["cancel", &cli.newest_run()]);
    assert_eq!(call.finish().json()["state"], "cancelled");
    cli.json(&["answer", &input, "--decline"]);
    assert_eq!(task.finish().exits(0).json()["result"]["structuredContent"]["approved"], false);
    assert_eq!(cli.json(&["list"]).as_array().unwrap().len(), 2);
}

#[test]
fn a_waiting_client_does_not_undo_a_quit() {
    let cli = Cli::with_sample();
    let waiting = cli.spawn(&["run", "sample", "prepare-release", "--json"]);
    waiting.wait_for_stderr("taskwatch answer");
    let run = cli.newest_run();

    cli.json(&["quit"]);

    let told = waiting.finish().exits(3).says("Taskwatch was quit").says("taskwatch wait").json();
    assert_eq!(told["run"], run);
    assert_eq!(cli.json(&["quit"])["wasRunning"], false);
}

#[test]
fn a_client_of_another_version_harms_nothing_and_can_quit_the_host() {
    let cli = Cli::with_sample();
    let host = cli.host();
    let say = |line: &str| {
        let mut stream = UnixStream::connect(cli.socket()).unwrap();
        writeln!(stream, "{line}").unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap();
    };

    say(r#"{"type":"somethingNew"}"#);
    assert_eq!(cli.host(), host);

    say(r#"{"type":"quit"}"#);
    eventually_blocking("the host to end", || !host.is_running());
}

#[test]
fn only_a_background_host_with_nothing_to_do_ends_by_itself() {
    let [served, busy, attended, idle] = [(); 4].map(|()| {
        let mut cli = Cli::new(Keyring::Absent);
        cli.env.push(("TASKWATCH_IDLE_SECONDS", "2".into()));
        cli
    });
    let _serving = served.spawn(&["serve"]);
    busy.add_sample();
    let run = busy.detach("sample", "backfill", ENDLESS);
    attended.add_sample();
    let client = UnixStream::connect(attended.socket()).unwrap();
    let stayers = [&served, &busy, &attended].map(Cli::host);

    // Twice, so that the others have been left alone for well over the limit.
    for _ in 0..2 {
        idle.json(&["list"]);
        eventually_blocking("the idle host to end", || fs::metadata(idle.socket()).is_err());
    }

    assert_eq!(stayers.map(Pid::is_running), [true; 3]);
    busy.json(&["cancel", &run]);
    drop(client);
    eventually_blocking("two more to end", || stayers.map(Pid::is_running) == [true, false, false]);
}
