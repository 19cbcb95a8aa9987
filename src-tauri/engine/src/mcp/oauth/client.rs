//! Chooses the client that a sign-in is made as.

use http::{Method, StatusCode};
use reqwest::Request;

use super::authorization;
use super::errors::explain;
use super::grant::{Client, Grant};
use super::http::location;
use super::issuer::{Issuer, refuses_client};
use crate::model::{OAuthSettings, Result};

/// A client that Taskwatch registered earlier. It is kept while it works, since a server may show
/// a task only to the client that started it.
pub struct Earlier {
    pub grant: Grant,
    /// Nothing shows that the issuer still knows it.
    pub in_doubt: bool,
}

/// Tells `issuer` who the client is, in the specification's order of preference.
pub async fn introduce(
    issuer: &mut Issuer,
    settings: &OAuthSettings,
    earlier: Option<Earlier>,
    redirect_uri: &str,
    scopes: &[&str],
) -> Result<Client> {
    let document = settings
        .client_metadata_url
        .as_ref()
        .filter(|_| issuer.declares("client_id_metadata_document_supported"));
    let mut client = Client {
        registered: false,
        secret: None,
        auth_method: None,
        redirect_uri: redirect_uri.to_owned(),
    };
    if let Some(id) = settings.client_id.as_ref().or(document) {
        client.secret = settings.client_secret.clone().filter(|_| settings.client_id.is_some());
        issuer.use_client(id, &client).map_err(explain)?;
        return Ok(client);
    }

    if let Some(Earlier { grant, in_doubt }) = earlier {
        let has_moved = grant.client.redirect_uri != redirect_uri;
        let kept = Client { redirect_uri: redirect_uri.to_owned(), ..grant.client };
        issuer.use_client(&grant.credentials.client_id, &kept).map_err(explain)?;
        if !((in_doubt || has_moved) && turns_client_away(issuer, scopes).await?) {
            return Ok(kept);
        }
    }

    let registering = issuer.manager.register_client("Taskwatch", redirect_uri, scopes);
    let registered = registering.await.map_err(explain)?;
    (client.registered, client.secret) = (true, registered.client_secret);
    client.auth_method = issuer.http.noted().auth_method;
    issuer.use_client(&registered.client_id, &client).map_err(explain)?;
    Ok(client)
}

/// An issuer never sends the browser back for a client that it does not know, and `invalid_grant`
/// does not tell a purged client from a lapsed token. So the sign-in page is asked beforehand.
async fn turns_client_away(issuer: &Issuer, scopes: &[&str]) -> Result<bool> {
    let page = authorization::address(issuer, scopes).await?;
    // The browser may reach a page that we cannot, so a failure here says nothing of the client.
    let Ok(response) = issuer.http.send(Request::new(Method::GET, page)).await else {
        return Ok(false);
    };
    Ok(match location(&response) {
        Some(to) => to.query_pairs().any(|(name, value)| name == "error" && refuses_client(&value)),
        None => matches!(
            response.status(),
            StatusCode::BAD_REQUEST | StatusCode::UNAUTHORIZED | StatusCode::NOT_FOUND
        ),
    })
}
