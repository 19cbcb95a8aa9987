//! Thousands of random lives of a run. The promises themselves are checked in [`super::world`].

use std::cell::RefCell;
use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::world::{Move, World};
use crate::model::{FaultKind, Generation, Limits, Millis};
use taskwatch_testkit::seeded;

fn any_move() -> impl Strategy<Value = Move> {
    use FaultKind::*;
    let kinds = vec![
        Unsent,
        AddressChanged,
        SessionGone,
        Unauthorized,
        Busy,
        Outdated,
        UnknownTask,
        Rejected,
        Broken,
    ];
    prop_oneof![
        120 => (0..4_usize, any::<u8>()).prop_map(|(which, choice)| Move::Succeed(which, choice)),
        25 => (0..4_usize, prop::sample::select(kinds), any::<bool>()).prop_map(|(which, kind, acted)| Move::Fail(which, kind, acted)),
        30 => Just(Move::ServerAsks),
        3 => Just(Move::ServerFinishes),
        12 => Just(Move::ServerPushes),
        8 => Just(Move::Progress),
        50 => (0..8_usize).prop_map(Move::Answer),
        3 => Just(Move::Cancel),
        1 => Just(Move::StopWaiting),
        1 => Just(Move::HandOff),
        5 => Just(Move::ChangeSettings),
        40 => (0..4000_u64).prop_map(Move::Pass),
        3 => (-60_000..60_000_i64).prop_map(Move::JumpClock),
        12 => (0..20_000_u64).prop_map(Move::Crash),
    ]
}

#[test]
fn no_interleaving_breaks_a_promise_and_every_run_settles() {
    let limit = |most: u64| prop::option::weighted(0.3, (1..most).prop_map(Millis));
    let generation = prop_oneof![Just(Generation::V1), Just(Generation::V2)];
    let lives = (generation, limit(8000), limit(60_000), prop::collection::vec(any_move(), 0..120));

    let endings = RefCell::new(BTreeSet::new());
    let outcome =
        TestRunner::new(seeded(5000)).run(&lives, |(generation, timeout, deadline, moves)| {
            let mut world = World::new(generation, Limits { timeout, deadline });
            moves.into_iter().for_each(|next| world.play(next));
            world.cooperate();
            endings.borrow_mut().insert(world.machine.run().state().name());
            Ok(())
        });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    let every_ending =
        ["cancelled", "completed", "failed", "handed_off", "interrupted", "lost", "timed_out"];
    assert_eq!(endings.into_inner(), every_ending.into());
}
