//! `scan-licences`: a call that asks for roots and lists the licence files in them.

use std::collections::VecDeque;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rmcp::ErrorData;
use rmcp::model::InputResponses;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{Reply, ask, text_result, tool_error};
use crate::input::{self, Capability};
use crate::server::RequestContext;

pub const NAME: &str = "scan-licences";
const FOLDERS: &str = "folders";
const LICENCE_NAMES: [&str; 5] = ["licence", "license", "unlicense", "copying", "notice"];
/// With these limits, picking a whole disk still ends at once and gives a readable result.
const MAX_ENTRIES: usize = 20_000;
const MAX_FOUND: usize = 50;

pub fn definition() -> Value {
    json!({
        "name": NAME,
        "title": "Scan for licences",
        "description": "Asks which folders it may read, and lists the licence files in them. It looks at names only and opens no file.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "depth": {
                    "type": "integer",
                    "title": "Depth",
                    "description": "How many levels of subfolders to look into.",
                    "minimum": 0,
                    "maximum": 8,
                    "default": 3,
                },
            },
        },
        "annotations": { "readOnlyHint": true, "openWorldHint": false },
    })
}

#[derive(Deserialize)]
pub struct Arguments {
    depth: u8,
}

#[derive(Deserialize)]
struct Roots {
    roots: Vec<Root>,
}

#[derive(Deserialize)]
struct Root {
    uri: String,
}

#[derive(Default)]
struct Scan {
    found: Vec<PathBuf>,
    stopped_early: bool,
}

pub async fn call(
    Arguments { depth }: Arguments,
    responses: &InputResponses,
    context: &RequestContext,
) -> Reply {
    Capability::Roots.require(context)?;
    let Some(Roots { roots }) = input::response(responses, FOLDERS)? else {
        return Ok(ask(FOLDERS, "roots/list", json!({})));
    };
    if roots.is_empty() {
        return Ok(tool_error("No folder was shared, so there was nothing to scan.").into());
    }

    let scan_all = move || roots.iter().map(|root| report(&root.uri, depth)).collect();
    let reports: Vec<_> = tokio::task::spawn_blocking(scan_all)
        .await
        .map_err(|error| ErrorData::internal_error(format!("The scan stopped: {error}"), None))?;
    let any_scanned = reports.iter().any(Result::is_ok);
    let texts: Vec<_> = reports.into_iter().map(|(Ok(text) | Err(text))| text).collect();
    let result = if any_scanned { text_result } else { tool_error };
    Ok(result(texts.join("\n\n")).into())
}

/// What was found in one root, or why it could not be scanned.
fn report(uri: &str, depth: u8) -> Result<String, String> {
    let folder = Url::parse(uri)
        .ok()
        .filter(|url| url.scheme() == "file")
        .and_then(|url| url.to_file_path().ok())
        .ok_or_else(|| format!("{uri} is not a folder on this machine."))?;
    let name = folder.display();
    let Scan { found, stopped_early } =
        scan(&folder, depth).map_err(|error| format!("Cannot read {name}: {error}"))?;

    let mut lines = vec![match found.len() {
        0 => format!("No licence files in {name}"),
        1 => format!("1 licence file in {name}"),
        count => format!("{count} licence files in {name}"),
    }];
    lines.extend(found.iter().map(|file| format!("  {}", file.display())));
    if stopped_early {
        lines.push("The scan stopped at its limit, so there may be more.".to_owned());
    }
    Ok(lines.join("\n"))
}

/// Looks at the nearest files first. It follows no link, since one could lead out of the root.
fn scan(root: &Path, depth: u8) -> io::Result<Scan> {
    let mut scan = Scan::default();
    let mut seen = 0;
    let mut folders = VecDeque::from([(PathBuf::new(), 0)]);
    'folders: while let Some((folder, level)) = folders.pop_front() {
        let entries = match fs::read_dir(root.join(&folder)) {
            Ok(entries) => entries,
            Err(error) if level == 0 => return Err(error),
            Err(_) => continue,
        };
        for entry in entries.flatten() {
            if seen == MAX_ENTRIES || scan.found.len() == MAX_FOUND {
                scan.stopped_early = true;
                break 'folders;
            }
            seen += 1;
            let path = folder.join(entry.file_name());
            let name = entry.file_name().to_string_lossy().to_lowercase();
            match entry.file_type() {
                Ok(kind) if kind.is_dir() && level < depth && !name.starts_with('.') => {
                    folders.push_back((path, level + 1))
                }
                Ok(kind) if kind.is_file() && is_licence(&name) => scan.found.push(path),
                _ => {}
            }
        }
    }
    scan.found.sort();
    Ok(scan)
}

/// Only the first word counts, so `license`, `license.md` and `license-mit` all match.
fn is_licence(name: &str) -> bool {
    name.split(['.', '-', '_']).next().is_some_and(|stem| LICENCE_NAMES.contains(&stem))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use taskwatch_testkit::seeded;

    use super::*;

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_licence_is_known_by_the_whole_first_word_of_its_name(
            word in prop::sample::select(&LICENCE_NAMES[..]),
            ending in "([._-].{0,8})?",
            letter in "[a-z0-9]",
        ) {
            let names = [[word, &ending, ""], [word, &letter, &ending], [&letter, "-", word]];
            prop_assert_eq!(names.map(|parts| is_licence(&parts.concat())), [true, false, false]);
        }
    }
}
