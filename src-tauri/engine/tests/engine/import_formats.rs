//! The shapes in which clients and the registry describe a server, and how they switch one off.

use serde_json::{Value, json};
use taskwatch_engine::model::*;

use crate::app::*;
use crate::import::{choice, line, one, pasted};

const URL: &str = "http://127.0.0.1:1/mcp";

fn names(entries: &[ImportEntry]) -> Vec<&str> {
    entries.iter().map(|entry| entry.name.as_str()).collect()
}

#[tokio::test]
async fn opencodes_servers_are_read_whole_from_a_file_or_a_fragment() {
    let app = App::new().await;
    let db = json!({
        "type": "local",
        "command": ["db-server", "--as={env:WHO}", "${TEXT}", "{\"a\":1}"],
        "environment": { "READ_ONLY": "1", "CA": "{file:~/ca}" },
        "timeout": 9000,
    });
    let web = json!({ "type": "remote", "url": URL, "headers": { "X-Team": "t-{env:TEAM}" } });
    let servers = json!({ "db": db, "web": web });
    for source in [
        app.file("opencode.jsonc", json!({ "model": "m", "mcp": servers }).to_string()),
        pasted(json!({ "mcp": servers })),
        pasted(json!({ "mcp": { "servers": servers } })),
        pasted(&servers),
    ] {
        let saved = app.settings_from(&source).await;
        assert_eq!(
            saved.iter().map(line).collect::<Vec<_>>(),
            [
                r#"READ_ONLY=1 | CA=${file:~/ca} | db-server | --as=${env:WHO:-} | ${TEXT} | {"a":1}"#,
                "http://127.0.0.1:1/mcp | X-Team=t-${env:TEAM:-}",
            ],
            "{source:?}"
        );
        assert_eq!(saved[0].limits.timeout, Some(Millis(9000)));
    }
}

#[tokio::test]
async fn under_mcp_a_misspelt_server_is_listed_and_other_settings_are_not() {
    let app = App::new().await;
    let local = json!({ "type": "local", "command": ["x"] });
    for (settings, expected) in [
        (json!({ "servers": local, "typo": { "cmd": ["x"] } }), ["servers", "typo"]),
        (json!({ "a": local, "b": local, "elsewhere": { "enabled": true } }), ["a", "b"]),
        (json!({ "servers": { "url": local, "b": local }, "gallery": {} }), ["url", "b"]),
    ] {
        assert_eq!(names(&app.preview(&pasted(json!({ "mcp": settings }))).await), expected);
    }
}

#[tokio::test]
async fn a_key_that_is_not_carried_over_is_named() {
    let app = App::new().await;
    for (entry, key) in [
        (json!({ "command": "x", "sandbox": { "network": "hunter2" } }), "sandbox"),
        (json!({ "command": "x", "headers": { "A": "hunter2" } }), "headers"),
        (json!({ "url": URL, "env": { "A": "hunter2" } }), "env"),
        (json!({ "url": URL, "verifyTls": false }), "verifyTls"),
        (json!({ "httpUrl": URL, "url": "http://localhost/hunter2" }), "url"),
        (json!({ "transport": { "command": "x", "stderr": "hunter2" } }), "stderr"),
        (json!({ "command": { "path": "x", "shell": "hunter2" } }), "shell"),
    ] {
        let notes = app.preview(&pasted(one(entry))).await.remove(0).notes;
        assert_eq!(notes, [format!("Its key {key} is not understood, and is left out.")]);
    }
    let plain = json!({ "type": "stdio", "command": "x", "disabled": false, "autoApprove": [] });
    assert_eq!(app.preview(&pasted(one(plain))).await[0].notes, [""; 0]);
}

