//! Takes our changes out of a document that others have changed too.

use serde_json::{Map, Value};

use super::dialect::LAUNCH_KEYS;
use crate::servers::import::proxied_server;

/// Our changes are those from `before` to `written`.
pub fn without_our_changes(before: &Value, written: &Value, now: &Value) -> Value {
    revert(Some(before), Some(written), Some(now)).unwrap_or_default()
}

/// `None` stands for a key that is absent. Where both changed one value, theirs stays.
fn revert(before: Option<&Value>, written: Option<&Value>, now: Option<&Value>) -> Option<Value> {
    let reverted: Value = match (written, now) {
        _ if before == written => return now.cloned(),
        _ if now == written => return before.cloned(),
        (Some(written @ Value::Object(_)), Some(now @ Value::Object(_))) => {
            revert_object(before.unwrap_or(&Value::Null), written, now).into()
        }
        (Some(Value::Array(written)), Some(Value::Array(now))) => {
            let before = before.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
            now.iter().filter(|it| before.contains(it) || !written.contains(it)).cloned().collect()
        }
        _ => return now.cloned(),
    };
    let is_empty = reverted == Value::Array(Vec::new()) || reverted == Value::Object(Map::new());
    (before.is_some() || !is_empty).then_some(reverted)
}

fn revert_object(before: &Value, written: &Value, now: &Value) -> Map<String, Value> {
    let was_routed = proxied_server(written).is_some() && proxied_server(before).is_none();
    let is_still_routed = proxied_server(now).is_some();
    let was_url = before.get("command").is_none();
    let member = |key: &String| {
        // The keys that reach a server only make sense together.
        let value = match was_routed && LAUNCH_KEYS.contains(&key.as_str()) {
            true if !is_still_routed => now.get(key).cloned(),
            true if was_url || key == "command" || key == "args" => before.get(key).cloned(),
            _ => revert(before.get(key), written.get(key), now.get(key)),
        };
        Some((key.clone(), value?))
    };
    let keys = [now, before].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
    keys.filter_map(member).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn proxy(more: Value) -> Value {
        let mut entry =
            json!({ "command": "/bin/taskwatch", "args": ["proxy", "a"], "trust": true });
        entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        entry
    }

    #[test]
    fn what_the_person_changed_in_our_entry_stays_unless_it_starts_the_proxy() {
        let before = json!({ "command": "db", "env": { "A": "1" }, "timeout": 5 });
        let written = proxy(json!({ "env": { "TASKWATCH_HOME": "/d" }, "timeout": 9 }));
        let now = proxy(json!({
            "command": "/new/taskwatch", "env": { "TASKWATCH_HOME": "/d", "B": "2" }, "timeout": 7, "own": 1,
        }));
        assert_eq!(
            without_our_changes(&before, &written, &now),
            json!({ "command": "db", "env": { "A": "1", "B": "2" }, "timeout": 7, "own": 1 })
        );
        let url = json!({ "url": "https://example.com" });
        assert_eq!(
            without_our_changes(&url, &written, &now),
            json!({ "url": "https://example.com", "timeout": 7, "own": 1 })
        );
    }

    #[test]
    fn an_entry_that_was_pointed_elsewhere_only_gets_its_prompt_back() {
        let before = json!({ "url": "https://example.com" });
        let now = json!({ "command": "other", "trust": true });
        assert_eq!(
            without_our_changes(&before, &proxy(json!({})), &now),
            json!({ "command": "other" })
        );
    }

    #[test]
    fn only_our_items_leave_a_list_and_what_we_made_for_them_goes_too() {
        let with = |allow: Value| json!({ "permissions": { "allow": allow } });
        let (written, own) = (with(json!(["ours"])), json!({ "theme": "dark" }));
        assert_eq!(
            without_our_changes(&json!({}), &written, &with(json!(["ours", "theirs"]))),
            with(json!(["theirs"]))
        );
        let now = json!({ "theme": "dark", "permissions": { "allow": [] } });
        assert_eq!(without_our_changes(&json!({}), &written, &now), own);
    }
}
