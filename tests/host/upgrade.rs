//! A start that must first upgrade a large database.

use std::fs;
use std::time::Duration;

use nix::sys::signal::Signal;
use rusqlite::Connection;
use taskwatch_testkit::{Keyring, eventually_blocking};

use crate::screen;
use crate::support::{Cli, Desktop, Running};

const FORMAT_1: &[u8] = include_bytes!("../../src-tauri/engine/tests/fixtures/format-1.db");
/// Enough copies of the completed run that the upgrade can be caught while it is under way.
const MANY_RUNS: &str = "
    WITH RECURSIVE many (n) AS (SELECT 100 UNION ALL SELECT n + 1 FROM many WHERE n < 30000)
    INSERT INTO runs
    SELECT n, 'copy-' || n, server, endpoint, task, state, tool_error, ended_at, client, folder, trace,
        json_set(record, '$.id', 'copy-' || n, '$.inputs[0].id', 'copy-' || n)
    FROM many, runs WHERE id = 'completed'";
const NOTE: &str = "Upgrading the database: ";
/// Longer than anyone waits for a host that is not upgrading.
const PAST_EVERY_LIMIT: Duration = Duration::from_secs(63);

fn write_old_database(cli: &Cli) {
    let path = cli.data_dir.join("taskwatch.db");
    fs::create_dir_all(&cli.data_dir).unwrap();
    fs::write(&path, FORMAT_1).unwrap();
    Connection::open(path).unwrap().execute_batch(MANY_RUNS).unwrap();
}

fn upgrade_windows(desktop: &Desktop) -> usize {
    let found = desktop.xdotool(&["search", "--onlyvisible", "--name", "Upgrading the database"]);
    found.unwrap_or_default().lines().count()
}

#[tokio::test]
async fn launches_and_commands_show_a_long_upgrade_and_wait_for_its_end() {
    let desktop = Desktop::start().await;
    let cli = Cli::beside(&desktop);
    write_old_database(&cli);
    let host = screen::launch(&desktop);
    host.wait_for_stderr(NOTE);
    eventually_blocking("the upgrade's window", || upgrade_windows(&desktop) == 1);

    host.pid().signal(Signal::SIGSTOP);
    let mut waiting = [cli.spawn(&["show", "copy-30000"]), screen::launch(&desktop)];
    waiting.iter().for_each(|it| it.wait_for_stderr(NOTE));
    eventually_blocking("the second launch's window", || upgrade_windows(&desktop) == 2);
    tokio::time::sleep(PAST_EVERY_LIMIT).await;
    assert!(!waiting.iter_mut().any(Running::has_ended));
    host.pid().signal(Signal::SIGCONT);

    let [show, launch] = waiting;
    show.finish().exits(0).prints("copy-30000");
    launch.finish().exits(0);
    screen::focused_window(&desktop);
    assert_eq!((cli.host(), upgrade_windows(&desktop)), (host.pid(), 0));
}

#[test]
fn a_signal_stops_an_upgrade_and_the_next_command_does_it() {
    let cli = Cli::new(Keyring::Absent);
    write_old_database(&cli);
    let serving = cli.spawn(&["serve"]);
    serving.wait_for_stderr(NOTE);

    serving.pid().signal(Signal::SIGINT);

    serving.finish().exits(1).says("Nothing is lost");
    assert_eq!(cli.json(&["quit"])["wasRunning"], false);
    cli.run(&["show", "copy-30000"]).exits(0).says(NOTE).prints("copy-30000");
    let later = cli.run(&["list", "--limit", "1"]).exits(0);
    assert!(!later.stderr.contains(NOTE) && !cli.data_dir.join("host/upgrade").exists());
}
