//! No stored shape changes without a new format.

use sha2::{Digest, Sha256};

use super::*;
use crate::store::CallKey;
use crate::store::migrations::FORMAT;

/// A digest of the tables and the shapes of each format since the store has had records. Append only.
const FORMATS: [(u32, &str); 4] = [
    (2, "2e659275cdb705bd"),
    (3, "37ddbfb5f69dccd5"),
    (4, "714bc3d01cb20319"),
    (5, "3a921101331829bd"),
];

fn without_layout(source: &str, comment: &str) -> String {
    let code = source.lines().filter_map(|line| line.split(comment).next());
    code.filter(|line| !line.starts_with("use ")).flat_map(str::split_whitespace).collect()
}

#[test]
fn the_tables_and_shapes_are_those_of_the_present_format() {
    let sql = "SELECT sql FROM sqlite_schema WHERE sql NOTNULL AND name NOT GLOB 'run_text_*' ORDER BY name";
    let tables: Vec<String> = Folder::new().connect().all(sql, [], |row| row.get(0)).unwrap();
    let key = CallKey::new("coder", "/srv", "work", json!({ "b": [1.5, "é"], "a": null }));
    let declared =
        json!({ "name": "work", "inputSchema": { "b": 1.5, "a": "é" }, "title": "Work" });
    let terms = ToolTerms::of(&Tool::from_declaration(&declared).unwrap());
    let digest = Sha256::new()
        .chain_update(without_layout(&tables.join("\n"), "--"))
        .chain_update(without_layout(include_str!("../records/shapes.rs"), "//"))
        .chain_update(key.0)
        .chain_update(terms.0)
        .finalize();
    assert_eq!(
        FORMATS.last(),
        Some(&(FORMAT, &format!("{digest:x}")[..16])),
        "If what is written has changed, raise FORMAT, and add a migration, a fixture and a digest. \
         Replace the digest only if the bytes on disk are the same, as for a field that is skipped."
    );
}

#[tokio::test]
async fn a_run_comes_back_as_it_was_after_each_change_to_its_documents_and_inputs() {
    let mut folder = Folder::new();
    let mut run = new_run("run", json!({ "id": u64::MAX, "text": "\0é" }));
    fn json(text: &str) -> Option<Json> {
        Some(Json::of(&json!({ text: 1 })))
    }
    fn round(state: Option<&str>) -> Option<Round> {
        let request_state = state.map(Arc::from);
        Some(Round { number: 1, request_state, gate: false, repeats: 0, unattended: 0 })
    }
    let changes: [fn(&mut Run); 9] = [
        |run| run.call.as_mut().unwrap().meta = json("meta"),
        |run| run.call.as_mut().unwrap().output_schema = json("schema"),
        |run| run.options.context = json("first"),
        |run| run.options.context = json("second"),
        |run| run.round = round(Some("a\0b")),
        |run| run.round = round(None),
        |run| run.inputs.extend(["z", "a"].map(|id| open_input(id, Question::Roots))),
        |run| run.inputs[0].status = InputStatus::LeftOpen,
        |run| {
            let response = Question::Roots.dismiss();
            run.inputs[1].status = InputStatus::Answered { response, delivered: false }
        },
    ];
    for (index, change) in changes.into_iter().enumerate() {
        change(&mut run);
        folder.store.commit(vec![saving(&run, [])]).await.unwrap();
        let read = folder.store.read(|it| it.run(&"run".into())).await.unwrap();
        assert_eq!(read.as_ref(), Some(&run));
        run.revision += 1;
        // A writer that has just started does not know the last copy.
        if index == 2 || index == 7 {
            folder.reopen_after(|_| {}).await;
        }
    }
}
