//! The one table of commands. The window and the command line are both thin carriers of it.
//!
//! A row reads `Name { fields } -> Reply`. It is `repeatable` if giving it twice does what giving
//! it once does, so that a client may give it again to a new host.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::*;

crate::table::commands! {
    ListServers -> Vec<ServerView>, repeatable;
    /// Finds a server by its name.
    FindServer { name: String } -> ServerView, repeatable;
    /// Adds a server, or with `id` changes one. Connects to nothing.
    SaveServer { id: Option<ServerId>, settings: ServerSettings } -> ServerView;
    /// Changes what differs between `from` and `to`, and keeps what else was saved since `from`.
    EditServer { server: ServerId, from: Box<ServerSettings>, to: Box<ServerSettings> }
        -> ServerView;
    /// Settings for a pasted URL or command line, under a name that is free. Saves nothing.
    ParseServerLine { line: String } -> ServerSettings;
    /// The words of a command as it is typed into the form. Nothing is expanded.
    SplitCommand { line: String } -> Vec<String>, repeatable;
    /// What importing would do. Saves and starts nothing.
    PreviewImport { source: ImportSource } -> Vec<ImportList>;
    /// Adds entries of a preview, and gives an outcome for each choice, in their order.
    Import { source: ImportSource, choices: Vec<ImportChoice> } -> Vec<ImportOutcome>;
    /// Keeps its history. Refused while it has live runs, unless `force` gives them up.
    RemoveServer { server: ServerId, force: bool } -> ();
    /// Returns the address that the person's browser must visit.
    BeginSignIn { server: ServerId } -> String;
    /// Returns once the latest sign-in has succeeded or failed.
    AwaitSignIn { server: ServerId } -> ();
    /// Forgets the server's tokens, and gives up a sign-in that is under way.
    SignOut { server: ServerId } -> ();
    /// Connects if need be.
    ListTools { server: ServerId } -> Vec<ToolView>, repeatable;
    /// The tasks that the server itself lists, or `None` if it cannot.
    ListTasks { server: ServerId } -> Option<Vec<ListedTask>>, repeatable;
    /// A page of its lines and problems after `after`. Ask again until it is empty.
    ServerLog { server: ServerId, after: Option<Seq> } -> Vec<Event>, repeatable;
    /// Ends its processes, and returns once it has started again and listed its tools.
    RestartServer { server: ServerId, runs: LiveRuns } -> ();
    /// Ends its processes. It starts again when it is next used.
    StopServer { server: ServerId, runs: LiveRuns } -> ();
    /// A source file in its command line that is newer than its process, unless it is watched.
    FindEditedFile { server: ServerId } -> Option<PathBuf>, repeatable;
    /// The tools of every server that has ever listed them. Connects to nothing.
    ListKnownTools -> Vec<KnownTool>;
    GetToolChanges { server: ServerId } -> Option<ToolChanges>;

    /// Connects if need be, as do the next three.
    GetIntroduction { server: ServerId } -> Introduction;
    /// Through all pages. Empty if the server has no such list.
    ListOffers { server: ServerId, kind: OfferKind } -> Vec<Offer>, repeatable;
    /// The server's result. What it asks meanwhile goes to the inbox.
    ReadOffer { server: ServerId, reading: Reading } -> Json, repeatable;
    /// Empty if the server offers no completions.
    Complete { server: ServerId, unfinished: Unfinished } -> Vec<String>, repeatable;

    /// The fields of a form with this schema.
    ReadFields { schema: Json } -> Vec<Property>, repeatable;
    /// A span of time as it is typed into a form. An error is worded to follow the field's name.
    ReadSpan { text: String } -> Option<Millis>, repeatable;
    /// Fails if `arguments` is not a JSON object at all.
    CheckArguments { schema: Json, arguments: String } -> Vec<FieldProblem>;
    /// Returns once the run is saved.
    StartRun { run: NewRun } -> RunSummary, repeatable;
    /// Starts the call of `run` as the person's own, under the new `id`.
    RunAgain { run: RunId, id: RunId } -> RunSummary, repeatable;
    /// Why the person should look before `RunAgain`, as a sentence.
    FindRiskOfRepeating { run: RunId } -> Option<String>, repeatable;
    /// Each tool with the arguments of the person's latest run of it, oldest first.
    ListLastArguments { server: ServerId } -> Vec<(String, Json)>;
    /// With no `other`, compares with the previous run of its tool, and gives `None` for the first.
    CompareRuns { run: RunId, other: Option<RunId> } -> Option<Box<Comparison>>, repeatable;
    /// Follows a task by its id. A task that is already known gives the same run.
    Attach { server: ServerId, task: TaskId, options: RunOptions } -> RunSummary, repeatable;
    /// Follows the task in a reference file. Another endpoint's is refused unless `server` is set.
    Resume { file: PathBuf, server: Option<ServerId>, options: RunOptions }
        -> RunSummary, repeatable;
    /// Follows the task of a run that was handed off or given up.
    FollowAgain { run: RunId } -> RunSummary;
    /// Writes the task's reference to `file`, then lets go of it.
    HandOff { run: RunId, file: PathBuf } -> HandedOff;
    CancelRun { run: RunId } -> RunSummary;
    /// Ends the run here as interrupted, whatever the server does.
    StopWaiting { run: RunId } -> RunSummary;
    /// Lets a run that is held by a changed address go to the new one.
    AcceptNewAddress { run: RunId } -> RunSummary;

    /// Newest first.
    ListRuns { filter: RunFilter } -> Vec<RunSummary>, repeatable;
    /// Finds a run by any unique prefix of its id.
    FindRun { prefix: String } -> RunId, repeatable;
    GetRun { run: RunId } -> RunDetail, repeatable;
    GetResult { run: RunId } -> Option<Json>, repeatable;
    /// A page of what happened after `after`, without log lines. Ask again until it is empty.
    RunEvents { run: RunId, after: Option<Seq> } -> Vec<Event>, repeatable;
    /// A page of its log lines, and of its server's while it was live. Ask again until it is empty.
    RunLog { run: RunId, after: Option<Seq> } -> Vec<Event>, repeatable;

    /// The newest of its wire frames after `after`, oldest first.
    RunFrames { run: RunId, after: Option<Seq> } -> Vec<RecordedFrame>;
    /// Asks the run's server for a resource, and gives the result of `resources/read`.
    ReadResource { run: RunId, uri: String } -> Json;
    /// All that is known of the run as one indented JSON document, with secrets masked.
    ExportRun { run: RunId } -> String, repeatable;
    /// The run as a person would paste it into a bug report, masked like an export.
    ExportRunAsMarkdown { run: RunId } -> String, repeatable;
    /// Refused while it is live.
    DeleteRun { run: RunId } -> ();
    /// Deletes those that match and have ended, and says how many.
    DeleteRuns { filter: RunFilter } -> u32;
    /// Deletes those of them that have ended, and says how many.
    DeleteChosenRuns { runs: Vec<RunId> } -> u32;
    /// Its lanes are laid out for a picture that is `cells` marks wide.
    ReportPeriod { period: Period, cells: u32 } -> PeriodReport;
    /// The run that a mark names, unless it has been deleted.
    FindMarkedRun { number: RunNumber } -> Option<RunSummary>;
    /// The tools with the most runs first.
    ListToolStats { since: Option<Timestamp>, server: Option<ServerId> }
        -> Vec<ToolStats>, repeatable;
    /// `None` until a few of the tool's runs have gone well.
    GetUsualTime { server: ServerId, tool: String } -> Option<UsualTime>;
    ListUnseen -> Unseen;
    /// With no run, marks them all.
    MarkSeen { run: Option<RunId> } -> (), repeatable;
    /// The agents that have runs in the history.
    ListAgents -> Vec<KnownAgent>;
    /// Forgets what became of the runs that were live at the last stop.
    DismissResumed -> ();
    /// A sentence for each stored row that has been found unreadable and is passed over.
    ListSetAside -> Vec<String>, repeatable;
    /// Writes a consistent copy of the database to an absolute path.
    Backup { file: PathBuf } -> ();
    /// What a quit would do now.
    PreviewQuit -> QuitPreview, repeatable;

    GetLibrary -> Library;
    /// A retention limit is applied before this returns.
    SetPreference { preference: Preference } -> ();
    /// Saves what `StartRun` would start. The same id again replaces it.
    SaveCall { name: String, run: NewRun } -> SavedCall;
    RenameSavedCall { call: SavedCallId, name: String } -> ();
    RemoveSavedCall { call: SavedCallId } -> ();
    StartSavedCall { call: SavedCallId, run: RunId } -> RunSummary;
    RemoveRule { rule: RuleId } -> ();
    /// When each rule last answered.
    ListRuleUses -> BTreeMap<RuleId, Timestamp>;

    /// Oldest first.
    ListPolicies -> Vec<PolicyView>, repeatable;
    /// It also decides the calls that are held. One that is there already is not added again.
    AddPolicy { server: ServerId, permission: Permission, conditions: Conditions }
        -> PolicyView, repeatable;
    /// Takes any unique prefix of the policy's id.
    RemovePolicy { prefix: String } -> PolicyView;
    /// For a held call, if it had these arguments.
    SuggestPolicy { input: InputId, arguments: String } -> PolicySuggestion;
    /// Tries a policy that allows on the recent calls of a held call's tool. Saves nothing.
    TryPolicy { input: InputId, conditions: Conditions } -> PolicyTrial;

    /// The agents that are connected, or found for the user or in `project`. With no `environment`,
    /// the host's says where to look.
    ListAgentSetups { project: Option<PathBuf>, environment: Option<Environment> }
        -> Vec<AgentSetup>, repeatable;
    /// Fails if the agent has no such file, and is not connected.
    FindAgentFiles { agent: AgentKind, project: Option<PathBuf>, environment: Option<Environment> }
        -> AgentFiles, repeatable;
    /// Changes nothing. It asks a URL that has no credentials whether it wants a sign-in.
    PreviewAgentChange { files: AgentFiles, change: AgentChange } -> AgentPlan, repeatable;
    /// Refused unless it would still do what the preview with this `key` showed.
    ApplyAgentChange { files: AgentFiles, change: AgentChange, key: String } -> AgentPlan;
    /// The connected agents that use the server, each with only those entries.
    ListServerUsers { server: String } -> Vec<AgentSetup>, repeatable;
    /// Has each connected agent ask again by itself before it calls the server.
    RestorePrompts { server: String } -> (), repeatable;
    ListAgentActivity -> Vec<AgentActivity>;

    /// Gives a proxy a session of its own, under an id that it chose. Connects to nothing. It is
    /// said again to a new host, and when the agent's roots change.
    AgentArrived { session: SessionId, server: ServerId, agent: Agent, environment: Environment }
        -> (), repeatable;
    /// Its held calls are cancelled, and its other runs go on. The session ends after the last.
    AgentLeft { session: SessionId } -> ();
    /// Connects if need be.
    AgentIntroduction { session: SessionId } -> Introduction, repeatable;
    /// Passes on a request that lists, reads a resource, gets a prompt or completes, and gives the
    /// server's result. A server's error keeps its code, and has its data as the detail.
    AgentRequest { session: SessionId, method: String, params: Json } -> Json, repeatable;
    /// Returns once the run is saved. It is an earlier run if the call joins one.
    AgentCall { call: crate::AgentCall } -> RunSummary, repeatable;
    /// Stops a plain or held call. A task goes on, unless its server is set otherwise.
    AgentCancel { run: RunId } -> (), repeatable;

    ListInputs -> Vec<InputView>, repeatable;
    /// Finds an open input by any unique prefix of its id, or says what became of it.
    FindInput { prefix: String } -> InputView, repeatable;
    /// Fails if `content` is not a JSON object at all.
    CheckAnswer { input: InputId, content: String } -> Vec<FieldProblem>, repeatable;
    /// Returns once the answer is saved. Of two answers, the second gets a `conflict`.
    Answer { input: InputId, answer: crate::Answer } -> ();
    /// Answers, and makes a rule of it. Refused, unanswered, for a URL or sampling input, and for
    /// one with no run or no tool.
    AnswerAndRemember { input: InputId, answer: crate::Answer, span: RuleSpan } -> ();
    /// Approves a held call, and adds a policy that allows under these conditions.
    ApproveAndAllow { input: InputId, answer: crate::Answer, conditions: Conditions } -> ();
    /// Has the person's model draft a reply to a sampling request. Sends the server nothing, and
    /// ends with a `conflict` when the input closes or the draft is stopped.
    DraftReply { input: InputId } -> Draft;
    StopDraft { input: InputId } -> ();
}
