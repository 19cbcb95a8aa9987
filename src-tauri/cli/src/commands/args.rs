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
    about = "A desktop monitor for long-running MCP tool calls",
    after_help = "\
Taskwatch calls the tools of Model Context Protocol (MCP) servers, for you or for a coding agent.
It records each call as a run, shows its progress, and lets you answer its questions. A run that
its server carries on as a task can be followed again after a restart.

With no command, taskwatch opens its window. The work is done by a background process, the host,
which commands start when they need it. An id can be shortened to any unique prefix.

Examples:
  taskwatch server add sample --sample
  taskwatch run sample prepare-release --args '{\"version\": \"2.4.0\"}'

Environment:
  TASKWATCH_HOME  The data folder, which holds the saved servers and the history of runs

Exit status:
  0    Success
  1    The tool reported an error, the run failed or was cancelled, or the command failed
  2    The usage or the input was wrong, and nothing was sent
  3    The outcome is unknown, and the call may have taken effect
  130  Ctrl-C was pressed"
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
    /// Relay a server to an agent over stdin and stdout, and record its tool calls as runs
    #[command(after_help = "\
The agent starts this command itself. Put it in the agent's MCP settings as in the example, or let
`taskwatch connect` do that.

Example:
  {\"mcpServers\": {\"ci\": {\"command\": \"taskwatch\", \"args\": [\"proxy\", \"ci\"]}}}")]
    Proxy {
        /// A name from `server list`
        server: String,
    },
    #[command(flatten)]
    Host(HostMode),
    /// Stop Taskwatch and the servers that it started, without cancelling any task
    Quit {
        /// Let stdio servers with unfinished runs keep running, for up to a day
        #[arg(long)]
        keep_work: bool,
    },
    /// Print a tab-completion script for a shell
    #[command(after_help = "Example:\n  source <(taskwatch completions bash)")]
    Completions {
        /// The shell to write the script for
        shell: clap_complete::Shell,
    },
    /// Serve the sample MCP server on stdin and stdout
    DemoServer,
    /// Internal: holds the pipes of one stdio server for the host
    #[command(hide = true)]
    Keeper { folder: PathBuf },
    /// Internal: writes the man pages into a folder, for a package
    #[command(hide = true)]
    ManPages {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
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
    /// Run Taskwatch's host process in the foreground, without a window
    Serve,
    /// Internal: a host in the background
    #[command(name = "host", hide = true)]
    Background {
        /// Show the tray icon, as at login
        #[arg(long)]
        tray: bool,
        /// The data folder, for a login item, which cannot set TASKWATCH_HOME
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
    /// Undo `connect`, so that an agent uses its servers directly again
    Disconnect(DisconnectArgs),
    /// Set which of an agent's calls are allowed, wait for your approval, or are refused
    #[command(subcommand)]
    Policy(PolicyCommand),
    /// List a server's tools
    Tools {
        /// A name from `server list`
        server: String,
    },
    /// List a server's resources and resource templates
    Resources {
        /// A name from `server list`
        server: String,
    },
    /// List a server's prompts
    Prompts {
        /// A name from `server list`
        server: String,
    },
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
    /// Repeat a run's call, and follow the new run to its end
    Rerun {
        /// A run's id from `list`, or the start of it
        run: String,
        /// Print the new run's id and return, without waiting for its end
        #[arg(long)]
        detach: bool,
    },
    /// Compare the arguments, results and times of two runs
    Diff {
        /// A run's id from `list`, or the start of it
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
        /// A run's id from `list`, or the start of it
        run: String,
        /// Show its log lines too
        #[arg(long)]
        log: bool,
    },
    /// Print everything recorded about a run as JSON, with secrets masked
    Export {
        /// A run's id from `list`, or the start of it
        run: String,
        /// Print it as Markdown, to paste into a bug report
        #[arg(long)]
        markdown: bool,
    },
    /// Show each tool's number of runs and problems, and how long it takes
    Stats {
        /// Only runs since this time: a span such as 24h, a UTC day such as 2026-01-31, or an RFC 3339 time
        #[arg(long, value_name = "TIME", value_parser = values::past_time)]
        since: Option<Timestamp>,
        /// Only this server's tools
        #[arg(long, value_name = "NAME")]
        server: Option<String>,
    },
    /// Write a copy of the database; this is safe while runs are in progress
    #[command(after_help = "\
The copy has the servers, runs and history, but no secret from the keyring. To restore it, quit
Taskwatch and put it in an empty data folder as taskwatch.db.")]
    Backup {
        /// Where to write the copy
        file: PathBuf,
    },
    /// Follow a run to its end
    #[command(after_help = "Ctrl-C cancels the run. A second Ctrl-C stops waiting for the server.")]
    Wait {
        /// A run's id from `list`, or the start of it
        run: String,
    },
    /// Cancel a run; a task keeps running until its server agrees to stop it
    Cancel {
        /// A run's id from `list`, or the start of it
        run: String,
        /// End the run in Taskwatch at once, even if the server keeps working
        #[arg(long)]
        stop_waiting: bool,
    },
    /// List the questions and approvals that wait for your answer
    Inbox,
    /// Answer a question or an approval from `inbox`
    #[command(after_help = "\
Examples:
  taskwatch answer 3f2a --accept --content '{\"channel\": \"beta\"}'
  taskwatch answer 3f2a --accept --args '{\"database\": \"staging\"}'
  taskwatch answer 3f2a --root .
  taskwatch answer 3f2a --decline --reason 'Use the staging database.'")]
    Answer(AnswerArgs),
    /// Ask a server for its list of tasks (only MCP 2025-11-25 servers have one)
    Tasks {
        /// A name from `server list`
        server: String,
    },
    /// Follow a task that another client started
    Attach {
        /// A name from `server list`
        server: String,
        /// The id that the server gave the task
        task_id: String,
        #[command(flatten)]
        options: FollowArgs,
    },
    /// Stop following a run's task, and write a file from which `resume` can follow it
    #[command(after_help = "\
Example:
  taskwatch handoff 3f2a task.json
  taskwatch resume task.json")]
    Handoff {
        /// A run's id from `list`, or the start of it
        run: String,
        /// Where to write the reference, which holds no secret
        file: PathBuf,
    },
    /// Follow the task in a file that `handoff` wrote
    Resume {
        /// The file that `handoff` wrote
        file: PathBuf,
        /// Follow the task on this server, even if it was started at another address
        #[arg(long, value_name = "NAME")]
        server: Option<String>,
        #[command(flatten)]
        options: FollowArgs,
    },
    /// Let a run continue at its server's new address, after that was changed
    AcceptAddress {
        /// A run's id from `list`, or the start of it
        run: String,
    },
}

#[derive(Args)]
pub struct LimitArgs {
    /// How long the server may stay silent on one request of a run, such as 30s
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    timeout: Option<Duration>,
    /// How long a whole run may take, such as 10m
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
