//! The rules on their own, where time can jump and anything can happen in any order.

mod crashes;
mod endless;
mod interleavings;
mod server;
mod timing;
mod world;

use serde_json::json;

use crate::model::*;

fn new_run(limits: Limits) -> Run {
    let target = Target {
        server: "s".into(),
        server_name: "s".into(),
        session: "1".into(),
        endpoint: "e".into(),
    };
    let call = Call::new("work".into(), "{}").unwrap();
    Run::new(
        "run".into(),
        target,
        Some(call),
        RunOptions { limits, ..RunOptions::default() },
        Timestamp(0),
    )
}

fn report(generation: Generation, status: TaskStatus) -> TaskReport {
    TaskReport {
        id: "T1".into(),
        generation,
        home: TaskHome::Server,
        status,
        message: None,
        updated_at: None,
        expires_at: Some(Timestamp(1)),
        poll_interval: None,
    }
}

/// A form that any answer fits.
fn question(message: &str) -> InputRequest {
    let empty = Json::of(&json!({}));
    InputRequest {
        question: Question::Form { message: message.into(), schema: empty.clone() },
        params: empty,
    }
}

/// A legacy server's request, with `key` as its id and its message.
fn peer_request(key: &str, scope: Scope) -> Notice {
    let conversation = Conversation { key: "session".into(), rejoinable: true };
    let peer = PeerRequest { id: Json::of(&json!(key)), conversation, hosted: false };
    Notice::Asked { peer, scope, request: question(key) }
}

fn fault(kind: FaultKind) -> Fault {
    Fault::new(kind, Error::unreachable("trouble"))
}

fn result() -> Json {
    Json::of(&json!({ "content": [] }))
}
