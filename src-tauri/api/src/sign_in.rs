//! OAuth, as far as the person sees and sets it.

use serde::{Deserialize, Serialize};
use specta::Type;

/// Most servers need none of this: Taskwatch then registers itself with them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct OAuthSettings {
    /// The id of a client that was registered beforehand.
    pub client_id: Option<String>,
    /// Always a secret, and so a reference once it is saved.
    pub client_secret: Option<String>,
    /// A document that describes the client, for servers that take its address as the client id.
    pub client_metadata_url: Option<String>,
    /// Asked for on top of those that the server names.
    pub scopes: Vec<String>,
    /// For a client whose redirect address was registered with a fixed port.
    pub callback_port: Option<u16>,
    /// Lets a public server name an issuer on a private network.
    pub private_issuer: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SignIn {
    /// Not signed in, and the server has not asked.
    Out,
    /// The server has refused a request for want of a sign-in, or of a wider one.
    Needed,
    In,
}
