//! A machine with a disk, a server and a person around it. After every step it checks that no
//! promise has broken.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;

use super::server::Server;
use super::*;
use crate::lifecycle::{Effect, Happening, Machine, Now, Order, Save};

#[derive(Debug, Clone, Copy)]
pub enum Move {
    /// One of the effects under way succeeds. The second number picks among the server's replies.
    Succeed(usize, u8),
    /// One of them fails. With `true` the server had already acted on it, where that is possible.
    Fail(usize, FaultKind, bool),
    ServerAsks,
    ServerFinishes,
    ServerPushes,
    Progress,
    Answer(usize),
    Cancel,
    StopWaiting,
    HandOff,
    ChangeSettings,
    Pass(u64),
    JumpClock(i64),
    Crash(u64),
}

pub struct World {
    pub machine: Machine,
    now: Now,
    disk: Run,
    /// Each with the task as it was when it was sent, for a reply that is stale on arrival.
    under_way: Vec<(Effect, TaskReport)>,
    server: Server,
    seen: Seen,
}

#[derive(Default)]
struct Seen {
    /// Rounds whose call was sent and not provably refused.
    sent: HashSet<u32>,
    refusals: HashMap<u32, u32>,
    /// Questions that the person has answered, and whose answer no server refused.
    answered: HashSet<String>,
    outcome: Option<Outcome>,
}

impl World {
    pub fn new(generation: Generation, limits: Limits) -> Self {
        let (disk, now) = (new_run(limits), Now::default());
        let machine = Machine::start(disk.clone(), now);
        let mut world = Self {
            machine,
            now,
            disk,
            under_way: vec![],
            server: Server::new(generation),
            seen: Seen::default(),
        };
        world.take_step();
        world
    }

    pub fn play(&mut self, next: Move) {
        match next {
            Move::Succeed(which, choice) => {
                if let Some((effect, stale)) = self.pick(which) {
                    self.succeed(effect, stale, choice);
                }
            }
            Move::Fail(which, kind, acted) => {
                if let Some((effect, _)) = self.pick(which) {
                    self.fail(effect, kind, acted);
                }
            }
            Move::ServerAsks => self.server_asks(),
            Move::ServerFinishes => self.server.finish(),
            Move::ServerPushes if self.server.has_task && self.disk.task.is_some() => {
                self.observe(Happening::Noticed(Notice::Task(self.server.report())));
            }
            Move::ServerPushes => {}
            Move::Progress => {
                self.observe(Happening::Noticed(Notice::Progress(Progress {
                    value: 1.0,
                    total: None,
                    message: None,
                })));
            }
            Move::Answer(which) => self.answer(which),
            Move::Cancel => drop(self.obey(Order::Cancel)),
            Move::StopWaiting => drop(self.obey(Order::StopWaiting)),
            Move::HandOff => drop(self.obey(Order::HandOff)),
            Move::ChangeSettings => self.observe(Happening::ServerChanged),
            Move::Pass(millis) => {
                self.now = Now {
                    wall: self.now.wall + Millis(millis),
                    steady: self.now.steady + Millis(millis),
                };
                self.observe(Happening::Tick);
            }
            Move::JumpClock(millis) => {
                self.now.wall.0 += millis;
                self.observe(Happening::Tick);
            }
            Move::Crash(downtime) => self.crash(downtime),
        }
    }

    /// From here on the server and the person do their part, and time passes only when the
    /// machine asks for it.
    pub fn cooperate(&mut self) {
        self.play(Move::ChangeSettings);
        for _ in 0..500 {
            if self.machine.is_settled() {
                return;
            }
            let is_prompt = |(effect, _): &(Effect, _)| {
                !matches!(effect, Effect::Fetch { .. }) || self.server.ended.is_some()
            };
            if let Some(which) = self.machine.run().inputs.iter().position(Input::is_open) {
                self.answer(which);
            } else if let Some(which) = self.under_way.iter().position(is_prompt) {
                self.play(Move::Succeed(which, 0));
                self.server.finish();
            } else {
                self.play(Move::Pass(
                    self.machine
                        .until_next_tick(self.now)
                        .expect("it waits for nothing, for ever")
                        .0,
                ));
            }
        }
        panic!("it never settled: {:#?}", self.machine);
    }

