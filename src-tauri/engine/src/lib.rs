//! Taskwatch's engine: MCP sessions, the rules of a run, and the store. It knows neither Tauri
//! nor a terminal.
//!
//! Internal. Programs use the command line; this API changes without notice.

mod lifecycle;
mod mcp;
pub mod model;
mod runtime;
mod servers;
mod store;

use std::path::PathBuf;
use std::sync::Arc;

use lifecycle::Order;
use model::{Address, Command, Json, Library, Reply, Result};
use runtime::Hub;

pub use runtime::Subscription;
pub use store::Migration;

pub struct Config {
    pub data_dir: PathBuf,
    /// The program and arguments that run the sample server.
    pub sample_server: Option<(PathBuf, Vec<String>)>,
    /// Told from time to time, on another thread, how far the upgrade of an older database has got.
    pub on_migration: Option<Arc<dyn Fn(Migration) + Send + Sync>>,
}

/// The one API that every front end calls.
#[derive(Clone)]
pub struct Engine(Arc<Hub>);

impl Engine {
    /// Locks the data folder, opens the store, and resumes every live run. Fails with
    /// [`model::ErrorCode::Conflict`] if another process has the folder.
    pub async fn start(config: Config) -> Result<Self> {
        mcp::raise_open_file_limit();
        let Config { data_dir, sample_server, on_migration } = config;
        let sample = sample_server.map(|(program, args)| {
            let home = std::path::absolute(&data_dir).unwrap_or_else(|_| data_dir.clone());
            let env = vec![("TASKWATCH_HOME".to_owned(), home.to_string_lossy().into_owned())];
            Address::Process { program, args, env, cwd: Some(home) }
        });
        let report = move |step| on_migration.iter().for_each(|tell| tell(step));
        Hub::start(data_dir, sample, report).await.map(Self)
    }

    /// A command that has begun is carried through even if its caller goes away. Only an agent's
    /// request ends with its caller, since it changes nothing and may have no limit.
    pub async fn execute(&self, command: Command) -> Result<Reply> {
        if matches!(command, Command::AgentRequest { .. }) {
            return Box::pin(execute(self.0.clone(), command)).await;
        }
        let executing = tokio::spawn(execute(self.0.clone(), command));
        executing.await.map_err(|cause| model::Error::internal(&cause))?
    }

    /// Like [`Self::execute`], with the reply in its own type.
    pub async fn request<R: model::Request>(&self, request: R) -> Result<R::Reply> {
        R::read(self.execute(request.into()).await?)
    }

    pub fn subscribe(&self) -> Subscription {
        self.0.feed.subscribe()
    }

    /// Whether a shutdown now would stop or endanger work: a live run, or a task that was handed
    /// off and lives in one of our child processes.
    pub fn holds_work(&self) -> bool {
        self.0.holds_work()
    }

    /// How many requests and run drivers are outstanding. Zero when nothing is going on.
    pub fn pending(&self) -> usize {
        self.0.pending()
    }

    /// A sentence for each stored row that has been found unreadable and is passed over.
    pub fn set_aside(&self) -> Vec<String> {
        self.0.store.set_aside()
    }

    /// Resolves once the data folder has been deleted or moved. Calls are refused from then on.
    pub async fn folder_gone(&self) {
        self.0.store.folder_gone().await;
    }

    /// Ends every child process and unlocks the folder. Cancels no task and deletes no session.
    pub async fn shutdown(&self) {
        self.0.shutdown().await;
    }
}

