//! Takes each thing that a server says to the run or the part that it concerns.

mod held;
mod kept;
mod question;
mod router;

pub use router::{ForRmcp, Router};
