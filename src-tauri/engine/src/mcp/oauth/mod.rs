//! OAuth through rmcp: a server's tokens, kept fresh and handed only to that server.

mod authorization;
mod authorizer;
mod callback;
mod client;
mod errors;
mod grant;
mod http;
mod issuer;
mod replies;
mod sign_in;
#[cfg(test)]
mod tests;
mod tokens;

pub use authorizer::Authorizer;
pub use errors::wants_more_scope;
pub use tokens::GrantStore;
