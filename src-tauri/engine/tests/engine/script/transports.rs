//! The two ways to reach a script.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use futures::StreamExt;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{Era, Frame, Out, Request, Script, State, receive};
use crate::app::{http, stdio};

/// A real child process, which joins its stdio to the script.
const BRIDGE: &str = "const s = require('net').connect(+process.argv[1], '127.0.0.1');
    s.setNoDelay(); process.stdin.pipe(s); s.pipe(process.stdout);
    s.on('close', () => { console.error('the script is over'); process.exit(3); });";

impl Script {
    pub async fn http(era: Era) -> Self {
        let (listener, port) = listen().await;
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let handler =
            move |method, uri, headers, body| serve(shared.clone(), method, uri, headers, body);
        let router = axum::Router::new().fallback(handler);
        let serving = tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
        Self::new(
            era,
            http(format!("http://127.0.0.1:{port}/mcp")),
            state,
            AbortOnDropHandle::new(serving),
        )
    }

    pub async fn stdio(era: Era) -> Self {
        let (listener, port) = listen().await;
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let serving = tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                tokio::spawn(converse(shared.clone(), socket));
            }
        });
        let transport = stdio(("node".into(), vec!["-e".into(), BRIDGE.into(), port.to_string()]));
        Self::new(era, transport, state, AbortOnDropHandle::new(serving))
    }

    /// Both eras on both transports.
    pub async fn of_every_kind() -> [Self; 4] {
        [
            Self::http(Era::Modern).await,
            Self::http(Era::Legacy).await,
            Self::stdio(Era::Modern).await,
            Self::stdio(Era::Legacy).await,
        ]
    }
}

async fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

fn frame(body: Value, headers: HashMap<String, String>) -> Frame {
    Frame { method: body["method"].as_str().unwrap_or("reply").to_owned(), body, headers }
}

async fn converse(state: Arc<Mutex<State>>, socket: TcpStream) {
    socket.set_nodelay(true).unwrap();
    let (reader, mut writer) = socket.into_split();
    let mut lines = BufReader::new(reader).lines();
    let (out, mut outgoing) = mpsc::unbounded_channel();
    state.lock().unprompted = Some(out.clone());
    loop {
        tokio::select! {
            line = lines.next_line() => {
                let Ok(Some(line)) = line else { return };
                let frame = frame(serde_json::from_str(&line).unwrap(), HashMap::new());
                receive(&state, Request { frame, out: out.clone() });
            }
            Some(next) = outgoing.recv() => {
                let Out::Text(text) = next else { return };
                writer.write_all(format!("{text}\n").as_bytes()).await.ok();
            }
        }
    }
}

async fn serve(
    state: Arc<Mutex<State>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let text =
        |value: &axum::http::HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
    let headers = headers.iter().map(|(name, value)| (name.to_string(), text(value))).collect();
    let mut frame = frame(serde_json::from_str(&body).unwrap_or_default(), headers);
    let (out, mut outgoing) = mpsc::unbounded_channel();
    let mut response = Response::builder();
    if method != Method::POST {
        frame.method = method.to_string();
    }
    let is_mcp = !uri.path().starts_with("/v1/");
    if !is_mcp {
        frame.method = uri.path().to_owned();
    }
    {
        let mut state = state.lock();
        if frame.header("mcp-session-id").is_some_and(|id| Some(id) != state.session.as_deref()) {
            frame.method.insert_str(0, "stale ");
            state.seen.push(frame);
            return response.status(404).body("Session not found".into()).unwrap();
        }
        if frame.method == "initialize" {
            state.sessions_made += 1;
            let session = format!("session-{}", state.sessions_made);
            response = response.header("mcp-session-id", state.session.insert(session).as_str());
        }
        let is_in_session = frame.header("mcp-session-id").is_some();
        if frame.method == "GET" && is_in_session && frame.header("last-event-id").is_none() {
            state.unprompted = Some(out.clone());
            out.send(Out::Text(String::new())).ok();
        }
    }
    let awaits_reply = !is_mcp
        || frame.method == "GET"
        || (frame.method != "reply" && !frame.body["id"].is_null());
    receive(&state, Request { frame, out });
    let first = if awaits_reply { outgoing.recv().await } else { outgoing.try_recv().ok() };
    match first {
        Some(Out::Status(code, headers, body)) => {
            let response =
                headers.into_iter().fold(response, |it, (name, value)| it.header(name, value));
            response.status(code).body(body.into()).unwrap()
        }
        _ if !awaits_reply => response.status(202).body(Body::empty()).unwrap(),
        first => {
            let rest = futures::stream::poll_fn(move |context| outgoing.poll_recv(context));
            let events = futures::stream::iter(first).chain(rest).map(|out| {
                Ok::<_, Infallible>(match out {
                    Out::Text(data) => format!("data: {data}\n\n"),
                    Out::Event { id, data } => format!("id: {id}\nretry: 50\ndata: {data}\n\n"),
                    _ => String::new(),
                })
            });
            response
                .header("content-type", "text/event-stream")
                .body(Body::from_stream(events))
                .unwrap()
        }
    }
}
