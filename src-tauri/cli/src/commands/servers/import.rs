//! `server import`: shows what other clients' files hold, and adds it.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use shell_words::quote;
use taskwatch_api::{
    Error, ImportAsk, ImportChoice, ImportEntry, ImportList, ImportOutcome, ImportSource, Result,
    Standing, command, did_you_mean, one_line,
};
use taskwatch_shared::files::read_text;
use taskwatch_socket::Client;

use crate::commands::terminal::output::{Output, note};
use crate::commands::{CliResult, Status, values};

const LONGEST_LINE: usize = 400;

#[derive(Args)]
pub struct ImportArgs {
    /// Another client's settings file, or - for stdin [default: the files found on this
    /// machine and in this folder]
    file: Option<PathBuf>,
    /// Show what would be added, and add nothing
    #[arg(long)]
    dry_run: bool,
    /// Without FILE, add what is found instead of only showing it
    #[arg(long, conflicts_with_all = ["file", "only"])]
    all: bool,
    /// Add only this server, even if it is switched off; repeatable
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Add a server under another name; repeatable
    #[arg(long, value_name = "OLD=NEW")]
    rename: Vec<String>,
    /// A value that a server's settings leave for you to fill in, such as a token; repeatable
    #[arg(long, value_name = "ID=VALUE")]
    input: Vec<String>,
    /// Start or connect to each server that is added, and count its tools
    #[arg(long, conflicts_with = "dry_run")]
    test: bool,
}

/// An entry, and what becomes of it.
struct Row<'a> {
    list: &'a ImportList,
    entry: &'a ImportEntry,
    name: String,
    verdict: Verdict,
    reason: Option<String>,
    /// How many tools it has, or why it cannot be reached.
    test: Option<Result<usize, String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    New,
    Added,
    Present,
    Skipped,
    Clash,
    Unusable,
    Refused,
}

impl Verdict {
    fn word(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Added => "added",
            Self::Present => "present",
            Self::Skipped => "skipped",
            Self::Clash => "clash",
            Self::Unusable => "unusable",
            Self::Refused => "refused",
        }
    }
}

pub async fn import(client: &Client, output: Output, args: ImportArgs) -> CliResult<Status> {
    let renames = values::pairs(&args.rename, "Write --rename as OLD=NEW.")?;
    let inputs = values::pairs(&args.input, "Write --input as ID=VALUE.")?;
    let source = source(args.file.as_deref())?;
    let lists = client.execute(command::PreviewImport { source: source.clone() }).await?;
    require_listed(&lists, args.only.iter().chain(renames.iter().map(|(old, _)| old)))?;
    let asks = || lists.iter().flat_map(|list| &list.entries).flat_map(|entry| &entry.asks);
    if inputs.iter().any(|(id, _)| asks().all(|ask| ask.id != *id)) {
        // It is not named, since a secret that was given without an id would show.
        note("Warning: An --input is not used, because no entry asks for its ID.");
    }
    let mut rows: Vec<_> = lists
        .iter()
        .flat_map(|list| list.entries.iter().map(|it| plan(&lists, list, it, &args.only, &renames)))
        .collect();

    let adds = !args.dry_run && (args.file.is_some() || args.all || !args.only.is_empty());
    if adds {
        let chosen: Vec<_> = rows.iter_mut().filter(|row| row.verdict == Verdict::New).collect();
        let choice = |row: &&mut Row<'_>| ImportChoice {
            key: row.entry.key.clone(),
            name: row.name.clone(),
            values: inputs.iter().cloned().collect(),
        };
        let choices = chosen.iter().map(choice).collect();
        let outcomes = client.execute(command::Import { source, choices }).await?;
        chosen.into_iter().zip(outcomes).for_each(|(row, outcome)| row.settle(outcome));
    }

    for row in rows.iter_mut().filter(|row| args.test && row.verdict == Verdict::Added) {
        row.test = Some(count_tools(client, &row.name).await.map_err(|it| it.error.message));
    }

    lists.iter().filter_map(|list| list.problem.as_deref()).for_each(note);
    let if_empty = "No other client's servers were found. Try: taskwatch server import FILE";
    output.list(rows.iter().map(Row::document).collect(), if_empty, || text(&rows))?;
    if !adds && !args.dry_run && !rows.is_empty() {
        note("Nothing was added. Add --all for every new one, or --only NAME.");
    }
    let is_left_over = |row: &Row<'_>| matches!(row.verdict, Verdict::Clash | Verdict::Refused);
    let is_useless = !rows.is_empty()
        && rows.iter().all(|row| matches!(row.verdict, Verdict::Unusable | Verdict::Skipped));
    let has_failed_test = rows.iter().any(|row| matches!(row.test, Some(Err(_))));
    if !args.test && rows.iter().any(|row| row.verdict == Verdict::Added) {
        note("Nothing was started. `taskwatch tools NAME` tests a connection.");
    }
    let failed = adds && (rows.iter().any(is_left_over) || is_useless || has_failed_test);
    Ok(if failed { Status::Failed } else { Status::Done })
}

async fn count_tools(client: &Client, name: &str) -> CliResult<usize> {
    let server = client.execute(command::FindServer { name: name.trim().to_owned() }).await?.id;
    Ok(client.execute(command::ListTools { server }).await?.len())
}

