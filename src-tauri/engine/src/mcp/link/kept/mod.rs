//! The link to a stdio server, which runs through the server's keeper.

mod arrival;
mod reader;
mod sender;
mod supervisor;

pub use arrival::{Arrival, Ledger, ProcessOwner};
pub use reader::ReadMode;
pub use sender::KeeperLink;
pub use supervisor::{KeeperProcess, Supervisor};
