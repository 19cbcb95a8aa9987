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
        let all = all_with_parents();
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

    /// Those with this path in an argument, whoever their parent is by now.
    pub fn naming(path: &Path) -> Vec<Self> {
        let names_it = |pid: &Self| {
            let arguments = fs::read_to_string(format!("/proc/{}/cmdline", pid.id));
            arguments.is_ok_and(|it| it.contains(path.to_str().unwrap()))
        };
        all_with_parents().into_iter().map(|(pid, _)| pid).filter(names_it).collect()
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

fn all_with_parents() -> Vec<(Pid, u32)> {
    let entries = fs::read_dir("/proc").expect("/proc is readable");
    entries.filter_map(|it| with_parent(it.ok()?.file_name().to_str()?.parse().ok()?)).collect()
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
