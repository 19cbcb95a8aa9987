//! The request that the browser takes to the issuer, and the answer that it brings back.

use url::{Host, Url};

use super::callback::BrowserReturn;
use super::errors::{explain, failure};
use super::grant::OFFLINE_ACCESS;
use super::issuer::Issuer;
use crate::model::Result;

/// Refuses an issuer that the specification forbids a client to use.
pub fn require_safe(issuer: &Issuer) -> Result<()> {
    let metadata = &issuer.metadata;
    let mut methods = metadata.code_challenge_methods_supported.iter().flatten();
    if issuer.has_metadata && !methods.any(|method| method == "S256") {
        return Err(failure(format!(
            "The issuer {} does not say that it supports PKCE, so MCP forbids signing in there. Its \
             metadata must list S256 in code_challenge_methods_supported. Until then, send a token \
             in a header instead: Authorization: Bearer ${{env:NAME}}",
            issuer.name()
        )));
    }
    let endpoints = [&metadata.authorization_endpoint, &metadata.token_endpoint];
    match endpoints.into_iter().find(|it| !Url::parse(it).is_ok_and(|url| is_confidential(&url))) {
        Some(endpoint) => Err(failure(format!(
            "The issuer's endpoint {endpoint} is not an HTTPS address, and MCP demands one."
        ))),
        None => Ok(()),
    }
}

fn is_confidential(url: &Url) -> bool {
    match (url.scheme(), url.host()) {
        ("https", _) => true,
        ("http", Some(Host::Domain(name))) => name.rsplit('.').next() == Some("localhost"),
        ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
        ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
        _ => false,
    }
}

/// The address for the browser. Each has a state and a PKCE challenge of its own.
pub async fn address(issuer: &Issuer, scopes: &[&str]) -> Result<Url> {
    let url = issuer.manager.get_authorization_url(scopes).await.map_err(explain)?;
    let mut url = Url::parse(&url).map_err(failure)?;
    for (name, value) in for_refresh_token(&url, scopes) {
        if !url.query_pairs().any(|(given, _)| given == *name) {
            url.query_pairs_mut().append_pair(name, value);
        }
    }
    Ok(url)
}

/// What an issuer wants to be told before it gives a refresh token.
fn for_refresh_token(page: &Url, scopes: &[&str]) -> &'static [(&'static str, &'static str)] {
    match page.host_str().unwrap_or_default() {
        "accounts.google.com" => &[("access_type", "offline"), ("prompt", "consent")],
        // Entra needs no prompt, and with one it turns away a person whose admin has consented.
        host if host.starts_with("login.microsoftonline.") => &[],
        // OpenID Connect ignores the scope without it.
        _ if scopes.contains(&OFFLINE_ACCESS) => &[("prompt", "consent")],
        _ => &[],
    }
}

/// RFC 9207: an answer that may be another issuer's is neither acted on nor shown.
pub fn require_from(issuer: &Issuer, returned: &BrowserReturn) -> Result<()> {
    match returned.get("iss") {
        Some(name) if issuer.metadata.issuer.as_deref().is_some_and(|ours| ours != name) => Err(
            failure(format!("The browser came back from another issuer than {}.", issuer.name())),
        ),
        None if issuer.declares("authorization_response_iss_parameter_supported") => Err(failure(
            format!("The issuer {} did not name itself in its answer, as it must.", issuer.name()),
        )),
        _ => Ok(()),
    }
}
