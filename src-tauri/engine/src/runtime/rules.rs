//! The answers that stand ready: the person's rules, and roots.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Hub, clock};
use crate::lifecycle::Happening;
use crate::model::{
    Answer, Answerer, Error, Input, InputId, Question, Result, Rule, RuleId, RuleSpan, Run,
    ServerId, SessionId, random_id,
};

impl Hub {
    pub async fn answer_and_remember(
        self: &Arc<Self>,
        id: &InputId,
        answer: Answer,
        span: RuleSpan,
    ) -> Result<()> {
        let input = self.input(id).await?;
        if !input.question.can_have_rule() {
            return Err(Error::invalid(
                "A rule never answers a request to visit an address or for a model's reply.",
            ));
        }
        let Some(run) = &input.run else {
            return Err(Error::invalid("A rule never answers a question that no single run owns."));
        };
        let run = self.run(run).await?;
        let Some(call) = &run.call else {
            return Err(Error::invalid("A rule is for a tool, and this task's tool is not known."));
        };
        self.answer(id, answer.clone()).await?;

        let now = clock::wall();
        let rule = Rule {
            id: random_id(),
            server: run.target.server.clone(),
            endpoint: run.target.endpoint.clone(),
            tool: call.tool.clone(),
            question: input.question,
            answer,
            created_at: now,
            expires_at: span.length().map(|length| now + length),
        };
        let saved = self.edit_library(|library| {
            library.rules.retain(|old| !run.is_covered_by(old, &rule.question));
            library.rules.push(rule);
        });
        saved.await.map_err(|error| Error {
            message: format!("The answer was saved, but the rule was not. {error}"),
            ..error
        })?;
        // The same question may be waiting in other runs.
        self.tell_all(&run.target.server, &Happening::Tick);
        Ok(())
    }

    pub async fn remove_rule(&self, id: &RuleId) -> Result<()> {
        self.edit_library(|library| library.rules.retain(|rule| rule.id != *id)).await
    }

    /// A lapsed rule answers nothing, so a failure here only leaves it listed until the next time.
    pub(super) async fn drop_lapsed_rules(&self) {
        if !self.feed.library().rules.iter().all(|rule| self.stands(rule)) {
            self.edit_library(|library| library.rules.retain(|rule| self.stands(rule))).await.ok();
        }
    }

    fn stands(&self, rule: &Rule) -> bool {
        rule.expires_at.is_none_or(|at| at > clock::wall())
            && self.slot(&rule.server).is_ok_and(|slot| slot.target().endpoint == rule.endpoint)
    }

    pub(super) fn standing_answer(&self, run: &Run, input: &Input) -> Option<(Answer, Answerer)> {
        let question = &input.request.question;
        if *question == Question::Roots
            && let Some((folders, by)) =
                self.standing_roots(&run.target.server, &run.target.session)
        {
            return Some((Answer::Share { folders, save: false }, by));
        }
        let library = self.feed.library();
        let rule = library
            .rules
            .iter()
            .find(|rule| run.is_covered_by(rule, question) && self.stands(rule))?;
        match &rule.answer {
            Answer::Share { folders, .. } if !folders.iter().all(|it| it.is_dir()) => None,
            answer => Some((answer.clone(), Answerer::Rule)),
        }
    }

    /// The server's saved roots, or else those of the session's agent.
    pub(super) fn standing_roots(
        &self,
        server: &ServerId,
        session: &SessionId,
    ) -> Option<(Vec<PathBuf>, Answerer)> {
        let has_saved = self.feed.server(server).is_some_and(|it| !it.settings.roots.is_empty());
        let (folders, by) = match self.agent_slot(session).ok().and_then(|slot| slot.agent()) {
            Some(agent) if !has_saved => (agent.roots, Answerer::AgentRoots),
            _ => (self.saved_roots(server), Answerer::SavedRoots),
        };
        (!folders.is_empty()).then_some((folders, by))
    }
}
