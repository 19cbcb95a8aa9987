//! An engine on a folder of its own, driven as a front end would drive it.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use taskwatch_engine::model::*;
use taskwatch_engine::{Clock, Config, Engine};
use taskwatch_testkit::eventually;
use tempfile::TempDir;

pub struct App {
    pub engine: Engine,
    folder: TempDir,
}

impl App {
    pub async fn new() -> Self {
        Self::on(tempfile::tempdir().unwrap()).await
    }

    pub async fn on(folder: TempDir) -> Self {
        Self { engine: start(folder.path()).await.unwrap(), folder }
    }

    /// A quit tells neither HTTP servers nor runs anything, so to them it is as good as a crash.
    pub async fn restart(&mut self) {
        self.restart_after(async {}).await;
    }

    pub async fn restart_after(&mut self, meanwhile: impl Future<Output = ()>) {
        self.engine.shutdown(Quit::EndWork).await;
        meanwhile.await;
        self.reopen().await;
    }

    /// The wall clock jumps, so no time need pass.
    pub async fn restart_later(&mut self, span: Millis) {
        self.engine.shutdown(Quit::EndWork).await;
        let later = Clock::system().ahead_by(span);
        self.engine = Engine::start_with_clock(config(self.folder.path()), later).await.unwrap();
    }

    pub async fn restart_keeping_work(&mut self) {
        self.engine.shutdown(Quit::KeepWork).await;
        self.reopen().await;
    }

    pub async fn reopen(&mut self) {
        self.engine = start(self.folder.path()).await.unwrap();
    }

