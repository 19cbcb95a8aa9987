//! The command `stats`.

use serde_json::{Value, json};
use taskwatch_api::{Millis, Timestamp, ToolStats, command};
use taskwatch_socket::Client;

use super::CliResult;
use super::terminal::output::Output;
use super::terminal::text::{span, table};
use super::words::ATTACHED_TASK;

pub async fn print(
    client: &Client,
    output: Output,
    since: Option<Timestamp>,
    name: Option<String>,
) -> CliResult {
    let server = match name {
        Some(name) => Some(client.execute(command::FindServer { name }).await?.id),
        None => None,
    };
    let tools = client.execute(command::ListToolStats { since, server }).await?;
    let head = ["SERVER", "TOOL", "RUNS", "PROBLEMS", "MEDIAN", "95% WITHIN", "RESULT"];
    output.list(tools.iter().map(document).collect(), "There are no such runs.", || {
        table(head, tools.iter().map(row))
    })
}

fn document(tool: &ToolStats) -> Value {
    json!({
        "server": tool.server,
        "tool": tool.tool,
        "runs": tool.runs,
        "problems": tool.problems,
        "medianMs": tool.median,
        "p95Ms": tool.p95,
        "resultBytes": tool.result_bytes,
    })
}

fn row(tool: &ToolStats) -> [String; 7] {
    let or_dash = |figure: Option<String>| figure.unwrap_or_else(|| "-".to_owned());
    let size = |bytes: u32| indicatif::DecimalBytes(bytes.into()).to_string();
    [
        tool.server.clone(),
        tool.tool.as_deref().unwrap_or(ATTACHED_TASK).to_owned(),
        tool.runs.to_string(),
        tool.problems.to_string(),
        or_dash(tool.median.map(fine_span)),
        or_dash(tool.p95.map(fine_span)),
        or_dash(tool.result_bytes.map(size)),
    ]
}

fn fine_span(time: Millis) -> String {
    match time.0 {
        millis @ ..1000 => format!("{millis}ms"),
        millis @ ..60_000 => format!("{}.{}s", millis / 1000, millis / 100 % 10),
        _ => span(time),
    }
}
