//! `inbox` and `answer`.

use std::fs;

use serde_json::{Value, json};
use taskwatch_testkit::{FastMcpOptions, HttpServer};

use crate::support::{Cli, id_of};

#[test]
fn without_a_terminal_a_run_waits_while_its_question_is_in_the_inbox() {
    let cli = Cli::with_sample();
    let running = cli.spawn(&["run", "sample", "prepare-release", "--json"]);

    let input = cli.input();

    let id = id_of(&input);
    assert_eq!(
        json!(["run", "server", "kind", "scope", "delivery"].map(|key| &input[key])),
        json!([cli.newest_run(), "sample", "form", "task", "task-update"])
    );
    assert_eq!(input["request"]["requestedSchema"]["required"], json!(["channel"]));
    running.wait_for_stderr(&format!("taskwatch answer {}", &id[..8]));
    cli.run(&["inbox"]).exits(0).prints(r#"channel (required): one of "stable", "beta""#);

    let answer = |content| cli.run(&["answer", &id[..8], "--accept", "--content", content]);
    answer(r#"{"channel": "beta", "rollout": 101}"#).exits(2).says("from 1 to 100");
    cli.run(&["answer", &id, "--text", "yes"]).exits(2).says("This input is a form");
    cli.run(&["answer", &id, "--accept", "--decline"]).exits(2);
    cli.run(&["answer", &id, "--decline", "--reason", "No"]).exits(2).says("an agent's call");
    answer(r#"{"channel": "beta"}"#).exits(0);

    assert_eq!(running.finish().exits(0).json()["result"]["structuredContent"]["channel"], "beta");
    assert_eq!(cli.json(&["inbox"]), json!([]));
}

#[test]
fn every_kind_of_input_has_its_answer() {
    let cli = Cli::with_sample();
    fs::create_dir(cli.home().join("project")).unwrap();
    fs::write(cli.home().join("project/LICENSE"), "").unwrap();
    for (tool, kind, answer, result) in [
        ("open-dashboard", "url", &["--accept"][..], "You agreed to open"),
        ("open-dashboard", "url", &["--decline"], "You declined to open"),
        ("open-dashboard", "url", &["--cancel"], "You cancelled the request"),
        ("draft-notes", "sampling", &["--text", "- Faster"], "- Faster"),
        ("scan-licences", "roots", &["--root", "project", "--save"], "1 licence file"),
    ] {
        let run = cli.detach("sample", tool, "{}");
        let input = cli.input();
        assert_eq!((&input["kind"], &input["delivery"]), (&json!(kind), &json!("request-retry")));

        cli.json(&[&["answer", &id_of(&input)], answer].concat());

        cli.run(&["wait", &run]).exits(0).prints(result);
    }
    cli.run(&["run", "sample", "scan-licences"]).exits(0).prints("1 licence file");
}

#[tokio::test]
async fn of_racing_answers_exactly_one_is_sent_and_the_losers_are_told() {
    let server = HttpServer::fastmcp(FastMcpOptions::default()).await;
    let cli = Cli::with_web(&server.url());
    let run = cli.detach("web", "greet", "{}");
    let input = id_of(&cli.input());

    let racers = ["north", "south", "east", "west"].map(|name| {
        let content = json!({ "name": name }).to_string();
        (name, cli.spawn(&["answer", &input, "--accept", "--content", &content, "--json"]))
    });

    let (winners, losers): (Vec<_>, Vec<_>) = racers
        .into_iter()
        .map(|(name, racer)| (name, racer.finish()))
        .partition(|(_, answer)| answer.status == Some(0));
    assert_eq!(winners.len(), 1);
    for (_, loser) in losers {
        let told: Value = loser.exits(1).says("already been answered").json();
        assert_eq!(told["error"]["code"], "conflict");
    }
    cli.run(&["wait", &run]).exits(0).prints(&format!("Hello, {}", winners[0].0));
    assert_eq!(server.call_count("greet"), 2, "the call, and one repeat with the answer");
}
