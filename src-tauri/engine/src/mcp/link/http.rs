//! Streamable HTTP: a POST for each frame, and whatever comes back on it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Body, Client, Method, Response, StatusCode};
use rmcp::transport::common::http_header::{HEADER_MCP_PROTOCOL_VERSION, HEADER_SESSION_ID};
use tokio_util::sync::CancellationToken;
use url::{Host, Url};

use super::{
    HEADER_MISMATCH, Inbound, InboundQueue, Outgoing, Ticket, given_up, is_nameless_error,
    replies_to, response,
};
use crate::mcp::oauth::Authorizer;
use crate::model::{Error, Fault, FaultKind};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// Shorter than any server's keep-alive. A call written to a connection that the server is just
/// closing could only be reported as interrupted.
const IDLE_CONNECTION: Duration = Duration::from_millis(1500);
/// How long a legacy stream stays open after its request is cancelled, in case the reply that
/// was on its way names a task.
const LATE_REPLY: Duration = Duration::from_secs(5);
const MOST_REDIRECTS: usize = 5;

pub struct Http {
    client: Client,
    state: RwLock<State>,
    pub authorizer: Arc<Authorizer>,
    pub(super) inbound: InboundQueue,
    pub(super) closed: CancellationToken,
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

impl Http {
    pub fn new(
        url: Url,
        headers: Vec<(String, String)>,
        authorizer: Arc<Authorizer>,
        inbound: InboundQueue,
        closed: CancellationToken,
    ) -> Result<Self, Error> {
        let client = client_for(&url)?;
        let state =
            RwLock::new(State { url, headers, session_id: None, version: None, post_to: None });
        Ok(Self { client, state, authorizer, inbound, closed })
    }

    /// Takes new credentials for the same endpoint, and keeps the session.
    pub fn readdress(&self, url: Url, headers: Vec<(String, String)>) {
        let mut state = self.state.write();
        (state.url, state.headers) = (url, headers);
    }

    pub fn session_id(&self) -> Option<String> {
        self.state.read().session_id.clone()
    }

    pub fn rejoin(&self, session_id: String) {
        self.state.write().session_id = Some(session_id);
    }

    pub async fn delete_session(&self) {
        self.request(Method::DELETE, &[], None).await.ok();
    }

    pub fn speak_legacy(&self, version: String) {
        self.state.write().version = Some(version);
    }

    /// Only within the origin, since the credentials would go along.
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

    pub(super) async fn send(&self, frame: Outgoing) -> Result<(), Fault> {
        let ticket = &frame.ticket;
        let abandoned = async {
            ticket.abandoned.cancelled().await;
            if self.is_legacy() && !ticket.withdraw() {
                tokio::time::sleep(LATE_REPLY).await;
            }
        };
        tokio::select! {
            biased;
            () = self.closed.cancelled() => Err(ticket.fault(given_up())),
            () = abandoned => Err(ticket.fault(given_up())),
            outcome = self.exchange(&frame) => outcome,
        }
    }

    async fn exchange(&self, frame: &Outgoing) -> Result<(), Fault> {
        let (body, method) = (frame.body.to_string(), &frame.body["method"]);
        if method == "initialize" {
            // A refused one may have brought an id all the same.
            self.state.write().session_id = None;
        }
        let response = self.request(Method::POST, &frame.headers, Some((&body, &frame.ticket)));
        let response = response.await.map_err(|fault| match fault.error.rpc_code {
            // Only with a failing status is this the server's own check, which precedes the tool.
            Some(HEADER_MISMATCH) if method == "tools/call" => {
                Fault { kind: FaultKind::Outdated, ..fault }
            }
            _ => fault,
        })?;
        if self.is_old_sse() {
            return Ok(());
        }
        if method == "initialize" {
            let id = response.headers().get(HEADER_SESSION_ID).and_then(|id| id.to_str().ok());
            self.state.write().session_id = id.map(str::to_owned);
        }
        let Some(id) = frame.request_id() else { return Ok(()) };
        if response::is_event_stream(&response) {
            return self.follow_reply_stream(response, id, &frame.headers).await;
        }
        let mut replied = false;
        for body in response::json_frames(response).await? {
            replied |= replies_to(&body) == Some(id);
            if is_nameless_error(&body) {
                return Err(Fault::rejected(super::rpc_error(&body["error"])));
            }
            self.inbound.push(Inbound::Frame { body, stream: Some(id) }).await;
        }
        replied.then_some(()).ok_or_else(|| {
            Fault::broken(Error::protocol("The server's reply is for another request."))
        })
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
            true => self.authorizer.token(&resource, refused).await.map_err(Fault::unsent),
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
                self.authorizer.accepted();
            }
            return Ok(response);
        }
        let challenge = response::challenge(&response);
        let fault =
            response::refusal(response, &place(&url), headers.contains_key(HEADER_SESSION_ID))
                .await;
        // The standing stream and the goodbye are optional, so no reason to send the person to a browser.
        let is_optional = method != Method::POST && self.is_legacy();
        if signs_in && !is_optional && fault.kind == FaultKind::Unauthorized {
            self.authorizer.challenged(challenge.as_deref());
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
                let cause = response::root_cause(&cause);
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
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never());
    if is_loopback(url) { builder.no_proxy() } else { builder }
}

fn with_token<'a>(headers: &'a mut HeaderMap, token: Option<&str>) -> &'a HeaderMap {
    if let Some(Ok(value)) = token.map(|token| HeaderValue::try_from(format!("Bearer {token}"))) {
        headers.insert(header::AUTHORIZATION, value);
    }
    headers
}

/// The address without the parts that can hold a secret.
pub fn place(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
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

/// Only within the origin, since the credentials would go along.
fn redirect(response: &Response, from: &Url) -> Option<Url> {
    if !matches!(response.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT)
    {
        return None;
    }
    let next = from.join(response.headers().get(header::LOCATION)?.to_str().ok()?).ok()?;
    (next.origin() == from.origin()).then_some(next)
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
