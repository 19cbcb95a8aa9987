//! The variables of the person's login shell. A desktop starts programs without the folders that
//! the shell adds to PATH, and `npx` and `uvx` usually live in one of those.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};

use tokio::sync::OnceCell;

type Variables = BTreeMap<OsString, OsString>;
/// The login shell's variables, or why there are none.
type Answer = Result<Variables, String>;

/// These describe the shell that was asked, and not the person's login.
const SHELLS_OWN: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

pub struct LaunchPath {
    pub folders: OsString,
    /// Why the login shell's folders are not among them.
    pub shortfall: Option<&'static str>,
}

/// The folders of `first`, then the host's own, then the login shell's. The shell is asked once.
pub async fn launch_path(first: Option<&str>) -> LaunchPath {
    static ANSWER: OnceCell<Answer> = OnceCell::const_new();
    let own = merge(first.unwrap_or_default().into(), &env::var_os("PATH").unwrap_or_default());
    match ANSWER.get_or_init(|| shell::login(env::vars_os().collect())).await {
        Ok(login) => {
            let path = login.get(OsStr::new("PATH")).cloned().unwrap_or_default();
            LaunchPath { folders: merge(own, &path), shortfall: None }
        }
        Err(cause) => LaunchPath { folders: own, shortfall: Some(cause) },
    }
}

/// What a login shell makes of `start`, when it is given nothing else. That is `start` itself if
/// the shell gives no answer.
pub async fn login_variables(start: Variables) -> Variables {
    let mut variables = shell::login(start.clone()).await.unwrap_or(start);
    variables.retain(|name, _| !SHELLS_OWN.iter().any(|own| name == own));
    variables
}

