//! Lines typed at the terminal. It is read only while a question is open, so that what is typed
//! ahead for the shell stays there.

use std::io::{IsTerminal, stderr, stdin};

use tokio::sync::oneshot::{self, error::TryRecvError};

use super::output::prompt;

/// Asks for a yes or no, where Enter alone says no. Returns `None` if there is nobody to ask.
pub async fn confirm(question: &str) -> Option<bool> {
    let mut keyboard = Keyboard::of_terminal().filter(Keyboard::is_in_foreground)?;
    keyboard.discard_typed();
    prompt(&format!("{question} [y]es or [n]o: "));
    let reply = keyboard.line().await.unwrap_or_default();
    Some(is_yes(&reply))
}

pub fn is_yes(reply: &str) -> bool {
    matches!(reply.trim().to_lowercase().as_str(), "y" | "yes")
}

pub struct Keyboard {
    /// A read cannot be taken back, so one that outlives its question serves the next.
    reading: Option<oneshot::Receiver<Option<String>>>,
}

impl Keyboard {
    pub fn of_terminal() -> Option<Self> {
        (stdin().is_terminal() && stderr().is_terminal()).then_some(Self { reading: None })
    }

    /// Only a foreground job may read the terminal. The system stops a background job that tries.
    pub fn is_in_foreground(&self) -> bool {
        #[cfg(unix)]
        return nix::unistd::tcgetpgrp(stdin()).ok().is_none_or(|it| it == nix::unistd::getpgrp());
        #[cfg(not(unix))]
        true
    }

    /// What was typed before a question appeared must not answer it.
    pub fn discard_typed(&mut self) {
        #[cfg(unix)]
        nix::sys::termios::tcflush(stdin(), nix::sys::termios::FlushArg::TCIFLUSH).ok();
        #[cfg(windows)]
        taskwatch_shared::windows::discard_typed();
        self.reading.take_if(|reading| reading.try_recv() != Err(TryRecvError::Empty));
    }

    /// Returns `None` at the end of the input, as after Ctrl-D. It is cancel-safe.
    pub async fn line(&mut self) -> Option<String> {
        let reading = self.reading.get_or_insert_with(|| {
            let (typed, reading) = oneshot::channel();
            std::thread::spawn(move || typed.send(stdin().lines().next().and_then(Result::ok)));
            reading
        });
        let line = reading.await.ok().flatten();
        self.reading = None;
        line
    }
}
