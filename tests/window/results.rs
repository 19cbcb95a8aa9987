//! A result as people want to read it, and the ways to take it elsewhere.

use fantoccini::key::Key;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::support::{Desktop, DesktopOptions};

#[tokio::test]
async fn markdown_is_drawn_without_its_html_and_images_and_a_link_opens_on_a_click() {
    let browser = Browser::new();
    let options = DesktopOptions { env: browser.env(), ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let app = desktop.launch().await;
    app.add_odd_server().await;
    app.call("report", &[]).await;

    app.wait_for_result("It is ready, see the notes (http://127.0.0.1:9/notes).").await;
    assert_eq!(app.text_of(".markdown h2").await, "Release 2.4");
    assert_eq!(app.text_of(".markdown td code").await, "lint");
    assert_eq!(app.text_of(".markdown ol[start='3']").await, "Tag it Ship it");
    assert_eq!(app.text_of(".markdown pre").await, "make <all>");
    app.wait_for_result("Not this (javascript:alert(1)), nor <b>that</b>.").await;
    app.wait_for_result("Image, not loaded: a chart (http://127.0.0.1:9/chart.png)").await;
    assert_eq!(app.count(".markdown :is(img, b, a)").await, 0);
    assert_eq!(app.count(".markdown button").await, 2);
    assert_eq!(browser.opened(), None);
    app.click("http://127.0.0.1:9/notes").await;
    assert_eq!(browser.wait_until_opened().await, "http://127.0.0.1:9/notes");

    app.click("Plain text").await;
    app.wait_for_result("# Release 2.4 It is **ready**").await;
    app.click("Copy").await;
    let copied = app.pasted("Release").await;
    assert!(copied.starts_with("# Release 2.4\n\nIt is **ready**"), "{copied}");
    assert_eq!(app.saved("Save…").await, copied.as_bytes());

    app.click("Raw JSON").await;
    app.wait_for_result(r#""type": "text""#).await;
    let raw: Value = serde_json::from_slice(&app.saved("Save…").await).unwrap();
    assert_eq!(raw["content"][0]["text"], copied);
}

#[tokio::test]
async fn json_is_folded_walked_and_copied_by_keyboard() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_odd_server().await;
    app.call("ledger", &[("rows", "3")]).await;
    app.wait_for_result(r#"{ "id": 9223372036854775809, "payee": "Café 1" },"#).await;

    app.click("Fold all").await;
    app.wait_for_result(r#"{ "entries": [ 3 items ], "closed": true }"#).await;
    app.press(Key::Tab).await;
    for key in [Key::Down, Key::Down, Key::Right, Key::Right, Key::Down, Key::Enter, Key::Down] {
        app.press(key).await;
    }
    app.wait_for_result(
        r#"{ 2 keys }, { "id": 9223372036854775809, "payee": "Café 1" }, { 2 keys }"#,
    )
    .await;
    app.wait_in(".json-chosen", ".entries[1].id").await;
    app.press(Key::Tab).await;
    app.press(Key::Enter).await;
    assert_eq!(app.pasted("922").await, "9223372036854775809");
}

#[tokio::test]
async fn a_very_large_document_is_searched_and_scrolled_with_few_rows_drawn() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_odd_server().await;
    // 600,000 rows, which at their true height no browser could scroll.
    app.call("ledger", &[("rows", "150000")]).await;
    app.wait_for_result(r#""id": 9223372036854775808,"#).await;
    assert!(app.count(".json-row").await < 50);

    app.eval("document.querySelector('[role=tree]').scrollTop = 1e9", Value::Null).await;
    app.wait_for_result(r#""payee": "Café 149999" } ], "closed": true }"#).await;

    app.click("Fold all").await;
    app.wait_for_result("150,000 items").await;
    app.fill("Search the result", "É 14999").await;
    app.wait_in(".json-bar", "1 of 11").await;
    app.wait_in("[role=treeitem][aria-selected=true]", r#""Café 14999""#).await;
    app.click("Previous match").await;
    app.wait_in(".json-chosen", ".entries[149999].payee").await;
    app.wait_for_result(r#""id": 9223372036854925807,"#).await;
    app.fill("Search the result", "tea").await;
    app.wait_in(".json-bar", "No match").await;
}

#[tokio::test]
async fn ten_megabytes_of_text_are_shown_a_part_at_a_time_and_saved_whole() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_odd_server().await;
    app.call("flood", &[]).await;

    app.wait_for_result("First line xxx").await;
    app.wait_in(".result-block", "20,000 of 10,000,000 characters").await;
    app.click("Show more").await;
    app.wait_in(".result-block", "120,000 of 10,000,000 characters").await;
    assert_eq!(app.saved("Save…").await.len(), 10_000_000);

    app.click("Raw JSON").await;
    app.wait_for_result(r#""text": "First line\nxxx"#).await;
    assert!(app.text().await.len() < 5000);
}

#[tokio::test]
async fn images_resources_links_and_structured_content_of_server_everything() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_everything().await;

    app.call("get-tiny-image", &[]).await;
    app.wait_for_value(
        "return document.querySelector('.result-block img')?.naturalWidth > 0",
        json!(true),
    )
    .await;
    assert!(app.saved("Save Image").await.starts_with(b"\x89PNG"));

    app.call("get-resource-reference", &[]).await;
    app.wait_in(".result-heading", "demo://resource/dynamic/text/1").await;
    app.wait_for_result("Resource 1: This is a plaintext resource").await;

    app.call("get-resource-links", &[]).await;
    app.wait_for_count(".resource-link", 3).await;
    assert!(!app.text_of("[role=tabpanel]").await.contains("This is a base64 blob"));
    app.click("Read Blob Resource 1").await;
    app.wait_in(".resource-link", "Resource 1: This is a base64 blob").await;
    assert_eq!(app.count(".resource-link .result-block").await, 1);

    app.new_run("get-structured-content").await;
    app.choose("location", "Chicago").await;
    app.start_run().await;
    app.wait_in("[role=tree]", r#""conditions": "Light rain / drizzle""#).await;
    assert_eq!(app.count("[role=tree]").await, 1);
}

#[tokio::test]
async fn a_sound_is_played_on_a_click_and_a_binary_resource_is_saved() {
    let desktop = Desktop::start().await;
    let app = desktop.launch().await;
    app.add_odd_server().await;

    app.call("chime", &[]).await;
    app.wait_for_result("audio/wav, 4.0 kB").await;
    app.click("Play").await;
    app.wait_for_value("return document.querySelector('audio')?.ended", json!(true)).await;

    app.call("archive", &[]).await;
    app.wait_for_result("application/octet-stream, 256 bytes").await;
    let bytes = app.saved("Save odd://files/bytes.bin").await;
    assert_eq!(bytes, Vec::from_iter(0..=255));
    assert_eq!(app.saved("Save…").await, bytes);
}

#[tokio::test]
async fn without_decoders_a_sound_says_so_and_is_saved() {
    let no_plugins = tempfile::tempdir().unwrap();
    let path = ("GST_PLUGIN_SYSTEM_PATH_1_0".to_owned(), no_plugins.path().display().to_string());
    let options = DesktopOptions { env: vec![path], ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let app = desktop.launch().await;
    app.add_odd_server().await;
    app.call("chime", &[]).await;

    app.click("Play").await;
    app.wait_for_result("This sound cannot be played here.").await;
    assert!(app.saved("Save the file…").await.starts_with(b"RIFF"));
}
