//! Seeded property tests of reading frames.

use proptest::prelude::*;
use serde_json::json;
use taskwatch_testkit::{JSON_SYNTAX as SYNTAX, any_json, seeded, soup};

use super::outline::Outline;
use super::{frames, split_line};

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_frame_is_read_exactly_also_behind_a_banner(result in any_json(SYNTAX), banner in "[a-z é]{0,9}") {
        let frame = json!({ "jsonrpc": "2.0", "id": 1, "result": result });
        let line = format!("{banner}{frame}\r\n");
        let (junk, read) = split_line(line.as_bytes());
        prop_assert_eq!((junk.trim_ascii(), read), (banner.trim().as_bytes(), vec![frame]));
    }

    #[test]
    fn junk_is_logged_or_is_a_frame(text in soup(SYNTAX), tail in any::<Vec<u8>>()) {
        let line = [text.as_bytes(), &tail].concat();
        let (junk, read) = split_line(&line);
        let is_sound = if read.is_empty() { junk == line } else { read.iter().all(|it| it.get("jsonrpc").is_some()) };
        prop_assert!(is_sound);
    }

    #[test]
    fn any_run_of_surrogates_reads_as_javascript_would_show_it(
        units in prop::collection::vec(prop::sample::select(&[0x41_u16, 0x5c, 0xd83d, 0xde00, 0xe9][..]), 0..8),
    ) {
        let escape = |unit: &u16| if *unit == 0x5c { r"\\".to_owned() } else { format!("\\u{unit:04x}") };
        let text = format!(r#"{{"jsonrpc":"2.0","id":1,"result":"{}"}}"#, units.iter().map(escape).collect::<String>());
        prop_assert_eq!(&frames(text.as_bytes()).unwrap()[0]["result"], &String::from_utf16_lossy(&units));
    }

    #[test]
    fn an_outline_finds_the_frames_own_id_however_it_is_cut(result in any_json(SYNTAX), id: i64, size in 1..40_usize) {
        let text = format!("{:#}", json!({ "result": { "id": 0, "x": result }, "jsonrpc": "2.0", "id": id }));
        let mut outline = Outline::default();
        text.as_bytes().chunks(size).for_each(|part| outline.feed(part));
        let stand_in = outline.stand_in("why").unwrap();
        prop_assert_eq!((&stand_in["id"], stand_in["error"].is_object()), (&json!(id), true));
    }
}
