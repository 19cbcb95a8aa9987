//! What the store does for one run follows neither its arguments nor the history. Costs are counted in
//! bytes written and in SQLite's own steps.

use std::sync::atomic::{AtomicU64, Ordering};

use super::*;
use crate::store::CallKey;
use crate::store::change::{Derived, Write};
use crate::store::searchable::SearchText;

/// The writer without its thread.
struct Metered {
    database: open::Opened,
    writer: Writer,
    damage: Damage,
    _folder: TempDir,
}

impl Metered {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let database = open::open(folder.path(), &drop).unwrap();
        let pragmas = "PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 0;";
        database.connection.execute_batch(pragmas).unwrap();
        Self { database, writer: Writer::default(), damage: Damage::default(), _folder: folder }
    }

    fn reader(&self) -> Reader<'_> {
        Reader { connection: &self.database.connection, damage: &self.damage }
    }

    /// Gives the bytes that the commit wrote.
    fn commit(&mut self, changes: impl IntoIterator<Item = Change>) -> u64 {
        let log = open::with_suffix(&self.database.path, "-wal");
        let before = log.metadata().unwrap().len();
        let writes: Vec<Write> = changes.into_iter().map(Write::from).collect();
        self.writer
            .apply(&mut self.database.connection, &writes.iter().collect::<Vec<_>>())
            .unwrap();
        log.metadata().unwrap().len() - before
    }

    fn steps(&mut self, work: impl FnOnce(&mut Self)) -> u64 {
        let steps = Arc::new(AtomicU64::new(0));
        let counted = steps.clone();
        let count = move || {
            counted.fetch_add(1, Ordering::Relaxed);
            false
        };
        self.database.connection.progress_handler(1, Some(count)).unwrap();
        work(self);
        steps.load(Ordering::Relaxed)
    }
}

fn agents_task(id: &str, session: Option<&str>, arguments: Value) -> Run {
    let waiter = session.map(|session| Waiter { session: session.into(), call: id.into() });
    let origin = Origin {
        client: "coder".into(),
        folder: "/srv".into(),
        trace_id: None,
        waiter,
        was_edited: false,
    };
    let (origin, task) = (Some(origin), task(id, TaskHome::Process));
    Run { origin, task, stage: Stage::Following, ..new_run(id, arguments) }
}

fn first_saving(run: &Run) -> Change {
    saving(&Run { revision: 1, ..run.clone() }, [])
}

#[test]
fn large_arguments_are_written_and_parsed_once() {
    let (mut store, large) = (Metered::new(), json!({ "rows": "x".repeat(2 << 20) }));
    let mut run = new_run("run", large.clone());
    let (tool, arguments) = ("work".to_owned(), Json::of(&large));
    run.call.as_mut().unwrap().output_schema = Some(arguments.clone());
    run.inputs.push(open_input("approval", Question::Call { tool, arguments }));
    assert!(store.commit([saving(&run, [])]) > 6 << 20);

    for step in 0..20 {
        run.revision += 1;
        run.status_message = Some(format!("step {step}"));
        run.inputs[0].status = if step < 5 { InputStatus::Open } else { InputStatus::Withdrawn };
        if step == 10 {
            store.writer = Writer::default();
        }
        let change = saving(&run, [EventKind::Status { message: "next".into() }]);
        assert!(matches!(change.clone().into(), Write::Change(_, Derived { text: None, .. })));
        let written = store.commit([change]);
        assert!(written < 100 << 10, "step {step} wrote {written} bytes");
    }
    let end = completion(&run, result_of("done"));
    let Write::Change(_, Derived { text: Some(SearchText::More(text)), .. }) = end.clone().into()
    else {
        panic!("the search text was made again from the arguments")
    };
    assert_eq!(text, "done\n\n");
    assert!(store.commit([end]) < 300 << 10);
}

#[test]
fn a_list_and_a_summary_need_no_arguments() {
    let (mut store, run) = (Metered::new(), new_run("run", json!({ "table": "orders" })));
    store.commit([saving(&run, [])]);
    store.database.connection.execute_batch("DROP TABLE documents").unwrap();
    let listed = store.reader().summaries(&RunFilter::default()).unwrap();
    assert_eq!(
        (listed[0].arguments_preview.as_str(), &listed),
        ("table orders", &vec![run.summary()])
    );
}

#[test]
fn an_agents_call_and_the_start_cost_the_same_after_500_tasks_as_after_5() {
    let cost = |earlier: usize| {
        let mut store = Metered::new();
        let line = || {
            let kind = EventKind::Log { line: LogLine::plain(LogSource::Stderr, "busy") };
            Change::ServerEvent { server: "s".into(), at: Timestamp(1), kind }
        };
        store.commit((0..earlier).flat_map(|index| {
            let same = agents_task(&format!("live-{index}"), Some("one"), json!({}));
            let ended = agents_task(&format!("ended-{index}"), Some("other"), json!({}));
            let other = agents_task(&format!("other-{index}"), None, json!({ "n": index }));
            let plain =
                settled(&new_run(&format!("plain-{index}"), json!({})), RunState::Interrupted);
            let runs = [same, settled(&ended, RunState::Completed), other, plain];
            runs.map(|run| first_saving(&run)).into_iter().chain([line()])
        }));
        let mut run = agents_task("new", Some("one"), json!({}));
        store.steps(|store| {
            let (reader, key, since) = (store.reader(), CallKey::of(&run).unwrap(), Timestamp(0));
            assert_eq!(reader.left_tasks().unwrap(), []);
            assert_eq!(reader.run(&run.id).unwrap(), None);
            assert_eq!(reader.task_awaited_by(run.waiter().unwrap(), since).unwrap(), None);
            assert_eq!(reader.joinable_tasks(key, &run.target, since).unwrap(), []);
            store.commit([saving(&run, [])]);
            run.revision += 1;
            store.commit([saving(&run, [EventKind::Sent { round: 0 }]), line()]);
            store.commit([completion(&run, result_of("done"))]);
            assert!(store.reader().result(&run.id).unwrap().is_some());
        })
    };
    let (few, many) = (cost(5), cost(500));
    assert!(many <= few + few / 5, "{few} steps grew to {many}");
}

