//! Seeded property tests of the readers of what a server says, and of the headers made from it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::context::RequestContext;
use super::headers::{self, Mirrors};
use super::meta::Meta;
use super::tests::Wire;
use super::{questions, task_report};
use crate::model::{Json, Question};
use taskwatch_testkit::{any_json, seeded, soup};

const METHODS: &[&str] = &[
    "elicitation/create",
    "sampling/createMessage",
    "roots/list",
    "ping",
    "tasks/get",
    "tasks/result",
    "tasks/cancel",
    "notifications/cancelled",
    "notifications/message",
    "notifications/progress",
    "notifications/tasks/status",
    "made/up",
];
const PARAMS: &[&str] = &[
    "_meta",
    "io.modelcontextprotocol/related-task",
    "task",
    "taskId",
    "requestedSchema",
    "messages",
    "content",
    "mode",
    "url",
    "progressToken",
    "data",
];
const TASKS: &[&str] =
    &["working", "completed", "failed", "input_required", "2026-01-01T00:00:00Z"];
const SCHEMES: &[&str] = &["https://", "HTTP://", " http:", "file://", "javascript:", ""];
const URLS: &[&str] = &["example", ".com", "é", "xn--9ca", "@", ":", "80", "/", "\\", "?", "#"];
const HEADERS: &[&str] = &["=?base64?", "?=", " ", "\t", "\r\n", "é", "a", "A"];

fn block_on<T>(test: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(test)
}

async fn context() -> RequestContext {
    let (request_id, session) = (Json::of(&json!(1)), Wire::open().await.session.core().clone());
    RequestContext { request_id, meta: Meta::default(), session }
}

/// What the session sends for a frame. On one thread, two pings in a row outlast all of it.
async fn replies_to(frame: Value) -> Vec<Value> {
    let (mut wire, mut replies) = (Wire::open().await, Vec::new());
    wire.write(frame).await;
    for ping in ["first", "second"] {
        wire.write(json!({ "id": ping, "method": "ping" })).await;
        while let Some(reply) = Some(wire.read().await).filter(|reply| reply["id"] != ping) {
            replies.push(reply["id"].clone());
        }
    }
    replies
}

/// As the server reads a header.
fn decode(value: &str) -> String {
    assert!(http::HeaderValue::from_str(value).is_ok() && value.trim() == value, "{value:?}");
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(code) => String::from_utf8(BASE64_STANDARD.decode(code).unwrap()).unwrap(),
        None => value.to_owned(),
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_request_gets_one_reply_and_any_notification_none(
        method in prop::sample::select(METHODS),
        mut params in any_json(PARAMS),
        id in prop::option::weighted(0.7, 1..9),
        as_task: bool,
    ) {
        if as_task && params.is_object() {
            params["task"] = json!({});
        }
        let replies = block_on(replies_to(json!({ "id": id, "method": method, "params": params })));
        prop_assert_eq!(replies, Vec::from_iter(id.map(Value::from)));
    }

    #[test]
    fn a_new_tasks_id_is_read_whatever_comes_with_it(fields in prop::array::uniform4(any_json(TASKS))) {
        let [status, created, ttl, interval] = fields;
        let task = json!({ "taskId": "T1", "status": status, "createdAt": created, "ttl": ttl, "pollInterval": interval });
        let report = block_on(async { task_report::created(&context().await, &json!({ "task": task })) });
        prop_assert_eq!(report.map(|report| report.map(|it| it.id)), Some(Ok("T1".into())));
    }

    #[test]
    fn an_address_to_visit_is_on_the_web_and_at_the_host_that_is_shown(
        scheme in prop::sample::select(SCHEMES),
        rest in soup(URLS),
    ) {
        let params = json!({ "mode": "url", "url": format!("{scheme}{rest}") });
        let read = block_on(async { questions::read(&context().await, "elicitation/create", &params) });
        match read.map(|request| request.question) {
            Ok(Question::Url { url, host, insecure, .. }) => {
                let opened = url::Url::parse(&url).unwrap();
                prop_assert_eq!(opened.scheme(), if insecure { "http" } else { "https" });
                prop_assert!(host.is_ascii() && opened.host_str() == Some(host.as_str()), "{}", url);
            }
            other => prop_assert!(other.unwrap_err().message.contains("not an http or https")),
        }
    }

    #[test]
    fn any_text_reaches_the_server_whole_in_a_header(text in soup(HEADERS), name in soup(HEADERS)) {
        let (_, sent) = headers::standard("tools/call", &json!({ "name": text })).pop().unwrap();
        prop_assert_eq!(&decode(&sent), &text);

        let schema = json!({ "properties": { "it": { "type": "string", "x-mcp-header": name } } });
        match Mirrors::of(&schema) {
            Ok(mirrors) => {
                let [(name, sent)] = mirrors.headers(&json!({ "it": text })).try_into().unwrap();
                prop_assert!(http::HeaderName::try_from(name).is_ok() && decode(&sent) == text);
            }
            Err(why) => prop_assert!(why.ends_with("is not a header name")),
        }
    }
}
