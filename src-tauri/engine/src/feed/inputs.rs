//! The open inputs, counted by server.

use std::collections::HashMap;

use crate::model::limits::MOST_OPEN_PER_SERVER;
use crate::model::{InputId, InputView, ServerId};

#[derive(Default)]
pub struct OpenInputs {
    by_id: HashMap<InputId, InputView>,
    counts: HashMap<ServerId, usize>,
}

impl OpenInputs {
    pub fn get(&self, id: &InputId) -> Option<&InputView> {
        self.by_id.get(id)
    }

    pub fn contains(&self, id: &InputId) -> bool {
        self.by_id.contains_key(id)
    }

    pub fn has_room(&self, server: &ServerId, more: usize) -> bool {
        self.counts.get(server).unwrap_or(&0) + more <= MOST_OPEN_PER_SERVER
    }

    pub fn oldest_first(&self, chosen: impl Fn(&InputView) -> bool) -> Vec<InputView> {
        let mut inputs: Vec<_> = self.by_id.values().filter(|it| chosen(it)).cloned().collect();
        inputs.sort_by(|a, b| (a.asked_at, &a.id).cmp(&(b.asked_at, &b.id)));
        inputs
    }

    pub fn insert(&mut self, input: InputView) {
        self.remove(&input.id);
        *self.counts.entry(input.server_id.clone()).or_default() += 1;
        self.by_id.insert(input.id.clone(), input);
    }

    pub fn remove(&mut self, id: &InputId) -> Option<InputView> {
        let input = self.by_id.remove(id)?;
        self.counts.entry(input.server_id.clone()).and_modify(|count| *count -= 1);
        Some(input)
    }
}
