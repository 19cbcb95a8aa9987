//! Carries rmcp's requests to an issuer. Its own client names no user agent, and leaves no way to
//! mend a reply.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use http::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use http::{HeaderValue, Method, StatusCode};
use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, Request, Response};
use rmcp::transport::auth::{
    OAuthAddressPolicy, OAuthHttpClient, OAuthHttpClientError, OAuthHttpClientFuture,
    OAuthHttpRequest,
};
use serde_json::Value;
use url::{Origin, Url};

use super::replies;
use crate::mcp::http_client::{client_builder, place, read_body};

const TIMEOUT: Duration = Duration::from_secs(30);
const LARGEST_REPLY: usize = 1 << 20;
const MOST_REDIRECTS: usize = 10;
const JSON: HeaderValue = HeaderValue::from_static("application/json");

type Result<T> = std::result::Result<T, OAuthHttpClientError>;

pub struct IssuerHttp {
    policy: OAuthAddressPolicy,
    clients: Mutex<HashMap<Origin, Client>>,
    noted: Mutex<Noted>,
}

/// What the replies held that rmcp does not pass on.
#[derive(Clone, Default)]
pub struct Noted {
    /// An address where discovery met a 502.
    pub bad_gateway: Option<String>,
    /// The `token_endpoint_auth_method` of the client that was registered.
    pub auth_method: Option<String>,
    /// The error code with which the latest token request was refused. An outage has none.
    pub refusal: Option<String>,
}

impl IssuerHttp {
    pub fn new(resource: &Url, private: bool) -> Arc<Self> {
        let policy = OAuthAddressPolicy::new(resource);
        let policy = if private { policy.allowing_private_addresses() } else { policy };
        Arc::new(Self { policy, clients: Mutex::default(), noted: Mutex::default() })
    }

    pub fn noted(&self) -> Noted {
        self.noted.lock().clone()
    }

    /// Sends one request, and follows no redirect.
    pub async fn send(&self, request: Request) -> Result<Response> {
        let client = self.client(request.url())?;
        Ok(client.execute(request).await.map_err(reqwest::Error::without_url)?)
    }

    fn client(&self, url: &Url) -> Result<Client> {
        let host = url.host_str().unwrap_or_default().to_owned();
        if !self.policy.allows_url(url) {
            return Err(out_of_bounds(&host));
        }
        let mut clients = self.clients.lock();
        if let Some(client) = clients.get(&url.origin()) {
            return Ok(client.clone());
        }
        let resolver = Arc::new(GuardedResolver { host, policy: self.policy });
        let client = client_builder(url).timeout(TIMEOUT).dns_resolver(resolver).build()?;
        clients.insert(url.origin(), client.clone());
        Ok(client)
    }

    async fn follow(&self, mut request: Request) -> Result<Response> {
        for _ in 0..MOST_REDIRECTS {
            let attempt = request.try_clone().ok_or("the request cannot be sent twice")?;
            let response = self.send(attempt).await?;
            match location(&response).filter(|to| may_follow(&request, response.status(), to)) {
                Some(to) => *request.url_mut() = to,
                None => return Ok(response),
            }
        }
        Err(format!("{} redirects in a circle", place(request.url())).into())
    }

    async fn exchange(&self, mut request: Request) -> Result<http::Response<Vec<u8>>> {
        request.headers_mut().entry(ACCEPT).or_insert(JSON);
        let (kind, place) = (Kind::of(&request), place(request.url()));
        self.noted.lock().refusal = None;
        let response = self.follow(request).await?;
        let (mut status, mut headers) = (response.status(), response.headers().clone());
        let mut body = read_body(response, LARGEST_REPLY).await?.ok_or_else(|| {
            format!("the reply of {place} is over the limit of {} MiB", LARGEST_REPLY >> 20)
        })?;

        let mut noted = self.noted.lock();
        match kind {
            // Some gateways answer so for any path that they do not route, and rmcp would stop.
            Kind::Discovery if status == StatusCode::BAD_GATEWAY => {
                (noted.bad_gateway, status) = (Some(place), StatusCode::NOT_FOUND);
            }
            Kind::Discovery => {
                body =
                    replies::document(&body).map_or(body, |it| Value::from(it).to_string().into());
            }
            Kind::Registration if status.is_success() => {
                let client = replies::registration(&body);
                noted.auth_method = client["token_endpoint_auth_method"].as_str().map(Into::into);
                body = client.to_string().into();
            }
            Kind::Registration => {}
            Kind::Token => {
                let reply = replies::tokens(status, &body);
                let error = reply["error"].as_str();
                let is_outage = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
                noted.refusal = error.filter(|_| !is_outage).map(Into::into);
                status = if error.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
                headers.insert(CONTENT_TYPE, JSON);
                body = reply.to_string().into();
            }
        }
        let mut response = http::Response::new(body);
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        Ok(response)
    }
}

impl OAuthHttpClient for IssuerHttp {
    fn execute(&self, asked: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(async move { self.exchange(asked.request.try_into()?).await })
    }
}

#[derive(PartialEq)]
enum Kind {
    Discovery,
    Registration,
    Token,
}

impl Kind {
    fn of(request: &Request) -> Self {
        if request.method() == Method::GET {
            Self::Discovery
        } else if request.headers().get(CONTENT_TYPE) == Some(&JSON) {
            Self::Registration
        } else {
            Self::Token
        }
    }
}

/// Where a redirect leads.
pub fn location(response: &Response) -> Option<Url> {
    let to = response.headers().get(LOCATION).filter(|_| response.status().is_redirection())?;
    response.url().join(to.to_str().ok()?).ok()
}

/// Only a token request carries credentials, so only that is held to its origin.
fn may_follow(request: &Request, status: StatusCode, to: &Url) -> bool {
    let keeps_body =
        matches!(status, StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
    let is_as_safe = to.scheme() == "https" || to.scheme() == request.url().scheme();
    match Kind::of(request) {
        Kind::Discovery => is_as_safe,
        Kind::Registration => keeps_body && is_as_safe,
        Kind::Token => keeps_body && to.origin() == request.url().origin(),
    }
}

/// Keeps a server from steering requests into the person's own network by way of a name.
struct GuardedResolver {
    /// The one host that its client is for. Any other name is that of the person's proxy.
    host: String,
    policy: OAuthAddressPolicy,
}

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (is_proxy, policy) = (name.as_str() != self.host, self.policy);
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let allowed: Vec<_> =
                found.filter(|it| is_proxy || policy.allows_resolved_ip(it.ip())).collect();
            if allowed.is_empty() {
                return Err(out_of_bounds(name.as_str()));
            }
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}

fn out_of_bounds(host: &str) -> OAuthHttpClientError {
    format!(
        "{host} is not a public address. If it is on a private network that you trust, allow that \
         in the server's settings or with --private-issuer"
    )
    .into()
}
