//! What happens when, with a clock that the test moves.

use super::*;
use crate::lifecycle::{Effect, Happening, Machine, Now, Order};
use crate::model::limits::MOST_OPEN_PER_RUN;

struct Clocked {
    machine: Machine,
    now: Now,
}

impl Clocked {
    fn sending(limits: Limits) -> Self {
        let mut run =
            Self { machine: Machine::start(new_run(limits), Now::default()), now: Now::default() };
        run.observe(Happening::Prepared(Ok(Declared::default())));
        run
    }

    /// With its first poll under way.
    fn polling(limits: Limits) -> Self {
        let mut run = Self::sending(limits);
        run.observe(Happening::Replied(Ok(CallReply::Task(report(
            Generation::V2,
            TaskStatus::Working,
        )))));
        run.until_next_effect();
        run
    }

    fn observe(&mut self, happening: Happening) -> Vec<Effect> {
        self.machine.observe(happening, self.now);
        self.machine.take_step().effects
    }

    fn pass(&mut self, millis: u64) -> Vec<Effect> {
        self.now =
            Now { wall: self.now.wall + Millis(millis), steady: self.now.steady + Millis(millis) };
        self.observe(Happening::Tick)
    }

    /// Sleeps as the driver would, and says for how long.
    fn until_next_effect(&mut self) -> u64 {
        let start = self.now.steady;
        while self.pass(self.machine.until_next_tick(self.now).unwrap().0).is_empty() {}
        self.now.steady.0 - start.0
    }

    fn polled(&mut self, status: TaskStatus) -> Vec<Effect> {
        self.observe(Happening::Polled(Ok(report(Generation::V2, status))))
    }

    fn answer(&mut self) -> Vec<Effect> {
        let input = self.machine.run().open_inputs().next().unwrap().id.clone();
        let order = Order::Answer {
            input,
            answer: Answer::Accept { content: None },
            by: Answerer::Person,
            rule: None,
        };
        self.machine.obey(order, self.now).unwrap();
        self.machine.take_step().effects
    }

    fn state(&self) -> RunState {
        self.machine.run().state()
    }
}

const TIMEOUT: Limits = Limits { timeout: Some(Millis(2000)), deadline: None };
const DEADLINE: Limits = Limits { timeout: None, deadline: Some(Millis::seconds(600)) };
const A_DAY: u64 = 86_400_000;

fn asking(key: &str) -> TaskStatus {
    TaskStatus::Asking(vec![(key.into(), question(key))])
}

#[test]
fn a_call_has_no_limit_unless_one_is_set() {
    let mut run = Clocked::sending(Limits::default());
    assert_eq!(run.machine.until_next_tick(run.now), None);
    run.pass(365 * A_DAY);
    assert_eq!(run.state(), RunState::Working);
}

#[test]
fn progress_rearms_the_timeout() {
    let mut run = Clocked::sending(TIMEOUT);
    for value in 0..4 {
        run.pass(1500);
        run.observe(Happening::Noticed(Notice::Progress(Progress {
            value: value.into(),
            total: None,
            message: None,
        })));
    }
    run.pass(1999);
    assert_eq!(run.state(), RunState::Working);
    run.pass(1);
    let error = run.machine.run().outcome().unwrap().error.clone().unwrap();
    assert!(error.message.contains("last heard from 2s before"), "{error}");
}

#[test]
fn progress_that_was_held_back_is_recorded_with_its_own_time() {
    let mut run = Clocked::sending(Limits::default());
    for value in [1.0, 2.0] {
        run.pass(100);
        let progress = Progress { value, total: None, message: None };
        run.observe(Happening::Noticed(Notice::Progress(progress)));
    }
    let sent_at = run.now.wall;
    run.pass(A_DAY);

    run.machine.observe(Happening::Replied(Ok(CallReply::Result(result()))), run.now);

    let (at, kind) = run.machine.take_step().events.remove(0);
    assert!(matches!(kind, EventKind::Progress { .. }), "{kind:?}");
    assert_eq!(at, sent_at);
}

#[test]
fn a_timeout_pauses_while_the_person_is_asked_and_starts_afresh_at_the_answer() {
    let mut run = Clocked::sending(TIMEOUT);
    run.pass(1999);
    run.observe(Happening::Noticed(peer_request("k", Scope::Request)));
    run.pass(A_DAY);
    assert_eq!(run.state(), RunState::NeedsInput);

    assert!(matches!(run.answer()[..], [Effect::Respond { .. }]));
    run.pass(1999);
    assert_eq!(run.state(), RunState::Working);
    run.pass(1);
    assert_eq!(run.state(), RunState::TimedOut);
}

#[test]
fn a_question_that_the_run_may_own_pauses_its_timeout() {
    let mut run = Clocked::sending(TIMEOUT);
    run.observe(Happening::SharedQuestion { open: true });
    run.pass(A_DAY);
    run.observe(Happening::SharedQuestion { open: false });
    run.pass(1999);
    assert_eq!(run.state(), RunState::Working);
    run.pass(1);
    assert_eq!(run.state(), RunState::TimedOut);
}

#[test]
fn sleep_or_a_clock_jump_moves_the_deadline_and_nothing_else() {
    for jump in [A_DAY as i64, -(A_DAY as i64)] {
        let mut run = Clocked::sending(TIMEOUT);
        run.now.wall.0 += jump;
        run.pass(0);
        assert_eq!(
            (run.state(), run.machine.until_next_tick(run.now)),
            (RunState::Working, Some(Millis(2000)))
        );

        let mut run = Clocked::polling(Limits::default());
        run.polled(TaskStatus::Working);
        run.now.wall.0 += jump;
        assert_eq!(run.until_next_effect(), 1000);
    }
    let mut run = Clocked::polling(DEADLINE);
    assert_eq!(run.machine.until_next_tick(run.now), Some(Millis(1000)));
    run.now.wall.0 += A_DAY as i64;
    assert_eq!((run.pass(0), run.state()), (vec![Effect::CancelTask], RunState::TimedOut));
}

