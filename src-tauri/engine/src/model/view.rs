//! What front ends are shown of a run.

use super::{
    Input, InputView, Json, Question, QuitEffect, Run, RunDetail, RunSummary, Stage, TaskHome,
};

impl Run {
    pub fn summary(&self) -> RunSummary {
        let call = self.call.as_ref();
        RunSummary {
            id: self.id.clone(),
            revision: self.revision,
            server_id: self.target.server.clone(),
            server: self.target.server_name.clone(),
            tool: call.map(|call| call.tool.clone()),
            arguments_preview: self.arguments_preview.clone(),
            origin: self.origin.clone(),
            state: self.state(),
            created_at: self.created_at,
            task_id: self.task.as_ref().map(|task| task.id.clone()),
            status_message: self.status_message.clone(),
            progress: self.progress.clone(),
            hold: self.hold.clone(),
            cancel_requested: self.cancel.is_some(),
            on_quit: self.on_quit(),
            can_be_kept: self.can_outlive_host(),
            outcome: self.outcome().cloned(),
            needs_person: self.needs_person(),
            waited: self.waits.total,
            went_wrong: self.went_wrong(),
            may_have_taken_effect: self.may_have_taken_effect(),
            never_sent: self.outcome().is_some() && self.was_sent == Some(false),
            refused_question: self.refused_question.clone(),
            activity: self.activity(),
            actions: self.actions(),
        }
    }

    pub fn detail(&self) -> RunDetail {
        RunDetail {
            summary: self.summary(),
            call: self.call.clone(),
            original_arguments: self.original_arguments(),
            options: self.options.clone(),
            task: self.task.clone(),
            deadline_at: self.deadline_at,
            last_heard_at: self.last_heard_at,
            warnings: self.warnings.clone(),
            unsaved: None,
            protocol_advice: self.protocol_advice(),
        }
    }

    pub fn original_arguments(&self) -> Option<Json> {
        self.origin.as_ref().filter(|origin| origin.was_edited)?;
        self.inputs.iter().find_map(|input| match &input.request.question {
            Question::Call { arguments, .. } => Some(arguments.clone()),
            _ => None,
        })
    }

    pub fn input_view(&self, input: &Input) -> InputView {
        InputView {
            id: input.id.clone(),
            run: Some(self.id.clone()),
            candidates: Vec::new(),
            reading: None,
            server_id: self.target.server.clone(),
            server: self.target.server_name.clone(),
            asked_at: input.asked_at,
            scope: input.route.delivery().map(|_| input.scope),
            delivery: input.route.delivery(),
            headline: input.request.question.short_headline(),
            fields: input.request.question.fields(),
            can_be_remembered: self.call.is_some() && input.request.question.can_have_rule(),
            question: input.request.question.clone(),
            origin: self.origin.clone(),
            tool_hints: self.tool_hints,
            held_call: self.held_call.clone(),
            request: input.request.params.clone(),
            context: self.options.context.clone(),
        }
    }

    pub fn on_quit(&self) -> Option<QuitEffect> {
        let in_process = self.task.as_ref().is_some_and(|task| task.home == TaskHome::Process);
        Some(match self.stage {
            Stage::Settled(_) => return None,
            Stage::Unsent if self.round.is_none() => QuitEffect::NotSent,
            Stage::Sending => QuitEffect::Interrupted,
            Stage::Following if in_process => QuitEffect::ProbablyLost,
            Stage::Unsent | Stage::Following => QuitEffect::Resumes,
        })
    }
}
