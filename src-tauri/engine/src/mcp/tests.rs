//! The real session over an in-memory stream, for what depends on exact timing or on a full pipe.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::{Value, json};
use taskwatch_keeper::Keepers;
use taskwatch_testkit::eventually;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::connection::OpenLink;
use super::facts::SessionFacts;
use super::link::{InboundQueue, Supervisor};
use super::memory_dialer::link_in_memory;
use super::*;
use crate::model::{
    Address, Call, Error, Fault, Frame, Json, KeeperId, Millis, Notice, Progress, ProtocolChoice,
    Question, Quit, Response, RunId, Secrets, SignIn,
};

struct Heard(mpsc::UnboundedSender<(RunId, Notice)>);

impl SessionListener for Heard {
    fn run(&self, run: &RunId, notice: Notice) {
        if !matches!(notice, Notice::KeptBy(_) | Notice::Sent { .. }) {
            self.0.send((run.clone(), notice)).unwrap();
        }
    }

    fn frame(&self, _: &RunId, _: Millis, _: Frame) {}

    fn server(&self, _: ServerNotice) {}

    fn roots(&self) -> BoxFuture<'static, Response> {
        Box::pin(async { Question::Roots.dismiss() })
    }

    fn offer(&self, _: Arc<Session>, _: UnownedQuestion) -> bool {
        false
    }
}

struct Idle;

impl ProcessOwner for Idle {
    fn holds_work(&self) -> watch::Receiver<bool> {
        watch::channel(false).1
    }

    fn quitting(&self) -> Option<Quit> {
        None
    }

    fn save_all(&self) -> BoxFuture<'_, bool> {
        Box::pin(async { true })
    }

    fn forget(&self, _: &KeeperId) {}
}

fn no_keepers() -> Keepers {
    Keepers::of("/nonexistent".as_ref())
}

/// The server's end of a legacy session whose pipe holds 1 KiB.
pub(super) struct Wire {
    pub session: Arc<Session>,
    stream: BufReader<DuplexStream>,
    heard: mpsc::UnboundedReceiver<(RunId, Notice)>,
}

impl Wire {
    pub async fn open() -> Self {
        let (ours, theirs) = duplex(1024);
        let ((queue, inbound), (told, heard)) = (InboundQueue::new(), mpsc::unbounded_channel());
        let closed = CancellationToken::new();
        let supervisor = Supervisor {
            session: &"session".into(),
            keepers: &no_keepers(),
            owner: &(Arc::new(Idle) as _),
            inbound: queue.clone(),
            closed: closed.clone(),
            children: &TaskTracker::new(),
        };
        let link = link_in_memory(ours, supervisor);
        let facts = SessionFacts::new("session".into(), link.clone(), false, 0);
        let link = OpenLink { link, inbound: queue, closed };
        let session = Session::open(
            facts,
            link,
            inbound,
            Secrets::default(),
            Arc::new(Heard(told)),
            Vec::new(),
        );
        let mut wire = Self { session: session.clone(), stream: BufReader::new(theirs), heard };
        let ready = tokio::spawn(async move {
            session.handshake().initialize(None).await.unwrap();
            session.list_tools(None).await.unwrap();
        });
        for result in
            [json!({ "protocolVersion": "2025-11-25" }), json!({ "tools": [{ "name": "work" }] })]
        {
            let mut request = wire.read().await;
            if request["id"].is_null() {
                request = wire.read().await;
            }
            wire.write(json!({ "id": request["id"], "result": result })).await;
        }
        ready.await.unwrap();
        wire
    }

    fn call(&self, run: &str, arguments: Value) -> tokio::task::JoinHandle<()> {
        let (session, caller) =
            (self.session.clone(), Caller { run: run.into(), headers: vec![], timeout: None });
        let call = Call::new("work".into(), &arguments.to_string()).unwrap();
        tokio::spawn(async move {
            let plan = session.plan(&caller, &call, Checks::Ours).await.unwrap();
            session.call(&caller, plan, CallRound::default()).await.unwrap();
        })
    }

