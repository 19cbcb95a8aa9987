//! How a run ends when its driver has panicked.

use super::*;
use crate::lifecycle::{Effect, Happening, Machine, Now, Save};

/// The run that results when the driver panics after these happenings were saved.
fn crashed_after(happenings: impl IntoIterator<Item = Happening>) -> (Run, Vec<Effect>) {
    let now = Now { steady: Millis::seconds(1), ..Now::default() };
    let mut machine = Machine::start(new_run(Limits::default()), now);
    happenings.into_iter().for_each(|happening| machine.observe(happening, now));
    let was_live = !machine.is_settled();
    let mut machine = Machine::new(machine.run().clone(), now);
    machine.observe(Happening::Crashed, now);
    let step = machine.take_step();
    assert_eq!(step.save, if was_live { Save::First } else { Save::Nothing });
    (machine.run().clone(), step.effects)
}

fn sent() -> Happening {
    Happening::Prepared(Ok(Declared::default()))
}

fn code(run: &Run) -> ErrorCode {
    run.outcome().unwrap().error.as_ref().unwrap().code
}

#[test]
fn a_call_that_had_not_left_fails_as_never_sent() {
    let (run, effects) = crashed_after([]);
    assert_eq!((run.state(), code(&run), effects), (RunState::Failed, ErrorCode::Internal, vec![]));
    assert_eq!((run.was_sent, run.may_have_taken_effect()), (Some(false), false));
}

#[test]
fn a_call_that_may_have_left_is_interrupted_also_between_its_rounds() {
    let questions = vec![("k".to_owned(), question("How many?"))];
    let round = CallReply::Questions { questions, request_state: None, gate: false };
    for happenings in [vec![sent()], vec![sent(), Happening::Replied(Ok(round))]] {
        let (run, _) = crashed_after(happenings);
        assert_eq!((run.state(), code(&run)), (RunState::Interrupted, ErrorCode::Internal));
        assert!(run.may_have_taken_effect() && !run.can_follow_again());
    }
}

#[test]
fn a_task_is_left_at_work_and_its_question_returns_when_it_is_followed_again() {
    let task = CallReply::Task(report(Generation::V1, TaskStatus::Working));
    let asked = Happening::Noticed(peer_request("How many?", Scope::Task));
    let (run, effects) = crashed_after([sent(), Happening::Replied(Ok(task)), asked]);
    assert_eq!((run.state(), code(&run)), (RunState::Interrupted, ErrorCode::Internal));
    assert_eq!((run.can_follow_again(), effects), (true, vec![]));
    assert_eq!(Machine::attach(run, Now::default()).run().state(), RunState::NeedsInput);
}

#[test]
fn an_outcome_that_was_saved_stands() {
    let (run, _) = crashed_after([sent(), Happening::Replied(Ok(CallReply::Result(result())))]);
    assert_eq!(run.state(), RunState::Completed);
}
