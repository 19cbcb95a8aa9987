//! Processes that a test started indirectly, found through their parents in `/proc`.

use std::fs;
use std::path::Path;

use nix::sys::signal::{Signal, kill};

/// A process id with its start time, so that a reused id is never taken for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pid {
    pub id: u32,
    started: u64,
}

impl Pid {
    pub fn of(id: u32) -> Option<Self> {
        with_parent(id).map(|(pid, _)| pid)
    }

    pub fn descendants_of(ancestor: u32) -> Vec<Self> {
        let all: Vec<_> = fs::read_dir("/proc")
            .expect("/proc is readable")
            .filter_map(|entry| with_parent(entry.ok()?.file_name().to_str()?.parse().ok()?))
            .collect();
        let mut found = Vec::new();
        let mut parents = vec![ancestor];
        while let Some(next) = parents.pop() {
            for (child, _) in all.iter().filter(|(_, parent)| *parent == next) {
                found.push(*child);
                parents.push(child.id);
            }
        }
        found
    }

    pub fn is_running(self) -> bool {
        Self::of(self.id) == Some(self)
    }

    pub fn runs(self, program: &Path) -> bool {
        let executable = fs::canonicalize(format!("/proc/{}/exe", self.id));
        executable.is_ok_and(|executable| program.canonicalize().is_ok_and(|p| p == executable))
    }

    pub fn signal(self, signal: Signal) {
        if self.is_running() {
            let _ = kill(nix::unistd::Pid::from_raw(self.id.cast_signed()), signal);
        }
    }
}

/// A living process and its parent's id. The fields are those of proc_pid_stat(5).
fn with_parent(id: u32) -> Option<(Pid, u32)> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let (state, parent, threads, started) = (fields[0], fields[1], fields[17], fields[19]);
    // Its files and locks are held until the last thread has gone.
    if state == "Z" && matches!(threads, "0" | "1") {
        return None;
    }
    Some((Pid { id, started: started.parse().ok()? }, parent.parse().ok()?))
}
