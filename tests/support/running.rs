//! A command's output and exit status, while it runs and once it has ended.

use std::fs::{self, File};
use std::process::{Child, ChildStdin, Command};

use serde_json::Value;
use taskwatch_testkit::eventually_blocking;
use tempfile::NamedTempFile;

/// A command under way. Dropping it kills it.
pub struct Running {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    pub fn spawn(command: &mut Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().expect("a file for output"));
        let writer = |file: &NamedTempFile| File::try_clone(file.as_file()).expect("a handle");
        let child = command.stdout(writer(&stdout)).stderr(writer(&stderr)).spawn();
        Self { child: child.expect("the command starts"), stdout, stderr }
    }

    #[cfg(target_os = "linux")]
    pub fn pid(&self) -> super::Pid {
        super::Pid::of(self.child.id()).expect("the command is still running")
    }

    /// For a command that was given a pipe.
    pub fn take_stdin(&mut self) -> ChildStdin {
        self.child.stdin.take().expect("its stdin is a pipe")
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        read(&self.stdout)
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().expect("the command is ours").is_some()
    }

    pub fn wait_for_stderr(&self, text: &str) {
        eventually_blocking(&format!("{text:?} on stderr"), || {
            let said = read(&self.stderr);
            if said.contains(text) { Ok(()) } else { Err(said) }
        });
    }

    /// Waits for a whole line of stderr that starts so.
    pub fn wait_for_line(&self, start: &str) -> String {
        eventually_blocking(&format!("a line that starts with {start:?}"), || {
            let said = read(&self.stderr);
            let line = said.split_inclusive('\n').find(|line| line.starts_with(start));
            line.and_then(|line| line.strip_suffix('\n')).map(str::to_owned).ok_or(said.clone())
        })
    }

    pub fn finish(mut self) -> Finished {
        eventually_blocking("the command to end", || {
            if self.has_ended() { Ok(()) } else { Err(read(&self.stderr)) }
        });
        let status = self.child.wait().expect("it has ended").code();
        Finished { status, stdout: read(&self.stdout), stderr: read(&self.stderr) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[derive(Debug)]
pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} on stderr: {self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} on stdout: {self:#?}");
        self
    }

    /// Fails unless stdout is exactly one document.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}: {self:#?}"))
    }
}

fn read(file: &NamedTempFile) -> String {
    fs::read_to_string(file).expect("the output is UTF-8")
}
