//! The processes behind a [`Cli`]: its host, and the keepers with their servers.

use std::io::{BufRead, BufReader};
use std::os::unix::net::UnixStream;

use nix::sys::signal::Signal;
use serde_json::Value;
use taskwatch_testkit::eventually_blocking;

use super::{Cli, Pid};

impl Cli<'_> {
    /// Waits for a host, and does not start one.
    pub fn host(&self) -> Pid {
        eventually_blocking("a host to greet", || {
            let mut hello = String::new();
            BufReader::new(UnixStream::connect(self.socket()).ok()?).read_line(&mut hello).ok()?;
            Pid::of(serde_json::from_str::<Value>(&hello).ok()?["pid"].as_u64()?.try_into().ok()?)
        })
    }

    pub fn keepers(&self) -> Vec<Pid> {
        Pid::naming(&self.data_dir.join("keepers"))
    }

    /// The keepers, and all that they have started.
    pub fn kept_processes(&self) -> Vec<Pid> {
        let family = |keeper: Pid| [keeper].into_iter().chain(Pid::descendants_of(keeper.id));
        self.keepers().into_iter().flat_map(family).collect()
    }

    pub fn kill_host(&self) {
        let host = self.host();
        host.signal(Signal::SIGKILL);
        eventually_blocking("the host to die", || !host.is_running());
    }
}