    /// For what takes days to come about.
    pub async fn restart_with_sql(&mut self, sql: &str) {
        let path = self.path("taskwatch.db");
        self.restart_after(async {
            rusqlite::Connection::open(path).unwrap().execute_batch(sql).unwrap()
        })
        .await;
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub async fn try_to<T: DeserializeOwned>(&self, command: Command) -> Result<T> {
        let reply = self.engine.execute(command).await?;
        Ok(serde_json::from_value(json!(reply)["value"].take()).unwrap())
    }

    pub async fn ask<T: DeserializeOwned>(&self, command: Command) -> T {
        self.try_to(command).await.unwrap()
    }

    pub async fn refusal(&self, command: Command) -> Error {
        self.try_to::<Value>(command).await.unwrap_err()
    }

    pub async fn add(&self, transport: Transport) -> ServerId {
        let settings = ServerSettings::new(random_id::<String>(), transport);
        self.ask::<ServerView>(Command::SaveServer { id: None, settings }).await.id
    }

    pub async fn edit(
        &self,
        id: &ServerId,
        change: impl FnOnce(&mut ServerSettings),
    ) -> ServerView {
        let mut settings = self.server(id).await.settings;
        change(&mut settings);
        self.ask(Command::SaveServer { id: Some(id.clone()), settings }).await
    }

    pub async fn server(&self, id: &ServerId) -> ServerView {
        let servers: Vec<ServerView> = self.ask(Command::ListServers).await;
        servers.into_iter().find(|server| server.id == *id).unwrap()
    }

    pub async fn server_log(&self, id: &ServerId) -> String {
        log_text(self.pages(|after| Command::ServerLog { server: id.clone(), after }).await)
    }

    pub async fn pages(&self, page: impl Fn(Option<Seq>) -> Command) -> Vec<Event> {
        let mut events: Vec<Event> = Vec::new();
        loop {
            match self.ask::<Vec<Event>>(page(events.last().map(|it| it.seq))).await {
                page if page.is_empty() => return events,
                page => events.extend(page),
            }
        }
    }

    pub async fn run(&self, server: &ServerId, tool: &str, arguments: Value) -> RunId {
        self.submit(new_run(server, tool, arguments)).await
    }

    /// Runs the tool that every scripted server has.
    pub async fn work(&self, server: &ServerId) -> RunId {
        self.work_with(server, |_| {}).await
    }

    pub async fn work_with(&self, server: &ServerId, change: impl FnOnce(&mut NewRun)) -> RunId {
        let mut run = new_run(server, "work", json!({}));
        change(&mut run);
        self.submit(run).await
    }

    pub async fn submit(&self, run: NewRun) -> RunId {
        self.ask::<RunSummary>(Command::StartRun { run }).await.id
    }

    pub async fn cancel(&self, run: &RunId) -> RunSummary {
        self.ask(Command::CancelRun { run: run.clone() }).await
    }

    pub async fn harmed_by_quit(&self) -> Vec<(RunId, QuitEffect)> {
        let preview: QuitPreview = self.ask(Command::PreviewQuit).await;
        preview.harmed.into_iter().map(|harmed| (harmed.run.id, harmed.effect)).collect()
    }

    pub async fn detail(&self, run: &RunId) -> RunDetail {
        self.ask(Command::GetRun { run: run.clone() }).await
    }

    pub async fn state(&self, run: &RunId) -> RunState {
        self.detail(run).await.summary.state
    }

    pub async fn until(
        &self,
        run: &RunId,
        what: &str,
        holds: impl Fn(&RunSummary) -> bool,
    ) -> RunSummary {
        eventually(what, async || {
            let summary = self.detail(run).await.summary;
            assert!(
                holds(&summary) || summary.state.is_live(),
                "ended before {what}: {summary:#?}"
            );
            if holds(&summary) { Ok(summary) } else { Err(format!("{summary:#?}")) }
        })
        .await
    }

    pub async fn task_id(&self, run: &RunId) -> TaskId {
        self.until(run, "a task", |it| it.task_id.is_some()).await.task_id.unwrap()
    }

    pub async fn held(&self, run: &RunId, reason: HoldReason) -> Hold {
        let is_held = |it: &RunSummary| it.hold.as_ref().is_some_and(|hold| hold.reason == reason);
        self.until(run, &format!("a hold for {reason:?}"), is_held).await.hold.unwrap()
    }

    pub async fn ends(&self, run: &RunId, state: RunState) -> Outcome {
        self.until(run, &format!("the state {state:?}"), |it| it.state == state)
            .await
            .outcome
            .unwrap()
    }

    /// Waits for the run to end in `state`, and gives its error's message.
    pub async fn error(&self, run: &RunId, state: RunState) -> String {
        self.ends(run, state).await.error.unwrap().message
    }

    /// Waits for the run to complete, and gives its result as it was saved.
    pub async fn result(&self, run: &RunId) -> String {
        self.ends(run, RunState::Completed).await;
        self.ask::<Json>(Command::GetResult { run: run.clone() }).await.to_string()
    }

    pub async fn inputs(&self) -> Vec<InputView> {
        self.ask(Command::ListInputs).await
    }

    pub async fn input(&self, run: &RunId) -> InputView {
        self.until(run, "a question", |it| it.state == RunState::NeedsInput).await;
        self.inputs().await.into_iter().find(|input| input.run.as_ref() == Some(run)).unwrap()
    }

    pub async fn answer(&self, input: &InputView, answer: Answer) {
        self.ask(Command::Answer { input: input.id.clone(), answer }).await
    }

    pub async fn events(&self, run: &RunId) -> Vec<EventKind> {
        let events: Vec<Event> =
            self.ask(Command::RunEvents { run: run.clone(), after: None }).await;
        events.into_iter().map(|event| event.kind).collect()
    }

    pub async fn statuses(&self, run: &RunId) -> Vec<String> {
        let status =
            |event| if let EventKind::Status { message } = event { Some(message) } else { None };
        self.events(run).await.into_iter().filter_map(status).collect()
    }

    pub async fn problem(&self, run: &RunId) -> String {
        let problem =
            |event| if let EventKind::Problem { message } = event { Some(message) } else { None };
        eventually("a problem on the run", async || {
            self.events(run).await.into_iter().find_map(problem)
        })
        .await
    }

    pub async fn log(&self, run: &RunId) -> String {
        log_text(self.pages(|after| Command::RunLog { run: run.clone(), after }).await)
    }

    pub async fn list(&self, filter: RunFilter) -> Vec<RunId> {
        let runs: Vec<RunSummary> = self.ask(Command::ListRuns { filter }).await;
        runs.into_iter().map(|run| run.id).collect()
    }

    pub async fn library(&self) -> Library {
        self.ask(Command::GetLibrary).await
    }

    pub async fn overview(&self) -> Overview {
        self.engine.subscribe(Interest::Everything).next().await.unwrap().overview
    }
}

pub async fn start(folder: &Path) -> Result<Engine> {
    Engine::start(config(folder)).await
}

fn config(folder: &Path) -> Config {
    Config {
        data_dir: folder.to_owned(),
        keeper: (env!("CARGO_BIN_EXE_keeper-for-tests").into(), Vec::new()),
        sample_server: None,
        on_migration: None,
    }
}

fn log_text(events: Vec<Event>) -> String {
    let text = |event: Event| {
        if let EventKind::Log { line } = event.kind { Some(line.text) } else { None }
    };
    events.into_iter().filter_map(text).collect::<Vec<_>>().join("\n")
}

pub fn new_run(server: &ServerId, tool: &str, arguments: Value) -> NewRun {
    NewRun {
        id: random_id(),
        server: server.clone(),
        tool: tool.to_owned(),
        arguments: arguments.to_string(),
        options: RunOptions::default(),
        task: TaskPreference::Prefer,
        task_ttl: None,
        again: None,
    }
}

pub fn http(url: String) -> Transport {
    Transport::Http { url, headers: Vec::new() }
}

pub fn stdio((command, args): (String, Vec<String>)) -> Transport {
    Transport::Stdio { command, args, env: Vec::new(), cwd: None }
}

pub fn shell(script: &str) -> Transport {
    stdio(("sh".to_owned(), vec!["-c".to_owned(), script.to_owned()]))
}

pub fn accept(content: Value) -> Answer {
    Answer::Accept { content: Some(content.to_string()) }
}

pub fn share(folder: &Path, save: bool) -> Answer {
    Answer::Share { folders: vec![folder.to_owned()], save }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
