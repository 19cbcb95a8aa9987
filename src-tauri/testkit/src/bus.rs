//! A private D-Bus session with a home folder of its own, so no test reaches the user's keyring.
//! macOS and Windows have no bus, so there it is the home folder alone.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use crate::home::Home;
use crate::tools::text;
use crate::{Process, eventually_blocking};

/// It names no service folder, so the bus activates nothing: no keyring, and no desktop
/// portal in place of GTK's own dialogs.
const CONFIG: &str = r#"<busconfig>
  <type>session</type>
  <listen>unix:tmpdir=/tmp</listen>
  <auth>EXTERNAL</auth>
  <policy context="default">
    <allow own="*"/>
    <allow send_destination="*"/>
    <allow receive_sender="*"/>
  </policy>
</busconfig>"#;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keyring {
    /// An empty gnome-keyring that never prompts.
    #[default]
    Unlocked,
    /// Nothing provides the Secret Service.
    Absent,
}

pub struct Bus {
    // Dropped in this order, so that the keyring ends before its bus.
    keyring: Option<Process>,
    daemon: Option<Process>,
    home: Home,
}

impl Bus {
    pub fn start(keyring: Keyring) -> Self {
        let mut bus = Self { keyring: None, daemon: None, home: Home::create() };
        if cfg!(target_os = "linux") {
            bus.start_daemon();
            if keyring == Keyring::Unlocked {
                bus.start_keyring();
            }
        }
        bus
    }

    /// The variables that put a process on this bus and in this home folder.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        [self.home.env(), vec![("DBUS_SESSION_BUS_ADDRESS", self.address())]].concat()
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// A command for a program on `PATH` that sees this session and nothing of the user's.
    pub fn command(&self, name: &str) -> Command {
        let mut command = self.home.command(name);
        command.envs(self.env());
        command
    }

    fn address(&self) -> String {
        format!("unix:path={}", text(&self.home().join(".run/bus")))
    }

    fn start_daemon(&mut self) {
        let config = self.home().join(".run/bus.conf");
        fs::write(&config, CONFIG).expect("the bus's settings are written");
        let daemon = Process::spawn(
            self.command("dbus-daemon")
                .arg("--nofork")
                .arg(format!("--config-file={}", text(&config)))
                .arg(format!("--address={}", self.address())),
        );
        self.daemon = Some(self.when_ready(
            daemon,
            "org.freedesktop.DBus",
            "/",
            "org.freedesktop.DBus.GetId",
        ));
    }

    /// Ends the keyring, and returns once the bus has noticed. Its secrets stay on disk.
    pub fn stop_keyring(&mut self) {
        self.keyring = None;
        let mut call = self.command("dbus-send");
        call.args(["--session", "--print-reply", "--dest=org.freedesktop.DBus", "/"]);
        call.args(["org.freedesktop.DBus.GetNameOwner", "string:org.freedesktop.secrets"]);
        eventually_blocking("the keyring to leave the bus", || {
            !call.output().expect("dbus-send runs").status.success()
        });
    }

    pub fn keyring_process(&self) -> u32 {
        self.keyring.as_ref().expect("the keyring is running").id()
    }

    pub fn start_keyring(&mut self) {
        let password = self.home().join(".run/password");
        fs::write(&password, "test").expect("the password is written");
        let daemon = Process::spawn_with_stdin(
            self.command("gnome-keyring-daemon").args([
                "--foreground",
                "--unlock",
                "--components=secrets",
            ]),
            File::open(password).expect("the password is readable").into(),
        );
        self.keyring = Some(self.when_ready(
            daemon,
            "org.freedesktop.secrets",
            "/org/freedesktop/secrets/aliases/default",
            "org.freedesktop.DBus.Introspectable.Introspect",
        ));
    }

    /// Returns the service once it answers a call.
    fn when_ready(&self, mut service: Process, name: &str, object: &str, method: &str) -> Process {
        let mut call = self.command("dbus-send");
        call.args(["--session", "--print-reply", &format!("--dest={name}"), object, method]);
        eventually_blocking(&format!("{name} to answer on the bus"), || {
            service.assert_running();
            call.output().expect("dbus-send runs").status.success()
        });
        service
    }
}
