//! What can be typed, and its help.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use taskwatch_api::{Limits, Millis, Permission, RunState, Timestamp};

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
    Connect(super::connect::ConnectArgs),
    /// Give an agent its own entries back
    Disconnect(super::connect::DisconnectArgs),
    /// Say which of an agent's calls go through, wait for you, or are refused
    #[command(subcommand)]
    Policy(super::policies::PolicyCommand),
    /// List a server's tools
    Tools { server: String },
    /// List a server's resources, and its templates of them
    Resources { server: String },
    /// List a server's prompts
    Prompts { server: String },
    /// Print one of a server's resources
    Read(super::offers::ReadArgs),
    /// Print one of a server's prompts
    Prompt(super::offers::PromptArgs),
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
    Logs(super::logs::LogsArgs),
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

#[derive(Subcommand)]
pub enum ServerCommand {
    /// Save a server, without connecting to it
    #[command(override_usage = "\
taskwatch server add [OPTIONS] <NAME> --url <URL>
       taskwatch server add [OPTIONS] <NAME> -- <COMMAND> [ARG]...
       taskwatch server add [OPTIONS] <NAME> --sample")]
    #[command(after_help = "\
Examples:
  taskwatch server add ci --url https://ci.example.com/mcp --header 'Authorization: Bearer ${env:CI_TOKEN}'
  taskwatch server add files --root . -- npx -y @modelcontextprotocol/server-filesystem
  taskwatch server add mine --watch . -- python server.py
  taskwatch server add sample --sample

Values named like secrets go to the system keyring. ${env:NAME} is read from the host's
environment on connecting.")]
    Add(Box<AddArgs>),
    /// Add the servers that other MCP clients know
    Import(super::import::ImportArgs),
    /// List the saved servers
    List,
    /// Start a server anew, so that it runs its latest code
    Restart {
        name: String,
        /// Interrupt its live runs
        #[arg(long)]
        force: bool,
    },
    /// End a server's processes; it starts again when it is next used
    Stop {
        name: String,
        /// Interrupt its live runs
        #[arg(long)]
        force: bool,
    },
    /// Sign in to an HTTP server through the browser
    Login { name: String },
    /// Forget a server's sign-in
    Logout { name: String },
    /// Remove a server and its secrets; its history stays
    Remove {
        name: String,
        /// Give up its live runs
        #[arg(long)]
        force: bool,
    },
}

#[derive(Args)]
#[command(group(ArgGroup::new("transport").required(true).args(["url", "sample", "command"])))]
pub struct AddArgs {
    /// What other commands will call it
    pub name: String,
    /// The address of an HTTP server
    #[arg(long)]
    pub url: Option<String>,
    /// A header for an HTTP server; repeatable
    #[arg(long, value_name = "'K: V'", conflicts_with_all = ["command", "sample"])]
    pub header: Vec<String>,
    /// A variable for a stdio server; repeatable
    #[arg(long, value_name = "K=V", conflicts_with_all = ["url", "sample"])]
    pub env: Vec<String>,
    /// Keep the header or variable K in the keyring, whatever its name; repeatable
    #[arg(long, value_name = "K", conflicts_with = "sample")]
    pub secret: Vec<String>,
    /// The working folder of a stdio server, or '' for each agent's own [default: the current one]
    #[arg(long, value_name = "DIR", conflicts_with_all = ["url", "sample"])]
    pub cwd: Option<String>,
    /// Restart a stdio server when this file or folder changes; repeatable
    #[arg(long, value_name = "PATH", conflicts_with_all = ["url", "sample"])]
    pub watch: Vec<PathBuf>,
    /// The built-in sample server
    #[arg(long)]
    pub sample: bool,
    /// A folder that answers the server's requests for roots; repeatable
    #[arg(long, value_name = "DIR")]
    pub root: Vec<PathBuf>,
    /// Tells apart accounts that share an address
    #[arg(long, value_name = "TEXT")]
    pub tenant: Option<String>,
    /// Which revision of MCP to speak
    #[arg(long, default_value = "auto")]
    pub protocol: Protocol,
    /// What to do with a question that several runs, or none, could own
    #[arg(long, value_name = "WHAT", default_value = "refuse")]
    pub on_ambiguous: OnAmbiguous,
    /// What to do with an agent's calls [default: allow, or with --replace what was set]
    #[arg(long, value_name = "WHAT")]
    pub calls: Option<Calls>,
    #[command(flatten)]
    pub limits: LimitArgs,
    /// Replace the settings of the server of this name, if there is one
    #[arg(long)]
    pub replace: bool,
    /// The command that starts a stdio server, with its arguments
    #[arg(last = true)]
    pub command: Vec<String>,
    #[command(flatten)]
    pub oauth: super::sign_in::OAuthArgs,
}