#[test]
fn a_deadline_does_not_pause_for_the_person() {
    let mut run = Clocked::polling(DEADLINE);
    run.polled(asking("k"));
    run.pass(600_000);
    assert_eq!((run.state(), run.machine.run().open_inputs().count()), (RunState::TimedOut, 0));
}

#[test]
fn polls_follow_the_servers_interval_within_bounds() {
    let mut run = Clocked::polling(Limits::default());
    for (suggested, expected) in
        [(None, 1000), (Some(5000), 5000), (Some(0), 100), (Some(A_DAY), 60_000)]
    {
        let report = TaskReport {
            poll_interval: suggested.map(Millis),
            ..report(Generation::V2, TaskStatus::Working)
        };
        run.observe(Happening::Polled(Ok(report)));
        assert_eq!(run.until_next_effect(), expected);
    }
}

#[test]
fn backoff_grows_to_a_cap_with_jitter_and_honours_retry_after() {
    let mut run = Clocked::polling(Limits::default());
    let mut wait_after = |fault| {
        run.observe(Happening::Polled(Err(fault)));
        run.until_next_effect()
    };
    let waits: Vec<u64> = (0..100).map(|_| wait_after(fault(FaultKind::Broken))).collect();
    assert!((250..=500).contains(&waits[0]) && waits[..6].is_sorted(), "{waits:?}");
    assert!(waits[6..].iter().all(|wait| (15_000..=30_000).contains(wait)), "{waits:?}");
    assert!(waits[6..].iter().any(|wait| *wait != waits[6]));
    assert_eq!(
        wait_after(Fault { retry_after: Some(Millis(120_000)), ..fault(FaultKind::Busy) }),
        120_000
    );
}

#[test]
fn a_poll_that_a_push_overtook_withdraws_nothing() {
    let mut run = Clocked::polling(Limits::default());
    run.observe(Happening::Noticed(Notice::Task(report(Generation::V2, asking("k")))));
    run.polled(TaskStatus::Working);
    assert_eq!(run.state(), RunState::NeedsInput);
}

#[test]
fn a_task_gets_its_answers_together() {
    let mut run = Clocked::polling(Limits::default());
    run.polled(TaskStatus::Asking(vec![("a".into(), question("a")), ("b".into(), question("b"))]));
    assert_eq!(run.answer(), []);
    assert!(
        matches!(run.answer().as_slice(), [Effect::UpdateTask { answers }] if answers.len() == 2)
    );
}

#[test]
fn a_task_that_ignores_its_answer_is_sent_it_again_and_then_given_up() {
    let mut run = Clocked::polling(Limits::default());
    run.polled(asking("k"));
    let (mut effects, mut updates) = (run.answer(), 0);
    while run.state().is_live() {
        assert!(run.now.steady < Millis::seconds(300), "it never gave up");
        let more = match effects.pop() {
            Some(Effect::Poll) => run.polled(asking("k")),
            Some(_) => {
                updates += 1;
                run.observe(Happening::Delivered(Ok(())))
            }
            None => run.pass(1000),
        };
        effects.extend(more);
    }
    assert_eq!((run.state(), updates, effects), (RunState::Failed, 4, vec![Effect::CancelTask]));
    assert_eq!(run.machine.run().inputs.len(), 1);
}

#[test]
fn rounds_that_ask_nobody_end_even_if_their_state_keeps_changing() {
    let mut run = Clocked::sending(Limits::default());
    for round in 0..=100 {
        assert_eq!(run.state(), RunState::Working);
        let reply = CallReply::Questions {
            questions: vec![],
            request_state: Some(round.to_string()),
            gate: false,
        };
        run.observe(Happening::Replied(Ok(reply)));
        run.pass(5000);
        run.observe(Happening::Prepared(Ok(Declared::default())));
    }
    assert_eq!(run.state(), RunState::Failed);
}

#[test]
fn a_result_that_is_slow_to_come_gets_more_time_on_each_try() {
    let mut run = Clocked::polling(Limits::default());
    let mut fetched_at = Vec::new();
    for second in 0..500 {
        let effects = run.polled(TaskStatus::Ended { failed: false });
        fetched_at.extend(effects.contains(&Effect::Fetch { replaces: None }).then_some(second));
        run.pass(1000);
    }
    assert_eq!(fetched_at, [0, 60, 180, 420]);
}

#[test]
fn what_a_task_asks_while_handed_off_is_kept_once_and_within_the_limit() {
    let mut run = Clocked::polling(Limits::default());
    run.machine.obey(Order::HandOff, run.now).unwrap();
    let mut ask =
        |key: usize| run.observe(Happening::Noticed(peer_request(&key.to_string(), Scope::Task)));
    for key in (0..MOST_OPEN_PER_RUN).flat_map(|key| [key, key]) {
        assert_eq!(ask(key), []);
    }
    assert!(matches!(ask(MOST_OPEN_PER_RUN)[..], [Effect::Respond { .. }]));

    let resumed = Machine::attach(run.machine.run().clone(), run.now);
    assert_eq!(resumed.run().open_inputs().count(), MOST_OPEN_PER_RUN);
}
