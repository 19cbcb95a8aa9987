//! The built binary as a script uses it: with no terminal and no display.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use taskwatch_testkit::{Bus, Keyring, eventually_blocking};

use super::{Finished, Running};

pub const BINARY: &str = env!("CARGO_BIN_EXE_taskwatch");
pub const HOST_BINARY: &str = env!("CARGO_BIN_EXE_taskwatch-host");

/// Dropping it quits the host that its commands started.
pub struct Cli<'desktop> {
    pub data_dir: PathBuf,
    /// More variables for each command, and so for a host that one starts.
    pub env: Vec<(&'static str, String)>,
    session: Session<'desktop>,
}

enum Session<'desktop> {
    Own(Box<Bus>),
    /// A desktop's, with its variables.
    Shared(&'desktop Bus, Vec<(String, String)>),
}

impl<'desktop> Cli<'desktop> {
    pub fn new(keyring: Keyring) -> Self {
        let bus = Bus::start(keyring);
        Self {
            data_dir: bus.home().join("taskwatch"),
            env: Vec::new(),
            session: Session::Own(bus.into()),
        }
    }

    /// With no keyring, and the sample server saved as `sample`.
    pub fn with_sample() -> Self {
        let cli = Self::new(Keyring::Absent);
        cli.add_sample();
        cli
    }

    /// With no keyring, and the server at `url` saved as `web`.
    pub fn with_web(url: &str) -> Self {
        let cli = Self::new(Keyring::Absent);
        cli.json(&["server", "add", "web", "--url", url]);
        cli
    }

    /// Shares the desktop's data folder and bus, but not its display.
    #[cfg(target_os = "linux")]
    pub fn beside(desktop: &'desktop super::Desktop) -> Self {
        let session = Session::Shared(desktop.bus(), desktop.variables());
        Self { data_dir: desktop.data_dir(), env: Vec::new(), session }
    }

    /// Also the folder that commands run in.
    pub fn home(&self) -> &Path {
        match &self.session {
            Session::Own(bus) => bus.home(),
            Session::Shared(bus, _) => bus.home(),
        }
    }

    pub fn bus(&mut self) -> &mut Bus {
        match &mut self.session {
            Session::Own(bus) => bus,
            Session::Shared(..) => panic!("the bus is the desktop's"),
        }
    }

    /// Any program, in this environment.
    pub fn program(&self, name: &str) -> Command {
        let mut command = match &self.session {
            Session::Own(bus) => bus.command(name),
            Session::Shared(bus, variables) => {
                let mut command = bus.command(name);
                command.envs(variables.iter().cloned());
                command
            }
        };
        command
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env("TASKWATCH_HOME", &self.data_dir);
        command.envs(self.env.iter().cloned()).stdin(Stdio::null());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    pub fn spawn(&self, args: &[&str]) -> Running {
        Running::spawn(&mut self.command(args))
    }

    pub fn run(&self, args: &[&str]) -> Finished {
        self.spawn(args).finish()
    }

    /// Runs it with `--json`, expects it to succeed, and returns its document.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[&["--json"], args].concat()).exits(0).json()
    }

    pub fn add_sample(&self) {
        self.json(&["server", "add", "sample", "--sample"]);
    }

    pub fn add_stdio(&self, name: &str, (program, args): (String, Vec<String>)) {
        let args: Vec<_> = args.iter().map(String::as_str).collect();
        self.json(&[&["server", "add", name, "--", &program], args.as_slice()].concat());
    }

    /// Starts a run, and returns its id.
    pub fn detach(&self, server: &str, tool: &str, arguments: &str) -> String {
        id_of(&self.json(&["run", server, tool, "--args", arguments, "--detach"]))
    }

    /// Waits until `show` gives a run that passes the check.
    pub fn run_when(&self, id: &str, check: impl Fn(&Value) -> bool) -> Value {
        eventually_blocking("the run to get there", || {
            let run = self.json(&["show", id]);
            if check(&run) { Ok(run) } else { Err(run) }
        })
    }

    pub fn run_in_state(&self, id: &str, state: &str) -> Value {
        self.run_when(id, |run| run["state"] == state)
    }

    /// Waits for a run, which something else starts, and returns the newest one's id.
    pub fn newest_run(&self) -> String {
        eventually_blocking("a run", || self.json(&["list"]).get(0).map(id_of))
    }

    /// Waits for an open input, and returns the oldest.
    pub fn input(&self) -> Value {
        eventually_blocking("an input", || self.json(&["inbox"]).get(0).cloned())
    }

    pub fn socket(&self) -> PathBuf {
        self.data_dir.join("host/socket")
    }

    /// All that the folder's hosts have logged.
    pub fn log(&self) -> String {
        let files = fs::read_dir(self.data_dir.join("logs")).expect("a host has run");
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect()
    }
}

impl Drop for Cli<'_> {
    fn drop(&mut self) {
        self.command(&["quit"]).output().ok();
    }
}

pub fn id_of(document: &Value) -> String {
    document["id"].as_str().expect("it has an id").to_owned()
}
