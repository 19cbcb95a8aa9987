//! Seeded property tests of the readers of settings: references, pasted lines, files and imports.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::env_file::read_env_file;
use super::secrets::swap_in_transport;
use super::template::{Piece, mark, pieces, rewrite, unmark};
use super::{Sealing, import, mask_document, parse_line};
use crate::model::{ImportSource, Secrets, ServerSettings, Setting, Transport};
use taskwatch_shared::files::read_text;
use taskwatch_testkit::{seeded, soup};

const REFERENCES: &[&str] = &[
    "${",
    "}",
    "$",
    "{",
    ":",
    ":-",
    "env:",
    "file:",
    "secret:",
    "input:",
    "marked:",
    "env",
    "A",
    " ",
    "é",
    "workspaceFolder",
    "userHome",
    "{env:",
    "%",
];
const SHELL: &[&str] = &[
    " ", "'", "\"", "\\", "$", "${", "}", "A", "=", "~", "/", "|", "&&", "`", "\n", "é", "env ",
    "http://", "-", ":-", "#",
];
const ADDRESSES: &[&str] = &[
    "https://",
    "u",
    ":",
    "@",
    "/",
    "?",
    "&",
    "=",
    "#",
    "--token",
    "password",
    "Authorization",
    " ",
    "é",
    "${env:A}",
    "${",
];
const DOCUMENTS: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "'",
    "=",
    "\n",
    "\r",
    "//",
    "/*",
    "#",
    "```",
    "\u{a0}",
    "\u{feff}",
    "\"mcpServers\"",
    "\"command\"",
    "\"url\"",
    "[mcp_servers.a]",
    "command",
    "\"x\"",
    "é",
];

fn command(command: String, args: Vec<String>) -> Transport {
    Transport::Stdio { command, args, env: Vec::new(), cwd: None }
}

fn imported(text: String) -> Option<Vec<Result<ServerSettings, String>>> {
    let mut lists = import::read(&ImportSource::Text { text }, &[]).ok()?;
    import::preview(&lists, &[]);
    Some(lists.remove(0).candidates.into_iter().map(|it| it.settings).collect())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_template_is_its_pieces(template in soup(REFERENCES)) {
        prop_assert_eq!(rewrite(&template, |_| None), template);
    }

    #[test]
    fn a_marked_secret_comes_back_whatever_it_holds(secret in soup(REFERENCES)) {
        let marked = mark("name", &secret);
        let [Piece::Marked("name", code)] = pieces(&marked)[..] else { panic!("{marked}") };
        prop_assert_eq!(unmark(code), secret);
    }

    #[test]
    fn quoted_arguments_come_back_as_they_were(args in prop::collection::vec(soup(SHELL), 1..4)) {
        prop_assume!(!args.concat().contains(['\0', '\r', '\u{a0}']));
        let quoted: Vec<_> = args.iter().map(|arg| format!("'{}'", arg.replace('\'', r"'\''"))).collect();
        let settings = parse_line(&format!("server {}", quoted.join(" "))).unwrap();
        prop_assert_eq!(settings.transport, command("server".into(), args));
    }

    #[test]
    fn any_line_gives_a_named_server_or_a_reason(line in soup(SHELL)) {
        let said = parse_line(&line).map_or_else(|error| error.message, |settings| settings.name);
        prop_assert!(!said.is_empty());
    }

    #[test]
    fn sealing_twice_finds_nothing_more(args in prop::collection::vec(soup(ADDRESSES), 0..4)) {
        let args = [vec!["--api-key".to_owned(), "hunter2".to_owned()], args].concat();
        let mut settings = ServerSettings::new("it", command("server".into(), args));
        Sealing::of_server(&mut settings);
        let sealed = settings.clone();
        prop_assert!(!Sealing::of_server(&mut settings).found_any(), "{:?}", sealed);
        prop_assert!(settings == sealed && !json!(sealed).to_string().contains("hunter2"));
    }

    #[test]
    fn the_search_for_secrets_changes_nothing_else(args in prop::collection::vec(soup(ADDRESSES), 0..4)) {
        let mut transport = command("server".into(), args.clone());
        swap_in_transport(&mut transport, &mut |_, secret| secret.to_owned());
        prop_assert_eq!(transport, command("server".into(), args));
    }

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
    fn a_masked_secret_is_nowhere_in_a_document(before in soup(DOCUMENTS), nesting in 0..3) {
        let field = json!({ "note": before, "password": "hunter2" });
        let field = (0..nesting).fold(field, |inner, _| Value::from(json!([inner]).to_string()));
        let mut document = json!([format!("{before}hunter2"), field]);
        mask_document(&mut document, Secrets::default());
        prop_assert!(!document.to_string().contains("hunter2"));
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