fn merge(own: OsString, login: &OsString) -> OsString {
    let mut folders = Vec::new();
    for folder in env::split_paths(&own).chain(env::split_paths(login)) {
        if !folder.as_os_str().is_empty() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    env::join_paths(folders).unwrap_or(own)
}

#[cfg(not(unix))]
mod shell {
    /// Windows has no login shell, and gives every program the user's whole PATH.
    pub async fn login(start: super::Variables) -> super::Answer {
        Ok(start)
    }
}

#[cfg(unix)]
mod shell {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::path::{Path, PathBuf};
    use std::process::Stdio;
    use std::time::Duration;

    use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessSession};
    use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
    use tokio::process::Command;
    use tokio::time::{Instant, timeout_at};

    use super::{Answer, Variables};

    const ANSWER_LIMIT: Duration = Duration::from_secs(5);
    const MOST_OUTPUT: u64 = 4 << 20;
    const MARK: &[u8] = b"TASKWATCH_VARIABLES";
    /// `sh` does the printing, since every other shell has a syntax of its own.
    const SCRIPT: &str =
        r#"/bin/sh -c 'printf "\0TASKWATCH_VARIABLES\0"; /usr/bin/env -0; printf "\0"'"#;

    pub async fn login(start: Variables) -> Answer {
        let shell = start.get(OsStr::new("SHELL")).filter(|shell| !shell.is_empty());
        let shell = shell.map_or_else(|| "/bin/sh".into(), PathBuf::from);
        ask(&shell, start, ANSWER_LIMIT).await.map_err(|cause| {
            tracing::warn!(shell = %shell.display(), cause, "no answer from the login shell");
            format!("The login shell {} added no folders, because {cause}.", shell.display())
        })
    }

    async fn ask(shell: &Path, start: Variables, limit: Duration) -> Answer {
        let deadline = Instant::now() + limit;
        let mut command = Command::new(shell);
        command.env_clear().envs(start);
        // Version managers hook into the interactive rc file. csh takes -l only on its own.
        let is_csh = shell.to_string_lossy().ends_with("csh");
        command.args((!is_csh).then_some("-l")).args(["-i", "-c", SCRIPT]);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        if let Some(home) = std::env::home_dir().filter(|home| home.is_dir()) {
            command.current_dir(home);
        }
        // In a session of its own, an interactive shell cannot take over our terminal.
        let child = CommandWrap::from(command).wrap(ProcessSession).spawn();
        let mut shell = Shell(child.map_err(|cause| format!("it could not be started: {cause}"))?);
        let output = shell.0.stdout().take().ok_or("its output could not be read")?;
        let variables = timeout_at(deadline, read_variables(output))
            .await
            .map_err(|_| format!("it did not answer in {}", humantime::format_duration(limit)))?
            .ok_or("it did not tell its PATH")?;
        tokio::spawn(async move { timeout_at(deadline, shell.0.inner_mut().wait()).await.is_ok() });
        Ok(variables)
    }

    /// Stops at the answer, because a job that an rc file started may hold the pipe for ever.
    async fn read_variables(output: impl AsyncRead + Unpin) -> Option<Variables> {
        let mut entries = BufReader::new(output.take(MOST_OUTPUT)).split(0);
        while entries.next_segment().await.ok()?? != MARK {}
        let mut variables = Variables::new();
        loop {
            let entry = entries.next_segment().await.ok()??;
            let mut parts = entry.splitn(2, |byte| *byte == b'=').map(OsStr::from_bytes);
            match (parts.next(), parts.next()) {
                (Some(name), Some(value)) => variables.insert(name.into(), value.into()),
                _ => return (!variables.is_empty()).then_some(variables),
            };
        }
    }

    /// A shell that has not ended by itself is ended on drop, with whatever it waits for.
    struct Shell(Box<dyn ChildWrapper>);

    impl Drop for Shell {
        fn drop(&mut self) {
            if self.0.id().is_some() {
                self.0.start_kill().ok();
            }
        }
    }

    #[cfg(test)]
    mod tests {
        use std::fs;

        use futures::executor::block_on;
        use proptest::prelude::*;
        use taskwatch_testkit::{LONGEST_WAIT, eventually};
        use tempfile::TempDir;

        use super::*;
        use taskwatch_testkit::seeded;

        async fn ask(shell: &Path, limit: Duration) -> Answer {
            super::ask(shell, std::env::vars_os().collect(), limit).await
        }

        /// A shell that runs `rc` and then what it is asked to.
        fn shell_with(rc: &str) -> (TempDir, PathBuf) {
            let folder = tempfile::tempdir().unwrap();
            let (source, shell) = (folder.path().join("source"), folder.path().join("shell"));
            fs::write(&source, format!("#!/bin/sh\n{rc}\neval \"$4\"\n")).unwrap();
            // A file that this process wrote could still be open in another test's fork.
            let mut install = std::process::Command::new("install");
            assert!(install.arg(source).arg(&shell).status().unwrap().success());
            (folder, shell)
        }

        #[tokio::test]
        async fn banners_do_not_get_into_the_path() {
            let rc = r"printf 'Welcome\n\377PATH=/wrong\n\033]0;title\007'; PATH='/my tools:/bin'";
            let (_folder, shell) = shell_with(rc);
            assert_eq!(
                ask(&shell, LONGEST_WAIT).await.unwrap()[OsStr::new("PATH")],
                "/my tools:/bin"
            );
        }

        #[tokio::test]
        async fn a_shell_that_hangs_is_ended_with_its_children() {
            let (folder, shell) =
                shell_with(r#"trap '' TERM; sleep 600 & echo $! >"$0.pid"; wait"#);
            let cause = ask(&shell, Duration::from_secs(2)).await.unwrap_err();
            assert_eq!(cause, "it did not answer in 2s");
            let pid = fs::read_to_string(folder.path().join("shell.pid")).unwrap();
            eventually("the shell's child to end", async || {
                let ps = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().await;
                matches!(ps.unwrap().stdout.trim_ascii(), [] | [b'Z', ..])
            })
            .await;
        }

        #[tokio::test]
        async fn a_shell_that_gives_no_answer_says_why() {
            let (folder, shell) = shell_with("exit 1");
            assert_eq!(ask(&shell, LONGEST_WAIT).await.unwrap_err(), "it did not tell its PATH");
            let cause = ask(&folder.path().join("gone"), LONGEST_WAIT).await.unwrap_err();
            assert!(cause.starts_with("it could not be started"), "{cause}");
        }

        proptest! {
            #![proptest_config(seeded(1000))]

            #[test]
            fn a_path_of_any_bytes_is_read_from_among_any_others(
                before: Vec<u8>,
                mut path: Vec<u8>,
                after: Vec<u8>,
            ) {
                path.retain(|byte| *byte != 0);
                let output = [&before[..], b"\0", MARK, b"\0PATH=", &path, b"\0\0", &after].concat();
                let expected = Variables::from([("PATH".into(), OsStr::from_bytes(&path).into())]);
                prop_assert_eq!(block_on(read_variables(&output[..])), Some(expected));
            }
        }

        #[test]
        fn the_hosts_folders_come_first_and_none_comes_twice() {
            assert_eq!(super::super::merge("/a:/b".into(), &"/c::/a".into()), "/a:/b:/c");
        }
    }
}
