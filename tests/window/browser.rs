//! Takes the place of the system's browser, and notes what it is asked to open.

use std::os::unix::fs::PermissionsExt;
use std::{env, fs};

use taskwatch_testkit::eventually;
use tempfile::TempDir;

pub struct Browser(TempDir);

impl Browser {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let opener = folder.path().join("xdg-open");
        fs::write(&opener, "#!/bin/sh\necho \"$1\" >>\"$0.log\"\n").unwrap();
        fs::set_permissions(&opener, fs::Permissions::from_mode(0o755)).unwrap();
        Self(folder)
    }

    /// The variables that make an app use it.
    pub fn env(&self) -> Vec<(String, String)> {
        let path = format!("{}:{}", self.0.path().display(), env::var("PATH").unwrap());
        vec![("PATH".to_owned(), path)]
    }

    pub fn opened(&self) -> Option<String> {
        let log = fs::read_to_string(self.0.path().join("xdg-open.log")).ok()?;
        log.strip_suffix('\n').map(str::to_owned)
    }

    pub async fn wait_until_opened(&self) -> String {
        eventually("the browser to be opened", async || self.opened()).await
    }
}
