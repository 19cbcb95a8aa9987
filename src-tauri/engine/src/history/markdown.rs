//! A run as a person would paste it into a bug report. It is made from the masked export, so that
//! nothing is cut before it is masked. All that a server or an agent wrote stands in code.

use serde_json::Value;

use crate::model::{Millis, Run, Timestamp, one_line, result_text};

/// These limits keep the whole short enough for a comment on GitHub.
const LONGEST_SECTION: usize = 10_000;
const MOST_LINES: usize = 40;
const LONGEST_LINE: usize = 250;

/// Each entry of the document's timeline and log has its `text`.
pub fn write(run: &Run, document: &Value) -> String {
    let name = |field: &Value| field.as_str().map(code);
    let tool = name(&document["tool"]).unwrap_or_else(|| "A task".to_owned());
    let verb = run.outcome().map_or("is still running", |outcome| outcome.verb());
    let server = name(&document["server"]).unwrap_or_default();

    let took = run.outcome().map(|outcome| outcome.at.since(run.created_at).to_string());
    let agent = name(&document["agent"]["client"]).zip(name(&document["agent"]["folder"]));
    let facts = [
        ("Started", Some(run.created_at.to_string())),
        ("Took", took),
        (
            "Waited for a person",
            Some(run.waits.total).filter(|it| *it > Millis(0)).map(|it| it.to_string()),
        ),
        ("Effect", run.may_have_taken_effect().then(|| "it may have taken effect".to_owned())),
        ("Agent", agent.map(|(client, folder)| format!("{client} in {folder}"))),
        ("Task", name(&document["taskId"])),
        ("Run", Some(format!("{}, in Taskwatch {}", code(&run.id.0), env!("CARGO_PKG_VERSION")))),
    ];
    let facts =
        facts.into_iter().filter_map(|(label, fact)| Some(format!("- {label}: {}\n", fact?)));

    let given = |name: &str| Some(&document[name]).filter(|it| !it.is_null());
    let error = &document["error"];
    let sections = [
        ("Arguments", "json", given("arguments").map(|it| format!("{it:#}"))),
        ("Error", "text", texts([&error["message"], &error["detail"]])),
        ("Result", "text", given("result").map(result_text)),
        ("Warnings", "text", texts(document["warnings"].as_array().into_iter().flatten())),
        ("Timeline", "text", event_lines(run.created_at, &document["timeline"])),
        ("Log", "text", event_lines(run.created_at, &document["log"])),
    ];
    let sections = sections.into_iter().filter_map(|(title, language, text)| {
        Some(format!("\n**{title}**\n\n{}\n", block(language, &text?)))
    });
    format!("### {tool} on {server} {verb}\n\n{}", facts.chain(sections).collect::<String>())
}

fn texts<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<String> {
    let texts: Vec<_> = values.into_iter().filter_map(Value::as_str).collect();
    (!texts.is_empty()).then(|| texts.join("\n"))
}

/// The last entries, with only the last of each stretch of progress.
fn event_lines(start: Timestamp, entries: &Value) -> Option<String> {
    let entries = entries.as_array().filter(|entries| !entries.is_empty())?;
    let stretches = entries.chunk_by(|a, b| a["type"] == "progress" && b["type"] == "progress");
    let line = |entry: &Value| {
        let after = Timestamp(entry["at"].as_i64().unwrap_or_default()).since(start);
        let text = one_line(entry["text"].as_str().unwrap_or_default(), LONGEST_LINE);
        format!("{:>9}  {text}", format!("+{:.1}s", after.0 as f64 / 1000.0))
    };
    let mut lines: Vec<_> = stretches.filter_map(<[_]>::last).map(line).collect();
    if lines.len() > MOST_LINES {
        let left_out = lines.len() - MOST_LINES;
        lines.splice(..left_out, [format!("({left_out} earlier left out)")]);
    }
    Some(lines.join("\n"))
}

fn block(language: &str, text: &str) -> String {
    let (shown, rest) = text.split_at(text.floor_char_boundary(LONGEST_SECTION));
    let fence = "`".repeat(longest_backticks(shown).max(2) + 1);
    let note = match rest.chars().count() {
        0 => String::new(),
        count => format!("\n\n{count} more characters are left out."),
    };
    format!("{fence}{language}\n{}\n{fence}{note}", shown.trim_end())
}

fn code(text: &str) -> String {
    let text = one_line(text, LONGEST_LINE);
    let ticks = "`".repeat(longest_backticks(&text) + 1);
    let gap = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{gap}{text}{gap}{ticks}")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default()
}