#[test]
fn a_call_finds_only_the_tasks_that_it_might_join() {
    let mut store = Metered::new();
    let same = || json!({ "b": { "d": 2, "c": 3 }, "a": 1 });
    let mut elsewhere = agents_task("elsewhere", None, same());
    elsewhere.target.endpoint = "moved".into();
    let runs = [
        settled(&agents_task("ended", None, same()), RunState::Completed),
        agents_task("left", None, same()),
        agents_task("of-a-session-before", Some("a"), same()),
        agents_task("of-a-session-after", Some("z"), same()),
        agents_task("different", None, json!({ "a": 1 })),
        Run { task: None, ..agents_task("no-task", None, same()) },
        elsewhere,
    ];
    store.commit(runs.iter().map(first_saving));

    let new = agents_task("new", Some("one"), json!({ "a": 1, "b": { "c": 3, "d": 2 } }));
    let found = |since| {
        let found = store.reader().joinable_tasks(CallKey::of(&new).unwrap(), &new.target, since);
        found.unwrap().into_iter().map(|run| run.id.0).collect::<Vec<_>>()
    };
    assert_eq!(found(Timestamp(0)), ["of-a-session-after", "of-a-session-before", "left", "ended"]);
    assert_eq!(found(Timestamp(10)), ["of-a-session-after", "of-a-session-before", "left"]);
}

#[test]
fn left_tasks_are_those_that_were_let_go_of_and_need_their_session() {
    let mut store = Metered::new();
    let with_task = |id: &str, home| Run { task: task(id, home), ..new_run(id, json!({})) };
    let taken_up = with_task("taken-up", TaskHome::Process);
    let runs = [
        settled(&with_task("handed-off", TaskHome::Process), RunState::HandedOff),
        settled(&with_task("interrupted", TaskHome::Session), RunState::Interrupted),
        settled(&with_task("durable", TaskHome::Server), RunState::HandedOff),
        settled(&with_task("completed", TaskHome::Process), RunState::Completed),
        settled(&taken_up, RunState::HandedOff),
        taken_up,
    ];
    store.commit(runs.iter().map(first_saving));
    let expected = ["handed-off", "interrupted"].map(|id| (id.into(), "one".into()));
    assert_eq!(store.reader().left_tasks().unwrap(), expected);
}

#[test]
fn a_run_keeps_only_the_frames_that_can_be_read() {
    let (mut store, run) = (Metered::new(), new_run("run", json!({})));
    let frame = |skipped| {
        let (direction, kind, body) =
            (Direction::Received, FrameKind::Request, Json::of(&json!({})));
        let frame =
            Frame { direction, kind, method: None, latency: None, body, shortened: false, skipped };
        Change::Frame { run: run.id.clone(), at: Timestamp(1), frame }
    };
    store.commit([saving(&run, [])].into_iter().chain((0..2500).map(frame)));
    let kept: u32 = store.database.connection.value("SELECT count(*) FROM frames", []).unwrap();
    assert_eq!((kept, store.reader().frames(&run.id, None).unwrap()[0].frame.skipped), (2000, 500));
}

#[test]
fn a_period_a_usual_time_and_what_went_wrong_cost_the_same_in_a_longer_history() {
    let costs = |older: usize| {
        let mut store = Metered::new();
        let failed =
            Run { revision: 1, ..settled(&new_run("failed", json!({})), RunState::Failed) };
        store.commit([saving(&failed, [])]);
        store.commit((0..older).flat_map(|n| completed(&n.to_string(), "done")));
        let (period, server) = (Period { from: Timestamp(20), to: Timestamp(30) }, "s".into());
        let wrong = RunFilter { went_wrong: true, ..RunFilter::default() };
        let failures = RunFilter { states: RunState::WRONG.into(), ..RunFilter::default() };
        let recent =
            RunFilter { period: Some(period), tool: Some("work".into()), ..RunFilter::default() };
        store.steps(|store| {
            let reader = store.reader();
            assert_eq!(reader.measures(period, None).unwrap(), []);
            assert_eq!(reader.good_times(&server, "work", 50).unwrap().len(), 50);
            let lengths =
                [&wrong, &failures, &recent].map(|it| reader.summaries(it).unwrap().len());
            assert_eq!(lengths, [1, 1, 0]);
        })
    };
    assert_eq!(costs(100), costs(1000));
}

#[test]
fn a_deleted_run_leaves_no_name_behind() {
    let mut store = Metered::new();
    let run = agents_task("run", None, json!({}));
    store.commit([first_saving(&run), saving(&settled(&run, RunState::Failed), [])]);
    let rows = "SELECT (SELECT count(*) FROM series) + (SELECT count(*) FROM measures)
                    + (SELECT count(*) FROM unseen)";
    assert_eq!(store.database.connection.value(rows, []), Ok(3));

    store.commit([Change::DeleteRun(run.id)]);
    assert_eq!(store.database.connection.value(rows, []), Ok(0));
}
