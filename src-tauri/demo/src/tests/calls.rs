//! Discovery, and the tools that answer within the call.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

use super::{CAPABILITIES, Client, text};

fn connect() -> (TempDir, Client) {
    let dir = TempDir::new().unwrap();
    let client = Client::connect(dir.path());
    (dir, client)
}

/// Calls a tool, answers its one request, and returns that request and the result.
async fn call_and_answer(client: &mut Client, tool: &str, answer: Value) -> (Value, Value) {
    let asked = client.call(tool, json!({})).await;
    let (key, request) = asked["inputRequests"].as_object().unwrap().iter().next().unwrap();
    let retry = json!({ "name": tool, "inputResponses": { key: answer } });
    (request.clone(), client.result("tools/call", retry).await)
}

#[tokio::test]
async fn it_offers_tasks_and_tools_that_need_no_typing() {
    let (_dir, mut client) = connect();

    let discovered = client.result("server/discover", json!({})).await;
    let listed = client.result("tools/list", json!({})).await;

    assert_eq!(discovered["supportedVersions"], json!(["2026-07-28"]));
    assert!(discovered["capabilities"]["extensions"]["io.modelcontextprotocol/tasks"].is_object());
    let tools = listed["tools"].as_array().unwrap();
    assert_eq!(tools.len(), 6);
    for schema in tools.iter().map(|tool| &tool["inputSchema"]) {
        for property in schema["properties"].as_object().unwrap().values() {
            jsonschema::validate(property, &property["default"]).unwrap();
        }
    }
    client.close().await;
}

#[tokio::test]
async fn a_tool_names_the_capability_that_a_client_lacks() {
    let (dir, mut client) = connect();
    client.meta[CAPABILITIES] = json!({});

    for (tool, capability) in [
        ("prepare-release", "extensions"),
        ("flaky-migration", "extensions"),
        ("scan-licences", "roots"),
        ("draft-notes", "sampling"),
        ("open-dashboard", "elicitation"),
    ] {
        let error = client.error("tools/call", json!({ "name": tool })).await;
        assert_eq!(error["code"], -32021, "{tool}");
        assert!(error["data"]["requiredCapabilities"][capability].is_object(), "{error}");
    }
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn a_bad_argument_or_tool_name_is_named() {
    let (_dir, mut client) = connect();

    let result = client.call("backfill", json!({ "seconds": -1 })).await;
    let error = client.error("tools/call", json!({ "name": "deploy" })).await;

    assert_eq!(result["isError"], true);
    assert!(text(&result).starts_with("Invalid arguments: seconds"));
    assert_eq!(error["message"], "There is no tool named \"deploy\".");
}

#[tokio::test]
async fn the_backfill_reports_only_what_was_asked_for() {
    let (_dir, mut client) = connect();
    client.call("backfill", json!({ "seconds": 0 })).await;
    assert_eq!(client.notifications, [] as [Value; 0]);

    client.meta["progressToken"] = json!("bar");
    client.meta["io.modelcontextprotocol/logLevel"] = json!("warning");
    let result = client.call("backfill", json!({ "rows": 10, "seconds": 0.4 })).await;

    assert_eq!(text(&result), "Backfilled 10 rows.");
    let reports: Vec<_> = client.notifications.iter().map(|frame| &frame["params"]).collect();
    let [half, warning, whole] = reports[..] else { panic!("{reports:?}") };
    assert_eq!([&half["progress"], &whole["progress"], &whole["total"]], [5.0, 10.0, 10.0]);
    assert_eq!(warning["level"], "warning");
}

#[tokio::test]
async fn a_cancelled_backfill_falls_silent() {
    let (_dir, mut client) = connect();
    client.meta["progressToken"] = json!("bar");
    let id = client.send_request("tools/call", json!({ "name": "backfill" })).await;
    assert_eq!(client.receive().await["method"], "notifications/progress");

    client
        .send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }))
        .await;
    client.meta["progressToken"] = json!("next");
    client.call("backfill", json!({ "seconds": 1 })).await;

    // A report may have been on its way, but none comes while the next call runs on.
    let tokens = client.notifications.iter().map(|frame| &frame["params"]["progressToken"]);
    let later: Vec<_> = tokens.skip_while(|token| *token == "bar").collect();
    assert_eq!(later, ["next"; 5]);
}

#[tokio::test]
async fn the_scan_names_each_folder_and_stays_within_its_limits() {
    let (dir, mut client) = connect();
    let (project, crowded) = (dir.path().join("my project"), dir.path().join("crowded"));
    fs::create_dir_all(project.join("a/b/c/d")).unwrap();
    for file in ["LICENSE", "a/COPYING.txt", "a/licensed.rs", "a/b/c/d/LICENSE"] {
        fs::write(project.join(file), "").unwrap();
    }
    fs::create_dir(&crowded).unwrap();
    for number in 0..60 {
        fs::write(crowded.join(format!("LICENSE-{number}")), "").unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(&crowded, project.join("link")).unwrap();
    let folders = [&project, &crowded, &dir.path().join("gone")];
    let roots =
        folders.map(|folder| json!({ "uri": Url::from_file_path(folder).unwrap().as_str() }));

    let (request, result) =
        call_and_answer(&mut client, "scan-licences", json!({ "roots": roots })).await;

    assert_eq!(request["method"], "roots/list");
    let reports: Vec<_> = text(&result).split("\n\n").collect();
    let expected = format!("2 licence files in {}\n  LICENSE\n  a/COPYING.txt", project.display());
    assert_eq!(reports[0], expected);
    assert!(reports[1].starts_with("50 licence files") && reports[1].ends_with("may be more."));
    assert!(reports[2].starts_with("Cannot read"));
}

#[tokio::test]
async fn a_scan_of_nothing_is_a_tool_error() {
    let (_dir, mut client) = connect();

    for roots in [json!([]), json!([{ "uri": "not a URI" }])] {
        let (_, result) =
            call_and_answer(&mut client, "scan-licences", json!({ "roots": roots })).await;
        assert_eq!(result["isError"], true);
    }
}

#[tokio::test]
async fn the_notes_are_the_sampled_reply() {
    let (_dir, mut client) = connect();
    let reply = json!({ "role": "assistant", "model": "you", "content": { "type": "text", "text": "It is faster." } });

    let (request, result) = call_and_answer(&mut client, "draft-notes", reply).await;

    assert_eq!(request["method"], "sampling/createMessage");
    assert_eq!(text(&result), "It is faster.\n\nDrafted by you.");
}

#[tokio::test]
async fn the_dashboard_asks_for_a_visit() {
    let (_dir, mut client) = connect();

    let (request, result) =
        call_and_answer(&mut client, "open-dashboard", json!({ "action": "decline" })).await;

    assert_eq!(request["params"]["url"], "https://example.com/dashboards/releases");
    assert_eq!(text(&result), "You declined to open the releases dashboard.");
}
