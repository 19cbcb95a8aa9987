//! Waiting for a condition, so that no test depends on how fast the machine is.

use std::fmt::Display;
use std::time::{Duration, Instant};

/// How long a test waits for anything. Only a failing test waits this long.
pub const LONGEST_WAIT: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(50);

/// What a condition may return: a `bool`, an `Option`, or a `Result` whose error says why not yet.
pub trait Check {
    type Value;
    fn into_result(self) -> Result<Self::Value, String>;
}

impl Check for bool {
    type Value = ();
    fn into_result(self) -> Result<(), String> {
        self.then_some(()).into_result()
    }
}

impl<T> Check for Option<T> {
    type Value = T;
    fn into_result(self) -> Result<T, String> {
        self.ok_or_else(|| "it did not happen".to_owned())
    }
}

impl<T, E: Display> Check for Result<T, E> {
    type Value = T;
    fn into_result(self) -> Result<T, String> {
        self.map_err(|error| error.to_string())
    }
}

/// Polls until the condition holds and returns its value, or panics naming `what`.
pub async fn eventually<C: Check>(what: &str, mut condition: impl AsyncFnMut() -> C) -> C::Value {
    let mut why_not = "the check itself never returned".to_owned();
    let polling = async {
        loop {
            match condition().await.into_result() {
                Ok(value) => return value,
                Err(reason) => why_not = reason,
            }
            tokio::time::sleep(PAUSE).await;
        }
    };
    let outcome = tokio::time::timeout(LONGEST_WAIT, polling).await;
    outcome.unwrap_or_else(|_| give_up(what, &why_not))
}

/// [`eventually`], for use outside a runtime.
pub fn eventually_blocking<C: Check>(what: &str, mut condition: impl FnMut() -> C) -> C::Value {
    let started = Instant::now();
    loop {
        match condition().into_result() {
            Ok(value) => return value,
            Err(why_not) if started.elapsed() > LONGEST_WAIT => give_up(what, &why_not),
            Err(_) => std::thread::sleep(PAUSE),
        }
    }
}

fn give_up(what: &str, why_not: &str) -> ! {
    panic!("waited {LONGEST_WAIT:?} for {what}: {why_not}")
}
