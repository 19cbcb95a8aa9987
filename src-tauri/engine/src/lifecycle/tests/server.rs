//! The server in a [`super::world::World`]: one tool, which may ask and may become a task.

use std::collections::BTreeSet;

use super::*;
use crate::lifecycle::Effect;

pub struct Server {
    pub has_task: bool,
    pub ended: Option<TaskStatus>,
    generation: Generation,
    asked: u32,
    open: BTreeSet<String>,
}

impl Server {
    pub fn new(generation: Generation) -> Self {
        Self { has_task: false, ended: None, generation, asked: 0, open: BTreeSet::new() }
    }

    /// `choice` picks among the replies that a call can get.
    pub fn reply(&mut self, choice: u8) -> CallReply {
        match choice % 6 {
            0 => CallReply::Result(result()),
            1 | 2 if self.generation == Generation::V2 => {
                let key = self.new_key();
                CallReply::Questions {
                    questions: vec![(key.clone(), question(&key))],
                    request_state: Some(key),
                    gate: false,
                }
            }
            _ => {
                self.has_task = true;
                CallReply::Task(report(self.generation, TaskStatus::Working))
            }
        }
    }

    pub fn report(&self) -> TaskReport {
        let questions = || self.open.iter().map(|key| (key.clone(), question(key))).collect();
        let status = match (&self.ended, self.open.is_empty(), self.generation) {
            (Some(ended), ..) => ended.clone(),
            (None, true, _) => TaskStatus::Working,
            (None, false, Generation::V1) => TaskStatus::AskingAside,
            (None, false, Generation::V2) => TaskStatus::Asking(questions()),
        };
        report(self.generation, status)
    }

    /// Gives the request that a legacy server sends. A modern one only lists the question.
    pub fn ask(&mut self, task_is_known: bool, is_called: bool) -> Option<Notice> {
        let is_for_task = self.has_task && task_is_known && self.ended.is_none();
        let key = self.new_key();
        if is_for_task {
            self.open.insert(key.clone());
        }
        (self.generation == Generation::V1 && (is_for_task || is_called))
            .then(|| peer_request(&key, if is_for_task { Scope::Task } else { Scope::Request }))
    }

    pub fn finish(&mut self) {
        if self.has_task && self.open.is_empty() {
            self.ended.get_or_insert(match self.generation {
                Generation::V1 => TaskStatus::Ended { failed: false },
                Generation::V2 => TaskStatus::Completed(result()),
            });
        }
    }

    pub fn act_on(&mut self, effect: &Effect) {
        match effect {
            Effect::UpdateTask { answers } => {
                self.open.retain(|key| answers.iter().all(|(it, _)| it != key))
            }
            Effect::Respond { peer, .. } => self.open.retain(|key| peer.id.value() != json!(key)),
            Effect::CancelTask => drop(self.ended.get_or_insert(TaskStatus::Cancelled)),
            _ => {}
        }
    }

    fn new_key(&mut self) -> String {
        self.asked += 1;
        self.asked.to_string()
    }
}
