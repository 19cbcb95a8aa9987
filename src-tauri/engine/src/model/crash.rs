//! Words a server's crash, so that its cause comes first.

/// `tail` is the end of its stderr.
pub(crate) fn describe_crash(ending: &str, tail: &[String]) -> String {
    let tail = console::strip_ansi_codes(&tail.join("\n")).into_owned();
    let lead = exception_in(&tail).map(|line| format!("{line}\n")).unwrap_or_default();
    format!("{lead}{ending} Its stderr ended with:\n{tail}")
}

/// Finds the line that names the exception. Python prints it below the frames and Node.js above
/// them, and neither indents it.
fn exception_in(tail: &str) -> Option<&str> {
    let mut unindented = tail.lines().rev().filter(|it| it.starts_with(char::is_alphabetic));
    let names_exception = |line: &&str| {
        let name = line.split([':', ' ']).next().unwrap_or_default();
        let rest = &line[name.len()..];
        (name.ends_with("Error") || name.ends_with("Exception"))
            && (rest.is_empty() || rest.starts_with(':') || rest.starts_with(" ["))
    };
    let has_traceback = tail.contains("Traceback (most recent call last)");
    unindented.clone().find(names_exception).or_else(|| unindented.next().filter(|_| has_traceback))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lead(stderr: &str) -> String {
        let tail = Vec::from_iter(stderr.lines().map(str::to_owned));
        describe_crash("It exited.", &tail).lines().next().unwrap().to_owned()
    }

    #[test]
    fn a_crash_leads_with_its_exception() {
        let python = "Traceback (most recent call last):\n  File \"s.py\", line 1\n    x()\n";
        for (stderr, wanted) in [
            (format!("{python}\x1b[35mNameError\x1b[0m: no x"), "NameError: no x"),
            (format!("{python}app.Broken: so"), "app.Broken: so"),
            (format!("{python}KeyError: 1\nDuring handling:\n{python}OSError: 2"), "OSError: 2"),
            ("  File \"s.py\", line 3\n    ^\nSyntaxError: bad".to_owned(), "SyntaxError: bad"),
            (
                "s.js:1\nError [ERR_X]: no\n    at f (s.js:1:1)\nNode.js v22.1.0".to_owned(),
                "Error [ERR_X]: no",
            ),
            ("Error handling is on\nbye".to_owned(), "It exited. Its stderr ended with:"),
        ] {
            assert_eq!(lead(&stderr), wanted);
        }
    }
}
