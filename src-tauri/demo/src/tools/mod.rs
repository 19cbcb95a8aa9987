//! The tools. Each file holds one: its definition, its arguments and what it does.

mod backfill;
mod dashboard;
mod licences;
mod migration;
mod notes;
mod release;

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CreateTaskResult,
    InputRequiredResult, JsonObject, Tool,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::input::{self, Capability};
use crate::schema;
use crate::server::RequestContext;
use crate::tasks::{Job, SavedTask, Store, Time};
pub use migration::Migration;
pub use release::Release;

type Reply = Result<CallToolResponse, ErrorData>;

pub fn definitions() -> Vec<Tool> {
    let definitions = json!([
        release::definition(),
        licences::definition(),
        backfill::definition(),
        notes::definition(),
        dashboard::definition(),
        migration::definition(),
    ]);
    serde_json::from_value(definitions).expect("the tools' definitions are well formed")
}

pub async fn call(
    request: CallToolRequestParams,
    store: &Store,
    context: &RequestContext,
) -> Reply {
    let CallToolRequestParams { name, arguments, input_responses, .. } = request;
    let responses = input_responses.unwrap_or_default();
    let arguments = arguments.unwrap_or_default();
    match &*name {
        release::NAME => {
            with_arguments(release::definition(), arguments, |release| {
                release::call(release, store, context)
            })
            .await
        }
        licences::NAME => {
            with_arguments(licences::definition(), arguments, |scan| {
                licences::call(scan, &responses, context)
            })
            .await
        }
        backfill::NAME => {
            with_arguments(backfill::definition(), arguments, |backfill| {
                backfill::call(backfill, context)
            })
            .await
        }
        notes::NAME => {
            with_arguments(notes::definition(), arguments, |notes| async {
                notes::call(notes, &responses, context)
            })
            .await
        }
        dashboard::NAME => {
            with_arguments(dashboard::definition(), arguments, |visit| async {
                dashboard::call(visit, &responses, context)
            })
            .await
        }
        migration::NAME => {
            with_arguments(migration::definition(), arguments, |migration| {
                start_task(Job::Migration(migration), store, context)
            })
            .await
        }
        _ => Err(ErrorData::invalid_params(format!("There is no tool named {name:?}."), None)),
    }
}

/// Runs a tool with its arguments read. Bad ones are a tool error, as the specification asks.
async fn with_arguments<A: DeserializeOwned, F: Future<Output = Reply>>(
    definition: Value,
    arguments: JsonObject,
    tool: impl FnOnce(A) -> F,
) -> Reply {
    match schema::read(&definition["inputSchema"], arguments) {
        Ok(arguments) => tool(arguments).await,
        Err(cause) => Ok(tool_error(format!("Invalid arguments: {cause}")).into()),
    }
}

/// Turns the call into a task, which is on disk before the client hears of it.
async fn start_task(job: Job, store: &Store, context: &RequestContext) -> Reply {
    Capability::Tasks.require(context)?;
    let now = Time::now();
    let task = SavedTask::new(job, now);
    let created = CreateTaskResult::new(task.describe(now).task);
    store.add(task).await?;
    Ok(created.into())
}

/// Has the client repeat the call with the answer under `key`.
fn ask(key: &str, method: &str, params: Value) -> CallToolResponse {
    InputRequiredResult::from_input_requests(input::request(key, method, params)).into()
}

fn text_result(text: impl Into<String>) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(text)])
}

fn tool_error(text: impl Into<String>) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(text)])
}

/// A result or an error, as a task carries it.
fn to_object(value: impl Serialize) -> JsonObject {
    serde_json::from_value(json!(value)).expect("results and errors are JSON objects")
}
