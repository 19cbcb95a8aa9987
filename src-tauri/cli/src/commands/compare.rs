//! `diff`: how two runs differ.

use serde_json::{Value, json};
use taskwatch_api::{
    ComparedRun, Comparison, DiffKind, Difference, Differences, Error, Millis, command,
};
use taskwatch_socket::Client;

use super::terminal::output::Output;
use super::terminal::text::{ago, diff, labelled, short};
use super::{CliResult, words};

pub async fn print(
    client: &Client,
    output: Output,
    prefix: String,
    other: Option<String>,
) -> CliResult {
    let run = client.execute(command::FindRun { prefix }).await?;
    let other = match other {
        Some(prefix) => Some(client.execute(command::FindRun { prefix }).await?),
        None => None,
    };
    let comparison =
        client.execute(command::CompareRuns { run, other }).await?.ok_or_else(|| {
            Error::conflict("Its tool has no earlier run. Name another: taskwatch diff RUN OTHER")
        })?;
    let Comparison { before, after, arguments, result } = &*comparison;
    let side =
        |it: &ComparedRun| json!({ "id": it.run.id, "state": it.run.state, "workedMs": it.worked });
    let document = json!({
        "before": side(before),
        "after": side(after),
        "same": arguments.is_same() && result.is_same(),
        "arguments": places(arguments),
        "result": places(result),
        "shortfall": arguments.shortfall.as_ref().or(result.shortfall.as_ref()),
    });
    output.print(&document, || {
        let runs = format!("- {}\n+ {}", heading(before), heading(after));
        [runs, section("Arguments", arguments), section("Result", result)].join("\n\n")
    })
}

fn places(differences: &Differences) -> Value {
    let place = |Difference { place, lines }: &Difference| {
        let of_kind = |kind: DiffKind| {
            Value::from_iter(lines.iter().filter(|it| it.kind == kind).map(|it| it.text.as_str()))
        };
        json!({ "place": place, "removed": of_kind(DiffKind::Removed), "added": of_kind(DiffKind::Added) })
    };
    differences.places.iter().map(place).collect()
}

fn heading(ComparedRun { run, worked }: &ComparedRun) -> String {
    let worked = worked.map(|Millis(millis)| format!(", worked {millis} ms")).unwrap_or_default();
    let (id, tool, started) = (short(&run.id), words::tool(run), ago(run.created_at));
    format!("{id}  {tool}, {started}: {}{worked}", words::state(run))
}

fn section(title: &str, differences: &Differences) -> String {
    if differences.is_same() {
        return format!("{title}: the same");
    }
    let place = |it: &Difference| format!("{}\n{}", it.place, labelled("", 2, &diff(&it.lines)));
    let parts = differences.places.iter().map(place).chain(differences.shortfall.clone());
    format!("{title}\n{}", labelled("", 2, &parts.collect::<Vec<_>>().join("\n")))
}
