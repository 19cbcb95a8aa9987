//! How a host comes to be, and what stands in its way.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::thread;

use serde_json::json;
use taskwatch_testkit::Keyring;

use crate::support::{BINARY, Cli, Running};

#[test]
fn commands_at_the_same_instant_share_one_host() {
    let cli = Cli::new(Keyring::Absent);
    let add = |number| cli.spawn(&["server", "add", &format!("server-{number}"), "--sample"]);

    for adding in (0..6).map(add).collect::<Vec<_>>() {
        adding.finish().exits(0);
    }

    assert_eq!(cli.json(&["server", "list"]).as_array().unwrap().len(), 6);
    let log = cli.log();
    assert_eq!(log.matches("started").count(), 1, "{log}");
}

#[test]
fn a_background_host_keeps_nothing_of_its_starter() {
    let cli = Cli::new(Keyring::Absent);
    // The substitution returns only once every holder of its pipe has closed it.
    let script = r#"echo "$("$0" list --json 3>&1 2>&1)""#;

    Running::spawn(cli.program("sh").args(["-c", script, BINARY])).finish().exits(0).prints("[]");

    let host = nix::unistd::Pid::from_raw(cli.host().id.cast_signed());
    assert_eq!(nix::unistd::getsid(Some(host)), Ok(host));
    assert_eq!(fs::read_link(format!("/proc/{host}/cwd")).unwrap().as_os_str(), "/");
}

#[test]
fn it_needs_no_session_bus() {
    let mut cli = Cli::new(Keyring::Absent);
    cli.env.push(("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/none", cli.home().display())));
    cli.add_sample();

    let run = cli.detach("sample", "open-dashboard", "{}");

    cli.json(&["answer", cli.input()["id"].as_str().unwrap(), "--accept"]);
    cli.run(&["wait", &run]).exits(0);
}

#[test]
fn a_stale_socket_is_replaced() {
    let cli = Cli::with_sample();
    cli.kill_host();
    assert!(cli.socket().exists());

    assert_eq!(cli.json(&["quit"])["wasRunning"], false);
    assert_eq!(cli.json(&["server", "list"])[0]["name"], "sample");
}

#[test]
fn only_its_user_can_reach_the_socket_even_in_an_open_folder() {
    let cli = Cli::new(Keyring::Absent);
    let folder = cli.data_dir.join("host");
    fs::create_dir_all(&folder).unwrap();
    for open in [&cli.data_dir, &folder] {
        fs::set_permissions(open, Permissions::from_mode(0o777)).unwrap();
    }

    cli.json(&["list"]);

    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(folder), mode(cli.socket())), (0o700, 0o600));
}

#[test]
fn the_data_folder_may_be_long_or_relative() {
    let mut cli = Cli::new(Keyring::Absent);
    let relative = format!("{0}/{0}/dätä", "a long name ".repeat(12));
    cli.data_dir = relative.clone().into();

    cli.add_sample();

    cli.data_dir = cli.home().join(relative);
    cli.run(&["run", "sample", "backfill", "--args", r#"{"seconds": 0}"#]).exits(0);
    assert!(cli.socket().exists());
    assert_eq!(cli.json(&["quit"])["wasRunning"], true);
}

#[test]
fn a_second_serve_is_refused() {
    let cli = Cli::new(Keyring::Absent);
    let first = cli.spawn(&["serve", "--json"]);
    let host = cli.host();

    cli.run(&["serve"]).exits(1).says("already running");

    assert_eq!(host, first.pid());
    assert!(File::open(cli.data_dir.join("host.lock")).unwrap().try_lock_shared().is_err());
    cli.json(&["quit"]);
    assert_eq!(first.finish().exits(0).json()["pid"], host.id);
}

#[test]
fn a_host_that_cannot_start_says_why_in_the_terminal() {
    let mut cli = Cli::new(Keyring::Absent);
    let (database, garbage) = (cli.data_dir.join("taskwatch.db"), "not a database ".repeat(500));
    fs::create_dir(&cli.data_dir).unwrap();
    fs::write(&database, &garbage).unwrap();

    for command in ["list", "serve"] {
        let refused = cli.run(&[command, "--json"]).exits(1).says("is damaged").json();
        assert_eq!(refused["error"]["code"], "storage");
    }
    assert_eq!(fs::read_to_string(&database).unwrap(), garbage);

    fs::remove_file(&database).unwrap();
    fs::write(cli.data_dir.join("host"), "").unwrap();
    cli.run(&["list"]).exits(1).says("Could not open a socket");
    cli.data_dir = database.join("below a file");
    cli.run(&["list"]).exits(1).says("Could not make the data folder");
}

#[test]
fn a_host_of_another_version_is_refused_but_can_be_quit() {
    let cli = Cli::new(Keyring::Absent);
    fs::create_dir_all(cli.data_dir.join("host")).unwrap();
    let listener = UnixListener::bind(cli.socket()).unwrap();
    let other = thread::spawn(move || {
        let hello = json!({ "protocol": 99, "version": "9.0.0", "pid": 4, "new": true });
        listener.incoming().map(Result::unwrap).find_map(|mut client| {
            writeln!(client, "{hello}").unwrap();
            BufReader::new(client).lines().next()?.ok()
        })
    });

    cli.run(&["list"]).exits(1).says("version 9.0.0").says("taskwatch quit");
    cli.run(&["quit"]).exits(0);

    assert_eq!(other.join().unwrap().unwrap(), r#"{"type":"quit"}"#, "the first that it heard");
    assert_eq!(cli.json(&["list"]), json!([]));
}
