//! `run`, `wait`, `cancel`, `list` and `show`, and their exit statuses.

use std::fs::{self, File};

use serde_json::{Value, json};
use taskwatch_testkit::{Keyring, everything_stdio};

use crate::support::{Cli, Running, id_of};

const AT_ONCE: &str = r#"{"rows": 3, "seconds": 0}"#;
const ENDLESS: &str = r#"{"seconds": 600}"#;

#[test]
fn a_run_prints_its_result() {
    let cli = Cli::with_sample();

    let text = cli.run(&["run", "sample", "backfill", "--args", AT_ONCE]).exits(0);
    let run = cli.json(&["run", "sample", "backfill", "--args", AT_ONCE]);

    assert_eq!((text.stdout.as_str(), text.stderr.as_str()), ("Backfilled 3 rows.\n", ""));
    assert_eq!(run["result"]["content"][0]["text"], "Backfilled 3 rows.");
    assert_eq!(run["progress"], json!({ "value": 3, "total": 3, "message": "3 of 3 rows" }));
    assert_eq!(
        json!([run["server"], run["tool"], run["state"]]),
        json!(["sample", "backfill", "completed"])
    );
    for key in ["taskId", "statusMessage", "error", "context"] {
        assert_eq!(run.get(key), Some(&Value::Null), "{key}");
    }
    assert_eq!(cli.json(&["wait", &id_of(&run)[..6]]), run);
}

