//! An HTTP server's address and credentials, and one request to it.

use std::convert::Infallible;
use std::sync::Arc;

use parking_lot::RwLock;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Body, Client, Method, Response, StatusCode};
use rmcp::transport::common::http_header::{HEADER_MCP_PROTOCOL_VERSION, HEADER_SESSION_ID};
use url::Url;

use super::outgoing::Ticket;
use super::response;
use crate::mcp::http_client::{client_for, place, root_cause};
use crate::mcp::oauth::Authorizer;
use crate::model::{Error, Fault, FaultKind};

const MOST_REDIRECTS: usize = 5;

pub struct Endpoint {
    client: Client,
    state: RwLock<State>,
    authorizer: Arc<Authorizer>,
}

struct State {
    url: Url,
    headers: Vec<(String, String)>,
    session_id: Option<String>,
    /// Set for a legacy server only. A modern request names its own version.
    version: Option<String>,
    /// Set for the old SSE transport only.
    post_to: Option<Url>,
}

impl Endpoint {
    pub fn new(
        url: Url,
        headers: Vec<(String, String)>,
        authorizer: Arc<Authorizer>,
    ) -> Result<Self, Error> {
        let client = client_for(&url)?;
        let state =
            RwLock::new(State { url, headers, session_id: None, version: None, post_to: None });
        Ok(Self { client, state, authorizer })
    }

    pub fn authorizer(&self) -> &Arc<Authorizer> {
        &self.authorizer
    }

    /// Takes new credentials for the same endpoint, and keeps the session.
    pub fn readdress(&self, url: Url, headers: Vec<(String, String)>) {
        let mut state = self.state.write();
        (state.url, state.headers) = (url, headers);
    }

    pub fn session_id(&self) -> Option<String> {
        self.state.read().session_id.clone()
    }

    pub fn set_session_id(&self, session_id: Option<String>) {
        self.state.write().session_id = session_id;
    }

    /// Does nothing where the server keeps no session.
    pub async fn delete_session(&self) -> Result<(), Fault> {
        if self.session_id().is_some() {
            self.request(Method::DELETE, &[], None).await?;
        }
        Ok(())
    }

    pub(super) fn set_legacy_version(&self, version: String) {
        self.state.write().version = Some(version);
    }

    /// Sends all later frames to this address. It must be of the same origin, since the credentials
    /// go along.
    pub fn post_to(&self, address: Url) -> Result<(), Fault> {
        let mut state = self.state.write();
        if address.origin() != state.url.origin() {
            let origin = address.origin().ascii_serialization();
            return Err(Fault::rejected(Error::protocol(format!(
                "The server wants its messages sent to another origin, {origin}. If you trust \
                 that, use it in the server's URL."
            ))));
        }
        state.post_to = Some(address);
        Ok(())
    }

    pub fn is_old_sse(&self) -> bool {
        self.state.read().post_to.is_some()
    }

    pub(super) fn is_legacy(&self) -> bool {
        self.state.read().version.is_some()
    }

    /// Makes one request, and turns every response but a success into a fault.
    pub(super) async fn request(
        &self,
        method: Method,
        extra: &[(String, String)],
        body: Option<(&str, &Arc<Ticket>)>,
    ) -> Result<Response, Fault> {
        let (resource, mut headers) = self.prepare(extra).map_err(Fault::unsent)?;
        let url = self.state.read().post_to.clone().unwrap_or_else(|| resource.clone());
        let signs_in = !headers.contains_key(header::AUTHORIZATION);
        let token = async |refused: Option<&str>| match signs_in {
            true => self.authorizer.tokens().token(&resource, refused).await.map_err(Fault::unsent),
            false => Ok(None),
        };

        let first = token(None).await?;
        let mut response =
            self.attempt(&method, &url, with_token(&mut headers, first.as_deref()), body).await?;
        // A 401 proves that nothing was done, so it is safe to try once more with a renewed token.
        if response.status() == StatusCode::UNAUTHORIZED && first.is_some() {
            let second = token(first.as_deref()).await?;
            if second.is_some() && second != first {
                response = self
                    .attempt(&method, &url, with_token(&mut headers, second.as_deref()), body)
                    .await?;
            }
        }
        if response.status().is_success() {
            if first.is_some() {
                self.authorizer.tokens().accepted();
            }
            return Ok(response);
        }
        let challenge = response::challenge(&response);
        let fault =
            response::refusal(response, &place(&url), headers.contains_key(HEADER_SESSION_ID))
                .await;
        // The standing stream and the DELETE are optional, so neither sends the person to a browser.
        let is_optional = method != Method::POST && self.is_legacy();
        if signs_in && !is_optional && fault.kind == FaultKind::Unauthorized {
            self.authorizer.tokens().challenged(challenge.as_deref());
        }
        Err(fault)
    }

