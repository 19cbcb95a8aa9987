//! The official conformance suite's client scenarios, against the real engine and a real keyring.
//!
//! With no arguments it runs every scenario that either revision requires. `conformance/NAME`
//! runs the one scenario NAME, required or not.

mod client;

use std::process::ExitCode;

use taskwatch_testkit::{Bus, Keyring, program, servers_dir};

const REVISIONS: [&str; 2] = ["2025-11-25", "2026-07-28"];
const SUITE: &str = "node_modules/@modelcontextprotocol/conformance";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, url] = arguments.as_slice()
        && flag == "--client"
    {
        return client::run(url);
    }
    let filter = arguments.iter().find(|it| !it.starts_with('-') && it.parse::<u32>().is_err());
    let chosen = |revision| match filter.map(|filter| (filter, filter.strip_prefix("conformance/")))
    {
        _ if arguments.iter().any(|it| it == "--list") => Vec::new(),
        Some((_, Some(scenario))) => vec![scenario.to_owned()],
        Some((filter, None)) if !"conformance".contains(filter) => Vec::new(),
        _ => required(revision),
    };

    let bus = Bus::start(Keyring::Unlocked);
    let (mut passed, mut failed) = (0, 0);
    for revision in REVISIONS {
        // One at a time, since some scenarios measure how long the client waits.
        for scenario in chosen(revision) {
            let (ok, report) = run(&bus, revision, &scenario);
            println!("{revision} {scenario} ... {}", if ok { "ok" } else { "FAILED" });
            if ok {
                passed += 1;
            } else {
                failed += 1;
                println!("{report}");
            }
        }
    }
    println!("conformance: {passed} passed, {failed} failed");
    ExitCode::from(u8::from(failed > 0))
}

fn required(revision: &str) -> Vec<String> {
    let path = servers_dir().join(SUITE).join(format!("requirements/{revision}.yaml"));
    let text = std::fs::read_to_string(path).expect("the suite is missing: run scripts/test");
    let section = text.lines().skip_while(|line| *line != "client:").skip(1);
    let lines = section.take_while(|line| !line.starts_with(char::is_alphabetic));
    let scenarios: Vec<_> =
        lines.filter_map(|line| line.trim().strip_prefix("- ")).map(Into::into).collect();
    assert!(!scenarios.is_empty(), "the suite requires nothing of a {revision} client");
    scenarios
}

fn run(bus: &Bus, revision: &str, scenario: &str) -> (bool, String) {
    let own_node = servers_dir().join(".node22/bin/node");
    let node = if own_node.exists() { own_node } else { program("node") };
    let client = format!("'{}' --client", std::env::current_exe().unwrap().display());
    let output = std::process::Command::new(node)
        .arg("--require")
        .args([servers_dir().join("loopback.cjs"), servers_dir().join(SUITE).join("dist/index.js")])
        .args(["client", "--command", &client, "--scenario", scenario, "--spec-version", revision])
        .args(["--timeout", "120000"])
        .envs(bus.env())
        .current_dir(bus.home())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    // A scenario that is skipped, or none of whose checks runs, also exits with a success.
    let checked = report.contains("OVERALL: PASSED") && !report.contains("Passed: 0/");
    (output.status.success() && checked, report)
}
