//! The signals that quit a host. They are caught from the call on, not from the first wait.

use tokio_util::sync::CancellationToken;

use super::Lifetime;

/// The token is cancelled by the first of them.
pub fn catch(lifetime: Lifetime) -> std::io::Result<CancellationToken> {
    let (signal, signalled) = (first_signal(lifetime)?, CancellationToken::new());
    let cancelling = signalled.clone();
    tokio::spawn(async move {
        signal.await;
        cancelling.cancel();
    });
    Ok(signalled)
}

#[cfg(unix)]
fn first_signal(lifetime: Lifetime) -> std::io::Result<impl Future<Output = ()>> {
    use std::io::IsTerminal;

    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    // `serve` goes with the terminal that it writes to. Under nohup it writes to none.
    let ends_with_terminal = lifetime == Lifetime::UntilQuit && std::io::stderr().is_terminal();
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hang_up.recv(), if ends_with_terminal => {}
        }
    })
}

#[cfg(windows)]
fn first_signal(_: Lifetime) -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
