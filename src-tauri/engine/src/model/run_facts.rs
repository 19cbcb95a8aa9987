//! What a run's summary says of it, so that no front end works that out.

use super::{HoldReason, Run, RunAction, gist};

const LONGEST_ACTIVITY: usize = 300;

impl Run {
    pub(super) fn actions(&self) -> Vec<RunAction> {
        let is_live = self.outcome().is_none();
        let hold = self.hold.as_ref().map(|hold| hold.reason);
        let actions = [
            (RunAction::Cancel, is_live && self.cancel.is_none()),
            (RunAction::StopWaiting, is_live && (hold.is_some() || self.cancel.is_some())),
            (RunAction::HandOff, is_live && self.task_reference().is_ok()),
            (RunAction::AcceptNewAddress, is_live && hold == Some(HoldReason::AddressChanged)),
            (RunAction::FollowAgain, self.can_follow_again()),
            (RunAction::RunAgain, !is_live && self.call.is_some()),
            (RunAction::SaveCall, self.call.is_some()),
            (RunAction::Delete, !is_live),
        ];
        actions
            .into_iter()
            .filter_map(|(action, is_possible)| is_possible.then_some(action))
            .collect()
    }

    /// FastMCP and Python's SDK each have their own words for a question that cannot be sent.
    pub(super) fn protocol_advice(&self) -> Option<String> {
        let outcome = self.outcome().filter(|_| self.went_wrong())?;
        let said = outcome.error.as_ref().map(|it| &it.message).or(outcome.preview.as_ref())?;
        let said = said.to_lowercase();
        let is_cause = said.contains("elicit")
            && (said.contains("2026-07-28") || said.contains("back-channel"));
        let advice = "The tool asks its question in a way that MCP 2026-07-28 no longer has. Set \
                      the server's Protocol to Legacy (--protocol legacy), and run it again.";
        is_cause.then(|| advice.to_owned())
    }

    pub(super) fn activity(&self) -> Option<String> {
        let line = |text: &str| gist(text, LONGEST_ACTIVITY);
        if let Some(outcome) = self.outcome() {
            let error = outcome.error.as_ref().map(|error| &error.message);
            return error.or(outcome.preview.as_ref()).map(|text| line(text));
        }
        if let Some(input) = self.open_inputs().next() {
            return Some(line(input.request.question.headline()));
        }
        match (&self.cancel, &self.hold) {
            (Some(_), Some(hold)) => Some(line(&format!("Cancel requested. {}", hold.message))),
            (Some(_), None) => Some("Cancel requested".to_owned()),
            (None, Some(hold)) => Some(line(&hold.message)),
            (None, None) => {
                let progress = self.progress.as_ref();
                let said =
                    progress.and_then(|it| it.message.as_ref()).or(self.status_message.as_ref());
                said.map(|text| line(text)).or_else(|| progress.map(|it| line(&it.count())))
            }
        }
    }
}
