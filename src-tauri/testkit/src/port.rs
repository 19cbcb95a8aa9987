//! Loopback ports that stay a test's own while its server is down.

use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Below the range from which the system numbers outgoing connections.
const PORTS: Range<u16> = 20_000..32_000;

/// A free TCP port on 127.0.0.1 that no other test gets until this is dropped.
pub struct Port {
    number: u16,
    /// The UDP port of the same number, held as a lock that every test process can see.
    _claim: UdpSocket,
}

impl Port {
    pub fn reserve() -> Self {
        // Moving on keeps a client left over from one test away from the next one's server.
        static TAKEN: AtomicUsize = AtomicUsize::new(0);
        let offset = std::process::id() as usize * 64 + TAKEN.fetch_add(1, Ordering::Relaxed);
        let candidates = PORTS.cycle().skip(offset % PORTS.len());
        candidates
            .take(PORTS.len())
            .find_map(|number| {
                let _claim = UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
                TcpListener::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
                Some(Self { number, _claim })
            })
            .expect("a free port on 127.0.0.1")
    }

    pub fn number(&self) -> u16 {
        self.number
    }
}
