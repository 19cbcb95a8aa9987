//! `logs`: the log of a run or of a server, once or as it grows.

use std::time::Duration;

use clap::{ArgGroup, Args};
use console::strip_ansi_codes;
use serde_json::{Value, json};
use taskwatch_api::{Event, EventKind, LogLine, LogSource, Request, RunId, Seq, ServerId, command};
use taskwatch_socket::Client;

use super::terminal::interrupts::Interrupts;
use super::terminal::output::{Output, print_text};
use super::terminal::text::{date, labelled};
use super::{CliResult, Status};

const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(Args)]
#[command(group(ArgGroup::new("of").required(true).args(["run", "server"])))]
pub struct LogsArgs {
    /// A run's id; lines that its server wrote meanwhile for no particular run are marked [server]
    run: Option<String>,
    /// Print this server's own log instead, which includes its stderr
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
    /// Keep printing new lines until the run ends, or until Ctrl-C
    #[arg(long, short)]
    follow: bool,
}

enum Log {
    OfRun(RunId),
    OfServer(ServerId),
}

pub async fn print(client: &Client, output: Output, args: LogsArgs) -> CliResult<Status> {
    let log = match (args.server, args.run.unwrap_or_default()) {
        (Some(name), _) => Log::OfServer(client.execute(command::FindServer { name }).await?.id),
        (None, prefix) => Log::OfRun(client.execute(command::FindRun { prefix }).await?),
    };
    let mut interrupts = Interrupts::catch()?;
    let (mut documents, mut last) = (Vec::new(), None);
    while !interrupts.any() {
        // This is asked before the log is read, so that a run's last lines are not missed.
        let goes_on = args.follow && log.may_grow(client).await?;
        let events = log.read(client, last).await?;
        last = events.last().map(|event| event.seq).or(last);
        if output.json {
            documents.extend(events.iter().map(document));
        } else {
            let lines = Vec::from_iter(events.iter().map(|event| log.text(event)));
            let has_reader = print_text(&lines.join("\n"))?;
            if !has_reader {
                break;
            }
        }
        if !goes_on {
            break;
        }
        tokio::time::timeout(LOOK_EVERY, interrupts.until_pressed(1)).await.ok();
    }
    if output.json || last.is_none() {
        output.list(documents, "Nothing is logged.", String::new)?;
    }
    Ok(if interrupts.any() { Status::CtrlC } else { Status::Done })
}

impl Log {
    async fn may_grow(&self, client: &Client) -> CliResult<bool> {
        let Self::OfRun(run) = self else { return Ok(true) };
        Ok(client.execute(command::GetRun { run: run.clone() }).await?.summary.state.is_live())
    }

    async fn read(&self, client: &Client, last: Option<Seq>) -> CliResult<Vec<Event>> {
        match self {
            Self::OfRun(run) => {
                all_pages(client, last, |after| command::RunLog { run: run.clone(), after }).await
            }
            Self::OfServer(id) => {
                all_pages(client, last, |after| command::ServerLog { server: id.clone(), after })
                    .await
            }
        }
    }

    fn text(&self, event: &Event) -> String {
        let LogLine { source, level, logger, text } = line_of(event);
        let tag = level.unwrap_or_else(|| json!(source).as_str().unwrap_or_default().to_owned());
        let whose = if event.shared && matches!(self, Self::OfRun(_)) { "[server] " } else { "" };
        let logger = logger.map(|name| format!("{name}: ")).unwrap_or_default();
        let label = format!("{} {whose}{tag:9} ", date(event.at));
        labelled(&label, label.len(), &strip_ansi_codes(&(logger + &text)))
    }
}

pub async fn all_pages<R: Request<Reply = Vec<Event>>>(
    client: &Client,
    after: Option<Seq>,
    page_after: impl Fn(Option<Seq>) -> R,
) -> CliResult<Vec<Event>> {
    let mut events: Vec<Event> = Vec::new();
    loop {
        match client.execute(page_after(events.last().map(|event| event.seq).or(after))).await? {
            page if page.is_empty() => return Ok(events),
            page => events.extend(page),
        }
    }
}

/// A server's log also has its problems, and the questions that no run owned.
fn line_of(event: &Event) -> LogLine {
    match &event.kind {
        EventKind::Log { line } => line.clone(),
        other => LogLine::plain(LogSource::Taskwatch, other.describe()),
    }
}

fn document(event: &Event) -> Value {
    let LogLine { source, level, logger, text } = line_of(event);
    json!({
        "at": date(event.at), "source": source, "level": level, "logger": logger, "text": text,
        "shared": event.shared,
    })
}