    async fn attempt(
        &self,
        method: &Method,
        url: &Url,
        headers: &HeaderMap,
        body: Option<(&str, &Arc<Ticket>)>,
    ) -> Result<Response, Fault> {
        let mut url = url.clone();
        for _ in 0..MOST_REDIRECTS {
            let mut request =
                self.client.request(method.clone(), url.clone()).headers(headers.clone());
            if let Some((text, ticket)) = body {
                request = request
                    .header(header::CONTENT_TYPE, "application/json")
                    .header(header::CONTENT_LENGTH, text.len())
                    .body(claimed_body(text.to_owned(), ticket.clone()));
            }
            let response = request.send().await.map_err(|cause| {
                let cause = root_cause(&cause);
                let error =
                    Error::unreachable(format!("Could not reach {}: {cause}.", place(&url)));
                match body {
                    Some((_, ticket)) => ticket.fault(error),
                    None => Fault::unsent(error),
                }
            })?;
            match redirect(&response, &url) {
                Some(next) => url = next,
                None => return Ok(response),
            }
        }
        Err(Fault::rejected(Error::unreachable(format!("{} redirects in a circle.", place(&url)))))
    }

    /// Later headers win: the server's, then the run's, then the protocol's own.
    fn prepare(&self, extra: &[(String, String)]) -> Result<(Url, HeaderMap), Error> {
        let state = self.state.read();
        let protocol = [
            ("Accept", Some("application/json, text/event-stream")),
            (HEADER_SESSION_ID, state.session_id.as_deref()),
            (HEADER_MCP_PROTOCOL_VERSION, state.version.as_deref()),
        ];
        let given =
            state.headers.iter().chain(extra).map(|(name, value)| (name.as_str(), value.as_str()));
        let mut headers = HeaderMap::new();
        for (name, value) in
            given.chain(protocol.into_iter().filter_map(|(name, value)| Some((name, value?))))
        {
            let (Ok(parsed), Ok(value)) =
                (HeaderName::try_from(name), HeaderValue::from_bytes(value.as_bytes()))
            else {
                return Err(Error::invalid(format!(
                    "The header {name} has a character that HTTP does not allow."
                )));
            };
            headers.insert(parsed, value);
        }
        Ok((state.url.clone(), headers))
    }
}

fn with_token<'a>(headers: &'a mut HeaderMap, token: Option<&str>) -> &'a HeaderMap {
    if let Some(Ok(value)) = token.map(|token| HeaderValue::try_from(format!("Bearer {token}"))) {
        headers.insert(header::AUTHORIZATION, value);
    }
    headers
}

/// The ticket is claimed only as the body goes out, so a failure before that is known to be
/// harmless, and a call abandoned while connecting is never written.
fn claimed_body(text: String, ticket: Arc<Ticket>) -> Body {
    Body::wrap_stream(futures::stream::once(async move {
        if !ticket.claim() {
            std::future::pending::<()>().await;
        }
        Ok::<_, Infallible>(text)
    }))
}

/// A redirect is followed only within the origin, since the credentials go along.
fn redirect(response: &Response, from: &Url) -> Option<Url> {
    if !matches!(response.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT)
    {
        return None;
    }
    let next = from.join(response.headers().get(header::LOCATION)?.to_str().ok()?).ok()?;
    (next.origin() == from.origin()).then_some(next)
}
