//! The tree of commands, and the options that several of them share. A command's own options are
//! beside its code. Doc comments on commands and options are their help and their man pages.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use taskwatch_api::{Limits, Millis, Permission, Timestamp};

use super::connect::{ConnectArgs, DisconnectArgs};
use super::history::ListArgs;
use super::inputs::AnswerArgs;
use super::logs::LogsArgs;
use super::offers::{PromptArgs, ReadArgs};
use super::policies::PolicyCommand;
use super::runs::{FollowArgs, RunArgs};
use super::servers::ServerCommand;
use super::values;

#[derive(Parser)]
#[command(
    name = "taskwatch",
    version,
    about = "A desktop monitor for long-running MCP tool calls. With no command, it opens its window.",
    after_help = "\
Examples:
  taskwatch server add sample --sample
  taskwatch run sample prepare-release --args '{\"version\": \"2.4.0\"}'

An id can be shortened to any unique prefix. TASKWATCH_HOME names the data folder.

Exit status:
  0    Done
  1    Tool error, failed or cancelled; or the command could not be carried out
  2    Wrong usage or invalid input; nothing was sent
  3    Outcome unknown; the call may have taken effect
  130  Ctrl-C"
)]
pub struct Cli {
    /// Print exactly one JSON document on stdout
    #[arg(long, global = true, display_order = 900)]
    pub json: bool,
    #[command(subcommand)]
    pub mode: Option<Mode>,
}

#[derive(Subcommand)]
pub enum Mode {
    #[command(flatten)]
    Client(Box<ClientCommand>),
    /// Stand in for a server on stdin and stdout, so that an agent's tool calls become runs
    #[command(after_help = "\
Example, in an agent's MCP settings:
  {\"mcpServers\": {\"ci\": {\"command\": \"taskwatch\", \"args\": [\"proxy\", \"ci\"]}}}")]
    Proxy {
        /// A name from `server list`
        server: String,
    },
    #[command(flatten)]
    Host(HostMode),
    /// Stop the host and the servers that it started; cancels no task
    Quit {
        /// Leave running the stdio servers that hold live work, for up to a day
        #[arg(long)]
        keep_work: bool,
    },
    /// Print a script that completes commands in a shell
    #[command(after_help = "Example:\n  source <(taskwatch completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// Serve the sample MCP server on stdin and stdout
    DemoServer,
    /// Internal: holds the pipes of one stdio server for the host
    #[command(hide = true)]
    Keeper { folder: PathBuf },
}

/// The host of Taskwatch. `taskwatch` starts it, and has all other commands.
#[derive(Parser)]
#[command(name = "taskwatch-host", version)]
pub struct HostCli {
    /// Print exactly one JSON document on stdout
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub mode: Option<HostMode>,
}

#[derive(Subcommand)]
pub enum HostMode {
    /// Run the host in the foreground, without a window
    Serve,
    /// Internal: a host in the background
    #[command(name = "host", hide = true)]
    Background {
        /// Show the tray icon, as at login
        #[arg(long)]
        tray: bool,
        /// In place of TASKWATCH_HOME, which a login item cannot set
        #[arg(long)]
        home: Option<PathBuf>,
    },
}

