//! `taskwatch backup`.

use std::fs;

use taskwatch_testkit::Keyring;

use crate::support::{Cli, id_of};

/// Another user's Taskwatch, with the backup as its database.
fn restored(cli: &Cli, name: &str) -> Cli<'static> {
    let other = Cli::new(Keyring::Absent);
    fs::create_dir(&other.data_dir).unwrap();
    fs::copy(cli.home().join(name), other.data_dir.join("taskwatch.db")).unwrap();
    other
}

#[test]
fn a_backup_after_a_crash_has_the_runs_that_a_plain_copy_lacks() {
    let cli = Cli::with_sample();
    let run = id_of(&cli.json(&["run", "sample", "backfill", "--args", r#"{"seconds": 0}"#]));
    cli.kill_host();
    fs::copy(cli.data_dir.join("taskwatch.db"), cli.home().join("copy.db")).unwrap();

    let written = cli.json(&["backup", "backup.db"]);

    assert_eq!(written["file"], cli.home().join("backup.db").to_str().unwrap());
    restored(&cli, "backup.db").run(&["show", &run]).exits(0).prints("Backfilled 50000 rows");
    restored(&cli, "copy.db").run(&["show", &run]).exits(2);
}

#[test]
fn a_backup_leaves_a_live_run_going_and_has_it() {
    let cli = Cli::with_sample();
    let run = cli.detach("sample", "backfill", r#"{"seconds": 600}"#);
    cli.run_in_state(&run, "working");

    cli.run(&["backup", "backup.db"]).exits(0).says("Wrote the backup");

    assert_eq!(cli.json(&["show", &run])["state"], "working");
    assert_eq!(restored(&cli, "backup.db").json(&["show", &run])["state"], "interrupted");
}

#[test]
fn a_file_that_cannot_take_a_backup_is_named() {
    let cli = Cli::with_sample();
    let database = cli.data_dir.join("taskwatch.db");

    cli.run(&["backup", database.to_str().unwrap()]).exits(2).says("Taskwatch is using that file");
    cli.run(&["backup", "nowhere/backup.db"]).exits(1).says("nowhere/backup.db");

    assert_eq!(cli.json(&["server", "list"])[0]["name"], "sample");
}
