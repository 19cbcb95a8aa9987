use serde_json::{Value, json};

use super::*;
use crate::model::DiffKind;

fn differences(before: Value, after: Value) -> Differences {
    compare_results(Findings::new(), [Some(&Json::of(&before)), Some(&Json::of(&after))])
}

/// Each place, followed by its removed and added lines.
fn changes(before: Value, after: Value) -> Vec<String> {
    let mut shown = Vec::new();
    for difference in differences(before, after).places {
        shown.push(difference.place);
        shown.extend(difference.lines.iter().filter_map(|line| match line.kind {
            DiffKind::Removed => Some(format!("-{}", line.text)),
            DiffKind::Added => Some(format!("+{}", line.text)),
            DiffKind::Same | DiffKind::Gap => None,
        }));
    }
    shown
}

fn text(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

#[test]
fn text_is_compared_by_line_down_to_its_last_line_break() {
    assert_eq!(changes(text("a\nb\nc"), text("a\nB\nc")), ["text", "-b", "+B"]);
    assert_eq!(changes(text("a"), text("a\n")), ["text", "+"]);
    assert_eq!(changes(text(""), json!({ "content": [] })), ["text", "-"]);
}

#[test]
fn json_is_compared_by_key_whatever_its_layout_and_with_all_its_digits() {
    let before = r#"{"id": 123456789012345678901234567890, "a b": 1.10, "s": "\u00e9", "gone": 1}"#;
    let after = r#"{"s":"é","a b":1.1,"id":123456789012345678901234567891,"new":null}"#;
    assert_eq!(
        changes(text(before), text(after)).join(" "),
        "id -123456789012345678901234567890 +123456789012345678901234567891 \
         [\"a b\"] -1.10 +1.1 gone -1 new +null"
    );
    assert!(differences(text("{\"a\": [1, 2]}"), text("{\n\"a\":[1,2]}")).is_same());
}

#[test]
fn an_item_that_is_put_in_changes_no_other() {
    let rows = |rows: Value| json!({ "structuredContent": { "rows": rows } });
    assert_eq!(
        changes(rows(json!([1, 2, { "n": 3 }])), rows(json!([0, 1, 2, { "n": "3" }]))),
        ["structuredContent.rows[0]", "+0", "structuredContent.rows[3].n", "-3", "+\"3\""]
    );
}

#[test]
fn structured_content_is_passed_over_only_where_it_repeats_the_text() {
    let with = |said: &str, structured: Value| json!({ "content": text(said)["content"], "structuredContent": structured });
    let wrapped = |said: &str| with(said, json!({ "result": said }));
    assert_eq!(changes(wrapped("a"), wrapped("b")), ["text", "-a", "+b"]);
    assert_eq!(
        changes(with("ok", json!({ "n": 1 })), with("ok", json!({ "n": 2 }))),
        ["structuredContent.n", "-1", "+2"]
    );
}

#[test]
fn a_long_line_is_shown_where_it_differs() {
    let long = |end: &str| text(&("é".repeat(50_000) + end));
    let shown = changes(long("old"), long("new"));
    assert!(shown[1].starts_with("-…é") && shown[1].ends_with("éold"), "{shown:?}");
    assert!(shown[2].ends_with("énew") && shown[2].len() < 300);
}

#[test]
fn limits_are_named_and_deep_nesting_is_no_danger() {
    let numbers = |from: u32| text(&json!(Vec::from_iter(from..from + 3000)).to_string());
    let many = differences(numbers(0), numbers(5000));
    assert_eq!(many.places.len(), 500);
    assert!(many.shortfall.unwrap().contains("500 places"));

    let large = differences(text(&"x".repeat(LARGEST_COMPARED)), text("y"));
    assert!(!large.is_same() && large.shortfall.unwrap().contains("16 MiB"));

    let deep = |leaf: &str| text(&("[".repeat(50_000) + leaf + &"]".repeat(50_000)));
    assert_eq!(differences(deep("1"), deep("2")).places.len(), 1);
}