    async fn until_open(&self, requests: usize) {
        eventually("the number of open requests", async || {
            self.session.open_requests() == requests
        })
        .await;
    }

    pub async fn read(&mut self) -> Value {
        let mut line = String::new();
        self.stream.read_line(&mut line).await.unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub async fn write(&mut self, mut frame: Value) {
        frame["jsonrpc"] = "2.0".into();
        self.stream.write_all(format!("{frame}\n").as_bytes()).await.unwrap();
    }
}

#[tokio::test]
async fn a_call_abandoned_behind_a_full_pipe_is_never_written() {
    let mut wire = Wire::open().await;
    let _large = wire.call("large", json!({ "data": "x".repeat(10_000) }));
    wire.stream.fill_buf().await.unwrap();
    let queued = wire.call("queued", json!({ "which": "queued" }));
    wire.until_open(2).await;
    queued.abort();
    wire.until_open(1).await;
    let _last = wire.call("last", json!({ "which": "last" }));

    assert!(wire.read().await["params"]["arguments"]["data"].is_string());
    assert_eq!(wire.read().await["params"]["arguments"]["which"], "last");
}

#[tokio::test]
async fn a_call_abandoned_halfway_out_is_finished_and_then_cancelled() {
    let mut wire = Wire::open().await;
    let large = wire.call("large", json!({ "data": "x".repeat(10_000) }));
    wire.stream.fill_buf().await.unwrap();
    large.abort();
    wire.until_open(0).await;

    let (call, next) = (wire.read().await, wire.read().await);
    assert_eq!(
        (&next["method"], &next["params"]["requestId"]),
        (&json!("notifications/cancelled"), &call["id"])
    );
}

#[tokio::test]
async fn progress_reaches_only_a_run_of_this_session() {
    let mut wire = Wire::open().await;
    let call = wire.call("ours", json!({}));
    let request = wire.read().await;
    for (token, value) in
        [(&json!("another-servers-run/1"), 1), (&request["params"]["_meta"]["progressToken"], 2)]
    {
        wire.write(json!({ "method": "notifications/progress", "params": { "progressToken": token, "progress": value } })).await;
    }
    // Some servers turn our id into a string.
    wire.write(json!({ "id": request["id"].to_string(), "result": {} })).await;
    call.await.unwrap();

    let progress = Progress { value: 2.0, total: None, message: None };
    assert_eq!(wire.heard.try_recv().unwrap(), ("ours".into(), Notice::Progress(progress)));
    assert!(matches!(wire.heard.try_recv().unwrap().1, Notice::Replied { .. }));
    assert!(wire.heard.is_empty());
}

#[tokio::test]
async fn every_request_of_the_servers_gets_a_reply() {
    let mut wire = Wire::open().await;
    wire.write(json!({ "id": "a", "method": "ping" })).await;
    assert_eq!(wire.read().await, json!({ "jsonrpc": "2.0", "id": "a", "result": {} }));
    wire.write(json!({ "id": 1, "method": "made/up", "params": {} })).await;
    assert_eq!(wire.read().await["error"]["code"], -32601);
    wire.write(json!({ "id": 2, "method": "tasks/get", "params": { "taskId": "unknown" } })).await;
    assert_eq!(wire.read().await["error"]["code"], -32602);
}

struct NoGrant;

impl GrantStore for NoGrant {
    fn load(&self) -> BoxFuture<'_, Result<Option<String>, Error>> {
        Box::pin(async { Ok(None) })
    }

    fn save(&self, _: Option<String>) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async { Ok(()) })
    }

    fn show(&self, _: SignIn) {}
}

fn some_process() -> Address {
    Address::Process { program: "server".into(), args: vec![], env: vec![], cwd: None }
}

