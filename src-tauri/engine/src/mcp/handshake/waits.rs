//! How long a handshake may take.

use std::time::Duration;

/// This is generous, since a first `npx` or `uvx` downloads the server before it starts.
pub const STARTUP: Duration = Duration::from_secs(120);
/// How long a server that is up may take over the probe.
pub const PROBE_WAIT: Duration = Duration::from_secs(3);
