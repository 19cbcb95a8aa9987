//! A resource and its issuer on loopback. They follow the specifications until a test says otherwise.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::Bytes;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, StatusCode, Uri};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;
use url::{Url, form_urlencoded};

pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource/mcp";
pub const METADATA: &str = "/.well-known/oauth-authorization-server";

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    /// From the query or the form.
    params: HashMap<String, String>,
    headers: HeaderMap,
}

impl Request {
    pub fn param(&self, name: &str) -> Option<&str> {
        self.params.get(name).map(String::as_str)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn is_refresh(&self) -> bool {
        self.param("grant_type") == Some("refresh_token")
    }

    /// Sends the browser back to the client.
    pub fn send_back(&self, params: &[(&str, &str)]) -> Response {
        let mut to = Url::parse_with_params(&self.params["redirect_uri"], params).unwrap();
        to.query_pairs_mut().append_pair("state", &self.params["state"]);
        redirect(302, to.as_str())
    }
}

type Fault = Box<dyn Fn(&Request) -> Option<Response> + Send>;

#[derive(Default)]
struct State {
    origin: String,
    seen: Vec<Request>,
    clients: Vec<String>,
    fault: Option<Fault>,
    /// Fields that replace the usual ones, by path.
    patches: HashMap<&'static str, Value>,
}

pub struct ScriptedIssuer {
    state: Arc<Mutex<State>>,
    _serving: AbortOnDropHandle<()>,
}

impl ScriptedIssuer {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { origin, ..State::default() }));
        let shared = state.clone();
        let app = axum::Router::new().fallback(move |uri: Uri, headers: HeaderMap, body: Bytes| {
            let params = form_urlencoded::parse(uri.query().map_or(&body, str::as_bytes));
            let params = params.into_owned().collect();
            let request = Request { path: uri.path().to_owned(), params, headers };
            std::future::ready(shared.lock().answer(&request))
        });
        let serving = tokio::spawn(async { axum::serve(listener, app).await.unwrap() });
        Self { state, _serving: AbortOnDropHandle::new(serving) }
    }

    pub fn at(&self, path: &str) -> String {
        format!("{}{path}", self.state.lock().origin)
    }

    /// From now on, whatever `fault` returns is the answer.
    pub fn misbehave(&self, fault: impl Fn(&Request) -> Option<Response> + Send + 'static) {
        self.state.lock().fault = Some(Box::new(fault));
    }

    pub fn patch(&self, path: &'static str, fields: Value) {
        self.state.lock().patches.insert(path, fields);
    }

    pub fn purge_clients(&self) {
        self.state.lock().clients.clear();
    }

    pub fn seen(&self, path: &str) -> Vec<Request> {
        self.state.lock().seen.iter().filter(|request| request.path == path).cloned().collect()
    }

    pub fn last(&self, path: &str) -> Request {
        self.seen(path).pop().unwrap()
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> Response {
        self.seen.push(request.clone());
        if let Some(response) = self.fault.as_ref().and_then(|fault| fault(request)) {
            return response;
        }
        let origin = &self.origin;
        let path = request.path.trim_end_matches('/');
        let count = self.seen.iter().filter(|seen| seen.path == request.path).count();
        let mut document = match path {
            RESOURCE_METADATA => json!({
                "resource": format!("{origin}/mcp"),
                "authorization_servers": [origin],
                "scopes_supported": ["read"],
            }),
            METADATA | "/.well-known/openid-configuration" => json!({
                "issuer": origin,
                "authorization_endpoint": format!("{origin}/authorize"),
                "token_endpoint": format!("{origin}/token"),
                "registration_endpoint": format!("{origin}/register"),
                "code_challenge_methods_supported": ["S256"],
            }),
            "/register" => {
                self.clients.push(format!("client-{count}"));
                json!({ "client_id": self.clients.last(), "redirect_uris": [] })
            }
            "/authorize" => {
                let client = &request.params["client_id"];
                return match client == "own" || self.clients.contains(client) {
                    true => request.send_back(&[("code", "the-code")]),
                    false => reply(400, "text/html", "<h1>Unknown client</h1>"),
                };
            }
            "/token" => json!({
                "access_token": format!("access-{count}"),
                "refresh_token": format!("refresh-{count}"),
                "token_type": "Bearer",
                "expires_in": 3600,
            }),
            _ => return StatusCode::NOT_FOUND.into_response(),
        };
        for (name, value) in self.patches.get(path).and_then(Value::as_object).into_iter().flatten()
        {
            document[name] = value.clone();
        }
        json_reply(200, &document)
    }
}

pub fn reply(status: u16, kind: &str, body: &str) -> Response {
    let status = StatusCode::from_u16(status).unwrap();
    (status, [("content-type", kind)], body.to_owned()).into_response()
}

pub fn json_reply(status: u16, body: &Value) -> Response {
    reply(status, "application/json", &body.to_string())
}

pub fn refusal(error: &str) -> Response {
    json_reply(400, &json!({ "error": error }))
}

pub fn redirect(status: u16, to: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), [("location", to)]).into_response()
}
