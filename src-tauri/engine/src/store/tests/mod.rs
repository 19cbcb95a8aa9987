//! The store on its own, on real files.

mod costs;
mod damage;
mod load;
mod migration;
mod search;
mod shapes;

use std::path::PathBuf;
use std::sync::Arc;

use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::damage::Damage;
use super::sql::Sql;
use super::write::Writer;
use super::{Change, Reader, Store, open};
use crate::model::*;

fn new_run(id: &str, arguments: Value) -> Run {
    let (server, session, endpoint) = ("s".into(), "one".into(), "e".into());
    let target = Target { server, server_name: "s".into(), session, endpoint };
    let call = Call::new("work".into(), &arguments.to_string()).unwrap();
    Run {
        revision: 1,
        ..Run::new(id.into(), target, Some(call), RunOptions::default(), Timestamp(0))
    }
}

fn saving(run: &Run, events: impl IntoIterator<Item = EventKind>) -> Change {
    let events = events.into_iter().map(|kind| (Timestamp(1), kind)).collect();
    Change::Run { run: Arc::new(run.clone()), events, result: None }
}

fn settled(run: &Run, state: RunState) -> Run {
    let outcome = Outcome {
        state,
        at: Timestamp(10),
        error: None,
        tool_error: false,
        preview: None,
        unwatched: false,
    };
    Run { stage: Stage::Settled(outcome), revision: run.revision + 1, ..run.clone() }
}

fn result_of(text: &str) -> Json {
    Json::from_stored(format!(r#"{{"content":[{{"type":"text","text":"{text}"}}]}}"#))
}

fn completion(run: &Run, result: Json) -> Change {
    let (state, result) = (RunState::Completed, Some(result));
    let events = vec![(Timestamp(10), EventKind::Settled { state })];
    Change::Run { run: Arc::new(settled(run, state)), events, result }
}

/// The two savings of a run that was answered with this text.
fn completed(id: &str, text: &str) -> Vec<Change> {
    let run = new_run(id, json!({}));
    vec![saving(&run, []), completion(&run, result_of(text))]
}

fn task(id: &str, home: TaskHome) -> Option<Task> {
    let generation = Some(Generation::V2);
    Some(Task { id: id.into(), generation, expires_at: None, poll_interval: None, home })
}

fn open_input(id: &str, question: Question) -> Input {
    let request = Arc::new(InputRequest { question, params: Json::of(&json!({})) });
    let (scope, route, status) = (Scope::Request, Route::Approval, InputStatus::Open);
    Input { id: id.into(), asked_at: Timestamp(1), scope, route, request, status }
}

/// A store on a folder of its own.
struct Folder {
    store: Store,
    folder: TempDir,
}

impl Folder {
    fn new() -> Self {
        Self::on(tempfile::tempdir().unwrap())
    }

    fn on(folder: TempDir) -> Self {
        Self { store: Store::open(folder.path(), &drop).unwrap(), folder }
    }

    fn database(&self) -> PathBuf {
        self.folder.path().join("taskwatch.db")
    }

    fn connect(&self) -> Connection {
        Connection::open(self.database()).unwrap()
    }

    async fn reopen_after(&mut self, meanwhile: impl FnOnce(&Self)) {
        self.store.close().await;
        meanwhile(self);
        self.store = Store::open(self.folder.path(), &drop).unwrap();
    }

    async fn list(&self, filter: RunFilter) -> Result<Vec<String>> {
        let found = self.store.browse(move |it| it.summaries(&filter)).await?;
        Ok(found.into_iter().map(|run| run.id.0).collect())
    }

    /// Waits for an index that is being rebuilt.
    async fn search(&self, words: &str) -> Vec<String> {
        let filter = RunFilter { search: Some(words.into()), ..RunFilter::default() };
        taskwatch_testkit::eventually("a search", async || self.list(filter.clone()).await).await
    }

    async fn result(&self, id: &str) -> Option<Json> {
        let id = RunId::from(id);
        self.store.browse(move |it| it.result(&id)).await.unwrap()
    }
}