#[tokio::test]
async fn a_registry_file_offers_its_remotes_and_not_its_repository() {
    let app = App::new().await;
    let server = json!({
        "name": "io.github.acme/weather",
        "version": "1.0.0",
        "repository": { "url": "http://localhost/acme/weather", "source": "github" },
        "remotes": [
            {
                "type": "streamable-http",
                "url": "http://localhost/{zone}/mcp",
                "variables": { "zone": { "choices": ["eu", "us"], "default": "eu" } },
                "headers": [
                    { "name": "X-Team", "description": "Your team", "isRequired": true },
                    { "name": "X-Units", "value": "metric" },
                    { "name": "X-Trace", "description": "For debugging" },
                ],
            },
            { "type": "sse", "url": URL, "headers": [{ "name": "X-Pin", "isRequired": true, "isSecret": true }] },
        ],
        "packages": [{ "registryType": "npm", "identifier": "@acme/weather" }],
    });
    for document in [json!({ "server": server }), json!({ "servers": [{ "server": server }] })] {
        assert_eq!(app.preview(&pasted(document)).await.len(), 3);
    }
    let source = app.file("server.json", server.to_string());
    let entries = app.preview(&source).await;
    assert_eq!(names(&entries), ["weather", "weather-2", "weather-3"]);
    assert_has(&entries[0].notes.join(" "), "X-Trace");
    assert!(entries[1].asks[0].secret);
    assert_has(&format!("{:?}", entries[2].standing), "npm package @acme/weather");

    let outcomes = app.import(&source, vec![choice(&entries[0], &[("X-Team", "blue")])]).await;
    let ImportOutcome::Added { server, .. } = &outcomes[0] else { panic!("{outcomes:?}") };
    let saved = app.server(server).await.settings;
    assert_eq!(line(&saved), "http://localhost/eu/mcp | X-Team=blue | X-Units=metric");
}

#[tokio::test]
async fn the_links_in_a_manifest_are_no_servers() {
    let app = App::new().await;
    let link = json!({ "url": "http://localhost/acme" });
    for manifest in [
        json!({ "name": "acme/weather", "repository": link }),
        json!({ "name": "weather", "author": link, "bugs": link, "scripts": { "test": "x" } }),
        json!({ "name": "weather", "repository": { "type": "git", "url": URL } }),
    ] {
        let refusal = app.refusal(Command::PreviewImport { source: pasted(manifest) }).await;
        assert_has(&refusal.message, "There are no servers");
    }
    assert_eq!(names(&app.preview(&pasted(json!({ "name": link }))).await), ["name"]);
}

#[tokio::test]
async fn clines_nested_transport_is_read() {
    let app = App::new().await;
    let stdio = json!({ "type": "stdio", "command": "x", "args": ["y"], "env": { "N": "1" } });
    let http = |kind: &str| json!({ "type": kind, "url": URL, "headers": { "X": "1" } });
    let web = format!("{URL} | X=1");
    for (entry, expected, protocol) in [
        (json!({ "transport": stdio }), "N=1 | x | y", ProtocolChoice::Auto),
        (json!({ "transport": http("streamableHttp") }), &web, ProtocolChoice::Auto),
        (json!({ "transport": http("sse"), "disabled": false }), &web, ProtocolChoice::Sse),
        (json!({ "transportType": "sse", "url": URL }), URL, ProtocolChoice::Sse),
        (json!({ "type": "", "transport": http(" sse ") }), &web, ProtocolChoice::Sse),
    ] {
        for text in [one(entry.clone()), json!({ "it": entry }).to_string(), entry.to_string()] {
            let saved = app.settings_from(&pasted(&text)).await.remove(0);
            assert_eq!((&*line(&saved), saved.protocol), (expected, protocol), "{text}");
        }
    }
}

#[tokio::test]
async fn a_server_that_a_list_switches_off_is_marked_so() {
    let app = App::new().await;
    let servers = json!({ "on": { "command": "on" }, "off": { "command": "off" } });
    let beside = |mut more: Value| {
        more["mcpServers"] = servers.clone();
        more
    };
    let off = || json!({ "disabledMcpServers": ["off"] });
    app.file("shop/.claude/settings.local.json", r#"{"disabledMcpjsonServers": ["off"]}"#);
    for (file, content) in [
        (".gemini/settings.json", beside(json!({ "mcp": { "excluded": ["Off"] } }))),
        (".gemini/settings.json", beside(json!({ "mcp": { "allowed": ["on"] } }))),
        ("copy.json", beside(json!({ "mcp": { "allowed": [], "excluded": ["off"] } }))),
        (".claude.json", json!({ "projects": { "/shop": beside(off()) } })),
        (".claude.json", beside(json!({ "projects": { "/shop": off() } }))),
        ("shop/.mcp.json", beside(json!({}))),
    ] {
        let entries = app.preview(&app.file(file, content.to_string())).await;
        let disabled: Vec<_> = entries.iter().map(|entry| entry.disabled).collect();
        assert_eq!(disabled, [false, true], "{content}");
    }

    let in_use_elsewhere = beside(json!({ "projects": { "/shop": off(), "/blog": {} } }));
    let entries = app.preview(&app.file(".claude.json", in_use_elsewhere.to_string())).await;
    assert!(entries.iter().all(|entry| !entry.disabled));
}
