//! The one way to call a tool.

use std::sync::Arc;

use serde_json::{Value, json};

use super::caller::{Caller, progress_token};
use super::link::HEADER_MISMATCH;
use super::meta::Meta;
use super::requests::{Request, Requests};
use super::routes::Purpose;
use super::tool_list::ToolList;
use super::{call_reply, questions};
use crate::model::{
    Call, CallReply, Declared, Error, Fault, FaultKind, Json, TaskPreference, Tool,
    check_arguments, did_you_mean, require_none,
};

/// A call that has been checked against its tool.
#[derive(Clone)]
pub struct CallPlan {
    pub declared: Declared,
    params: Value,
    headers: Vec<(String, String)>,
    offers_tasks: bool,
}

/// Who judges whether a call names a tool and fits it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Checks {
    Ours,
    /// The server judges, so that an agent gets the server's own error.
    Servers,
}

/// What a repeated call carries.
#[derive(Default)]
pub struct CallRound {
    pub answers: Vec<(String, Json)>,
    pub request_state: Option<String>,
}

impl CallRound {
    pub(super) fn add_to(&self, params: &mut Value) {
        if !self.answers.is_empty() {
            params["inputResponses"] = questions::responses(&self.answers);
        }
        if let Some(state) = &self.request_state {
            params["requestState"] = state.as_str().into();
        }
    }
}

pub struct Calls {
    requests: Arc<Requests>,
    tools: Arc<ToolList>,
}

impl Calls {
    pub fn new(requests: Arc<Requests>, tools: Arc<ToolList>) -> Self {
        Self { requests, tools }
    }

    /// Checks a call without sending it.
    pub async fn plan(
        &self,
        caller: &Caller,
        call: &Call,
        checks: Checks,
    ) -> Result<CallPlan, Fault> {
        self.requests.core().report_keeper(&caller.run);
        let tools = match self.tools.for_call(caller).await {
            Ok(tools) => tools,
            Err(fault) if will_not_list(&fault) => {
                return self.plan_for(None, call, checks).map_err(Fault::rejected);
            }
            Err(fault) => return Err(fault),
        };
        if let Ok(plan) = self.plan_among(&tools, call, checks) {
            return Ok(plan);
        }
        // Not every server says when its tools change.
        self.tools.outdate();
        match self.plan_among(&self.tools.for_call(caller).await?, call, checks) {
            Err(_) if checks == Checks::Servers => self.plan_for(None, call, checks),
            plan => plan,
        }
        .map_err(Fault::rejected)
    }

    /// The tool as a call would now find it. `None` if the server does not list it.
    pub async fn find_tool(&self, caller: &Caller, name: &str) -> Result<Option<Tool>, Fault> {
        let find = async || match self.tools.for_call(caller).await {
            Ok(tools) => Ok(tools.iter().find(|tool| tool.name == name).cloned()),
            Err(fault) if will_not_list(&fault) => Ok(None),
            Err(fault) => Err(fault),
        };
        if let Some(tool) = find().await? {
            return Ok(Some(tool));
        }
        self.tools.outdate();
        find().await
    }

    fn plan_among(&self, tools: &[Tool], call: &Call, checks: Checks) -> Result<CallPlan, Error> {
        let Some(tool) = tools.iter().find(|tool| tool.name == call.tool) else {
            let hint = did_you_mean(&call.tool, tools.iter().map(|tool| tool.name.as_str()));
            return Err(Error::invalid(format!("The server has no tool \"{}\".{hint}", call.tool)));
        };
        self.plan_for(Some(tool), call, checks)
    }

    fn plan_for(
        &self,
        tool: Option<&Tool>,
        call: &Call,
        checks: Checks,
    ) -> Result<CallPlan, Error> {
        let arguments = call.arguments.value();
        let mut headers = Vec::new();
        if let Some(tool) = tool {
            if checks == Checks::Ours {
                let problems = check_arguments(&tool.input_schema, &arguments);
                require_none(&problems, "The arguments do not fit the tool")?;
            }
            headers = self
                .tools
                .mirrors(tool)
                .map(|mirrors| mirrors.headers(&arguments))
                .unwrap_or_default();
        }
        let mut params = json!({ "name": call.tool, "arguments": arguments });
        if let Some(meta) = &call.meta {
            params["_meta"] = meta.value();
        }
        if self.requests.core().facts.is_modern() {
            params["_meta"]["io.modelcontextprotocol/logLevel"] = "debug".into();
        } else if self.wants_legacy_task(tool, call.task)? {
            params["task"] = call.task_ttl.map_or_else(|| json!({}), |ttl| json!({ "ttl": ttl }));
        }
        Ok(CallPlan {
            declared: tool.map(Declared::of).unwrap_or_default(),
            params,
            headers,
            offers_tasks: call.task != TaskPreference::Forbid,
        })
    }

    fn wants_legacy_task(
        &self,
        tool: Option<&Tool>,
        preference: TaskPreference,
    ) -> Result<bool, Error> {
        let declaration = tool.map(|tool| tool.declaration.value()).unwrap_or_default();
        let capabilities = self.requests.core().facts.capabilities();
        let server_can = capabilities.pointer("/tasks/requests/tools/call").is_some();
        let support = declaration["execution"]["taskSupport"].as_str().filter(|_| server_can);
        match (support, preference) {
            (Some("required"), TaskPreference::Forbid) => {
                Err(Error::invalid("This tool runs only as a task, and the run forbids one."))
            }
            (Some("required"), _)
            | (Some("optional"), TaskPreference::Prefer | TaskPreference::Require) => Ok(true),
            (_, TaskPreference::Require) => {
                Err(Error::invalid("The run requires a task, and this tool cannot run as one."))
            }
            _ => Ok(false),
        }
    }

    /// Sends the call, once. It has no limit of its own: drop it to cancel it. `None` for a reply
    /// through a keeper, which the run has had as a notice, in its place among the server's lines.
    pub async fn send(
        &self,
        caller: &Caller,
        plan: CallPlan,
        round: CallRound,
    ) -> Result<Option<CallReply>, Fault> {
        let is_kept = self.requests.core().connection.link().is_process();
        let CallPlan { mut params, headers, offers_tasks, .. } = plan;
        params["_meta"]["progressToken"] = progress_token(&caller.run).into();
        round.add_to(&mut params);
        let request = Request {
            purpose: Purpose::Call,
            headers,
            offers_tasks,
            ..Request::new("tools/call", params, Some(caller))
        };
        let mut pending = self.requests.begin(request).await?;
        let replied = pending.reply().await;
        if replied.as_ref().is_err_and(|fault| fault.error.rpc_code == Some(HEADER_MISMATCH)) {
            self.tools.outdate();
        }
        match replied {
            Ok(_) | Err(Fault { kind: FaultKind::Rejected, .. }) if is_kept => Ok(None),
            Ok((result, context)) => call_reply::read(&context, Ok(&result)).map(Some),
            Err(fault) => call_reply::read(&pending.context(Meta::default()), Err(fault)).map(Some),
        }
    }
}

/// A server that will not list its tools may still run them.
fn will_not_list(fault: &Fault) -> bool {
    fault.kind == FaultKind::Rejected && fault.error.rpc_code.is_some()
}
