use std::collections::HashMap;
use std::sync::Arc;

use futures::FutureExt;

use super::subscribers::MOST_UNSENT_ENDS;
use super::{Feed, Subscription};
use crate::model::*;

fn run(id: &str) -> Run {
    let (server, session, endpoint) = ("s".into(), "own".into(), "e".into());
    let target = Target { server, server_name: "s".into(), session, endpoint };
    Run::new(id.into(), target, None, RunOptions::default(), Timestamp(0))
}

fn agents_run(id: &str, session: &str) -> Run {
    let waiter = Some(Waiter { session: session.into(), call: id.into() });
    let origin = Origin {
        client: "coder".into(),
        folder: "/".into(),
        trace_id: None,
        waiter,
        was_edited: false,
    };
    Run { origin: Some(origin), ..run(id) }
}

fn server(id: &str) -> ServerView {
    ServerView {
        id: id.into(),
        settings: ServerSettings::new(id, Transport::Sample),
        endpoint: "e".into(),
        status: ServerStatus::Idle,
        connected_at: None,
        is_stopped: false,
        sign_in: SignIn::Out,
        wants_roots: false,
        missing_roots: Vec::new(),
        problems: Vec::new(),
        tools_revision: 0,
        offers_revision: 0,
        log_revision: 0,
    }
}

fn publish(feed: &Feed, run: Run) {
    feed.publish(Arc::new(run), &HashMap::new());
}

fn ids(update: &Update) -> Vec<&str> {
    let mut ids: Vec<_> = update.runs.iter().map(|run| run.id.0.as_str()).collect();
    ids.sort();
    ids
}

async fn past_snapshot(feed: &Feed, interest: Interest) -> Subscription {
    let mut subscription = feed.subscribe(interest);
    assert_eq!(subscription.next().await.unwrap().number, 0);
    subscription
}

#[tokio::test]
async fn a_snapshot_and_its_changes_hold_only_what_was_asked_for() {
    for (interest, expected) in [
        (Interest::Everything, &["mine", "other", "own"][..]),
        (Interest::LiveRuns, &["mine", "other", "own"]),
        (Interest::Run("own".into()), &["own"]),
        (Interest::Agent("me".into()), &["mine"]),
    ] {
        let feed = Feed::default();
        let runs = [run("own"), agents_run("mine", "me"), agents_run("other", "you")];
        runs.iter().for_each(|run| publish(&feed, run.clone()));
        let mut subscription = feed.subscribe(interest.clone());
        let snapshot = subscription.next().await.unwrap();

        feed.add_server(server("s"));
        runs.iter().for_each(|run| publish(&feed, run.settled_as(RunState::Completed)));
        let changes = subscription.next().await.unwrap();

        for update in [snapshot, changes] {
            assert_eq!(ids(&update), expected, "{interest:?}");
            assert_eq!(update.servers.is_some(), interest == Interest::Everything);
        }
    }
}

#[tokio::test]
async fn an_idle_agent_and_a_waiting_command_get_nothing_of_others_work() {
    let feed = Feed::default();
    feed.add_server(server("s"));
    let idle = past_snapshot(&feed, Interest::Agent("me".into())).await;
    let waiting = past_snapshot(&feed, Interest::Run("own".into())).await;

    publish(&feed, agents_run("other", "you"));
    publish(&feed, agents_run("other", "you").settled_as(RunState::Completed));
    feed.change_tally(|tally| tally.count_new_run());
    feed.change_server(&"s".into(), |server| server.log_revision += 1);
    feed.list_changed(&ListChange { session: "you".into(), list: ListKind::Tools });
    feed.close();

    for mut subscription in [idle, waiting] {
        assert_eq!(subscription.next().await, None);
    }
}

#[tokio::test]
async fn a_list_that_changes_before_the_snapshot_is_read_comes_with_it() {
    let feed = Feed::default();
    let mut agent = feed.subscribe(Interest::Agent("me".into()));
    let change = ListChange { session: "me".into(), list: ListKind::Tools };

    feed.list_changed(&change);

    assert_eq!(agent.next().await.unwrap().list_changes, [change]);
}

#[tokio::test]
async fn a_change_to_one_server_sends_that_one() {
    let feed = Feed::default();
    ["a", "b", "c"].into_iter().for_each(|id| feed.add_server(server(id)));
    let mut window = past_snapshot(&feed, Interest::Everything).await;

    (0..2).for_each(|_| feed.change_server(&"b".into(), |server| server.log_revision += 1));

    let update = window.next().await.unwrap();
    let changed = ServerView { log_revision: 2, ..server("b") };
    assert_eq!((update.servers, update.changed_servers), (None, vec![changed]));
}

#[tokio::test]
async fn a_subscriber_that_falls_far_behind_gets_a_snapshot_in_place_of_the_backlog() {
    for (ends, number, runs) in
        [(MOST_UNSENT_ENDS, 1, MOST_UNSENT_ENDS + 1), (MOST_UNSENT_ENDS + 1, 0, 1)]
    {
        let feed = Feed::default();
        let mut slow = past_snapshot(&feed, Interest::Everything).await;

        publish(&feed, run("live"));
        for id in 0..ends {
            publish(&feed, run(&id.to_string()).settled_as(RunState::Completed));
        }

        let update = slow.next().await.unwrap();
        assert_eq!((update.number, update.runs.len()), (number, runs));
        assert!(ids(&update).contains(&"live"));
    }
}

#[tokio::test]
async fn the_end_of_a_run_that_is_waited_for_never_waits_for_a_tick() {
    for interest in [Interest::Agent("me".into()), Interest::Run("mine".into())] {
        let feed = Feed::default();
        let mut subscription = past_snapshot(&feed, interest).await;
        for _ in 0..50 {
            publish(&feed, agents_run("mine", "me").settled_as(RunState::Completed));
            let update = subscription.next().now_or_never().expect("it is ready at once");
            assert_eq!(ids(&update.unwrap()), ["mine"]);
        }
    }
}
