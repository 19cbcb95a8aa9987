//! Finding, sealing and masking secrets, whatever stands around them.

use proptest::prelude::*;
use serde_json::{Value, json};
use taskwatch_testkit::{seeded, soup};

use super::{DOCUMENTS, command};
use crate::model::{Secrets, ServerSettings};
use crate::servers::secrets::swap_in_transport;
use crate::servers::{Sealing, mask_document};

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

proptest! {
    #![proptest_config(seeded(1000))]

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
    fn a_masked_secret_is_nowhere_in_a_document(before in soup(DOCUMENTS), nesting in 0..3) {
        let field = json!({ "note": before, "password": "hunter2" });
        let field = (0..nesting).fold(field, |inner, _| Value::from(json!([inner]).to_string()));
        let mut document = json!([format!("{before}hunter2"), field]);
        mask_document(&mut document, Secrets::default());
        prop_assert!(!document.to_string().contains("hunter2"));
    }
}
