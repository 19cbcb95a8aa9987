//! A server that a test plays frame by frame, over HTTP or stdio. It shakes hands and lists one
//! tool, `work`, by itself. Every other frame waits until the test asks for it.

mod frames;
mod transports;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use taskwatch_engine::model::Transport;
use taskwatch_testkit::eventually;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

pub use frames::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Era {
    Legacy,
    Modern,
}

#[derive(Clone)]
pub struct Script {
    pub era: Era,
    pub transport: Transport,
    state: Arc<Mutex<State>>,
    _listening: Arc<AbortOnDropHandle<()>>,
}

type Handler = Arc<dyn Fn(Request) + Send + Sync>;

#[derive(Default)]
struct State {
    handlers: HashMap<String, Handler>,
    waiting: Vec<Request>,
    seen: Vec<Frame>,
    /// The standing stream on HTTP, or stdout.
    unprompted: Option<mpsc::UnboundedSender<Out>>,
    sessions_made: u32,
    session: Option<String>,
}

enum Out {
    Text(String),
    Event { id: String, data: String },
    Status(u16, Vec<(&'static str, String)>, Vec<u8>),
    Exit,
}

/// A frame that arrived. A reply of the client's has the method `reply`, a GET has `GET`, and a
/// request to a model under `/v1/` has its path.
#[derive(Debug, Clone)]
pub struct Frame {
    pub method: String,
    pub body: Value,
    pub headers: HashMap<String, String>,
}

/// Dropping it closes its response stream.
pub struct Request {
    frame: Frame,
    out: mpsc::UnboundedSender<Out>,
}

impl std::ops::Deref for Request {
    type Target = Frame;

    fn deref(&self) -> &Frame {
        &self.frame
    }
}

impl Frame {
    pub fn params(&self) -> &Value {
        &self.body["params"]
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }
}

impl Request {
    pub fn reply(&self, result: Value) {
        self.send(json!({ "id": self.body["id"], "result": result }));
    }

    pub fn error(&self, code: i32, message: &str) {
        self.send(json!({ "id": self.body["id"], "error": { "code": code, "message": message } }));
    }

    /// An error in the body of a failed HTTP response.
    pub fn refuse(&self, status: u16, error: Value) {
        let body = versioned(json!({ "id": self.body["id"], "error": error }));
        self.status(status, &[("content-type", "application/json")], &body);
    }

    pub fn progress(&self, value: u32, message: &str) {
        let token = &self.params()["_meta"]["progressToken"];
        let params =
            json!({ "progressToken": token, "progress": value, "total": 100, "message": message });
        self.send(json!({ "method": "notifications/progress", "params": params }));
    }

    /// On this request's own stream.
    pub fn send(&self, frame: Value) {
        self.send_raw(versioned(frame));
    }

    pub fn send_raw(&self, text: String) {
        self.out.send(Out::Text(text)).ok();
    }

    pub fn event(&self, id: &str, data: String) {
        self.out.send(Out::Event { id: id.to_owned(), data }).ok();
    }

    pub fn status(&self, code: u16, headers: &[(&'static str, &str)], body: &str) {
        self.status_with_bytes(code, headers, body.as_bytes());
    }

    pub fn status_with_bytes(&self, code: u16, headers: &[(&'static str, &str)], body: &[u8]) {
        let headers = headers.iter().map(|(name, value)| (*name, (*value).to_owned())).collect();
        self.out.send(Out::Status(code, headers, body.to_owned())).ok();
    }

    pub async fn closed_by_client(&self) {
        eventually("the client to close the stream", async || self.out.is_closed()).await;
    }
}

impl Script {
    fn new(
        era: Era,
        transport: Transport,
        state: Arc<Mutex<State>>,
        listening: AbortOnDropHandle<()>,
    ) -> Self {
        let script = Self { era, transport, state, _listening: Arc::new(listening) };
        let (known, unknown) = match era {
            Era::Legacy => ("initialize", "server/discover"),
            Era::Modern => ("server/discover", "initialize"),
        };
        script.on(known, |request| request.reply(greeting()));
        for method in [unknown, "subscriptions/listen"] {
            script.on(method, |request| request.error(-32601, "Method not found"));
        }
        script.on("ping", |request| request.reply(json!({})));
        script.offer(json!({ "execution": { "taskSupport": "optional" } }));
        script
    }

    /// Answers the opening requests of both eras.
    pub fn speak_both_eras(&self) {
        for method in ["server/discover", "initialize"] {
            self.on(method, |request| request.reply(greeting()));
        }
    }

    /// Declares `work` with these fields.
    pub fn offer(&self, mut tool: Value) {
        tool["name"] = "work".into();
        self.on("tools/list", move |request| request.reply(json!({ "tools": [tool] })));
    }

    pub fn on(&self, method: &str, handler: impl Fn(Request) + Send + Sync + 'static) {
        let mut state = self.state.lock();
        state.handlers.insert(method.to_owned(), Arc::new(handler));
        let waiting: Vec<_> =
            state.waiting.extract_if(.., |request| request.method == method).collect();
        let handler = state.handlers[method].clone();
        drop(state);
        waiting.into_iter().for_each(|request| handler(request));
    }

    /// Leaves these frames to the test again.
    pub fn hold(&self, method: &str) {
        self.state.lock().handlers.remove(method);
    }

    pub async fn next(&self, method: &str) -> Request {
        eventually(&format!("the frame {method}"), async || {
            self.state.lock().waiting.extract_if(.., |request| request.method == method).next()
        })
        .await
    }

    pub fn seen(&self, method: &str) -> Vec<Frame> {
        self.state.lock().seen.iter().filter(|frame| frame.method == method).cloned().collect()
    }

    pub fn all_seen(&self) -> Vec<Frame> {
        self.state.lock().seen.clone()
    }

    /// Waits until `more` further frames of this method have come.
    pub async fn sees_more(&self, more: usize, method: &str) {
        let wanted = self.seen(method).len() + more;
        eventually(&format!("{more} more of {method}"), async || self.seen(method).len() >= wanted)
            .await;
    }

    /// Outside any request's stream.
    pub async fn push(&self, frame: Value) {
        self.write(Out::Text(versioned(frame))).await;
    }

    pub async fn print(&self, line: &str) {
        self.write(Out::Text(line.to_owned())).await;
    }

    pub async fn exit(&self) {
        self.write(Out::Exit).await;
    }

    pub fn forget_session(&self) {
        self.state.lock().session = None;
    }

    /// Ends the standing stream, and forgets its session.
    pub fn redeploy(&self) {
        let mut state = self.state.lock();
        (state.session, state.unprompted) = (None, None);
        state.waiting.clear();
    }

    /// Answers every poll with the task `T1` in this state.
    pub fn task_is(&self, status: &str, extra: Value) {
        let task = task(self.era, status, extra);
        self.on("tasks/get", move |request| request.reply(task.clone()));
    }

    /// Turns the next call into the task `T1`, which works until told otherwise.
    pub async fn make_task(&self) -> Frame {
        self.task_is("working", json!({}));
        let call = self.next("tools/call").await;
        call.reply(created(self.era));
        call.frame
    }

    pub fn complete_task(&self, result: Value) {
        self.task_is("completed", json!({ "result": result }));
        self.on("tasks/result", move |request| request.reply(result.clone()));
    }

    async fn write(&self, out: Out) {
        let open = async || self.state.lock().unprompted.clone().filter(|it| !it.is_closed());
        eventually("the client to listen", open).await.send(out).ok();
    }
}

fn receive(state: &Mutex<State>, request: Request) {
    let mut state = state.lock();
    state.seen.push(request.frame.clone());
    match state.handlers.get(&request.method).cloned() {
        Some(handler) => {
            drop(state);
            handler(request);
        }
        None => state.waiting.push(request),
    }
}

pub fn versioned(mut frame: Value) -> String {
    frame["jsonrpc"] = "2.0".into();
    frame.to_string()
}
