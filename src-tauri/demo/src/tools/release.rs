//! `prepare-release`: a task that works, asks for approval, and finishes.

use rmcp::ErrorData;
use rmcp::model::{InputResponses, TaskPayload};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Reply, start_task, text_result, to_object, tool_error};
use crate::input::{self, Capability, Elicited};
use crate::schema;
use crate::server::RequestContext;
use crate::tasks::{Job, Phase, Steps, Store, Time};

pub const NAME: &str = "prepare-release";
const APPROVAL: &str = "approval";

pub fn definition() -> Value {
    json!({
        "name": NAME,
        "title": "Prepare a release",
        "description": "Builds a version, asks for your approval and publishes it. Quit Taskwatch at any point: \
            the task is still there when you come back. Nothing is really published.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "version": {
                    "type": "string",
                    "title": "Version",
                    "description": "Three numbers, as in 2.4.0.",
                    "default": "2.4.0",
                },
            },
        },
        "outputSchema": {
            "type": "object",
            "properties": {
                "version": { "type": "string" },
                "approved": { "type": "boolean" },
                "channel": { "type": "string" },
                "regions": { "type": "array", "items": { "type": "string" } },
                "rollout": { "type": "integer", "description": "The percentage of users who get it first." },
            },
            "required": ["version", "approved"],
        },
        "annotations": { "readOnlyHint": false, "destructiveHint": false, "openWorldHint": false },
    })
}

fn form() -> Value {
    json!({
        "type": "object",
        "properties": {
            "channel": {
                "type": "string",
                "title": "Channel",
                "oneOf": [
                    { "const": "stable", "title": "Stable" },
                    { "const": "beta", "title": "Beta" },
                    { "const": "nightly", "title": "Nightly" },
                ],
                "default": "stable",
            },
            "regions": {
                "type": "array",
                "title": "Regions",
                "items": {
                    "anyOf": [
                        { "const": "europe", "title": "Europe" },
                        { "const": "americas", "title": "Americas" },
                        { "const": "asia", "title": "Asia" },
                    ],
                },
                "minItems": 1,
                "default": ["europe", "americas"],
            },
            "rollout": {
                "type": "integer",
                "title": "First rollout step",
                "description": "The percentage of users who get it first.",
                "minimum": 1,
                "maximum": 100,
                "default": 10,
            },
        },
        "required": ["channel"],
    })
}

#[derive(Deserialize)]
pub struct Arguments {
    version: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Release {
    version: String,
    answer: Option<Answer>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Answer {
    given_at: Time,
    decision: Decision,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Decision {
    Approved(Plan),
    Declined,
    Dismissed,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Plan {
    channel: String,
    regions: Vec<String>,
    rollout: u8,
}

pub async fn call(
    Arguments { version }: Arguments,
    store: &Store,
    context: &RequestContext,
) -> Reply {
    Capability::Tasks.require(context)?;
    Capability::Forms.require(context)?;
    if !is_full_version(&version) {
        let advice = format!("{version:?} is not a full version. Give three numbers, as in 2.4.0.");
        return Ok(tool_error(advice).into());
    }
    start_task(Job::Release(Release { version, answer: None }), store, context).await
}

fn is_full_version(version: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    version.split('.').count() == 3 && version.split('.').all(is_number)
}

impl Release {
    pub fn phase(&self, start: Time, now: Time) -> Phase {
        let version = &self.version;
        let Some(Answer { given_at, decision }) = &self.answer else {
            let messages = vec![
                format!("Building {version}"),
                "Running the tests".to_owned(),
                "Signing the packages".to_owned(),
            ];
            return Steps { start, messages }.then(now, |since| self.asking(since));
        };
        match decision {
            Decision::Approved(plan) => {
                let messages = vec![format!("Publishing {version} to {}", plan.channel)];
                Steps { start: *given_at, messages }.then(now, |since| self.published(plan, since))
            }
            Decision::Declined => completed(
                *given_at,
                format!("Declined {version}"),
                format!("You declined, so {version} was not published."),
                json!({ "version": version, "approved": false }),
            ),
            Decision::Dismissed => Phase {
                since: *given_at,
                message: "The request for approval was cancelled".to_owned(),
                payload: TaskPayload::Cancelled,
            },
        }
    }

    pub fn answer(&mut self, responses: &InputResponses, now: Time) -> Result<(), ErrorData> {
        let decision = match input::response(responses, APPROVAL)? {
            None => return Ok(()),
            Some(Elicited::Decline) => Decision::Declined,
            Some(Elicited::Cancel) => Decision::Dismissed,
            Some(Elicited::Accept { content }) => {
                schema::read(&form(), content.unwrap_or_default())
                    .map(Decision::Approved)
                    .map_err(|cause| input::invalid_response(APPROVAL, cause))?
            }
        };
        self.answer = Some(Answer { given_at: now, decision });
        Ok(())
    }

    fn asking(&self, since: Time) -> Phase {
        let question = json!({
            "mode": "form",
            "message": format!("Publish {} to production?", self.version),
            "requestedSchema": form(),
        });
        let input_requests = input::request(APPROVAL, "elicitation/create", question);
        Phase {
            since,
            message: "Waiting for approval".to_owned(),
            payload: TaskPayload::InputRequired { input_requests },
        }
    }

    fn published(&self, plan: &Plan, since: Time) -> Phase {
        let version = &self.version;
        let Plan { channel, regions, rollout } = plan;
        let text = format!(
            "Published {version} to {channel}, starting with {rollout}% of users in {}.\n\
             This is a sample: nothing was really published.",
            regions.join(", "),
        );
        let data = json!({ "version": version, "approved": true, "channel": channel, "regions": regions, "rollout": rollout });
        completed(since, format!("Published {version}"), text, data)
    }
}

fn completed(since: Time, message: String, text: String, data: Value) -> Phase {
    let mut result = text_result(text);
    result.structured_content = Some(data);
    Phase { since, message, payload: TaskPayload::Completed { result: to_object(result) } }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use taskwatch_testkit::seeded;

    use super::*;

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_full_version_is_three_numbers_and_nothing_else(
            numbers in prop::collection::vec("[0-9]{1,25}", 0..6),
            stray in "[^0-9]",
            at: prop::sample::Index,
        ) {
            let mut version = numbers.join(".");
            prop_assert_eq!(is_full_version(&version), numbers.len() == 3);
            version.insert_str(at.index(version.len() + 1), &stray);
            prop_assume!(stray != "." || numbers.len() != 2);
            prop_assert!(!is_full_version(&version), "{}", version);
        }
    }
}
