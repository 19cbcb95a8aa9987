//! Starts a process so that it can be ended with all that it starts.

use std::io;
use std::process::{Child, Command, Stdio};

/// Leads a process group, and kills it when its stdin closes. That happens also when the test is
/// interrupted or killed, and no destructor runs.
#[cfg(unix)]
pub struct ProcessTree(Child);

#[cfg(unix)]
impl ProcessTree {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        use std::os::unix::process::CommandExt;

        let watchdog = Command::new("sh")
            .args(["-c", "read -r _; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let child = command.process_group(watchdog.id().cast_signed()).spawn()?;
        Ok((Self(watchdog), child))
    }

    pub fn kill(&mut self) -> io::Result<()> {
        // `wait` closes stdin first, which sets the watchdog off.
        self.0.wait().map(drop)
    }
}

/// The id of its root, which stays the root's while its [`Child`] is kept.
#[cfg(windows)]
pub struct ProcessTree(u32);

#[cfg(windows)]
impl ProcessTree {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        command.spawn().map(|child| (Self(child.id()), child))
    }

    pub fn kill(&mut self) -> io::Result<()> {
        let mut kill = Command::new("taskkill");
        kill.args(["/F", "/T", "/PID", &self.0.to_string()]);
        kill.stdout(Stdio::null()).stderr(Stdio::null()).status().map(drop)
    }
}
