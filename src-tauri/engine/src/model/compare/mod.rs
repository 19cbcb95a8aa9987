//! Compares two runs: text by line, and JSON by key.

mod findings;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};

use super::limits::LARGEST_COMPARED;
use super::{ComparedRun, Comparison, Differences, Json, Run};
use findings::Findings;

/// A run with its result.
pub(crate) type Side<'a> = (&'a Run, Option<&'a Json>);

pub(crate) fn compare_runs(before: Side<'_>, after: Side<'_>) -> Comparison {
    let runs = [before.0, after.0];
    let mut arguments = Findings::new();
    arguments.of_text("tool", runs.map(|run| run.call.as_ref().map(|call| call.tool.as_str())));
    let given = runs.map(|run| run.call.as_ref().map_or("{}", |call| call.arguments.as_str()));
    arguments.of_json("", given.map(Some));

    let mut result = Findings::new();
    result.of_text("state", runs.map(|run| Some(state(run))));
    result.of_text("error", runs.map(|run| Some(run.outcome()?.error.as_ref()?.message.as_str())));
    let [before_run, after_run] =
        runs.map(|run| ComparedRun { run: run.summary(), worked: run.working_time() });
    Comparison {
        before: before_run,
        after: after_run,
        arguments: arguments.finish(),
        result: compare_results(result, [before.1, after.1]),
    }
}

fn state(run: &Run) -> &'static str {
    match run.outcome() {
        Some(outcome) if outcome.tool_error => "tool error",
        _ => run.state().name(),
    }
}

fn compare_results(mut findings: Findings, results: [Option<&Json>; 2]) -> Differences {
    if results[0] == results[1] {
        return findings.finish();
    }
    if results.iter().flatten().any(|it| it.as_str().len() > LARGEST_COMPARED) {
        let limit = LARGEST_COMPARED >> 20;
        let why = format!("The results are not compared: one is over the limit of {limit} MiB.");
        return Differences { shortfall: Some(why), ..findings.finish() };
    }
    let results = results.map(|result| result.map(Json::value).unwrap_or_default());
    let [before, after] = results.each_ref().map(blocks);
    let count = before.len().max(after.len());
    for index in 0..count {
        let name = if count == 1 { String::new() } else { format!("content[{index}]") };
        compare_blocks(&mut findings, &name, [before.get(index), after.get(index)]);
    }
    if !results.iter().all(repeats_text) {
        let structured = results.each_ref().map(|it| it.get("structuredContent"));
        compare_values(&mut findings, "structuredContent", structured);
    }
    findings.finish()
}

fn blocks(result: &Value) -> &[Value] {
    result["content"].as_array().map_or(&[], Vec::as_slice)
}

fn compare_blocks(findings: &mut Findings, name: &str, blocks: [Option<&Value>; 2]) {
    if !blocks.iter().flatten().all(|block| block["type"] == "text" && block["text"].is_string()) {
        return compare_values(findings, if name.is_empty() { "content" } else { name }, blocks);
    }
    let texts = blocks.map(|block| block?["text"].as_str());
    if texts.iter().all(|text| text.is_some_and(is_document)) {
        findings.of_json(name, texts);
    } else {
        findings.of_text(if name.is_empty() { "text" } else { name }, texts);
    }
}

fn compare_values(findings: &mut Findings, name: &str, values: [Option<&Value>; 2]) {
    let written = values.map(|value| value.map(Value::to_string));
    findings.of_json(name, written.each_ref().map(Option::as_deref));
}

fn is_document(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
        && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// Servers are told to repeat their structured content as text, and some wrap it as `result`.
fn repeats_text(result: &Value) -> bool {
    let Some(structured) = result.get("structuredContent") else { return true };
    blocks(result).iter().filter_map(|block| block["text"].as_str()).any(|text| {
        let parsed = serde_json::from_str::<Value>(text).ok();
        *structured == json!({ "result": text })
            || parsed.is_some_and(|it| *structured == it || *structured == json!({ "result": it }))
    })
}
