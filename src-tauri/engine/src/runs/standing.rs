//! The answers that stand ready for a run's questions: roots, and the person's rules.

use super::Services;
use crate::lifecycle::Order;
use crate::model::{Answer, Answerer, Question, Run};
use crate::sessions::standing_roots;

/// They take the same path as the person's own, and are checked in the same place.
pub async fn standing_answers(services: &Services, run: &Run) -> Vec<Order> {
    let mut orders = Vec::new();
    for input in run.open_inputs() {
        let answer = standing_answer(services, run, &input.request.question).await;
        orders.extend(answer.map(|(answer, by)| Order::Answer {
            input: input.id.clone(),
            answer,
            by,
        }));
    }
    orders
}

async fn standing_answer(
    services: &Services,
    run: &Run,
    question: &Question,
) -> Option<(Answer, Answerer)> {
    let Services { sessions, feed, clock, folders, .. } = services;
    if *question == Question::Roots
        && let Some((folders, by)) = standing_roots(&*sessions.of_run(run).ok()?).await
    {
        return Some((Answer::Share { folders, save: false }, by));
    }
    let library = feed.library();
    let mut rules = library.rules.iter().filter(|rule| run.is_covered_by(rule, question));
    let rule = rules.find(|rule| rule.stands(feed.server(&rule.server).as_ref(), clock.wall()))?;
    match &rule.answer {
        Answer::Share { folders: shared, .. } if !folders.sort(shared).await.1.is_empty() => None,
        answer => Some((answer.clone(), Answerer::Rule)),
    }
}
