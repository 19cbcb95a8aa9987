//! The desktop's windows, as the window manager sees them.

use taskwatch_testkit::eventually_blocking;

use crate::support::{BINARY, Desktop, Running};

/// A launch with no WebDriver.
pub fn launch(desktop: &Desktop) -> Running {
    Running::spawn(&mut desktop.command(BINARY))
}

/// Those that can be seen, which a minimized one cannot.
pub fn windows(desktop: &Desktop) -> Vec<String> {
    desktop.window().unwrap_or_default().lines().map(str::to_owned).collect()
}

pub fn focused_window(desktop: &Desktop) -> String {
    eventually_blocking("the one window to have the focus", || {
        let focused = desktop.xdotool(&["getactivewindow"])?;
        (windows(desktop) == [focused.as_str()]).then_some(focused)
    })
}

pub fn minimize(desktop: &Desktop) {
    desktop.xdotool(&["windowminimize", &focused_window(desktop)]);
    eventually_blocking("the window to go", || windows(desktop).is_empty());
}

pub fn close(desktop: &Desktop) {
    focused_window(desktop);
    desktop.xdotool(&["key", "alt+F4"]);
    eventually_blocking("the window to close", || windows(desktop).is_empty());
}
