//! As much of a browser as a test needs.

use std::process::Command;

use crate::tools::program;

/// Follows a loopback address through its redirects, and returns the page that it ends on.
pub fn visit(url: &str) -> String {
    let script = "fetch(process.argv[1]).then((it) => it.text()).then(console.log)";
    let output =
        Command::new(program("node")).args(["-e", script, url]).output().expect("node runs");
    assert!(output.status.success(), "{url}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