    fn pick(&mut self, which: usize) -> Option<(Effect, TaskReport)> {
        which.checked_rem(self.under_way.len()).map(|index| self.under_way.remove(index))
    }

    fn server_asks(&mut self) {
        let is_calling =
            self.under_way.iter().any(|(effect, _)| matches!(effect, Effect::Call { .. }));
        if let Some(notice) = self.server.ask(self.disk.task.is_some(), is_calling) {
            self.observe(Happening::Noticed(notice));
        }
    }

    fn succeed(&mut self, effect: Effect, stale: TaskReport, choice: u8) {
        self.server.act_on(&effect);
        let happening = match effect {
            Effect::Judge => unreachable!("the person's own run is never judged"),
            Effect::Prepare => Happening::Prepared(Ok(Declared::default())),
            Effect::Call { .. } => Happening::Replied(Ok(self.server.reply(choice))),
            Effect::Poll if choice % 2 == 1 => Happening::Polled(Ok(stale)),
            Effect::Poll => Happening::Polled(Ok(self.server.report())),
            Effect::Fetch { .. } if self.server.ended.is_none() => {
                return self.under_way.push((effect, stale));
            }
            Effect::Fetch { .. } => Happening::Fetched(Ok(result())),
            Effect::Respond { .. } | Effect::UpdateTask { .. } => Happening::Delivered(Ok(())),
            Effect::CancelTask => Happening::CancelAnswered(Ok(())),
        };
        self.observe(happening);
    }

    fn fail(&mut self, effect: Effect, kind: FaultKind, acted: bool) {
        let kind = if kind == FaultKind::UnknownTask && effect != Effect::Poll {
            FaultKind::Rejected
        } else {
            kind
        };
        // A legacy server that refuses a reply never asks again, so it has to move on.
        if (acted && kind == FaultKind::Broken)
            || (kind == FaultKind::Rejected && matches!(effect, Effect::Respond { .. }))
        {
            self.server.act_on(&effect);
        }
        let was_following = self.disk.stage == Stage::Following;
        let may_end = matches!(
            (&effect, kind),
            (Effect::Poll, FaultKind::UnknownTask)
                | (Effect::UpdateTask { .. }, FaultKind::Rejected)
        );
        let happening = match effect {
            Effect::Judge => unreachable!("the person's own run is never judged"),
            Effect::Prepare => Happening::Prepared(Err(fault(kind))),
            Effect::Call { .. } => {
                if !matches!(kind, FaultKind::Broken | FaultKind::Rejected) {
                    self.seen.sent.remove(&self.round());
                }
                if matches!(
                    kind,
                    FaultKind::SessionGone
                        | FaultKind::Unauthorized
                        | FaultKind::Busy
                        | FaultKind::Outdated
                ) {
                    *self.seen.refusals.entry(self.round()).or_default() += 1;
                }
                Happening::Replied(Err(fault(kind)))
            }
            Effect::Poll => Happening::Polled(Err(fault(kind))),
            Effect::Fetch { .. } => Happening::Fetched(Err(fault(kind))),
            Effect::UpdateTask { answers } if kind == FaultKind::Rejected => {
                self.seen.answered.retain(|key| answers.iter().all(|(refused, _)| refused != key));
                Happening::Delivered(Err(fault(kind)))
            }
            Effect::Respond { .. } | Effect::UpdateTask { .. } => {
                Happening::Delivered(Err(fault(kind)))
            }
            Effect::CancelTask => Happening::CancelAnswered(Err(fault(kind))),
        };
        let was_lost = self.disk.state() == RunState::Lost;
        self.observe(happening);
        assert!(!was_following || may_end || self.disk.state().is_live(), "{kind:?} ended a task");
        assert!(was_lost || self.disk.state() != RunState::Lost || kind == FaultKind::UnknownTask);
    }

    fn answer(&mut self, which: usize) {
        let inputs = &self.machine.run().inputs;
        let Some(input) = which.checked_rem(inputs.len()).map(|index| inputs[index].clone()) else {
            return;
        };
        let order = Order::Answer {
            rule: None,
            input: input.id.clone(),
            answer: Answer::Accept { content: None },
            by: Answerer::Person,
        };
        assert_eq!(self.obey(order).is_ok(), input.is_open(), "only an open input takes an answer");
        if input.is_open() {
            assert!(
                self.seen.answered.insert(input.request.question.headline().into()),
                "asked twice"
            );
        }
    }

