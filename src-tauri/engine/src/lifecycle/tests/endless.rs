//! A server that asks without end, and a rule that answers at once.

use super::*;
use crate::lifecycle::inputs::MOST_INPUTS;
use crate::lifecycle::{Effect, Happening, MOST_PROBLEMS, Machine, Now, Order};

/// A run whose call has been sent, with all that it has recorded and done since.
struct Answered {
    machine: Machine,
    now: Now,
    events: Vec<EventKind>,
    effects: Vec<Effect>,
}

impl Answered {
    fn new() -> Self {
        let now = Now::default();
        let mut machine = Machine::start(new_run(Limits::default()), now);
        machine.observe(Happening::Prepared(Ok(Declared::default())), now);
        machine.take_step();
        Self { machine, now, events: Vec::new(), effects: Vec::new() }
    }

    fn with_task(generation: Generation) -> Self {
        let mut run = Self::new();
        let task = CallReply::Task(report(generation, TaskStatus::Working));
        run.observe(Happening::Replied(Ok(task)));
        run
    }

    fn observe(&mut self, happening: Happening) {
        self.now.steady = self.now.steady + Millis::seconds(5);
        self.machine.observe(happening, self.now);
        for input in self.machine.run().open_inputs().map(|it| it.id.clone()).collect::<Vec<_>>() {
            let answer = Answer::Decline;
            self.machine
                .obey(Order::Answer { input, answer, by: Answerer::Rule, rule: None }, self.now)
                .unwrap();
        }
        let step = self.machine.take_step();
        self.events.extend(step.events.into_iter().map(|(_, event)| event));
        self.effects.extend(step.effects);
    }

    /// Lets the server take turns until the run ends, and gives the error's message.
    fn until_failed(&mut self, turn: impl Fn(usize) -> Vec<Happening>) -> String {
        for number in 0..2 * MOST_INPUTS {
            turn(number).into_iter().for_each(|happening| self.observe(happening));
            if let Some(outcome) = self.machine.run().outcome() {
                assert_eq!(outcome.state, RunState::Failed);
                assert!(self.machine.run().may_have_taken_effect());
                return outcome.error.clone().unwrap().message;
            }
        }
        panic!("it grew to {} inputs", self.machine.run().inputs.len());
    }

    fn answers(&self) -> usize {
        self.events.iter().filter(|event| matches!(event, EventKind::Answered { .. })).count()
    }
}

const OVER_THE_LIMIT: &str = "over the limit of 1000 inputs in all for a run";

fn peer_asks(number: usize, scope: Scope) -> Vec<Happening> {
    vec![Happening::Noticed(peer_request(&number.to_string(), scope)), Happening::Delivered(Ok(()))]
}

#[test]
fn peer_requests_end_the_run_at_the_limit_and_the_last_is_dismissed() {
    let mut run = Answered::new();
    assert!(run.until_failed(|number| peer_asks(number, Scope::Request)).contains(OVER_THE_LIMIT));
    assert_eq!((run.answers(), run.effects.len()), (MOST_INPUTS, MOST_INPUTS + 1));
    let Some(Effect::Respond { response, .. }) = run.effects.last() else { panic!("no reply") };
    assert_eq!(response.verdict(), Verdict::Cancelled);

    let (ended, events) = (run.machine.run().clone(), run.events.len());
    run.observe(Happening::Noticed(peer_request("late", Scope::Request)));
    assert_eq!((run.machine.run(), run.events.len()), (&ended, events));
}

#[test]
fn a_task_that_keeps_asking_is_cancelled_in_both_generations() {
    let mut legacy = Answered::with_task(Generation::V1);
    assert!(legacy.until_failed(|number| peer_asks(number, Scope::Task)).contains(OVER_THE_LIMIT));

    let mut modern = Answered::with_task(Generation::V2);
    let message = modern.until_failed(|number| {
        let asking = TaskStatus::Asking(vec![(number.to_string(), question("Again?"))]);
        let pushed = Notice::Task(report(Generation::V2, asking));
        vec![Happening::Noticed(pushed), Happening::Delivered(Ok(()))]
    });
    assert!(message.contains(OVER_THE_LIMIT));
    for run in [legacy, modern] {
        assert_eq!((run.answers(), run.effects.last()), (MOST_INPUTS, Some(&Effect::CancelTask)));
    }
}

#[test]
fn rounds_of_many_questions_end_the_run_at_the_limit() {
    let mut run = Answered::new();
    let message = run.until_failed(|round| {
        let questions = (0..50).map(|key| (format!("{round}/{key}"), question("Again?"))).collect();
        let reply = CallReply::Questions { questions, request_state: None, gate: false };
        vec![
            Happening::Replied(Ok(reply)),
            Happening::Tick,
            Happening::Prepared(Ok(Declared::default())),
        ]
    });
    assert!(message.contains(OVER_THE_LIMIT), "{message}");
    assert_eq!(run.answers(), MOST_INPUTS);
}

#[test]
fn large_questions_end_the_run_sooner() {
    let params = Json::of(&json!("x".repeat(1 << 20)));
    let mut run = Answered::new();
    let message = run.until_failed(|number| {
        let mut turn = peer_asks(number, Scope::Request);
        if let Happening::Noticed(Notice::Asked { request, .. }) = &mut turn[0] {
            request.params = params.clone();
        }
        turn
    });
    assert!(message.contains("over the limit of 128 MiB in all"), "{message}");
    assert_eq!(run.answers(), 127);
}

#[test]
fn questions_that_are_refused_stop_filling_the_timeline_and_the_run_goes_on() {
    let mut run = Answered::new();
    for number in 0..2 * MOST_PROBLEMS {
        let refused = RefusedQuestion { message: number.to_string(), ambiguous: true };
        run.observe(Happening::Noticed(Notice::Refused(refused)));
    }
    assert_eq!((run.events.len(), run.machine.is_settled()), (MOST_PROBLEMS + 1, false));
    let message = "Problems past the limit of 1000 are left out.".to_owned();
    assert_eq!(run.events.last(), Some(&EventKind::Problem { message }));
}
