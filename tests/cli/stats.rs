//! `stats`, `list --problems` and `export --markdown`.

use std::collections::BTreeMap;

use rusqlite::Connection;
use serde_json::{Value, json};
use taskwatch_testkit::{Keyring, everything_stdio};

use crate::support::{Cli, id_of};
use crate::tmux::Terminal;

/// Milliseconds since 1970.
fn time(date: &Value) -> i64 {
    let sql = "SELECT CAST(round(unixepoch(?, 'subsec') * 1000) AS INTEGER)";
    Connection::open_in_memory().unwrap().query_row(sql, [date.as_str()], |row| row.get(0)).unwrap()
}

fn went_wrong(run: &Value) -> bool {
    let states = ["failed", "timed_out", "interrupted", "lost"];
    run["result"]["isError"] == true || states.iter().any(|state| run["state"] == *state)
}

/// Its length, less the time from each question to the next entry of its timeline that closes one.
fn working_time(run: &Value) -> Option<i64> {
    let entries = run["timeline"].as_array().unwrap();
    let times =
        |kind| entries.iter().filter(move |it| it["type"] == kind).map(|it| time(&it["at"]));
    times("sent").next().filter(|_| !run["endedAt"].is_null())?;
    let waited: i64 = times("asked").zip(times("answered")).map(|(from, to)| to - from).sum();
    Some(time(&run["endedAt"]) - time(&run["createdAt"]) - waited)
}

fn median(mut values: Vec<i64>) -> Option<i64> {
    values.sort();
    Some((values.get(values.len().checked_sub(1)? / 2)? + values[values.len() / 2]) / 2)
}

/// What `stats` should say of one tool, counted from what `show` says of each run.
fn counted(runs: &[Value]) -> Value {
    let times: Vec<_> = runs.iter().filter_map(working_time).collect();
    let covers =
        |limit: &&i64| 100 * times.iter().filter(|it| it <= limit).count() >= 95 * times.len();
    let results = runs.iter().map(|run| &run["result"]).filter(|result| !result.is_null());
    json!({
        "server": runs[0]["server"],
        "tool": runs[0]["tool"],
        "runs": runs.len(),
        "problems": runs.iter().filter(|run| went_wrong(run)).count(),
        "medianMs": median(times.clone()),
        "p95Ms": times.iter().filter(covers).min(),
        "resultBytes": median(results.map(|result| result.to_string().len() as i64).collect()),
    })
}

#[test]
fn the_figures_agree_with_a_count_of_the_runs_themselves() {
    let cli = Cli::with_sample();
    cli.add_stdio("everything", everything_stdio());
    for size in 0..22 {
        let arguments = json!({ "message": "é".repeat(size * size) }).to_string();
        cli.json(&["run", "everything", "echo", "--args", &arguments]);
    }
    cli.json(&["run", "sample", "backfill", "--args", r#"{"seconds": 0.3}"#]);
    cli.run(&["run", "sample", "backfill", "--args", r#"{"seconds": 600}"#, "--deadline", "1s"]);
    cli.run(&["run", "sample", "backfill", "--args", r#"{"seconds": "soon"}"#]);
    cli.json(&["cancel", &cli.detach("sample", "backfill", r#"{"seconds": 600}"#)]);
    cli.detach("sample", "backfill", r#"{"seconds": 600}"#);
    cli.run(&["run", "sample", "prepare-release", "--args", r#"{"version": "2"}"#]);
    let asking = cli.detach("sample", "open-dashboard", "{}");
    let input = id_of(&cli.input());
    cli.run(&["run", "sample", "flaky-migration"]);
    cli.json(&["answer", &input, "--accept"]);
    cli.json(&["wait", &asking]);

    let listed = cli.json(&["list"]);
    let runs: Vec<_> =
        listed.as_array().unwrap().iter().map(|run| cli.json(&["show", &id_of(run)])).collect();
    let mut by_tool: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for run in &runs {
        by_tool.entry(run["tool"].to_string()).or_default().push(run.clone());
    }
    let mut expected: Vec<_> = by_tool.values().map(|runs| counted(runs)).collect();
    expected.sort_by_key(|row| -row["runs"].as_i64().unwrap());
    let problems: Vec<_> = runs.iter().filter(|run| went_wrong(run)).map(id_of).collect();

    assert_eq!((expected.len(), problems.len()), (5, 4));
    assert_eq!(cli.json(&["stats"]), json!(expected));
    assert_eq!(cli.json(&["stats", "--since", "1h", "--server", "sample"]), json!(expected[1..]));
    let listed = cli.json(&["list", "--problems"]);
    assert_eq!(Vec::from_iter(listed.as_array().unwrap().iter().map(id_of)), problems);
    assert_eq!(
        cli.json(&["list", "--problems", "--state", "completed"])[0]["tool"],
        "prepare-release"
    );
}

#[test]
fn since_takes_a_span_a_day_or_a_time_and_a_mistake_is_named() {
    let cli = Cli::with_sample();
    let run = cli.json(&["run", "sample", "backfill", "--args", r#"{"seconds": 0}"#]);
    let rows = |since: &str| cli.json(&["stats", "--since", since]).as_array().unwrap().len();

    let since = ["7d", "2020-01-31", run["endedAt"].as_str().unwrap(), "2999-01-01T00:00:00+02:00"];
    assert_eq!(since.map(rows), [1, 1, 1, 0]);
    assert!(cli.run(&["stats"]).exits(0).stdout.starts_with("SERVER  TOOL      RUNS  PROBLEMS"));
    assert!(cli.run(&["stats", "--since", "lately"]).exits(2).stderr.contains("like 24h"));
    assert!(cli.run(&["stats", "--server", "sampel"]).stderr.contains("Did you mean \"sample\""));
}

#[test]
fn a_failure_that_a_terminal_showed_is_seen_and_one_that_a_script_got_is_not() {
    let cli = Cli::with_sample();
    let unseen = || {
        let database = Connection::open(cli.data_dir.join("taskwatch.db")).unwrap();
        database.query_row("SELECT count(*) FROM unseen", [], |row| row.get::<_, u32>(0)).unwrap()
    };
    let terminal = Terminal::open(&cli);
    terminal.start("taskwatch run sample flaky-migration");
    terminal.exits(1);
    assert_eq!(unseen(), 0);

    cli.run(&["run", "sample", "flaky-migration"]).exits(1);
    assert_eq!(unseen(), 1);
}

#[test]
fn markdown_keeps_a_servers_text_in_code_masks_it_before_cutting_and_says_what_is_left_out() {
    let cli = Cli::new(Keyring::Absent);
    cli.add_stdio("everything", everything_stdio());
    let message =
        format!("\n```\n# Not a heading\n{} hush-hush-hush {}", "x".repeat(9960), "y".repeat(500));
    let arguments = json!({ "apiKey": "hush-hush-hush", "message": message }).to_string();
    let run = id_of(&cli.json(&["run", "everything", "echo", "--args", &arguments]));

    let markdown = cli.run(&["export", &run, "--markdown"]).exits(0).stdout;

    assert!(
        markdown.starts_with("### `echo` on `everything` completed\n\n- Started: 2"),
        "{markdown}"
    );
    for part in [
        "\"apiKey\": \"•••\"",
        "**Result**\n\n````text\nEcho: \n```\n# Not a heading\n",
        "more characters are left out.",
        "Sent the call",
    ] {
        assert!(markdown.contains(part), "{part:?} is not in {markdown}");
    }
    assert!(!markdown.contains("hush"), "{markdown}");
    assert_eq!(cli.json(&["export", &run, "--markdown"])["markdown"], markdown);
}
