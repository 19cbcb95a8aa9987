//! Stdio servers with no host: what keeps them, what ends them, and what goes wrong meanwhile.

use std::fs;
use std::path::PathBuf;

use nix::sys::signal::Signal;
use serde_json::json;
use taskwatch_testkit::{Keyring, eventually_blocking};

use crate::holder::Holder;
use crate::support::{Cli, Pid};

const PLAIN: &str = r#"exec "$0" "$@""#;
/// It outlasts the end of its input, and neither it nor its child heeds SIGTERM.
const STUBBORN: &str = r#"trap '' TERM; "$0" "$@"; while :; do sleep 600; done"#;

/// A call in flight on the server `local`, which this script runs.
fn holding(cli: &Cli, script: &str) -> (Holder, String) {
    let holder = Holder::in_shell(cli, "local", script);
    let run = cli.detach("local", "hold", "{}");
    holder.wait_until_holding(1);
    (holder, run)
}

fn wait_until_gone(processes: &[Pid]) {
    assert!(!processes.is_empty());
    eventually_blocking("the processes to end", || !processes.iter().any(|it| it.is_running()));
}

fn spool(cli: &Cli) -> PathBuf {
    let mut folders = fs::read_dir(cli.data_dir.join("keepers")).unwrap();
    folders.next().unwrap().unwrap().path().join("spool")
}

fn wait_until_spooled(cli: &Cli, text: &str) {
    eventually_blocking(&format!("{text:?} in the spool"), || {
        String::from_utf8_lossy(&fs::read(spool(cli)).unwrap_or_default()).contains(text)
    });
}

#[track_caller]
fn assert_interrupted(cli: &Cli, run: &str, cause: &str) {
    let shown = cli.run_in_state(run, "interrupted");
    let message = shown["error"]["message"].as_str().unwrap();
    assert!(message.contains(cause) && message.contains("may have taken effect"), "{message}");
}

#[test]
fn quit_can_keep_work_and_says_which_and_for_how_long() {
    let cli = Cli::new(Keyring::Absent);
    let ((holder, run), idle) = (holding(&cli, PLAIN), Holder::stdio(&cli, "idle"));
    cli.run(&["run", "idle", "task"]).exits(0);
    cli.run(&["show", &run]).exits(0).prints("With --keep-work it goes on");
    let server = holder.processes();

    let quit = cli.run(&["quit", "--keep-work", "--json"]).exits(0);

    let runs = &quit.says("(hold on local) goes on, for up to 24 hours.").json()["runs"];
    assert_eq!(json!([runs[0]["onQuit"], runs[0]["kept"]]), json!(["interrupted", true]));
    assert_eq!((holder.processes(), idle.processes()), (server, Vec::new()));
    holder.answer(1);
    cli.run(&["wait", &run]).exits(0).prints("Done");
}

#[test]
fn a_plain_quit_ends_what_was_kept_and_spares_the_results_that_have_come() {
    let cli = Cli::new(Keyring::Absent);
    let (unfinished, cut_off) = holding(&cli, STUBBORN);
    let finished = Holder::stdio(&cli, "other");
    let done = cli.detach("other", "hold", "{}");
    finished.wait_until_holding(1);
    cli.json(&["quit", "--keep-work"]);
    finished.answer(1);

    cli.run(&["quit"]).exits(0).says("Ended 2 stdio servers");

    assert_eq!([cli.keepers(), unfinished.processes(), finished.processes()].concat(), []);
    cli.run(&["wait", &done]).exits(0).prints("Done");
    assert_interrupted(&cli, &cut_off, "Taskwatch was quit");
}

#[test]
fn a_quit_or_a_signal_to_a_later_host_ends_the_servers_of_an_earlier_one() {
    for signal in [None, Some(Signal::SIGTERM)] {
        let cli = Cli::new(Keyring::Absent);
        let (_holder, run) = holding(&cli, STUBBORN);
        let kept = cli.kept_processes();
        cli.kill_host();
        let (serving, host) = (cli.spawn(&["serve"]), cli.host());

        match signal {
            Some(signal) => host.signal(signal),
            None => drop(cli.json(&["quit"])),
        }

        serving.finish().exits(0);
        assert!(!kept.is_empty() && !kept.iter().any(|it| it.is_running()), "after {signal:?}");
        assert_interrupted(&cli, &run, "Taskwatch was closed while it waited");
    }
}

#[test]
fn stubborn_servers_do_not_pile_up_across_crashes() {
    let cli = Cli::new(Keyring::Absent);
    let ((busy, _), idle) = (holding(&cli, STUBBORN), Holder::in_shell(&cli, "idle", STUBBORN));
    let first = busy.processes();
    for calls in 2..5 {
        cli.run(&["run", "idle", "task"]).exits(0);
        let unneeded = idle.processes();
        cli.detach("local", "hold", "{}");
        busy.wait_until_holding(calls);

        cli.kill_host();

        wait_until_gone(&unneeded);
        assert_eq!(busy.processes(), first);
    }
}

