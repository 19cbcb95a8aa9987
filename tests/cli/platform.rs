//! What each platform does in a way of its own: pipes, `PATH`, scripts, and a killed host.

use std::fs;
use std::process::{Command, Stdio};
use std::thread;

use taskwatch_testkit::{Keyring, eventually_blocking, program, servers_dir};

use crate::support::Cli;

#[test]
fn a_pipe_from_the_command_that_starts_the_host_ends_with_that_command() {
    let mut cli = Cli::new(Keyring::Absent);
    cli.env.push(("TASKWATCH_IDLE_SECONDS", "3600".into()));
    let mut list = cli.command(&["--json", "list"]);

    let reading = thread::spawn(move || list.stderr(Stdio::piped()).output().unwrap());

    eventually_blocking("both pipes to close", || reading.is_finished());
    assert_eq!(reading.join().unwrap().stdout.trim_ascii(), b"[]");
}

#[test]
fn a_script_on_the_servers_own_path_gets_its_arguments_whole() {
    let cli = Cli::new(Keyring::Absent);
    let (tools, record) = (cli.home().join("my tools"), cli.home().join("a&b (1) 100%OS% ^x"));
    let (node, witness) = (program("node"), servers_dir().join("witness.mjs"));
    let start = format!(r#""{}" "{}""#, node.display(), witness.display());
    fs::create_dir(&tools).unwrap();
    // Node.js installs `npx` in the same way: for a Unix shell, and for Windows beside it.
    fs::write(tools.join("start"), format!("#!/bin/sh\nexec {start} \"$@\"\n")).unwrap();
    fs::write(tools.join("start.cmd"), format!("@{start} %*\r\n")).unwrap();
    if cfg!(unix) {
        assert!(
            Command::new("chmod").arg("+x").arg(tools.join("start")).status().unwrap().success()
        );
    }
    let path = format!("{}={}", if cfg!(windows) { "Path" } else { "PATH" }, tools.display());

    cli.json(&["server", "add", "own", "--env", &path, "--", "start", record.to_str().unwrap()]);

    cli.run(&["run", "own", "note"]).exits(0).prints("Noted");
    assert!(record.exists());
}

#[test]
fn a_call_on_stdio_survives_a_kill_of_the_host() {
    let cli = Cli::new(Keyring::Absent);
    let args = [servers_dir().join("holder.mjs"), cli.home().to_owned()];
    cli.add_stdio("local", ("node".into(), args.map(|it| it.display().to_string()).into()));
    let run = cli.detach("local", "hold", "{}");
    eventually_blocking("the call to arrive", || cli.home().join("held").exists());

    let log = cli.log();
    let started = log.lines().find(|line| line.contains("started version=")).unwrap();
    kill(started.rsplit_once("pid=").unwrap().1);
    eventually_blocking("the host to die", || {
        !taskwatch_shared::data_dir::is_locked(&cli.data_dir)
    });
    fs::write(cli.home().join("go"), "").unwrap();

    cli.run(&["wait", &run]).exits(0).prints("Done");
    assert_eq!(fs::read_to_string(cli.home().join("held")).unwrap(), "\n");
}

fn kill(pid: &str) {
    let (name, args) = match cfg!(windows) {
        true => ("taskkill", ["/F", "/PID", pid]),
        false => ("sh", ["-c", r#"kill -9 "$0""#, pid]),
    };
    assert!(Command::new(name).args(args).output().unwrap().status.success());
}
