//! What holds for all output: one document, no panics, no escape sequences.

use std::fs::{self, File};

use taskwatch_testkit::Keyring;

use crate::support::{BINARY, Cli, Running, id_of};
use crate::witness::Witness;

#[test]
fn a_servers_escape_sequences_are_spelled_out_and_json_keeps_them_exact() {
    let (cli, witness) = (Cli::with_sample(), Witness::stdio());
    cli.add_stdio("loud", witness.command());
    let shouted = cli.json(&["run", "loud", "shout"]);
    let (run, escapes) = (id_of(&shouted), &shouted["result"]["content"][0]["text"]);
    assert_eq!(escapes, "\x1b]0;hijacked\x07\x1b[2J\u{9b}2J\r\x08\u{202e}end");
    cli.detach("sample", "draft-notes", &format!(r#"{{"changes": {escapes}}}"#));
    cli.input();

    for args in [
        &["tools", "loud"][..],
        &["run", "loud", "shout"],
        &["run", "loud", "refuse"],
        &["show", &run],
        &["list"],
        &["inbox"],
    ] {
        for args in [args, &[args, &["--json"]].concat()] {
            let finished = cli.run(args);
            let all = finished.stdout + &finished.stderr;
            let is_obeyed = |it: char| (it.is_control() && it != '\n') || it == '\u{202e}';
            assert!(all.contains("hijacked") && !all.contains(is_obeyed), "{args:?}: {all:?}");
        }
    }
}

#[test]
fn a_closed_pipe_is_no_failure_but_a_full_disk_is() {
    let cli = Cli::with_sample();
    for args in
        [&["tools", "sample"][..], &["list", "--json"], &["completions", "zsh"], &["--help"]]
    {
        let (_, closed) = std::io::pipe().unwrap();
        let output = cli.command(args).stdout(closed).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{args:?}: {output:?}");
    }

    let full = File::create("/dev/full").unwrap();
    let output = cli.command(&["tools", "sample"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
}

#[test]
fn following_a_log_ends_when_its_reader_has_gone() {
    let cli = Cli::with_sample();
    let run = cli.detach("sample", "backfill", r#"{"seconds": 60}"#);
    let (_, closed) = std::io::pipe().unwrap();

    let output = cli.command(&["logs", &run, "--follow"]).stdout(closed).output().unwrap();

    assert!(output.status.success(), "{output:?}");
    assert!(cli.json(&["show", &run])["endedAt"].is_null());
}

#[test]
fn wrong_usage_is_one_document_too() {
    let cli = Cli::new(Keyring::Absent);

    let refused = cli.run(&["lst", "--json"]).exits(2).says("'list'").json();

    assert_eq!(refused["error"]["code"], "invalid_input");
    assert_eq!(cli.run(&["run"]).exits(2).stdout, "");
}

#[test]
fn help_and_completions_need_no_host() {
    let cli = Cli::new(Keyring::Absent);
    let script = r#"source <("$0" completions bash)
        COMP_WORDS=(taskwatch han) COMP_CWORD=1
        _taskwatch taskwatch han taskwatch
        echo "${COMPREPLY[*]}""#;

    let completed = Running::spawn(cli.program("bash").args(["-c", script, BINARY])).finish();

    assert_eq!(completed.exits(0).stdout, "handoff\n");
    cli.run(&["run", "--help"]).exits(0).prints("Examples:");
    assert!(!cli.data_dir.exists());
}

#[test]
fn every_visible_command_gets_a_man_page_without_a_host() {
    let cli = Cli::new(Keyring::Absent);
    let folder = cli.home().join("man/man1");

    cli.run(&["man-pages", folder.to_str().unwrap()]).exits(0);

    let page = |name: &str| fs::read_to_string(folder.join(format!("{name}.1")));
    for (name, part) in [
        ("taskwatch", ".TH TASKWATCH 1 \"\" \"Taskwatch "),
        ("taskwatch", "Model Context Protocol"),
        ("taskwatch", ".SH \"EXIT STATUS\"\n.TP\n\\fB0\\fR\n"),
        ("taskwatch", ".SH ENVIRONMENT\n.TP\n\\fBTASKWATCH_HOME\\fR\n"),
        ("taskwatch", r"taskwatch\-run(1)"),
        ("taskwatch-run", ".SH EXAMPLES\n.nf\ntaskwatch run "),
        ("taskwatch-run", r"\-\-json"),
        ("taskwatch-server-add", r"\fBtaskwatch server add\fR"),
    ] {
        let text = page(name).unwrap();
        assert!(text.contains(part), "{name} lacks {part:?}:\n{text}");
    }
    for hidden in ["help", "host", "keeper", "man-pages", "server-help"] {
        assert!(page(&format!("taskwatch-{hidden}")).is_err(), "{hidden} has a page");
    }
    assert!(!cli.data_dir.exists());
}

#[test]
fn a_launch_without_a_display_says_so() {
    let cli = Cli::new(Keyring::Absent);

    cli.run(&[]).exits(1).says("There is no display");
}
