//! Other programs' files, in any encoding and layout.

use proptest::prelude::*;
use serde_json::json;
use taskwatch_shared::files::read_text;
use taskwatch_testkit::{seeded, soup};

use super::{DOCUMENTS, REFERENCES, SHELL};
use crate::model::{ImportSource, ServerSettings, Setting};
use crate::servers::env_file::read_env_file;
use crate::servers::import;

fn imported(text: String) -> Option<Vec<Result<ServerSettings, String>>> {
    let mut lists = import::read(&ImportSource::Text { text }, &[]).ok()?;
    import::preview(&lists, &[]);
    Some(lists.remove(0).candidates.into_iter().map(|it| it.settings).collect())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn text_reads_the_same_in_every_encoding(rest in "\\PC{0,20}", mark: bool, encoding in 0..3) {
        let text = format!("{{{rest}}}");
        let marked = format!("{}{text}", if mark { "\u{feff}" } else { "" });
        let bytes: Vec<u8> = match encoding {
            0 => marked.into_bytes(),
            1 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        prop_assert_eq!(read_text(&bytes[..], "it").unwrap(), text);
    }

    #[test]
    fn any_document_gives_servers_or_a_refusal(text in soup(DOCUMENTS)) {
        prop_assert!(imported(text).is_none_or(|servers| !servers.is_empty()));
    }

    #[test]
    fn an_entry_is_imported_alike_however_it_is_laid_out(
        root in prop::sample::select(&["mcpServers", "servers", "context_servers"][..]),
        args in prop::collection::vec(prop_oneof![soup(REFERENCES), soup(DOCUMENTS)], 0..3),
    ) {
        let document = json!({ root: { "it": { "command": "server", "args": args } } });
        let pretty = format!("{document:#}").replace("\n  ", "\r\n\u{a0} ");
        let clean = imported(document.to_string());
        prop_assert!(clean.is_some());
        prop_assert_eq!(imported(format!("\u{feff}```json\n// mine\n{pretty},\n```")), clean);
    }

    #[test]
    fn a_quoted_value_in_an_env_file_comes_back_as_it_was(value in soup(SHELL), is_windows: bool) {
        let value = value.replace(['\'', '\r'], "");
        let text = format!("# A='mine\nA='{value}'\nB=$A\nC='{value}' # it's\n");
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, if is_windows { text.replace('\n', "\r\n") } else { text }).unwrap();
        let expected = vec![Setting::new("A", &value), Setting::new("B", "$A"), Setting::new("C", value)];
        prop_assert_eq!(read_env_file(file.path()), Ok(expected));
    }
}
