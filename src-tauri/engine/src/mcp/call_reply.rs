//! Reads how a server answered a call.

use serde_json::Value;

use super::context::RequestContext;
use super::{questions, task_report};
use crate::model::{CallReply, Error, Fault, Json, text_at};

const URL_ELICITATION_REQUIRED: i32 = -32042;

pub fn read(context: &RequestContext, reply: Result<&Value, Fault>) -> Result<CallReply, Fault> {
    match reply {
        Ok(result) => read_result(context, result).map_err(Fault::rejected),
        Err(fault) if fault.error.rpc_code == Some(URL_ELICITATION_REQUIRED) => {
            let data = serde_json::from_str(fault.error.detail.as_deref().unwrap_or_default());
            match questions::read_required_visits(context, &data.unwrap_or_default()) {
                Ok(questions) if questions.is_empty() => Err(fault),
                Ok(questions) => {
                    Ok(CallReply::Questions { questions, request_state: None, gate: true })
                }
                Err(error) => Err(Fault::rejected(error)),
            }
        }
        Err(fault) => Err(fault),
    }
}

fn read_result(context: &RequestContext, result: &Value) -> Result<CallReply, Error> {
    context.session.require_known_result_type(result)?;
    if let Some(report) = task_report::created(context, result) {
        return report.map(CallReply::Task);
    }
    if !result.is_object() {
        return Err(Error::protocol("The server's reply to the call has no result in it."));
    }
    if result["resultType"] != "input_required" {
        return Ok(CallReply::Result(Json::of(result)));
    }
    let questions = questions::read_all(context, &result["inputRequests"])?;
    Ok(CallReply::Questions {
        questions,
        request_state: text_at(result, "requestState"),
        gate: false,
    })
}
