//! Seeded interleavings of all that takes or ends a lease. Every process ends when its last lease
//! does, and none before.

mod world;

use std::cell::Cell;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;
use taskwatch_testkit::seeded;

use crate::mcp::Startup;
use world::{AGENTS, Edit, Owner, SERVERS, Step, World};

fn any_step() -> impl Strategy<Value = Step> {
    let (server, agent) = (0..SERVERS, 0..AGENTS);
    let owner =
        prop_oneof![server.clone().prop_map(Owner::Person), agent.clone().prop_map(Owner::Agent)];
    let edit = prop::sample::select(&[Edit::Name, Edit::Variables, Edit::Arguments]);
    prop_oneof![
        3 => owner.clone().prop_map(Step::Request),
        4 => owner.prop_map(Step::Run),
        8 => any::<(Index, bool)>().prop_map(|(lease, is_awaited)| Step::Connect { lease, is_awaited }),
        5 => any::<Index>().prop_map(Step::Release),
        2 => any::<Index>().prop_map(Step::LeaveTask),
        2 => any::<Index>().prop_map(Step::DeleteLeftTask),
        3 => agent.clone().prop_map(Step::AgentArrives),
        2 => agent.prop_map(Step::AgentLeaves),
        3 => (server.clone(), edit).prop_map(|(server, edit)| Step::Edit(server, edit)),
        1 => server.prop_map(Step::Remove),
        1 => any::<Index>().prop_map(Step::ProcessExits),
        3 => Just(Step::Pause),
    ]
}

fn any_startup() -> impl Strategy<Value = Startup> {
    let delay = (0..4_u64).prop_map(Duration::from_millis);
    prop_oneof![
        6 => delay.clone().prop_map(Startup::Answers),
        1 => delay.prop_map(Startup::Exits),
        1 => Just(Startup::CannotStart),
    ]
}

#[test]
fn every_process_ends_when_its_last_lease_does_and_none_before() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let lives =
        (prop::collection::vec(any_step(), 1..80), prop::collection::vec(any_startup(), 1..8));
    let (released, outlived_owner) = (Cell::new(0), Cell::new(0));

    let outcome = TestRunner::new(seeded(300)).run(&lives, |(steps, startups)| {
        runtime.block_on(async {
            let mut world = World::new(startups);
            for step in steps {
                world.take(step).await;
                world.check();
            }
            released.set(released.get() + world.processes_released());
            outlived_owner.set(outlived_owner.get() + world.processes_that_outlived_their_owner());
            world.end().await;
        });
        Ok(())
    });

    outcome.unwrap();
    assert!(released.get() > 100 && outlived_owner.get() > 100, "{released:?} {outlived_owner:?}");
}
