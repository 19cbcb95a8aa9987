//! Makes an answer last: as a rule, or for an agent's held call as a policy.

use derive_new::new;

use super::Inbox;
use crate::clock::Clock;
use crate::library::{Librarian, Policies};
use crate::lifecycle::Happening;
use crate::model::{
    Answer, Conditions, Error, InputId, InputView, Json, Permission, PolicySuggestion, PolicyTrial,
    Question, Result, Rule, RuleSpan, policy, random_id,
};
use crate::runs::Runs;

#[derive(new)]
pub struct LastingAnswers {
    inbox: Inbox,
    runs: Runs,
    librarian: Librarian,
    policies: Policies,
    clock: Clock,
}

impl LastingAnswers {
    pub async fn answer_and_remember(
        &self,
        id: &InputId,
        answer: Answer,
        span: RuleSpan,
    ) -> Result<()> {
        let input = self.inbox.open_input(id).await?;
        if !input.question.can_have_rule() {
            return Err(Error::invalid(
                "A rule never answers a request to visit an address or for a model's reply.",
            ));
        }
        if matches!(answer, Answer::Edit { .. }) {
            return Err(Error::invalid("A rule never changes a call's arguments."));
        }
        let Some(run) = &input.run else {
            return Err(Error::invalid("A rule never answers a question that no single run owns."));
        };
        let run = self.runs.get(run).await?;
        let Some(call) = &run.call else {
            return Err(Error::invalid("A rule is for a tool, and this task's tool is not known."));
        };
        self.inbox.answer(id, answer.clone()).await?;

        let now = self.clock.wall();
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
        let saved = self.librarian.edit(|library| {
            library.rules.retain(|old| !run.is_covered_by(old, &rule.question));
            library.rules.push(rule);
        });
        saved.await.map_err(|error| Error {
            message: format!("The answer was saved, but the rule was not. {error}"),
            ..error
        })?;
        // The same question may be waiting in other runs.
        self.runs.tell_all(&run.target.server, &Happening::Tick);
        Ok(())
    }

    pub async fn suggest_policy(&self, id: &InputId, arguments: &str) -> Result<PolicySuggestion> {
        let input = self.inbox.open_input(id).await?;
        let arguments = Json::parse_object(arguments, "the arguments")?.value();
        let folder = input.origin.as_ref().map_or("", |origin| &origin.folder);
        Ok(policy::suggest(tool_name(&input)?, &arguments, folder.as_ref()))
    }

    pub async fn try_policy(&self, id: &InputId, conditions: Conditions) -> Result<PolicyTrial> {
        let input = self.inbox.open_input(id).await?;
        let tool = input.held_call.as_ref().and_then(|held| held.tool.as_ref());
        self.policies.try_allowing(&input.server_id, (tool_name(&input)?, tool), conditions).await
    }

    /// The answer comes first, or the policy would send the call without the person's edit.
    pub async fn approve_and_allow(
        &self,
        id: &InputId,
        answer: Answer,
        conditions: Conditions,
    ) -> Result<()> {
        let input = self.inbox.open_input(id).await?;
        tool_name(&input)?;
        policy::check(&conditions)?;
        self.inbox.answer(id, answer).await?;
        let added = self.policies.add(&input.server_id, Permission::Allow, conditions).await;
        added.map(drop).map_err(|error| Error {
            message: format!("The answer was saved, but the policy was not. {error}"),
            ..error
        })
    }
}

fn tool_name(input: &InputView) -> Result<&str> {
    match &input.question {
        Question::Call { tool, .. } => Ok(tool),
        _ => Err(Error::invalid("A policy is for an agent's call, and this input is none.")),
    }
}
