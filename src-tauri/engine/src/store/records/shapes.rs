//! Every shape of JSON in the database. A change to what is written here is a new format: add a
//! migration and a fixture. A field that need not be stored is listed with `#[serde(skip)]`.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Record, Stored, records, stored_as};
use crate::model::*;

// A run. The fields that are skipped are documents or rows of their own: see `store/runs.rs`.
records! {
    struct Run {
        id: RunId,
        revision: u32,
        target: Target,
        call: Option<Call>,
        arguments_preview: String,
        origin: Option<Origin>,
        options: RunOptions,
        created_at: Timestamp,
        deadline_at: Option<Timestamp>,
        stage: Stage,
        round: Option<Round>,
        retried: bool,
        task: Option<Task>,
        cancel: Option<CancelStage>,
        hanging_request: Option<OwnRequest>,
        #[serde(skip)] inputs: Vec<Input>,
        #[serde(skip)] held_call: Option<Arc<HeldCall>>,
        hold: Option<Hold>,
        status_message: Option<String>,
        progress: Option<Progress>,
        last_heard_at: Option<Timestamp>,
        warnings: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")] was_sent: Option<bool>,
        #[serde(default, skip_serializing_if = "Option::is_none")] refused_question: Option<RefusedQuestion>,
        #[serde(default, skip_serializing_if = "Option::is_none")] kept: Option<Kept>,
        #[serde(default, skip_serializing_if = "Waits::is_empty")] waits: Waits,
        #[serde(default, skip_serializing_if = "ToolHints::is_empty")] tool_hints: ToolHints,
    }
    struct ToolHints { read_only: bool, destructive: bool }
    struct Waits { total: Millis, periods: Vec<Period>, since: Option<Timestamp> }
    struct Period { from: Timestamp, to: Timestamp }
    struct Kept { keeper: KeeperId, heard: u64, call: Option<KeptCall> }
    struct KeptCall { id: i64, line: u64 }
    struct Target { server: ServerId, server_name: String, session: SessionId, endpoint: EndpointId }
    struct Call {
        tool: String,
        #[serde(skip, default = "no_arguments")] arguments: Json,
        task: TaskPreference,
        task_ttl: Option<Millis>,
        #[serde(skip)] output_schema: Option<Json>,
        #[serde(skip)] meta: Option<Json>,
    }
    struct RunOptions { headers: Vec<Setting>, limits: Limits, #[serde(skip)] context: Option<Json> }
    struct Round {
        number: u32,
        #[serde(skip)] request_state: Option<Arc<str>>,
        gate: bool,
        repeats: u32,
        unattended: u32,
    }
    struct Limits { timeout: Option<Millis>, deadline: Option<Millis> }
    struct Origin {
        client: String,
        folder: String,
        trace_id: Option<String>,
        waiter: Option<Waiter>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")] was_edited: bool,
    }
    struct Waiter { session: SessionId, call: RunId }
    struct Outcome {
        state: RunState,
        at: Timestamp,
        error: Option<Error>,
        tool_error: bool,
        preview: Option<String>,
        unwatched: bool,
    }
    struct Error { code: ErrorCode, message: String, rpc_code: Option<i32>, detail: Option<String> }
    struct Task {
        id: TaskId,
        generation: Option<Generation>,
        expires_at: Option<Timestamp>,
        poll_interval: Option<Millis>,
        home: TaskHome,
    }
    struct OwnRequest { id: i64, conversation: Conversation }
    struct Conversation { key: String, rejoinable: bool }
    struct Hold { reason: HoldReason, message: String, since: Timestamp }
    struct Progress { value: f64, total: Option<f64>, message: Option<String> }
    struct RefusedQuestion { message: String, ambiguous: bool }

    #[serde(tag = "type", rename_all = "snake_case")]
    enum Stage { Unsent, Sending, Following, Settled(Outcome) }
    #[serde(rename_all = "snake_case")]
    enum RunState {
        Starting, Working, NeedsInput, Completed, Failed, Cancelled, TimedOut, Interrupted, Lost,
        HandedOff,
    }
    #[serde(rename_all = "snake_case")]
    enum ErrorCode {
        InvalidInput, NotFound, Conflict, Keyring, MissingValue, Storage, Unreachable, Unauthorized,
        ServerError, Protocol, NotSent, Refused, Interrupted, TimedOut, Lost, Internal,
    }
    #[serde(rename_all = "snake_case")]
    enum TaskPreference { Prefer, Allow, Require, Forbid }
    #[serde(rename_all = "snake_case")]
    enum Generation { V1, V2 }
    #[serde(rename_all = "snake_case")]
    enum TaskHome { Server, Session, Process }
    #[serde(rename_all = "snake_case")]
    enum CancelStage { Wanted, Acknowledged }
    #[serde(rename_all = "snake_case")]
    enum HoldReason { Unreachable, SignInNeeded, MissingValue, AddressChanged, ServerError }
}

fn no_arguments() -> Json {
    Json::from_stored("{}".to_owned())
}

// An input. Its status changes and the rest does not, so the status is stored apart.
records! {
    struct Input {
        id: InputId,
        asked_at: Timestamp,
        scope: Scope,
        route: Route,
        request: Arc<InputRequest>,
        #[serde(skip, default = "open")] status: InputStatus,
    }
    struct InputRequest { question: Question, params: Json }
    struct PeerRequest { id: Json, conversation: Conversation, hosted: bool }
    struct Turn { role: String, text: String }
    struct ResponseParts { verdict: Verdict, result: Option<Json> }

    #[serde(tag = "type", rename_all = "snake_case")]
    enum Route { Peer(PeerRequest), Retry { round: u32, key: String }, Task { key: String }, Approval }
    #[serde(tag = "type", rename_all = "snake_case")]
    enum InputStatus { Open, Answered { response: Response, delivered: bool }, Withdrawn, LeftOpen }
    #[serde(tag = "kind", rename_all = "snake_case")]
    enum Question {
        Form { message: String, schema: Json },
        Url { message: String, url: String, host: String, punycode: bool, insecure: bool },
        Sampling { system: Option<String>, turns: Vec<Turn> },
        Roots,
        Call { tool: String, arguments: Json },
    }
    #[serde(rename_all = "snake_case")]
    enum Scope { Request, Task }
    #[serde(rename_all = "snake_case")]
    enum Verdict { Accepted, Declined, Cancelled }
}

fn open() -> InputStatus {
    InputStatus::Open
}

/// A response keeps its fields private.
struct ResponseParts {
    verdict: Verdict,
    result: Option<Json>,
}

stored_as! {
    <> Response:
        |it| Stored(&ResponseParts { verdict: it.verdict(), result: it.result().cloned() }),
        |it: Stored<ResponseParts>| Self::from_stored(it.0.verdict, it.0.result);
}

// Events and wire frames.
records! {
    #[serde(tag = "type", rename_all = "camelCase")]
    enum EventKind {
        Decided { permission: Permission, policy: Option<PolicyId>, message: String },
        Sent { round: u32 },
        Refused { message: String },
        TaskCreated { task_id: TaskId },
        Attached { task_id: TaskId },
        Status { message: String },
        Progress { progress: Progress, merged: u32 },
        Asked { input: InputId, question: Question },
        Answered {
            input: InputId,
            by: Answerer,
            #[serde(default, skip_serializing_if = "Option::is_none")] rule: Option<RuleId>,
            response: Response,
        },
        Withdrawn { input: InputId, reason: String },
        RootsGiven { response: Response },
        Held { reason: HoldReason, message: String },
        Released,
        Resumed { unwatched_since: Timestamp },
        CancelRequested,
        AgentStoppedWaiting,
        AgentJoined,
        Problem { message: String },
        Settled { state: RunState },
        Log { line: LogLine },
    }
    struct LogLine { source: LogSource, level: Option<String>, logger: Option<String>, text: String }
    struct Frame {
        direction: Direction,
        kind: FrameKind,
        method: Option<String>,
        latency: Option<Millis>,
        body: Json,
        shortened: bool,
        skipped: u32,
    }

    #[serde(rename_all = "snake_case")]
    enum Answerer { Person, SavedRoots, AgentRoots, Rule }
    #[serde(rename_all = "snake_case")]
    enum LogSource { Server, Stderr, Stdout, Taskwatch }
    #[serde(rename_all = "snake_case")]
    enum Direction { Sent, Received }
    #[serde(rename_all = "snake_case")]
    enum FrameKind { Request, Notification, Result, Error }
}

// Servers and sessions.
records! {
    struct ServerSettings {
        name: String,
        transport: Transport,
        env_file: Option<String>,
        #[serde(default)] project: Option<String>,
        roots: Vec<PathBuf>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] watch: Vec<PathBuf>,
        tenant: Option<String>,
        protocol: ProtocolChoice,
        on_ambiguous: OnAmbiguous,
        limits: Limits,
        oauth: OAuthSettings,
        agents: AgentSettings,
    }
    struct Setting { name: String, value: String, secret: bool }
    struct OAuthSettings {
        client_id: Option<String>,
        client_secret: Option<String>,
        client_metadata_url: Option<String>,
        scopes: Vec<String>,
        callback_port: Option<u16>,
        private_issuer: bool,
    }
    struct AgentSettings { calls: Permission, cancel_tasks: bool, #[serde(skip)] tools: Retired }
    struct SessionHandle { id: String, greeting: Json, rejoined: u32 }
    struct SavedKeeper {
        id: KeeperId,
        session: SessionId,
        server: ServerId,
        endpoint: EndpointId,
        is_modern: bool,
        greeting: Json,
        is_retired: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")] started_at: Option<Timestamp>,
        #[serde(skip)] heard: u64,
    }
    struct Agent { client: String, folder: PathBuf, roots: Vec<PathBuf> }

    #[serde(tag = "type", rename_all = "camelCase")]
    enum Transport {
        Stdio { command: String, args: Vec<String>, env: Vec<Setting>, cwd: Option<String> },
        Http { url: String, headers: Vec<Setting> },
        Sample,
    }
    #[serde(rename_all = "snake_case")]
    enum ProtocolChoice { Auto, Modern, Legacy, Sse }
    #[serde(rename_all = "snake_case")]
    enum OnAmbiguous { Refuse, Ask }
    #[serde(rename_all = "snake_case")]
    enum Permission { Allow, Ask, Deny }
}

// The library.
records! {
    struct Library {
        preferences: Preferences,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] policies: Vec<Policy>,
        rules: Vec<Rule>,
        saved_calls: Vec<SavedCall>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] connections: Vec<AgentFiles>,
    }
    struct AgentFiles {
        agent: AgentKind,
        project: Option<PathBuf>,
        servers: Vec<PathBuf>,
        permissions: Option<PathBuf>,
    }
    struct Policy {
        id: PolicyId,
        server: ServerId,
        permission: Permission,
        conditions: Conditions,
        created_at: Timestamp,
    }
    struct Conditions {
        tool: Option<String>,
        arguments: Vec<ArgumentCondition>,
        read_only: bool,
        client: Option<String>,
        folder: Option<PathBuf>,
    }
    struct ArgumentCondition { pointer: String, test: ArgumentTest, value: String }
    struct Preferences {
        theme: Theme,
        retention: Retention,
        model: Option<ModelSettings>,
        panes: Option<Panes>,
        window: Option<WindowSize>,
        #[serde(default, skip_serializing_if = "Notifications::is_default")] notifications: Notifications,
    }
    struct Notifications {
        needs: bool,
        problems: bool,
        agents_problems: bool,
        ends_after: Option<Millis>,
        on_desktop: bool,
        command: Option<String>,
    }
    struct Retention { days: Option<u32>, runs: Option<u32> }
    struct ModelSettings { url: String, model: String, key: Option<String> }
    struct Panes { sidebar: u32, list: u32 }
    struct WindowSize { width: u32, height: u32, maximized: bool }
    struct Rule {
        id: RuleId,
        server: ServerId,
        endpoint: EndpointId,
        tool: String,
        question: Question,
        answer: Answer,
        created_at: Timestamp,
        expires_at: Option<Timestamp>,
    }

    #[serde(tag = "type", rename_all = "camelCase")]
    enum Answer {
        Accept { content: Option<String> },
        Reply { text: String, model: Option<String>, #[serde(default)] cut_short: bool },
        Share { folders: Vec<PathBuf>, save: bool },
        Edit { arguments: String },
        Refuse { reason: String },
        Decline,
        Cancel,
    }
    #[serde(rename_all = "snake_case")]
    enum Theme { System, Light, Dark }
    #[serde(rename_all = "snake_case")]
    enum ArgumentTest { Glob, Under }
    #[serde(rename_all = "kebab-case")]
    enum AgentKind { ClaudeCode, ClaudeDesktop, Codex, Cursor, Gemini, Opencode, Vscode }
}

// A saved call has no documents, so its call and options are stored whole, unlike a run's.
records!(@derive SavedCall
    struct Shape {
        #[serde(with = "Record")] id: SavedCallId,
        name: String,
        #[serde(with = "Record")] server: ServerId,
        #[serde(with = "WholeCall")] call: Call,
        #[serde(with = "WholeOptions")] options: RunOptions,
    }

    #[derive(Serialize, Deserialize)]
    #[serde(remote = "Call", rename_all = "camelCase")]
    struct WholeCall {
        tool: String,
        #[serde(with = "Record")] arguments: Json,
        #[serde(with = "Record")] task: TaskPreference,
        #[serde(with = "Record")] task_ttl: Option<Millis>,
        #[serde(with = "Record")] output_schema: Option<Json>,
        #[serde(with = "Record")] meta: Option<Json>,
    }

    #[derive(Serialize, Deserialize)]
    #[serde(remote = "RunOptions")]
    struct WholeOptions {
        #[serde(with = "Record")] headers: Vec<Setting>,
        #[serde(with = "Record")] limits: Limits,
        #[serde(with = "Record")] context: Option<Json>,
    }
);