async fn execute(hub: Arc<Hub>, command: Command) -> Result<Reply> {
    let store = &hub.store;
    Ok(match command {
        Command::ListServers => Reply::ListServers(hub.feed.servers()),
        Command::FindServer { name } => Reply::FindServer(hub.server_by_name(&name)?),
        Command::SaveServer { id, settings } => {
            Reply::SaveServer(hub.save_server(id, settings).await?)
        }
        Command::EditServer { server, from, to } => {
            Reply::EditServer(hub.edit_server(&server, &from, &to).await?)
        }
        Command::ParseServerLine { line } => Reply::ParseServerLine(hub.parse_server_line(&line)?),
        Command::SplitCommand { line } => Reply::SplitCommand(servers::split_command(&line)?),
        Command::PreviewImport { source } => {
            Reply::PreviewImport(hub.preview_import(source).await?)
        }
        Command::Import { source, choices } => Reply::Import(hub.import(source, choices).await?),
        Command::RemoveServer { server, force } => {
            Reply::RemoveServer(hub.remove_server(&server, force).await?)
        }
        Command::BeginSignIn { server } => Reply::BeginSignIn(hub.begin_sign_in(&server).await?),
        Command::AwaitSignIn { server } => Reply::AwaitSignIn(hub.await_sign_in(&server).await?),
        Command::SignOut { server } => Reply::SignOut(hub.sign_out(&server).await?),
        Command::ListTools { server } => {
            let tools = hub.list_tools(&server).await?;
            Reply::ListTools(model::ToolView::of_all(tools))
        }
        Command::ListTasks { server } => Reply::ListTasks(hub.list_tasks(&server).await?),
        Command::ServerLog { server, after } => {
            Reply::ServerLog(store.browse(move |it| it.server_log(&server, after)).await?)
        }

        Command::ReadFields { schema } => Reply::ReadFields(model::read_fields(&schema)),
        Command::ReadSpan { text } => Reply::ReadSpan(model::Millis::parse_field(&text)?),
        Command::CheckArguments { schema, arguments } => {
            let arguments = Json::parse_object(&arguments, "the arguments")?.value();
            Reply::CheckArguments(model::check_arguments(&schema, &arguments))
        }
        Command::StartRun { run } => Reply::StartRun(hub.start_run(run).await?),
        Command::Attach { server, task, options } => {
            Reply::Attach(hub.attach(&server, task, options).await?)
        }
        Command::Resume { file, server, options } => {
            Reply::Resume(hub.resume(file, server, options).await?)
        }
        Command::FollowAgain { run } => Reply::FollowAgain(hub.follow_again(&run).await?),
        Command::HandOff { run, file } => Reply::HandOff(hub.hand_off(&run, file).await?),
        Command::CancelRun { run } => Reply::CancelRun(hub.order(&run, Order::Cancel).await?),
        Command::StopWaiting { run } => {
            Reply::StopWaiting(hub.order(&run, Order::StopWaiting).await?)
        }
        Command::AcceptNewAddress { run } => {
            Reply::AcceptNewAddress(hub.accept_new_address(&run).await?)
        }

        Command::ListRuns { filter } => {
            Reply::ListRuns(store.browse(move |it| it.summaries(&filter)).await?)
        }
        Command::FindRun { prefix } => Reply::FindRun(hub.run_by_prefix(prefix).await?),
        Command::GetRun { run } => Reply::GetRun(hub.run(&run).await?.detail()),
        Command::GetResult { run } => {
            Reply::GetResult(store.browse(move |it| it.result(&run)).await?)
        }
        Command::RunEvents { run, after } => {
            Reply::RunEvents(store.read(move |it| it.run_events(&run, after)).await?)
        }
        Command::RunLog { run, after } => {
            let run = hub.run(&run).await?;
            Reply::RunLog(store.browse(move |it| it.run_log(&run, after)).await?)
        }

        Command::RunFrames { run, after } => {
            Reply::RunFrames(store.read(move |it| it.frames(&run, after)).await?)
        }
        Command::ReadResource { run, uri } => {
            Reply::ReadResource(hub.read_resource(&run, &uri).await?)
        }
        Command::ExportRun { run } => Reply::ExportRun(hub.export(&run).await?),
        Command::DeleteRun { run } => Reply::DeleteRun(hub.delete_run(&run).await?),
        Command::DeleteRuns { filter } => Reply::DeleteRuns(hub.delete_runs(filter).await?),
        Command::ListAgents => Reply::ListAgents(store.browse(|it| it.agents()).await?),
        Command::Backup { file } => Reply::Backup(store.backup(file).await?),
        Command::DismissResumed => {
            hub.feed.dismiss_resumed();
            Reply::DismissResumed(())
        }

        Command::GetLibrary => Reply::GetLibrary(Library::clone(&hub.feed.library())),
        Command::SetPreference { preference } => {
            Reply::SetPreference(hub.set_preference(preference).await?)
        }
        Command::SaveCall { name, run } => Reply::SaveCall(hub.save_call(&name, run).await?),
        Command::RenameSavedCall { call, name } => {
            Reply::RenameSavedCall(hub.rename_saved_call(&call, &name).await?)
        }
        Command::RemoveSavedCall { call } => {
            Reply::RemoveSavedCall(hub.remove_saved_calls(|saved| saved.id == call).await?)
        }
        Command::StartSavedCall { call, run } => {
            Reply::StartSavedCall(hub.start_saved_call(&call, run).await?)
        }
        Command::RemoveRule { rule } => Reply::RemoveRule(hub.remove_rule(&rule).await?),

        Command::AgentArrived { session, server, agent, environment } => {
            Reply::AgentArrived(hub.agent_arrived(session, &server, agent, environment).await?)
        }
        Command::AgentLeft { session } => Reply::AgentLeft(hub.agent_left(&session).await?),
        Command::AgentIntroduction { session } => {
            Reply::AgentIntroduction(hub.introduce(&session).await?)
        }
        Command::AgentRequest { session, method, params } => {
            Reply::AgentRequest(hub.relay(&session, &method, &params).await?)
        }
        Command::AgentCall { call } => Reply::AgentCall(hub.agent_call(call).await?),
        Command::AgentCancel { run } => Reply::AgentCancel(hub.agent_cancel(&run).await?),

        Command::ListInputs => Reply::ListInputs(hub.feed.inputs()),
        Command::FindInput { prefix } => Reply::FindInput(hub.input_by_prefix(prefix).await?),
        Command::CheckAnswer { input, content } => {
            Reply::CheckAnswer(model::check_content(&hub.input(&input).await?.question, &content)?)
        }
        Command::Answer { input, answer } => Reply::Answer(hub.answer(&input, answer).await?),
        Command::AnswerAndRemember { input, answer, span } => {
            Reply::AnswerAndRemember(hub.answer_and_remember(&input, answer, span).await?)
        }
        Command::DraftReply { input } => Reply::DraftReply(hub.draft_reply(&input).await?),
        Command::StopDraft { input } => {
            hub.stop_draft(&input);
            Reply::StopDraft(())
        }
    })
}