    fn crash(&mut self, downtime: u64) {
        let (before, since) = (self.disk.clone(), self.now.wall);
        self.now = Now { wall: since + Millis(downtime), steady: Millis(0) };
        self.under_way.clear();
        let stored = before.clone();
        self.machine = match before.outcome() {
            Some(_) => Machine::new(stored, self.now),
            None => Machine::reopen(stored, since, self.now),
        };
        self.take_step();

        let expected = match before.stage {
            Stage::Settled(ref outcome) => outcome.state,
            Stage::Sending => RunState::Interrupted,
            Stage::Unsent if before.round.is_none() => RunState::Failed,
            _ if before.deadline_at.is_some_and(|at| at <= self.now.wall) => RunState::TimedOut,
            _ => {
                assert_eq!(
                    (&self.disk.inputs, &self.disk.task, self.disk.cancel),
                    (&before.inputs, &before.task, before.cancel)
                );
                before.state()
            }
        };
        assert_eq!(self.disk.state(), expected);
    }

    fn observe(&mut self, happening: Happening) {
        self.machine.observe(happening, self.now);
        self.take_step();
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        let outcome = self.machine.obey(order, self.now);
        self.take_step();
        outcome
    }

    fn round(&self) -> u32 {
        self.disk.round.as_ref().map_or(0, |round| round.number)
    }

    /// Only what must be saved first reaches the disk: a crash may take all the rest.
    fn take_step(&mut self) {
        let step = self.machine.take_step();
        let run = self.machine.run().clone();
        if step.save == Save::First {
            self.disk = run.clone();
        }
        let Run { revision, last_heard_at, progress, .. } = self.disk.clone();
        assert_eq!(
            Run { revision, last_heard_at, progress, ..run.clone() },
            self.disk,
            "a change was not saved"
        );

        if let Some(outcome) = run.outcome() {
            assert_eq!(
                self.seen.outcome.get_or_insert(outcome.clone()),
                outcome,
                "a settled run changed"
            );
            assert_eq!(
                (run.open_inputs().count(), self.machine.until_next_tick(self.now)),
                (0, None)
            );
            assert!(
                step.effects
                    .iter()
                    .all(|it| matches!(it, Effect::Respond { .. } | Effect::CancelTask))
            );
            // A reply can still be on its way.
            return self
                .under_way
                .retain(|(effect, _)| matches!(effect, Effect::Call { .. } | Effect::Poll));
        }
        assert!(self.seen.outcome.is_none() && run.deadline_at.is_none_or(|at| at > self.now.wall));
        for input in run.open_inputs() {
            assert!(
                !self.seen.answered.contains(input.request.question.headline()),
                "an answered question returned"
            );
        }
        step.effects.into_iter().for_each(|effect| self.begin(effect));
    }

    fn begin(&mut self, effect: Effect) {
        let is_saved = |key: &String| {
            let is_answer = |input: &Input| {
                input.request.question.headline() == key
                    && matches!(input.status, InputStatus::Answered { .. })
            };
            self.disk.inputs.iter().any(is_answer)
        };
        match &effect {
            Effect::Call { answers, .. } => {
                assert_eq!((&self.disk.stage, &self.disk.task), (&Stage::Sending, &None));
                assert!(
                    answers.len() == usize::from(self.round() > 0)
                        && answers.iter().all(|(key, _)| is_saved(key))
                );
                assert!(
                    self.seen.refusals.get(&self.round()).is_none_or(|count| *count <= 1),
                    "refused twice, and sent again"
                );
                assert!(self.seen.sent.insert(self.round()), "a call was repeated");
            }
            Effect::UpdateTask { answers } => assert!(answers.iter().all(|(key, _)| is_saved(key))),
            Effect::Respond { peer, .. } => {
                assert!(is_saved(&peer.id.value().as_str().unwrap().to_owned()))
            }
            Effect::Fetch { .. } => {
                self.under_way.retain(|(it, _)| !matches!(it, Effect::Fetch { .. }))
            }
            _ => {}
        }
        assert!(
            self.under_way.iter().all(|(it, _)| discriminant(it) != discriminant(&effect)),
            "{effect:?} twice at once"
        );
        self.under_way.push((effect, self.server.report()));
    }
}
