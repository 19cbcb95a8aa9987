//! The real host is killed at random moments under load, against servers on HTTP and on stdio that
//! note what they get. `TASKWATCH_KILLS` says how often.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use taskwatch_engine::model::random_id;
use taskwatch_testkit::{Keyring, Port, Process, eventually_blocking, program, servers_dir};

use crate::support::{Cli, Pid, Running, id_of};

/// It takes one call at a time, since nothing else says whose question a plain call on stdio asks.
const SOLO: &str = "stdio-solo";
const CALLS: [(&str, &str); 10] = [
    ("modern", "task"),
    ("stdio-modern", "task"),
    ("modern", "rounds"),
    ("stdio-modern", "rounds"),
    ("legacy", "task"),
    ("stdio-legacy", "task"),
    ("legacy", "plain"),
    ("stdio-legacy", "plain"),
    ("stdio-modern", "plain"),
    (SOLO, "asks"),
];

/// What the servers have got for one call.
#[derive(Debug, Default)]
struct Received {
    rounds: Vec<u64>,
    is_task: bool,
    /// The question that each answer was for.
    steps: Vec<u64>,
    words: Vec<String>,
}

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
    let ledger = cli.home().join("ledger");
    let (node, args) = (program("node"), [servers_dir().join("ledger.mjs"), ledger.clone()]);
    let mut server = Process::spawn(Command::new(&node).args(&args).arg(port.number().to_string()));
    server.wait_until_listening(&port).await;
    for era in ["modern", "legacy"] {
        cli.json(&["server", "add", era, "--url", &format!("{base}/{era}"), "--root", "."]);
    }
    for (name, era) in [("stdio-modern", "modern"), ("stdio-legacy", "legacy"), (SOLO, "legacy")] {
        let mut add = cli.command(&["server", "add", name, "--root", ".", "--"]);
        // The name is there to make it a server of its own.
        Running::spawn(add.arg(&node).args(&args).args([era, name])).finish().exits(0);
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

    check(&runs(&cli), &read_ledger(&ledger), &told.into_inner().unwrap());
    drop(server);
    cli.run(&["quit"]).exits(0);
    assert_eq!([cli.keepers(), Pid::naming(&ledger)].concat(), [], "a process is left");
    let database = rusqlite::Connection::open(cli.data_dir.join("taskwatch.db")).unwrap();
    assert_eq!(
        database.query_row("PRAGMA integrity_check", [], |row| row.get(0)),
        Ok("ok".to_owned())
    );
}

fn check(runs: &[Value], ledger: &HashMap<String, Received>, told: &Told) {
    let by_name: HashMap<_, _> =
        runs.iter().map(|run| (run["arguments"]["name"].as_str().unwrap(), run)).collect();
    assert_eq!(by_name.len(), runs.len(), "a submission became two runs");
    assert!(told.runs.is_subset(&runs.iter().map(id_of).collect()), "a saved run is gone");
    for name in ledger.keys() {
        assert!(by_name.contains_key(name.as_str()), "{name} was sent and forgotten");
    }

    let (mut endings, nothing) = (BTreeMap::<_, u32>::new(), Received::default());
    for (&name, run) in &by_name {
        let got = ledger.get(name).unwrap_or(&nothing);
        check_run(name, run, got, told);
        let words = ["server", "tool", "state"].map(|key| run[key].as_str().unwrap());
        *endings.entry((words, got.is_task)).or_default() += 1;
    }
    println!("{} runs, and whether the server made a task: {endings:#?}", runs.len());
    let has_finished =
        |(server, tool)| endings.contains_key(&([server, tool, "completed"], tool == "task"));
    let mut on_stdio = CALLS.into_iter().filter(|(server, _)| server.starts_with("stdio"));
    let has_all = on_stdio.all(has_finished)
        && [("modern", "task"), ("legacy", "task")].into_iter().any(has_finished);
    assert!(has_all && !told.answered.is_empty(), "there was too little load");
}

fn check_run(name: &str, run: &Value, got: &Received, told: &Told) {
    let is_each_once = |numbers: &[u64]| numbers.iter().copied().eq(0..numbers.len() as u64);
    let is_on_stdio = run["server"].as_str().unwrap().starts_with("stdio");
    assert!(is_each_once(&got.rounds), "{name} was sent twice: {got:?}");
    assert!(got.words.iter().all(|word| word == name), "{name} got another's answer: {got:?}");
    assert!(!is_on_stdio || is_each_once(&got.steps), "{name} was answered twice: {got:?}");
    match run["state"].as_str().unwrap() {
        "completed" => assert!(run["tool"] == "plain" || !got.words.is_empty(), "{run:#}"),
        "interrupted" => assert!(!is_on_stdio && run["taskId"].is_null(), "given up: {run:#}"),
        _ => assert!(run["error"]["code"] == "not_sent" && got.rounds.is_empty(), "{run:#}"),
    }
    let is_lost = told.answered.contains(name) && got.words.is_empty();
    assert!(!is_lost || run["state"] == "interrupted", "the answer to {name} was lost");
}

/// A client may lose the host for good, and then knows nothing of its run.
fn submit(cli: &Cli, told: &Mutex<Told>, number: u32) {
    let (server, tool) = CALLS[number as usize % CALLS.len()];
    static SOLO_TURN: Mutex<()> = Mutex::new(());
    let _turn = (server == SOLO).then(|| SOLO_TURN.lock().unwrap());
    let live = ["--json", "list", "--state=starting", "--state=working", "--state=needs_input"];
    let is_free = |runs: &Vec<Value>| runs.iter().all(|run| run["server"] != SOLO);
    if server == SOLO && !cli.run(&live).json().as_array().is_some_and(is_free) {
        return;
    }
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

fn read_ledger(file: &Path) -> HashMap<String, Received> {
    let mut ledger = HashMap::<_, Received>::new();
    for line in std::fs::read_to_string(file).unwrap().lines() {
        let entry: Value = serde_json::from_str(line).unwrap();
        let got = ledger.entry(entry["name"].as_str().unwrap().to_owned()).or_default();
        got.rounds.extend(entry["round"].as_u64());
        got.is_task |= entry["isTask"] == true;
        got.steps.extend(entry["step"].as_u64());
        got.words.extend(entry["word"].as_str().map(str::to_owned));
    }
    ledger
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}
