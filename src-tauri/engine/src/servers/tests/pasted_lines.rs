//! Any line that is pasted as a server.

use proptest::prelude::*;
use taskwatch_testkit::{seeded, soup};

use super::{SHELL, command};
use crate::servers::parse_line;

proptest! {
    #![proptest_config(seeded(1000))]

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
}
