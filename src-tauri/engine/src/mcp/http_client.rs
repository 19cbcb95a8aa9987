//! What all of our HTTP clients share, be they for a server, an issuer or a model.

use std::time::Duration;

use reqwest::{Client, Response};
use url::{Host, Url};

use super::open_files::OpenFiles;
use crate::model::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// This is shorter than any server's keep-alive. A call written to a connection that the server is just
/// closing could only be reported as interrupted.
const IDLE_CONNECTION: Duration = Duration::from_millis(1500);

pub fn client_for(url: &Url) -> Result<Client, Error> {
    let built = client_builder(url).build();
    built.map_err(|cause| Error::unreachable(format!("Could not set up HTTP: {cause}.")))
}

/// Its client neither retries nor follows a redirect by itself.
pub fn client_builder(url: &Url) -> reqwest::ClientBuilder {
    let builder = Client::builder()
        .user_agent(concat!("taskwatch/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_idle_timeout(IDLE_CONNECTION)
        .pool_max_idle_per_host(OpenFiles::get().most_idle())
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never());
    if is_loopback(url) { builder.no_proxy() } else { builder }
}

/// The address without the parts that can hold a secret.
pub fn place(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

/// The innermost cause is the one that names the problem, such as "Connection refused".
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    match error.source() {
        Some(inner) => root_cause(inner),
        None => error.to_string(),
    }
}

/// `None` if it is longer than `limit`.
pub async fn read_body(mut response: Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
