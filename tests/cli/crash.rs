//! The real host is killed at random moments under load, against a server that counts what it
//! gets. `TASKWATCH_KILLS` says how often.

use std::collections::{HashMap, HashSet};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use taskwatch_engine::model::random_id;
use taskwatch_testkit::{Keyring, Port, Process, eventually_blocking, program, servers_dir};

use crate::support::{Cli, id_of};

const CALLS: [(&str, &str); 4] =
    [("modern", "task"), ("modern", "rounds"), ("legacy", "task"), ("legacy", "plain")];

/// What Taskwatch has told its clients, and so must stand by.
#[derive(Default)]
struct Told {
    runs: HashSet<String>,
    /// The id of each form seen in the inbox, by its call's name.
    forms: HashMap<String, String>,
    answered: HashSet<String>,
}

#[tokio::test]
async fn killing_the_host_loses_nothing_and_repeats_nothing() {
    let kills = std::env::var("TASKWATCH_KILLS").map_or(20, |kills| kills.parse().unwrap());
    let (cli, port) = (Cli::new(Keyring::Absent), Port::reserve());
    let base = format!("http://127.0.0.1:{}", port.number());
    let mut server = Process::spawn(
        Command::new(program("node"))
            .arg(servers_dir().join("ledger.mjs"))
            .arg(port.number().to_string()),
    );
    server.wait_until_listening(&port).await;
    for era in ["modern", "legacy"] {
        cli.json(&["server", "add", era, "--url", &format!("{base}/{era}"), "--root", "."]);
    }

    let (told, submitted, over) =
        (Mutex::<Told>::default(), AtomicU32::new(0), AtomicBool::new(false));
    let submit = || submit(&cli, &told, submitted.fetch_add(1, SeqCst));
    let answer = || answer_all(&cli, &told);
    let jobs: [&(dyn Fn() + Sync); 3] = [&submit, &submit, &answer];
    thread::scope(|scope| {
        let over = &over;
        let clients = jobs.map(|job| {
            scope.spawn(move || {
                while !over.load(SeqCst) {
                    job()
                }
            })
        });
        // Also if a kill fails, so that the clients end and the failure is seen.
        let _over = SetOnDrop(over);
        for _ in 0..kills {
            cli.host();
            let chance = u64::from_str_radix(&random_id::<String>()[..4], 16).unwrap();
            thread::sleep(Duration::from_millis(chance % 1500));
            cli.kill_host();
            if clients.iter().any(|client| client.is_finished()) {
                break;
            }
        }
    });
    let mut least_open = usize::MAX;
    while least_open > 0 {
        // However many there are, they must keep settling.
        least_open = eventually_blocking("more runs to settle", || {
            answer_all(&cli, &told);
            let open = runs(&cli).iter().filter(|run| run["endedAt"].is_null()).count();
            (open < least_open).then_some(open)
        });
    }

    let (runs, ledger) = (runs(&cli), fetch(&format!("{base}/ledger")));
    check(&runs, &ledger, &told.into_inner().unwrap());
    cli.run(&["quit"]).exits(0);
    let database = rusqlite::Connection::open(cli.data_dir.join("taskwatch.db")).unwrap();
    assert_eq!(
        database.query_row("PRAGMA integrity_check", [], |row| row.get(0)),
        Ok("ok".to_owned())
    );
}

fn check(runs: &[Value], ledger: &Value, told: &Told) {
    let by_name: HashMap<_, _> =
        runs.iter().map(|run| (run["arguments"]["name"].as_str().unwrap(), run)).collect();
    assert_eq!(by_name.len(), runs.len(), "a submission became two runs");
    assert!(told.runs.is_subset(&runs.iter().map(id_of).collect()), "a saved run is gone");

    for (name, rounds) in ledger["calls"].as_object().unwrap() {
        let count = rounds.as_array().unwrap().len();
        assert_eq!(*rounds, json!((0..count).collect::<Vec<_>>()), "{name} was sent twice");
        assert!(by_name.contains_key(name.as_str()), "{name} was sent and forgotten");
    }
    let mut endings: HashMap<_, u32> = HashMap::new();
    for (&name, run) in &by_name {
        let (state, is_task) = (run["state"].as_str().unwrap(), !run["taskId"].is_null());
        let answers = ledger["answers"][name].as_array().cloned().unwrap_or_default();
        assert!(answers.iter().all(|word| word == name), "{name} got another's answer");
        match state {
            "completed" => assert!(run["tool"] == "plain" || !answers.is_empty(), "{run:#}"),
            "interrupted" => assert!(!is_task, "a saved task was given up: {run:#}"),
            _ => assert!(
                run["error"]["code"] == "not_sent" && ledger["calls"][name].is_null(),
                "{run:#}"
            ),
        }
        let is_lost = told.answered.contains(name) && answers.is_empty();
        assert!(!is_lost || state == "interrupted", "the answer to {name} was lost");
        *endings.entry((state, ledger["tasks"].get(name).is_some())).or_default() += 1;
    }
    println!("{} runs, by their state and whether the server made a task: {endings:?}", runs.len());
    assert!(
        endings.contains_key(&("completed", true)) && !told.answered.is_empty(),
        "there was no load"
    );
}

/// A client may lose the host for good, and then knows nothing of its run.
fn submit(cli: &Cli, told: &Mutex<Told>, number: u32) {
    let (server, tool) = CALLS[number as usize % CALLS.len()];
    let arguments = json!({ "name": format!("call-{number}") }).to_string();
    let finished = cli.run(&["--json", "run", server, tool, "--args", &arguments, "--detach"]);
    if let Some(id) = finished.json()["id"].as_str() {
        told.lock().unwrap().runs.insert(id.to_owned());
    }
}

fn answer_all(cli: &Cli, told: &Mutex<Told>) {
    let inbox = cli.run(&["--json", "inbox"]).json();
    for input in inbox.as_array().into_iter().flatten() {
        let name = input["request"]["message"].as_str().expect("saved roots ask nobody").to_owned();
        {
            let mut told = told.lock().unwrap();
            assert!(!told.answered.contains(&name), "the answered question of {name} returned");
            assert_eq!(*told.forms.entry(name.clone()).or_insert(id_of(input)), id_of(input));
        }
        let content = json!({ "word": name }).to_string();
        if cli.run(&["answer", &id_of(input), "--accept", "--content", &content]).status == Some(0)
        {
            told.lock().unwrap().answered.insert(name);
        }
    }
}

fn runs(cli: &Cli) -> Vec<Value> {
    serde_json::from_value(cli.json(&["list", "--limit", "1000000"])).unwrap()
}

fn fetch(url: &str) -> Value {
    serde_json::from_str(&taskwatch_testkit::visit(url)).unwrap()
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}
