//! A shell on a real pseudo-terminal, read as the screen that a person would see.

use std::path::Path;
use std::process::Output;

use taskwatch_testkit::{Process, eventually_blocking};

use crate::support::{BINARY, Cli};

pub struct Terminal<'a> {
    cli: &'a Cli<'a>,
    _server: Process,
}

impl<'a> Terminal<'a> {
    pub fn open(cli: &'a Cli) -> Self {
        let server =
            Process::spawn(cli.program("tmux").args(["-S", "tmux", "-f", "/dev/null", "-D"]));
        let terminal = Self { cli, _server: server };
        // Its socket is there a moment before it listens.
        eventually_blocking("tmux to answer", || {
            terminal.try_tmux(&["show-options", "-g"]).status.success()
        });
        let folder = Path::new(BINARY).parent().unwrap().display();
        let path = format!("PATH={folder}:{}", std::env::var("PATH").unwrap());
        let shell = ["env", "PS1=ready> ", &path, "bash", "--norc", "--noprofile"];
        terminal.tmux(&[&["new-session", "-d", "-x", "160", "-y", "100"], &shell[..]].concat());
        terminal.wait_for("ready>");
        terminal
    }

    /// Clears the screen, and runs a command that is followed by its exit status.
    pub fn start(&self, command: &str) {
        self.enter(r"printf '\033[H\033[2J'");
        eventually_blocking("an empty screen", || self.screen().trim() == "ready>");
        self.enter(&format!("{command}; echo \"exit $?.\""));
    }

    pub fn enter(&self, line: &str) {
        self.write(line);
        self.press("Enter");
    }

    pub fn write(&self, text: &str) {
        self.tmux(&["send-keys", "-l", "--", text]);
    }

    pub fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]);
    }

    /// Waits until the cursor stands after `prompt`, and enters `line`.
    pub fn reply(&self, prompt: &str, line: &str) {
        self.wait_until(prompt, |screen| screen.trim_end().ends_with(prompt));
        self.enter(line);
    }

    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contains(text))
    }

    /// Returns the screen.
    #[track_caller]
    pub fn exits(&self, status: i32) -> String {
        let has_ended = |screen: &str| screen.lines().any(|line| line.starts_with("exit "));
        let screen = self.wait_until("the command to end", has_ended);
        assert!(screen.contains(&format!("exit {status}.")), "{screen}");
        screen
    }

    pub fn title(&self) -> String {
        self.tmux(&["display-message", "-p", "#{pane_title}"])
    }

    pub fn wait_until(&self, what: &str, check: impl Fn(&str) -> bool) -> String {
        eventually_blocking(&format!("{what:?} on the screen"), || {
            let screen = self.screen();
            if check(&screen) { Ok(screen) } else { Err(screen.trim_end().to_owned()) }
        })
    }

    fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-J"])
    }

    fn try_tmux(&self, args: &[&str]) -> Output {
        // -N keeps it from starting a server that nothing would end.
        self.cli.program("tmux").args(["-N", "-S", "tmux"]).args(args).output().unwrap()
    }

    fn tmux(&self, args: &[&str]) -> String {
        let output = self.try_tmux(args);
        assert!(output.status.success(), "tmux {args:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}
