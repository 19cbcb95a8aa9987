//! The desktops that Taskwatch runs on. A decision that depends on one takes it as a value, so that
//! every branch is compiled and tested on each.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    /// And any other Unix with a freedesktop.org desktop.
    Linux,
    MacOs,
    Windows,
}

impl Platform {
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// Windows ignores the case of a variable's name, and itself spells `PATH` as `Path`.
    pub fn is_same_variable(self, one: &str, other: &str) -> bool {
        one == other || (self == Self::Windows && one.eq_ignore_ascii_case(other))
    }

    /// The value of the last assignment to `name`, which is the one that a process gets.
    pub fn variable_in<'a>(
        self,
        assignments: impl IntoIterator<Item = (&'a String, &'a String)>,
        name: &str,
    ) -> Option<&'a str> {
        let named = assignments.into_iter().filter(|(known, _)| self.is_same_variable(known, name));
        named.last().map(|(_, value)| value.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::Platform::*;

    #[test]
    fn only_windows_takes_path_in_any_case() {
        let set = [("PATH", "first"), ("Path", "second")].map(|(a, b)| (a.into(), b.into()));
        let found = [Linux, MacOs, Windows]
            .map(|platform| platform.variable_in(set.iter().map(|(a, b)| (a, b)), "PATH"));
        assert_eq!(found, [Some("first"), Some("first"), Some("second")]);
    }
}