async fn connect_through(dialer: &dyn Dialer) -> Result<Arc<Session>, Fault> {
    connect(Connect {
        id: "session".into(),
        address: some_process(),
        secrets: Secrets::default(),
        protocol: ProtocolChoice::Auto,
        keeps_tasks: false,
        has_modern_tasks: false,
        handle: None,
        authorizer: Authorizer::new(Box::new(NoGrant), false),
        caller: None,
        listener: Arc::new(Heard(mpsc::unbounded_channel().0)),
        dialer,
        keepers: &no_keepers(),
        owner: &(Arc::new(Idle) as _),
        shutdown: &CancellationToken::new(),
        children: &TaskTracker::new(),
    })
    .await
}

#[tokio::test]
async fn closing_ends_the_process_although_the_session_is_still_held() {
    let dialer = MemoryDialer::new(|_, _| Startup::Answers(Duration::from_millis(5)));
    let session = connect_through(&dialer).await.unwrap();
    let process: MemoryProcess = dialer.processes().remove(0);
    assert_eq!(process.session, "session".into());
    assert!(matches!(&process.address, Address::Process { program, .. } if program == "server"));
    assert!(!process.is_ended());

    session.close();
    assert!(process.is_ended() && !process.has_exited() && !session.is_open());
}

#[tokio::test]
async fn a_session_ends_with_its_process() {
    let dialer = MemoryDialer::new(|_, _| Startup::Answers(Duration::ZERO));
    let session = connect_through(&dialer).await.unwrap();
    dialer.processes()[0].exit();
    eventually("the session's end", async || !session.is_open()).await;
}

#[tokio::test]
async fn a_failed_start_leaves_no_process() {
    for (startup, starts) in [(Startup::CannotStart, 0), (Startup::Exits(Duration::ZERO), 2)] {
        let dialer = MemoryDialer::new(move |_, _| startup);
        assert!(connect_through(&dialer).await.is_err());
        assert_eq!(dialer.processes().iter().filter(|it| it.is_ended()).count(), starts);
        assert_eq!(dialer.processes().len(), starts);
    }
}

fn progress(request: &Value, value: u32) -> Value {
    let token = &request["params"]["_meta"]["progressToken"];
    json!({ "method": "notifications/progress", "params": { "progressToken": token, "progress": value } })
}

/// On one thread, nothing is read until the test waits.
#[tokio::test]
async fn catching_up_reports_what_had_arrived() {
    let mut wire = Wire::open().await;
    let call = wire.call("ours", json!({}));
    let request = wire.read().await;
    wire.write(progress(&request, 1)).await;
    wire.write(json!({ "id": request["id"], "result": {} })).await;
    assert!(wire.heard.is_empty() && !call.is_finished());

    wire.session.catch_up().await;
    assert!(wire.heard.len() == 2 && call.is_finished());
}

#[tokio::test]
async fn catching_up_ends_although_a_flood_does_not() {
    let mut wire = Wire::open().await;
    let (_call, session) = (wire.call("ours", json!({})), wire.session.clone());
    let request = wire.read().await;
    let flood = async {
        for value in 0.. {
            wire.write(progress(&request, value)).await;
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    };
    tokio::select! {
        () = flood => unreachable!("it has no end"),
        () = session.catch_up() => assert!(!wire.heard.is_empty()),
    }
}

#[tokio::test]
async fn a_reply_that_arrives_while_the_host_is_stopped_beats_its_timeout() {
    let mut wire = Wire::open().await;
    let (session, limit) = (wire.session.clone(), Millis(300));
    let asking = tokio::spawn(async move {
        session.relay("prompts/get", &Json::of(&json!({})), Some(limit)).await
    });
    let request = wire.read().await;
    wire.write(json!({ "id": request["id"], "result": { "messages": [] } })).await;
    // The runtime has this one thread, so all of it stands still.
    std::thread::sleep(Duration::from(limit) * 2);

    assert_eq!(asking.await.unwrap().unwrap().value(), json!({ "messages": [] }));
}