#[derive(Args)]
pub struct ListArgs {
    /// Only runs in this state; repeatable
    #[arg(long, value_parser = values::run_state())]
    pub state: Vec<RunState>,
    /// Only runs that went wrong: tool errors, and those failed, timed out, interrupted or lost
    #[arg(long)]
    pub problems: bool,
    /// Only runs of agents of this name
    #[arg(long, value_name = "NAME")]
    pub client: Option<String>,
    /// Only runs of agents that work in this folder
    #[arg(long, value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// Only agents' runs with this W3C trace id
    #[arg(long, value_name = "ID")]
    pub trace: Option<String>,
    /// At most this many [default: 50 in a table, all in JSON]
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
}

#[derive(Args)]
pub struct RunArgs {
    /// A name from `server list`
    pub server: String,
    /// A name from `tools SERVER`
    pub tool: String,
    /// The arguments: a JSON object, @FILE, or @- for stdin
    #[arg(long, value_name = "JSON|@FILE")]
    pub args: Option<String>,
    /// Whether the call should become a task
    #[arg(long, default_value = "prefer")]
    pub task: Task,
    /// How long to ask a legacy server to keep the task
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    pub task_ttl: Option<Duration>,
    #[command(flatten)]
    pub options: FollowArgs,
}

#[derive(Args)]
pub struct FollowArgs {
    #[command(flatten)]
    pub limits: LimitArgs,
    /// A header for this run's requests; repeatable
    #[arg(long, value_name = "'K: V'")]
    pub header: Vec<String>,
    /// Keep the header K in the keyring, whatever its name; repeatable
    #[arg(long, value_name = "K")]
    pub secret: Vec<String>,
    /// Your own JSON to keep with the run, such as a trace id
    #[arg(long, value_name = "JSON|@FILE", allow_negative_numbers = true)]
    pub context: Option<String>,
    /// Print the run once it is saved, and return
    #[arg(long)]
    pub detach: bool,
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

#[derive(Args)]
#[command(group(
    ArgGroup::new("answer")
        .required(true)
        .multiple(true)
        .args(["accept", "decline", "cancel", "root", "text"])
))]
pub struct AnswerArgs {
    /// An id from `inbox`
    pub input: String,
    /// Approve a form or an agent's call, or agree to visit a URL
    #[arg(long)]
    pub accept: bool,
    /// The form's fields: a JSON object, @FILE, or @- for stdin
    #[arg(long, value_name = "JSON|@FILE", requires = "accept", conflicts_with_all = ["root", "text"])]
    pub content: Option<String>,
    /// Other arguments for an agent's call: a JSON object, @FILE, or @- for stdin
    #[arg(long, value_name = "JSON|@FILE", requires = "accept")]
    #[arg(conflicts_with_all = ["content", "root", "text", "decline", "cancel"])]
    pub args: Option<String>,
    /// A folder to share, for a roots request; repeatable
    #[arg(long, value_name = "DIR", conflicts_with = "text")]
    pub root: Vec<PathBuf>,
    /// Also save the folders as the server's roots
    #[arg(long, requires = "root", conflicts_with_all = ["content", "text"])]
    pub save: bool,
    /// The reply, for a sampling request
    #[arg(long, allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Say no
    #[arg(long, conflicts_with_all = ["accept", "content", "root", "save", "text", "cancel"])]
    pub decline: bool,
    /// What to tell the agent whose call is declined
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, requires = "decline")]
    #[arg(conflicts_with_all = ["accept", "root", "text", "cancel"])]
    pub reason: Option<String>,
    /// Dismiss the request without a yes or no
    #[arg(long, conflicts_with_all = ["accept", "content", "root", "save", "text"])]
    pub cancel: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Protocol {
    Auto,
    Modern,
    Legacy,
    Sse,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum OnAmbiguous {
    Refuse,
    Ask,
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

#[derive(Clone, Copy, ValueEnum)]
pub enum Task {
    Prefer,
    Allow,
    Require,
    Forbid,
}
