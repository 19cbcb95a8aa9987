//! The two programs: what each links, and how each finds the other.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use taskwatch_testkit::Keyring;

use crate::support::{BINARY, Cli, HOST_BINARY, Installed, Running};

/// The C runtime, which every Rust program links.
const BASIC_LIBRARIES: [&str; 9] = [
    "ld-linux",
    "libc.",
    "libdl.",
    "libgcc_s.",
    "libm.",
    "libpthread.",
    "librt.",
    "libutil.",
    "linux-vdso.",
];

fn libraries_beyond_the_basic(program: &str) -> Vec<String> {
    let listed = Running::spawn(Command::new("ldd").arg(program)).finish().exits(0).stdout;
    let names =
        listed.lines().filter_map(|line| line.split_whitespace().next()?.rsplit('/').next());
    let is_basic = |name: &&str| BASIC_LIBRARIES.iter().any(|basic| name.starts_with(basic));
    names.filter(|name| !is_basic(name)).map(str::to_owned).collect()
}

#[test]
fn only_the_host_links_a_gui_library() {
    assert_eq!(libraries_beyond_the_basic(BINARY), [""; 0]);
    let of_host = libraries_beyond_the_basic(HOST_BINARY);
    assert!(of_host.iter().any(|name| name.starts_with("libwebkit2gtk")), "{of_host:?}");
}

#[test]
fn serve_becomes_the_host_in_the_same_process() {
    let cli = Cli::new(Keyring::Absent);

    let serving = cli.spawn(&["serve"]);

    assert_eq!(cli.host(), serving.pid());
    assert!(cli.host().runs(Path::new(HOST_BINARY)));
}

#[test]
fn each_finds_the_other_through_a_link() {
    let (cli, installed) = (Cli::new(Keyring::Absent), Installed::new(&[BINARY, HOST_BINARY]));
    let link = cli.home().join("tw");
    symlink(installed.path("taskwatch"), &link).unwrap();

    let mut add = cli.program(link.to_str().unwrap());
    Running::spawn(add.args(["server", "add", "sample", "--sample"])).finish().exits(0);

    assert!(cli.host().runs(&installed.path("taskwatch-host")));
    cli.run(&["run", "sample", "backfill", "--args", r#"{"seconds": 0}"#]).exits(0);
}

#[test]
fn a_missing_host_is_named_with_the_remedy() {
    let (cli, installed) = (Cli::new(Keyring::Absent), Installed::new(&[BINARY]));
    let run = |args: &[&str]| installed.spawn(&cli, "taskwatch", args).finish();
    let missing = format!("{} is missing", installed.path("taskwatch-host").display());

    for args in [&["--json"][..], &["--json", "serve"], &["--json", "list"]] {
        let failed = run(args).exits(1).says(&missing).says("Install it again").json();
        assert_eq!(failed["error"]["code"], "internal");
    }
    run(&["proxy", "sample"]).exits(1).says(&missing);
    run(&["--version"]).exits(0).prints("taskwatch 0.");
}

#[test]
fn a_missing_command_is_named_with_the_remedy() {
    let (cli, installed) = (Cli::new(Keyring::Absent), Installed::new(&[HOST_BINARY]));
    let missing = format!("{} is missing", installed.path("taskwatch").display());

    let serving = installed.spawn(&cli, "taskwatch-host", &["serve"]);

    serving.finish().exits(1).says(&missing).says("Install it again");
}
