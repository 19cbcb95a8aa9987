//! `taskwatch proxy`, with the official TypeScript clients of both eras as its agents.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

/// Makes a test for each era of agent out of each `async fn(Era)`.
macro_rules! in_both_eras {
    ($($scenario:ident),+ $(,)?) => {$(
        mod $scenario {
            #[tokio::test]
            async fn modern() {
                super::$scenario(crate::support::Era::Modern).await;
            }

            #[tokio::test]
            async fn legacy() {
                super::$scenario(crate::support::Era::Legacy).await;
            }
        }
    )+};
}

mod approval;
mod calls;
mod environment;
mod offers;
mod outages;
mod sessions;
mod stage;
mod starting;
mod tasks;
mod unchanged;
mod unreadable;
mod upgrade;
mod wire;
