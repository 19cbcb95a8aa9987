//! The answers that stand ready for a run's questions: roots, and the person's rules.

use super::Services;
use crate::lifecycle::Order;
use crate::model::{Answer, Answerer, Input, Question, Run};
use crate::sessions::standing_roots;

/// These answers take the same path as the person's own, and are checked in the same place.
pub async fn standing_answers(services: &Services, run: &Run) -> Vec<Order> {
    let mut orders = Vec::new();
    for input in run.open_inputs() {
        orders.extend(standing_answer(services, run, input).await);
    }
    orders
}

async fn standing_answer(services: &Services, run: &Run, input: &Input) -> Option<Order> {
    let Services { sessions, feed, clock, folders, .. } = services;
    let order = |answer, by, rule| Order::Answer { input: input.id.clone(), answer, by, rule };
    let question = &input.request.question;
    if *question == Question::Roots
        && let Some((folders, by)) = standing_roots(&*sessions.of_run(run).ok()?).await
    {
        return Some(order(Answer::Share { folders, save: false }, by, None));
    }
    let library = feed.library();
    let mut rules = library.rules.iter().filter(|rule| run.is_covered_by(rule, question));
    let rule = rules.find(|rule| rule.stands(feed.server(&rule.server).as_ref(), clock.wall()))?;
    let has_tool_changed = run.held_call.as_ref().is_some_and(|it| !it.tool_changes.is_empty());
    match &rule.answer {
        Answer::Share { folders: shared, .. } if !folders.sort(shared).await.1.is_empty() => None,
        Answer::Accept { .. } if has_tool_changed => None,
        answer => Some(order(answer.clone(), Answerer::Rule, Some(rule.id.clone()))),
    }
}
