//! The one set of commands. The window and the command line are both thin carriers of it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{
    Agent, AgentCall, Answer, Call, Draft, Environment, Event, FieldProblem, ImportChoice,
    ImportList, ImportOutcome, ImportSource, InputId, InputView, Introduction, Json, KnownAgent,
    Library, ListedTask, Millis, Preference, RecordedFrame, Result, RuleId, RuleSpan, RunDetail,
    RunId, RunOptions, RunState, RunSummary, SavedCall, SavedCallId, Seq, ServerId, ServerSettings,
    ServerView, SessionId, TaskId, TaskPreference, TaskReference, Tool,
};

/// Each command is answered by the [`Reply`] of the same name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Command {
    ListServers,
    /// Finds a server by its name.
    FindServer {
        name: String,
    },
    /// Adds a server, or with `id` changes one. Connects to nothing.
    SaveServer {
        id: Option<ServerId>,
        settings: ServerSettings,
    },
    /// Changes what differs between `from` and `to`, and keeps what else was saved since `from`.
    EditServer {
        server: ServerId,
        from: Box<ServerSettings>,
        to: Box<ServerSettings>,
    },
    /// Settings for a pasted URL or command line, under a name that is free. Saves nothing.
    ParseServerLine {
        line: String,
    },
    /// What importing would do. Saves and starts nothing.
    PreviewImport {
        source: ImportSource,
    },
    /// Adds entries of a preview, and gives an outcome for each choice, in their order.
    Import {
        source: ImportSource,
        choices: Vec<ImportChoice>,
    },
    /// Keeps its history. Refused while it has live runs, unless `force` gives them up.
    RemoveServer {
        server: ServerId,
        force: bool,
    },
    /// Returns the address that the person's browser must visit.
    BeginSignIn {
        server: ServerId,
    },
    /// Returns once the latest sign-in has succeeded or failed.
    AwaitSignIn {
        server: ServerId,
    },
    /// Forgets the server's tokens, and gives up a sign-in that is under way.
    SignOut {
        server: ServerId,
    },
    /// Connects if need be.
    ListTools {
        server: ServerId,
    },
    /// The tasks that the server itself lists, or `None` if it cannot.
    ListTasks {
        server: ServerId,
    },
    /// The newest lines and problems after `after`, oldest first.
    ServerLog {
        server: ServerId,
        after: Option<Seq>,
    },

    /// Fails if `arguments` is not a JSON object at all.
    CheckArguments {
        schema: Json,
        arguments: String,
    },
    /// Returns once the run is saved.
    StartRun {
        run: NewRun,
    },
    /// Follows a task by its id. A task that is already known gives the same run.
    Attach {
        server: ServerId,
        task: TaskId,
        options: RunOptions,
    },
    /// Follows the task in a reference file. Another endpoint's is refused unless `server` is set.
    Resume {
        file: PathBuf,
        server: Option<ServerId>,
        options: RunOptions,
    },
    /// Follows the task of a run that was handed off or given up.
    FollowAgain {
        run: RunId,
    },
    /// Writes the task's reference to `file`, then lets go of it.
    HandOff {
        run: RunId,
        file: PathBuf,
    },
    CancelRun {
        run: RunId,
    },
    /// Ends the run here as interrupted, whatever the server does.
    StopWaiting {
        run: RunId,
    },
    /// Lets a run that is held by a changed address go to the new one.
    AcceptNewAddress {
        run: RunId,
    },

    /// Newest first.
    ListRuns {
        filter: RunFilter,
    },
    /// Finds a run by any unique prefix of its id.
    FindRun {
        prefix: String,
    },
    GetRun {
        run: RunId,
    },
    GetResult {
        run: RunId,
    },
    /// A page of what happened after `after`, without log lines. Ask again until it is empty.
    RunEvents {
        run: RunId,
        after: Option<Seq>,
    },
    /// The newest of its log lines, and of its server's while it was live, oldest first.
    RunLog {
        run: RunId,
        after: Option<Seq>,
    },

    /// The newest of its wire frames after `after`, oldest first.
    RunFrames {
        run: RunId,
        after: Option<Seq>,
    },
    /// Asks the run's server for a resource, and gives the result of `resources/read`.
    ReadResource {
        run: RunId,
        uri: String,
    },
    /// All that is known of the run as one indented JSON document, with secrets masked.
    ExportRun {
        run: RunId,
    },
    /// Refused while it is live.
    DeleteRun {
        run: RunId,
    },
    /// Deletes those that match and have ended, and says how many.
    DeleteRuns {
        filter: RunFilter,
    },
    /// The agents that have runs in the history.
    ListAgents,
    /// Forgets what became of the runs that were live at the last stop.
    DismissResumed,
    /// Writes a consistent copy of the database to an absolute path.
    Backup {
        file: PathBuf,
    },

    GetLibrary,
    /// A retention limit is applied before this returns.
    SetPreference {
        preference: Preference,
    },
    /// Saves what `StartRun` would start. The same id again replaces it.
    SaveCall {
        name: String,
        run: NewRun,
    },
    RenameSavedCall {
        call: SavedCallId,
        name: String,
    },
    RemoveSavedCall {
        call: SavedCallId,
    },
    StartSavedCall {
        call: SavedCallId,
        run: RunId,
    },
    RemoveRule {
        rule: RuleId,
    },

    /// Gives a proxy a session of its own, under an id that it chose. Connects to nothing. It is
    /// said again to a new host, and when the agent's roots change.
    AgentArrived {
        session: SessionId,
        server: ServerId,
        agent: Agent,
        environment: Environment,
    },
    /// Its held calls are cancelled, and its other runs go on. The session ends after the last.
    AgentLeft {
        session: SessionId,
    },
    /// Connects if need be.
    AgentIntroduction {
        session: SessionId,
    },
    /// Passes on a request that lists, reads a resource, gets a prompt or completes, and gives the
    /// server's result. A server's error keeps its code, and has its data as the detail.
    AgentRequest {
        session: SessionId,
        method: String,
        params: Json,
    },
    /// Returns once the run is saved. It is an earlier run if the call joins one.
    AgentCall {
        call: AgentCall,
    },
    /// Stops a plain or held call. A task goes on, unless its server is set otherwise.
    AgentCancel {
        run: RunId,
    },

    ListInputs,
    /// Finds an open input by any unique prefix of its id, or says what became of it.
    FindInput {
        prefix: String,
    },
    /// Fails if `content` is not a JSON object at all.
    CheckAnswer {
        input: InputId,
        content: String,
    },
    /// Returns once the answer is saved. Of two answers, the second gets a `conflict`.
    Answer {
        input: InputId,
        answer: Answer,
    },
    /// Answers, and makes a rule of it. Refused, unanswered, for a URL or sampling input, and for
    /// one with no run or no tool.
    AnswerAndRemember {
        input: InputId,
        answer: Answer,
        span: RuleSpan,
    },
    /// Has the person's model draft a reply to a sampling request. Sends the server nothing, and
    /// ends with a `conflict` when the input closes or the draft is stopped.
    DraftReply {
        input: InputId,
    },
    StopDraft {
        input: InputId,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", content = "value", rename_all = "camelCase")]
pub enum Reply {
    ListServers(Vec<ServerView>),
    FindServer(ServerView),
    SaveServer(ServerView),
    EditServer(ServerView),
    ParseServerLine(ServerSettings),
    PreviewImport(Vec<ImportList>),
    Import(Vec<ImportOutcome>),
    RemoveServer(()),
    BeginSignIn(String),
    AwaitSignIn(()),
    SignOut(()),
    ListTools(Vec<Tool>),
    ListTasks(Option<Vec<ListedTask>>),
    ServerLog(Vec<Event>),
    CheckArguments(Vec<FieldProblem>),
    StartRun(RunSummary),
    Attach(RunSummary),
    Resume(RunSummary),
    FollowAgain(RunSummary),
    HandOff(HandedOff),
    CancelRun(RunSummary),
    StopWaiting(RunSummary),
    AcceptNewAddress(RunSummary),
    ListRuns(Vec<RunSummary>),
    FindRun(RunId),
    GetRun(RunDetail),
    GetResult(Option<Json>),
    RunEvents(Vec<Event>),
    RunLog(Vec<Event>),
    RunFrames(Vec<RecordedFrame>),
    ReadResource(Json),
    ExportRun(String),
    DeleteRun(()),
    DeleteRuns(u32),
    ListAgents(Vec<KnownAgent>),
    DismissResumed(()),
    Backup(()),
    GetLibrary(Library),
    SetPreference(()),
    SaveCall(SavedCall),
    RenameSavedCall(()),
    RemoveSavedCall(()),
    StartSavedCall(RunSummary),
    RemoveRule(()),
    AgentArrived(()),
    AgentLeft(()),
    AgentIntroduction(Introduction),
    AgentRequest(Json),
    AgentCall(RunSummary),
    AgentCancel(()),
    ListInputs(Vec<InputView>),
    FindInput(InputView),
    CheckAnswer(Vec<FieldProblem>),
    Answer(()),
    AnswerAndRemember(()),
    DraftReply(Draft),
    StopDraft(()),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct NewRun {
    /// Any unique text of letters, digits and hyphens. The same id again gives the same run.
    pub id: RunId,
    pub server: ServerId,
    pub tool: String,
    /// A JSON object, as text.
    pub arguments: String,
    pub options: RunOptions,
    pub task: TaskPreference,
    pub task_ttl: Option<Millis>,
    /// The run that this one repeats, whose secret headers it may refer to.
    pub again: Option<RunId>,
}

impl NewRun {
    pub fn call(&self) -> Result<Call> {
        let call = Call::new(self.tool.clone(), &self.arguments)?;
        Ok(Call { task: self.task, task_ttl: self.task_ttl, ..call })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct RunFilter {
    /// Empty for all.
    pub states: Vec<RunState>,
    /// Whether its result has `isError`.
    pub tool_error: Option<bool>,
    pub server: Option<ServerId>,
    /// An agent's name and folder, and the id of its trace.
    pub client: Option<String>,
    pub folder: Option<String>,
    pub trace_id: Option<String>,
    /// Words that must all be in its names, arguments, context, result or error.
    pub search: Option<String>,
    /// The last run of the page before.
    pub before: Option<RunId>,
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct HandedOff {
    pub run: RunSummary,
    pub reference: TaskReference,
    /// Why another client may not be able to take the task up.
    pub warning: Option<String>,
}
