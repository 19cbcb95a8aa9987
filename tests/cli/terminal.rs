//! What only a terminal gets: progress, questions in place, and Ctrl-C.

use std::fs;

use serde_json::json;
use taskwatch_testkit::{HttpServer, Keyring, eventually_blocking};

use crate::support::{Agent, Cli, Era, id_of};
use crate::tmux::Terminal;

const CHOICE: &str = "or [l]ater?";

#[test]
fn progress_is_drawn_and_ctrl_c_cancels_the_run_but_spares_the_host() {
    let cli = Cli::with_sample();
    cli.json(&["quit"]);
    let terminal = Terminal::open(&cli);
    terminal.start(r#"taskwatch run sample backfill --args '{"seconds": 600}'"#);
    terminal.wait_until("a bar", |it| it.contains("░") && it.contains("of 50000 rows"));
    let host = cli.host();

    terminal.press("C-c");

    terminal.exits(130);
    assert_eq!(cli.json(&["list"])[0]["state"], "cancelled");
    assert_eq!(cli.host(), host);
}

#[test]
fn the_bar_is_gone_when_the_run_ends() {
    let cli = Cli::with_sample();
    let terminal = Terminal::open(&cli);
    terminal.start(r#"taskwatch run sample backfill --args '{"seconds": 600}'"#);
    terminal.wait_for("░");

    cli.json(&["cancel", &cli.newest_run()]);

    let screen = terminal.exits(1);
    assert!(!screen.contains("░"), "{screen}");
}

#[test]
fn serve_quits_cleanly_when_its_terminal_closes() {
    let cli = Cli::new(Keyring::Absent);
    let terminal = Terminal::open(&cli);
    terminal.start("taskwatch serve");
    terminal.wait_for("Serving");
    let host = cli.host();

    drop(terminal);

    eventually_blocking("the host to end", || !host.is_running());
    assert!(!cli.socket().exists());
}

#[tokio::test]
async fn a_second_ctrl_c_stops_waiting_for_the_server() {
    let mut server = HttpServer::everything().await;
    let cli = Cli::with_web(&server.url());
    let run = cli.detach("web", "simulate-research-query", r#"{"topic": "x", "ambiguous": true}"#);
    let terminal = Terminal::open(&cli);
    terminal.start(&format!("taskwatch wait {run}"));
    terminal.wait_for(CHOICE);
    server.kill();

    terminal.press("C-c");
    terminal.wait_for("Press Ctrl-C again");
    cli.run_when(&run, |run| run["cancelRequested"] == true);
    terminal.press("C-c");

    assert!(terminal.exits(130).contains("may still go on"));
    assert_eq!(cli.json(&["show", &run])["state"], "interrupted");
}

#[test]
fn a_form_is_filled_in_place_and_checked_field_by_field() {
    let cli = Cli::with_sample();
    let terminal = Terminal::open(&cli);

    terminal.start("taskwatch run sample prepare-release");

    terminal.wait_for("Publish 2.4.0 to production?");
    terminal.reply(CHOICE, "a");
    terminal.reply("[stable]:", "Beta");
    terminal.reply("[europe, americas]:", "");
    terminal.reply("[10]:", "lots");
    terminal.wait_for("Enter a whole number from 1 to 100.");
    terminal.reply("[10]:", "25");
    terminal.reply("[y]es or [n]o:", "y");
    let screen = terminal.exits(0);
    assert!(screen.contains("to beta, starting with 25% of users in europe, americas"), "{screen}");
}

#[test]
fn the_other_kinds_are_answered_in_place() {
    let cli = Cli::with_sample();
    fs::create_dir(cli.home().join("project")).unwrap();
    fs::write(cli.home().join("project/COPYING"), "").unwrap();
    let terminal = Terminal::open(&cli);
    for (tool, lines, result) in [
        ("open-dashboard", &["d"][..], "You declined to open"),
        ("draft-notes", &["a", "It is faster.", ""], "Drafted by human"),
        ("scan-licences", &["a", "project", ""], "1 licence file"),
    ] {
        terminal.start(&format!("taskwatch run sample {tool}"));

        terminal.wait_for(CHOICE);
        lines.iter().for_each(|line| terminal.enter(line));

        assert!(terminal.exits(0).contains(result), "{tool}");
    }
}

#[test]
fn an_agents_call_is_declined_and_approved_in_place() {
    let cli = Cli::new(Keyring::Absent);
    cli.json(&["server", "add", "sample", "--sample", "--calls", "ask"]);
    let (agent, terminal) = (Agent::start(&cli, Era::Modern, "sample"), Terminal::open(&cli));
    let hold = || {
        let call = agent.call("backfill", json!({ "seconds": 1, "rows": 7 }));
        terminal.start(&format!("taskwatch wait {}", cli.input()["run"].as_str().unwrap()));
        terminal.wait_for(r#""rows": 7"#);
        call
    };

    let declined = hold();
    terminal.reply(CHOICE, "d");
    terminal.reply("(optional):", "Too few");
    terminal.exits(1);
    assert!(declined.text().contains("Too few"), "{}", declined.text());

    let approved = hold();
    terminal.reply(CHOICE, "a");
    terminal.exits(0);
    assert_ne!(approved.result()["isError"], true);
}

#[test]
fn what_was_typed_ahead_answers_nothing_and_a_question_answered_elsewhere_closes() {
    let cli = Cli::with_sample();
    let terminal = Terminal::open(&cli);
    terminal.start("echo \"gate $$\"; until [ -e go ]; do sleep 0.1; done; taskwatch run sample open-dashboard");
    terminal.wait_for("\ngate");
    terminal.enter("accept");
    terminal.write("decline");
    terminal.wait_for("\ndecline");

    fs::write(cli.home().join("go"), "").unwrap();
    terminal.reply(CHOICE, "");

    terminal.wait_until("the choice again", |screen| screen.matches(CHOICE).count() == 2);
    cli.json(&["answer", &id_of(&cli.input()), "--cancel"]);
    let screen = terminal.exits(0);
    assert!(screen.contains("answered elsewhere") && screen.contains("You cancelled"), "{screen}");
}

#[test]
fn a_question_stays_in_the_inbox_when_it_is_put_off_or_the_job_is_in_the_background() {
    let cli = Cli::with_sample();
    let terminal = Terminal::open(&cli);
    let answer = || {
        terminal.wait_for("--accept | --decline");
        cli.json(&["answer", &id_of(&cli.input()), "--accept"]);
        assert!(terminal.exits(0).contains("You agreed"));
    };

    terminal.start("taskwatch run sample open-dashboard");
    terminal.reply(CHOICE, "l");
    answer();

    terminal.start("taskwatch run sample open-dashboard & wait $!");
    answer();
}

#[test]
fn a_server_cannot_drive_the_terminal() {
    let cli = Cli::with_sample();
    let terminal = Terminal::open(&cli);
    let title = terminal.title();
    let escapes = r"\u001b]2;hijacked\u0007";

    terminal.start(&format!(
        r#"taskwatch run sample flaky-migration --args '{{"table": "{escapes}"}}'"#
    ));
    assert!(terminal.exits(1).contains(r"Could not lock \u{1b}]2;hijacked"));
    terminal
        .start(&format!(r#"taskwatch run sample draft-notes --args '{{"changes": "{escapes}"}}'"#));
    terminal.wait_for(r"these changes: \u{1b}]2;hijacked");

    assert_eq!(terminal.title(), title);
    terminal.press("C-c");
    terminal.exits(130);
    terminal.start(r"printf '\033]2;hijacked\007'");
    terminal.exits(0);
    assert_ne!(terminal.title(), title, "this terminal would have obeyed");
}