#[derive(Subcommand)]
pub enum ClientCommand {
    /// Add, list, restart and remove servers
    #[command(subcommand)]
    Server(ServerCommand),
    /// Route a coding agent's servers through Taskwatch, or list the agents that are found
    #[command(after_help = "\
Examples:
  taskwatch connect claude-code
  taskwatch connect codex --calls ask
  taskwatch connect cursor --project . --dry-run")]
    Connect(ConnectArgs),
    /// Give an agent its own entries back
    Disconnect(DisconnectArgs),
    /// Say which of an agent's calls go through, wait for you, or are refused
    #[command(subcommand)]
    Policy(PolicyCommand),
    /// List a server's tools
    Tools { server: String },
    /// List a server's resources, and its templates of them
    Resources { server: String },
    /// List a server's prompts
    Prompts { server: String },
    /// Print one of a server's resources
    Read(ReadArgs),
    /// Print one of a server's prompts
    Prompt(PromptArgs),
    /// Call a tool, and follow the run to its end
    #[command(after_help = "\
Examples:
  taskwatch run sample backfill --args '{\"rows\": 1000}' --deadline 10m
  id=$(taskwatch run ci deploy --args @deploy.json --detach)

Ctrl-C cancels the run. A second Ctrl-C stops waiting for the server.")]
    Run(RunArgs),
    /// Make a run's call again, and follow the new run to its end
    Rerun {
        run: String,
        /// Print the run once it is saved, and return
        #[arg(long)]
        detach: bool,
    },
    /// Compare the arguments, results and times of two runs
    Diff {
        run: String,
        /// The run to compare it with [default: the previous run of its tool]
        other: Option<String>,
    },
    /// Print the log of a run or of a server
    Logs(LogsArgs),
    /// List runs, newest first
    List(ListArgs),
    /// Show a run, with its timeline and result
    Show {
        run: String,
        /// Show its log lines too
        #[arg(long)]
        log: bool,
    },
    /// Print all that is known of a run as JSON, with secrets masked
    Export {
        run: String,
        /// Print it as Markdown, to paste into a bug report
        #[arg(long)]
        markdown: bool,
    },
    /// Count each tool's runs and problems, and say how long it works
    Stats {
        /// Only runs since then: a span such as 24h, a day in UTC, or an RFC 3339 time
        #[arg(long, value_name = "TIME", value_parser = values::past_time)]
        since: Option<Timestamp>,
        /// Only this server's tools
        #[arg(long, value_name = "NAME")]
        server: Option<String>,
    },
    /// Write a consistent copy of the database, also while runs are live
    #[command(after_help = "\
The copy has the servers, runs and history, but no secret from the keyring. To restore it, quit
Taskwatch and put it in an empty data folder as taskwatch.db.")]
    Backup { file: PathBuf },
    /// Follow a run to its end
    #[command(after_help = "Ctrl-C cancels the run. A second Ctrl-C stops waiting for the server.")]
    Wait { run: String },
    /// Cancel a run; a task goes on until its server agrees
    Cancel {
        run: String,
        /// End the run here at once, whatever the server does
        #[arg(long)]
        stop_waiting: bool,
    },
    /// List the open input requests
    Inbox,
    /// Answer an input request
    #[command(after_help = "\
Examples:
  taskwatch answer 3f2a --accept --content '{\"channel\": \"beta\"}'
  taskwatch answer 3f2a --accept --args '{\"database\": \"staging\"}'
  taskwatch answer 3f2a --root .
  taskwatch answer 3f2a --decline --reason 'Use the staging database.'")]
    Answer(AnswerArgs),
    /// List the tasks that a server itself knows, where it can tell
    Tasks { server: String },
    /// Follow a task that something else started
    Attach {
        server: String,
        task_id: String,
        #[command(flatten)]
        options: FollowArgs,
    },
    /// Write a run's task reference to a file, and stop following the task
    #[command(after_help = "\
Example:
  taskwatch handoff 3f2a task.json
  taskwatch resume task.json")]
    Handoff { run: String, file: PathBuf },
    /// Follow the task in a reference file
    Resume {
        file: PathBuf,
        /// Send the task's id to this server, even if another endpoint issued it
        #[arg(long, value_name = "NAME")]
        server: Option<String>,
        #[command(flatten)]
        options: FollowArgs,
    },
    /// Let a run that is held by its server's changed address go to the new one
    AcceptAddress { run: String },
}

#[derive(Args)]
pub struct LimitArgs {
    /// The longest silence on one request of a run, such as 30s
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    timeout: Option<Duration>,
    /// The longest that a whole run may take, such as 10m
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    deadline: Option<Duration>,
}

impl From<LimitArgs> for Limits {
    fn from(LimitArgs { timeout, deadline }: LimitArgs) -> Self {
        Self { timeout: timeout.map(Millis::from), deadline: deadline.map(Millis::from) }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Calls {
    Allow,
    Ask,
    Deny,
}

impl From<Calls> for Permission {
    fn from(calls: Calls) -> Self {
        match calls {
            Calls::Allow => Self::Allow,
            Calls::Ask => Self::Ask,
            Calls::Deny => Self::Deny,
        }
    }
}