fn source(file: Option<&Path>) -> Result<ImportSource> {
    Ok(match file {
        None => ImportSource::Found { project: values::absolute(".").ok() },
        Some(file) if file == "-" => {
            ImportSource::Text { text: read_text(std::io::stdin(), "the standard input")? }
        }
        // The host cannot open a pipe of ours, such as the shell's `<(…)`.
        Some(file)
            if !file.is_file()
                && !file.is_dir()
                && let Ok(pipe) = std::fs::File::open(file) =>
        {
            ImportSource::Text { text: read_text(pipe, &file.display().to_string())? }
        }
        Some(file) => ImportSource::File { path: values::absolute(file)? },
    })
}

fn require_listed<'a>(
    lists: &[ImportList],
    mut named: impl Iterator<Item = &'a String>,
) -> Result<()> {
    let names = || lists.iter().flat_map(|list| &list.entries).map(|entry| entry.name.as_str());
    match named.find(|name| names().all(|listed| listed != *name)) {
        Some(name) => {
            let hint = did_you_mean(name, names());
            Err(Error::not_found(format!("There is no entry \"{name}\".{hint}")))
        }
        None => Ok(()),
    }
}

fn plan<'a>(
    lists: &[ImportList],
    list: &'a ImportList,
    entry: &'a ImportEntry,
    only: &[String],
    renames: &[(String, String)],
) -> Row<'a> {
    let name = &entry.name;
    let renamed = renames.iter().find(|(old, _)| old == name).map(|(_, new)| new);
    // Of two entries with one name, it is the second that needs another.
    let namesake_clashes = lists
        .iter()
        .flat_map(|list| &list.entries)
        .any(|other| other.name == *name && matches!(other.standing, Standing::Clash { .. }));
    let renamed = renamed.filter(|_| entry.standing != Standing::New || !namesake_clashes);
    let (verdict, reason) = match &entry.standing {
        _ if !only.is_empty() && !only.contains(name) => (Verdict::Skipped, None),
        Standing::Unusable { reason } => (Verdict::Unusable, Some(reason.clone())),
        Standing::Present { name } => (Verdict::Present, Some(saved_as(name))),
        Standing::Repeated { name } => {
            (Verdict::Skipped, Some(format!("It is the same server as {name}.")))
        }
        _ if entry.disabled && only.is_empty() => {
            (Verdict::Skipped, Some(format!("To add it anyway: --only {}", quote(name))))
        }
        Standing::Clash { suggestion } if renamed.is_none() => {
            let rename = format!("{}={}", quote(name), quote(suggestion));
            (Verdict::Clash, Some(format!("Another server has its name. Try: --rename {rename}")))
        }
        Standing::New | Standing::Clash { .. } => (Verdict::New, None),
    };
    Row { list, entry, name: renamed.unwrap_or(name).clone(), verdict, reason, test: None }
}

impl Row<'_> {
    fn settle(&mut self, outcome: ImportOutcome) {
        (self.verdict, self.reason) = match outcome {
            ImportOutcome::Added { .. } => (Verdict::Added, None),
            ImportOutcome::Present { name } => (Verdict::Present, Some(saved_as(&name))),
            ImportOutcome::Refused { error } => (Verdict::Refused, Some(error.message)),
        };
    }

    fn document(&self) -> Value {
        let Self { list, entry, name, verdict, reason, test } = self;
        let test = test
            .as_ref()
            .map(|it| json!({ "tools": it.as_ref().ok(), "error": it.as_ref().err() }));
        let inputs: Vec<_> = entry.asks.iter().map(|ask| &ask.id).collect();
        json!({
            "name": name, "status": verdict.word(), "reason": reason, "address": entry.address,
            "client": list.client, "file": list.path, "notes": entry.notes, "inputs": inputs,
            "test": test,
        })
    }

    fn text(&self) -> String {
        let asks = self.entry.asks.iter().filter(|_| self.verdict != Verdict::Added).map(asking);
        let details = (self.entry.address.iter().chain(&self.entry.notes).cloned())
            .chain(self.reason.clone())
            .chain(asks)
            .chain(self.test.as_ref().map(tested))
            .map(|line| format!("{:12}{}\n", "", one_line(&line, LONGEST_LINE)));
        let name = one_line(&self.name, LONGEST_LINE);
        format!("  {:10}{name}\n{}", self.verdict.word(), details.collect::<String>())
    }
}

fn tested(test: &Result<usize, String>) -> String {
    match test {
        Ok(1) => "It works, and has 1 tool.".to_owned(),
        Ok(count) => format!("It works, and has {count} tools."),
        Err(why) => format!("It does not work: {why}"),
    }
}

fn saved_as(name: &str) -> String {
    format!("It is already saved as {name}.")
}

fn asking(ImportAsk { id, label, optional, options, .. }: &ImportAsk) -> String {
    let value = if options.is_empty() { "VALUE".to_owned() } else { options.join("|") };
    let verb = if *optional { "Takes" } else { "Needs" };
    format!("{verb} --input {}={value} ({label})", quote(id))
}

fn text(rows: &[Row<'_>]) -> String {
    let section = |rows: &[Row<'_>]| {
        let ImportList { client, path, .. } = rows[0].list;
        let path = path.as_ref().map(|path| path.display().to_string());
        let heading = client.iter().cloned().chain(path).collect::<Vec<_>>().join(": ");
        let entries: String = rows.iter().map(Row::text).collect();
        if heading.is_empty() { entries } else { format!("{heading}\n{entries}") }
    };
    rows.chunk_by(|a, b| a.list.path == b.list.path).map(section).collect::<Vec<_>>().join("\n")
}
