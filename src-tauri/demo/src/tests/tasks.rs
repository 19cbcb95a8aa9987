//! The tools that become tasks. Time passes by moving the saved times back.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Client, text};
use crate::tasks::Time;

#[tokio::test]
async fn a_release_goes_on_while_no_server_runs() {
    let dir = TempDir::new().unwrap();
    let mut client = Client::connect(dir.path());
    let created = client.call("prepare-release", json!({})).await;
    assert_eq!(created["resultType"], "task");
    assert_eq!(created["statusMessage"], "Building 2.4.0");
    let task = Task::from(dir.path(), &created);
    client.close().await;

    task.age(Duration::from_mins(1));
    let mut client = Client::connect(dir.path());
    let asking = task.get(&mut client).await;
    let question = &asking["inputRequests"]["approval"]["params"];
    assert_eq!(question["message"], "Publish 2.4.0 to production?");
    client.close().await;

    let mut client = Client::connect(dir.path());
    assert_eq!(task.get(&mut client).await, asking);
    task.answer(&mut client, json!({ "action": "accept", "content": { "channel": "beta" } })).await;
    let tools = client.result("tools/list", json!({})).await;
    client.close().await;

    task.age(Duration::from_mins(1));
    let result = &task.get(&mut Client::connect(dir.path())).await["result"];
    assert!(text(result).starts_with("Published 2.4.0 to beta"));
    assert!(text(result).contains("nothing was really published"));
    let data = &result["structuredContent"];
    assert_eq!(data["regions"], json!(["europe", "americas"]));
    jsonschema::validate(&tools["tools"][0]["outputSchema"], data).unwrap();
    let files: Vec<_> =
        fs::read_dir(dir.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(files, [task.file]);
}

#[test]
fn a_release_names_each_step_before_it_asks() {
    let job = serde_json::from_value(json!({ "release": { "version": "1.0.0" } })).unwrap();
    let start = Time::UNIX_EPOCH;
    let task = crate::tasks::SavedTask::new(job, start);

    let message_after =
        |seconds| task.describe(start + Duration::from_secs(seconds)).task.status_message.unwrap();

    assert_eq!(
        [0, 1, 2, 3].map(message_after),
        ["Building 1.0.0", "Running the tests", "Signing the packages", "Waiting for approval"],
    );
}

#[tokio::test]
async fn the_first_answer_stands_whichever_server_gets_the_next() {
    let dir = TempDir::new().unwrap();
    let (mut first, mut second) = (Client::connect(dir.path()), Client::connect(dir.path()));
    let task = Task::asking(dir.path(), &mut first).await;

    task.answer(&mut second, json!({ "action": "decline" })).await;
    task.answer(&mut first, json!({ "action": "accept" })).await;
    first.result("tasks/cancel", json!({ "taskId": task.id })).await;

    let ended = task.get(&mut first).await;
    assert_eq!(ended["status"], "completed");
    assert_eq!(ended["result"]["structuredContent"]["approved"], false);
}

#[tokio::test]
async fn cancelling_the_task_or_its_question_ends_it() {
    let dir = TempDir::new().unwrap();
    let mut client = Client::connect(dir.path());
    let cancelled = Task::asking(dir.path(), &mut client).await;
    let dismissed = Task::asking(dir.path(), &mut client).await;

    client.result("tasks/cancel", json!({ "taskId": cancelled.id })).await;
    cancelled.answer(&mut client, json!({ "action": "accept" })).await;
    dismissed.answer(&mut client, json!({ "action": "cancel" })).await;

    assert_eq!(cancelled.get(&mut client).await["status"], "cancelled");
    assert_eq!(dismissed.get(&mut client).await["status"], "cancelled");
}

#[tokio::test]
async fn an_answer_that_breaks_the_form_leaves_the_question_open() {
    let dir = TempDir::new().unwrap();
    let mut client = Client::connect(dir.path());
    let task = Task::asking(dir.path(), &mut client).await;

    let answer = json!({ "action": "accept", "content": { "rollout": 120 } });
    let error = client.error("tasks/update", task.update(answer)).await;

    assert!(error["message"].as_str().unwrap().contains("rollout"), "{error}");
    assert_eq!(task.get(&mut client).await["status"], "input_required");
}

#[tokio::test]
async fn a_partial_version_is_a_tool_error_and_no_task() {
    let dir = TempDir::new().unwrap();
    let mut client = Client::connect(dir.path());

    for version in ["2.4", "2.4.", "v2.4.0", "2.4.0.1", ""] {
        let result = client.call("prepare-release", json!({ "version": version })).await;
        assert_eq!(result["isError"], true);
        assert!(text(&result).contains("is not a full version"));
    }
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn the_migration_fails_and_says_why() {
    let dir = TempDir::new().unwrap();
    let mut client = Client::connect(dir.path());
    let task = Task::from(dir.path(), &client.call("flaky-migration", json!({})).await);

    task.age(Duration::from_mins(1));

    let failed = task.get(&mut client).await;
    assert_eq!(failed["status"], "failed");
    assert!(failed["error"]["message"].as_str().unwrap().starts_with("Could not lock orders"));
}

#[tokio::test]
async fn an_id_that_names_no_task_is_refused_and_never_used_as_a_path() {
    let dir = TempDir::new().unwrap();
    let outside = Task::asking(dir.path(), &mut Client::connect(dir.path())).await;
    let mut client = Client::connect(&dir.path().join("inner"));

    let absolute = dir.path().join(&outside.id).display().to_string();
    for id in [outside.id.clone(), format!("../{}", outside.id), absolute, String::new()] {
        for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
            let error = client.error(method, json!({ "taskId": id, "inputResponses": {} })).await;
            assert_eq!(error["code"], -32602, "{method} {id}");
        }
    }
}

#[tokio::test]
async fn an_expired_task_is_unknown_and_swept_but_a_damaged_one_is_neither() {
    let dir = TempDir::new().unwrap();
    let mut client = Client::connect(dir.path());
    let expired = Task::asking(dir.path(), &mut client).await;
    let damaged = Task::asking(dir.path(), &mut client).await;
    expired.age(Duration::from_hours(25));
    fs::write(&damaged.file, "{").unwrap();

    for (task, code) in [(&expired, -32602), (&damaged, -32603)] {
        assert_eq!(client.error("tasks/get", json!({ "taskId": task.id })).await["code"], code);
    }
    client.close().await;
    Client::connect(dir.path()).close().await;

    assert!(!expired.file.exists());
    assert!(damaged.file.exists());
}

struct Task {
    id: String,
    file: PathBuf,
}

impl Task {
    fn from(dir: &Path, created: &Value) -> Self {
        let id = created["taskId"].as_str().unwrap().to_owned();
        Self { file: dir.join(format!("{id}.json")), id }
    }

    /// A release that waits for its approval.
    async fn asking(dir: &Path, client: &mut Client) -> Self {
        let task = Self::from(dir, &client.call("prepare-release", json!({})).await);
        task.age(Duration::from_mins(1));
        task
    }

    fn age(&self, by: Duration) {
        let mut saved: Value = serde_json::from_slice(&fs::read(&self.file).unwrap()).unwrap();
        for pointer in ["/created_at", "/job/release/answer/given_at"] {
            if let Some(time) = saved.pointer_mut(pointer) {
                *time = json!(serde_json::from_value::<Time>(time.take()).unwrap() - by);
            }
        }
        fs::write(&self.file, saved.to_string()).unwrap();
    }

    async fn get(&self, client: &mut Client) -> Value {
        client.result("tasks/get", json!({ "taskId": self.id })).await
    }

    async fn answer(&self, client: &mut Client, answer: Value) {
        client.result("tasks/update", self.update(answer)).await;
    }

    fn update(&self, answer: Value) -> Value {
        json!({ "taskId": self.id, "inputResponses": { "approval": answer } })
    }
}
