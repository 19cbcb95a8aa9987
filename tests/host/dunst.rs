//! A real notification daemon.

use std::fs;

use taskwatch_testkit::{Process, eventually_blocking};

use crate::support::Desktop;

/// It shows each notification in the top left corner until it is closed, and prints it.
const SETTINGS: &str = r#"
[global]
origin = top-left
offset = 0x0
width = 900
markup = full
mouse_left_click = do_action, close_current
[urgency_normal]
timeout = 0
"#;

/// In pixels, for a title and one line.
const LEAST_HEIGHT: usize = 40;

pub struct Dunst<'a>(&'a Desktop, Process);

impl<'a> Dunst<'a> {
    pub fn start(desktop: &'a Desktop) -> Self {
        fs::write(desktop.home().join("dunstrc"), SETTINGS).unwrap();
        let process =
            Process::spawn(desktop.command("dunst").args(["-config", "dunstrc", "-print"]));
        let dunst = Self(desktop, process);
        dunst.wait_until_showing(0);
        dunst
    }

    pub fn wait_for(&self, text: &str) {
        eventually_blocking(text, || {
            let printed = self.printed();
            if printed.contains(text) { Ok(()) } else { Err(printed) }
        });
    }

    pub fn wait_until_showing(&self, count: usize) {
        eventually_blocking(&format!("{count} on the screen"), || {
            let shown = self.0.command("dunstctl").args(["count", "displayed"]).output().unwrap();
            String::from_utf8_lossy(&shown.stdout).trim() == count.to_string()
        });
    }

    /// Clicks the oldest notification, which is at the top.
    pub fn click(&self) {
        self.window();
        self.0.input(&["mousemove", "20", "15", "click", "1"]);
    }

    /// Clicks the last of `count`.
    pub fn click_newest_of(&self, count: usize) {
        self.wait_until_showing(count);
        let height = eventually_blocking("all of them to be drawn", || {
            let shape = self.0.xdotool(&["getwindowgeometry", "--shell", &self.window()])?;
            let height = shape.lines().find_map(|line| line.strip_prefix("HEIGHT="))?;
            height.parse().ok().filter(|height: &usize| *height > count * LEAST_HEIGHT)
        });
        self.0.input(&["mousemove", "20", &(height - 15).to_string(), "click", "1"]);
    }

    fn window(&self) -> String {
        eventually_blocking("a notification's window", || {
            self.0.xdotool(&["search", "--onlyvisible", "--class", "Dunst"])
        })
    }

    pub fn printed(&self) -> String {
        self.1.output()
    }
}