#[test]
fn each_outcome_has_its_exit_status() {
    let cli = Cli::with_sample();
    cli.json(&["server", "add", "gone", "--", "no-such-program"]);
    for (args, status, state, code) in [
        (&["sample", "prepare-release", "--args", r#"{"version": "2"}"#][..], 1, "completed", None),
        (&["sample", "flaky-migration"], 1, "failed", Some("server_error")),
        (&["gone", "anything"], 1, "failed", Some("unreachable")),
        (&["sample", "backfil"], 2, "failed", Some("invalid_input")),
        (
            &["sample", "backfill", "--args", r#"{"rows": "many"}"#],
            2,
            "failed",
            Some("invalid_input"),
        ),
        (&["sample", "backfill", "--deadline", "1s"], 3, "timed_out", Some("timed_out")),
    ] {
        let run = cli.run(&[&["run", "--json"], args].concat()).exits(status).says(state).json();

        assert_eq!((&run["state"], run["error"]["code"].as_str()), (&json!(state), code));
        cli.run(&["wait", &id_of(&run)]).exits(status);
        cli.run(&["show", &id_of(&run)]).exits(0);
    }
}

#[test]
fn a_mistake_starts_no_run() {
    let cli = Cli::with_sample();
    for (args, cause) in [
        (&["sampel", "backfill"][..], r#"Did you mean "sample"?"#),
        (&["sample", "backfill", "--args", "{rows: 1}"], "Could not read the arguments"),
        (&["sample", "backfill", "--args", "[]"], "as a JSON object"),
        (&["sample", "backfill", "--args", "@absent.json"], "Could not read absent.json"),
        (&["sample", "backfill", "--context", "trace"], "Could not read the context"),
        (&["sample", "backfill", "--header", "A: b"], "only to HTTP servers"),
        (&["sample", "backfill", "--task", "always"], "possible values"),
    ] {
        let refused = cli.run(&[&["run", "--json"], args].concat()).exits(2).says(cause).json();
        assert!(refused["error"]["message"].as_str().unwrap().contains(cause), "{refused}");
    }
    assert_eq!(cli.json(&["list"]), json!([]));
    cli.run(&["show", "ffff"]).exits(2).says("There is no run ffff");
}

#[test]
fn arguments_come_from_a_file_or_stdin_with_every_digit() {
    let cli = Cli::with_sample();
    let saved = "\u{feff}{\r\n  // by hand\r\n  \"seconds\": 0, \"id\": 9007199254740993,\r\n}";
    let file = cli.home().join("args.json");
    fs::write(&file, saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let run =
        ["--json", "run", "sample", "backfill", "--context", "[18446744073709551615]", "--args"];

    let from_file = cli.run(&[&run[..], &["@args.json"]].concat());
    let mut piped = cli.command(&run);
    let from_stdin = Running::spawn(piped.arg("@-").stdin(File::open(file).unwrap())).finish();

    for run in [from_file, from_stdin] {
        let run = run.exits(0).json();
        assert_eq!(run["arguments"], json!({ "seconds": 0, "id": 9_007_199_254_740_993_u64 }));
        assert_eq!(run["context"], json!([u64::MAX]));
    }
}

#[test]
fn a_cancel_ends_the_wait_of_another_terminal() {
    let cli = Cli::with_sample();
    let detached = cli.run(&["run", "sample", "backfill", "--args", ENDLESS, "--detach"]).exits(0);
    let id = detached.stdout.trim();
    let waiting = cli.spawn(&["wait", id]);

    assert_eq!(cli.json(&["cancel", id])["state"], "cancelled");

    waiting.finish().exits(1).says("cancelled");
    cli.run(&["cancel", id]).exits(1).says("already ended");
}

#[test]
fn a_servers_timeout_is_its_runs_default() {
    let cli = Cli::new(Keyring::Absent);
    let (node, args) = everything_stdio();
    cli.json(&["server", "add", "slow", "--timeout", "1s", "--", &node, &args[0], &args[1]]);
    cli.json(&["tools", "slow"]);
    let silence = r#"{"duration": 3, "steps": 1}"#;
    let run = ["run", "slow", "trigger-long-running-operation", "--args", silence];

    cli.run(&run).exits(3).says("The timeout of 1s passed").says("may still take effect");
    cli.run(&[&run[..], &["--timeout", "10m"]].concat()).exits(0);
}

#[test]
fn the_list_is_newest_first_filtered_and_without_results() {
    let cli = Cli::with_sample();
    let done = id_of(&cli.json(&["run", "sample", "backfill", "--args", AT_ONCE]));
    let live = cli.detach("sample", "backfill", ENDLESS);
    cli.run_in_state(&live, "working");
    let ids = |options: &[&str]| -> Vec<_> {
        cli.json(&[&["list"], options].concat()).as_array().unwrap().iter().map(id_of).collect()
    };

    assert_eq!(ids(&[]), [live.as_str(), &done]);
    assert_eq!(ids(&["--limit", "1"]), [live.as_str()]);
    assert_eq!(ids(&["--state", "completed"]), [done.as_str()]);
    let listed = &cli.json(&["list"])[1];
    assert_eq!((listed.get("result"), &listed["arguments"]["rows"]), (None, &json!(3)));
    cli.run(&["list"]).exits(0).prints(&format!("{}  completed  sample  backfill", &done[..8]));
    cli.run(&["list", "--state", "done"]).exits(2).says("needs_input");
}

#[cfg(unix)]
#[test]
fn a_run_that_is_deleted_while_it_is_listed_is_left_out() {
    use std::io::{BufRead, BufReader, Write};
    use std::os::unix::net::{UnixListener, UnixStream};

    let cli = Cli::with_sample();
    let [kept, deleted] =
        [(); 2].map(|()| id_of(&cli.json(&["run", "sample", "backfill", "--args", AT_ONCE])));
    // Stands between the command and the host, to delete the run at just that moment.
    let (moved, to_host) =
        (cli.socket().with_file_name("moved"), UnixStream::connect(cli.socket()));
    fs::rename(cli.socket(), &moved).unwrap();
    let listener = UnixListener::bind(cli.socket()).unwrap();

    let listing = cli.spawn(&["list", "--json"]);
    let (client, host) = (listener.accept().unwrap().0, to_host.unwrap());
    fs::rename(moved, cli.socket()).unwrap();
    let mut replies = BufReader::new(&host).lines().map(Result::unwrap);
    let mut ask_host = |line: &str| {
        write!(&host, "{line}").unwrap();
        replies.next().unwrap()
    };
    writeln!(&client, "{}", ask_host("")).unwrap();
    for order in BufReader::new(&client).lines().map(Result::unwrap) {
        if order.contains(&deleted) {
            ask_host(&format!("{}\n", order.replace("getRun", "deleteRun")));
        }
        writeln!(&client, "{}", ask_host(&format!("{order}\n"))).unwrap();
    }

    let listed = listing.finish().exits(0).json();
    assert_eq!(listed.as_array().unwrap().iter().map(id_of).collect::<Vec<_>>(), [kept]);
}

#[test]
fn show_gives_the_timeline_warnings_and_on_request_the_log() {
    let cli = Cli::with_sample();
    let run =
        id_of(&cli.json(&["run", "sample", "backfill", "--args", AT_ONCE, "--task", "require"]));

    let shown = cli.run(&["show", &run]).exits(0).prints("Sent the call").prints("\nWarning ");

    assert!(!shown.prints("Backfilled 3 rows.").stdout.contains("replica"));
    cli.run(&["show", &run, "--log"]).exits(0).prints("warning: The replica is lagging");
    let timeline = cli.json(&["show", &run])["timeline"].take();
    assert_eq!(timeline.as_array().unwrap().last().unwrap()["text"], "Ended: completed");
}