#[test]
fn a_killed_keeper_takes_its_server_along_and_the_outcome_is_unknown() {
    for has_host in [true, false] {
        let cli = Cli::new(Keyring::Absent);
        let (_holder, run) = holding(&cli, STUBBORN);
        let kept = cli.kept_processes();
        if !has_host {
            cli.kill_host();
        }

        cli.keepers()[0].signal(Signal::SIGKILL);

        wait_until_gone(&kept);
        assert_interrupted(&cli, &run, "held the server's pipes has gone");
        // Its socket was left behind.
        let folders = || fs::read_dir(cli.data_dir.join("keepers")).unwrap().count();
        eventually_blocking("its folder to go", || folders() == 0);
        cli.run(&["run", "local", "task"]).exits(0);
    }
}

#[test]
fn a_result_in_the_spool_outlives_all_processes_and_only_the_user_can_read_it() {
    use std::os::unix::fs::PermissionsExt;
    let cli = Cli::new(Keyring::Absent);
    let (holder, run) = holding(&cli, PLAIN);
    cli.kill_host();
    holder.answer(1);
    wait_until_spooled(&cli, "Done");
    assert_eq!(fs::metadata(spool(&cli)).unwrap().permissions().mode() & 0o077, 0);

    let kept = cli.kept_processes();
    kept.iter().for_each(|process| process.signal(Signal::SIGKILL));
    wait_until_gone(&kept);

    cli.run(&["wait", &run]).exits(0).prints("Done");
}

#[test]
fn a_spool_that_cannot_be_written_costs_no_result_even_if_the_server_exits() {
    let cli = Cli::new(Keyring::Absent);
    let (holder, run) = holding(&cli, PLAIN);
    // No file can take a folder's place, so every write fails, as on a full disk.
    fs::create_dir(spool(&cli)).unwrap();
    cli.kill_host();

    holder.answer(1);
    let server = holder.processes();
    server[0].signal(Signal::SIGKILL);
    wait_until_gone(&server);

    cli.run(&["wait", &run]).exits(0).prints("Done");
}

#[test]
fn a_flood_with_no_host_blocks_nothing_and_is_thinned_to_its_end() {
    let cli = Cli::new(Keyring::Absent);
    let flood = "until [ -e flood ]; do sleep 0.05; done; seq -f '%0200.0f' 100000; echo the last";
    let (holder, run) = holding(&cli, &format!("({flood}) >&2 & {PLAIN}"));
    cli.kill_host();

    fs::write(cli.home().join("flood"), "").unwrap();
    wait_until_spooled(&cli, "the last");
    holder.answer(1);

    assert!(fs::metadata(spool(&cli)).unwrap().len() < 5 << 20, "of 20 MB");
    cli.run(&["wait", &run]).exits(0).prints("Done");
    cli.run(&["show", &run, "--log"]).exits(0).prints("the last");
}

#[test]
fn a_secret_that_is_echoed_with_no_host_is_masked_by_one_that_cannot_resolve_it() {
    let cli = Cli::new(Keyring::Absent);
    let token = cli.home().join("token");
    fs::write(&token, "hunter2-hunter2").unwrap();
    let said = format!("I have ${{file:{}}} here", token.display());
    let echo = format!("until [ -e echo ]; do sleep 0.05; done; echo '{said}'");
    let (holder, run) = holding(&cli, &format!("({echo}) >&2 & {PLAIN}"));
    cli.kill_host();
    fs::remove_file(token).unwrap();

    fs::write(cli.home().join("echo"), "").unwrap();
    wait_until_spooled(&cli, "hunter2-hunter2");
    holder.answer(1);

    cli.run(&["wait", &run]).exits(0).prints("Done");
    cli.run(&["show", &run, "--log"]).exits(0).prints("I have ••• here");
}

#[test]
fn a_server_ends_once_its_data_folder_is_deleted() {
    let cli = Cli::new(Keyring::Absent);
    let _held = holding(&cli, STUBBORN);
    let kept = cli.kept_processes();
    cli.json(&["quit", "--keep-work"]);

    eventually_blocking("the folder to go", || fs::remove_dir_all(&cli.data_dir));

    wait_until_gone(&kept);
    assert!(!cli.data_dir.exists());
}

#[test]
fn a_server_that_no_host_comes_back_for_is_ended_and_its_run_says_so() {
    let mut cli = Cli::new(Keyring::Absent);
    cli.env.push(("TASKWATCH_KEPT_SECONDS", "1".into()));
    let (_holder, run) = holding(&cli, STUBBORN);
    let kept = cli.kept_processes();

    cli.kill_host();

    wait_until_gone(&kept);
    assert_interrupted(&cli, &run, "Its server was ended after 1s with Taskwatch closed.");
}
