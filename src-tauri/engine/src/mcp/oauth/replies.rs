//! Puts what issuers really send into the one form that rmcp reads.

use http::StatusCode;
use serde_json::{Map, Value, json};

type Fields = Map<String, Value>;

/// A JSON object, without the nulls and empty strings that stand for absent fields.
pub fn document(body: &[u8]) -> Option<Fields> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    serde_json::from_slice(body).ok().map(without_blanks)
}

/// rmcp demands `redirect_uris`, but makes no use of them.
pub fn registration(body: &[u8]) -> Value {
    let mut client = document(body).unwrap_or_default();
    client.insert("redirect_uris".into(), json!([]));
    client.into()
}

/// Tokens or an error, as RFC 6749 words them. GitHub sends either as a form, and with a 200.
pub fn tokens(status: StatusCode, body: &[u8]) -> Value {
    let reply = Value::from(document(body).unwrap_or_else(|| form(body)));
    if !status.is_success() || !reply["access_token"].is_string() {
        return error(status, &reply);
    }
    // The rest is left out, since an ID token is large and some keyrings are small.
    json!({
        "access_token": reply["access_token"],
        "token_type": reply["token_type"].as_str().unwrap_or("Bearer"),
        "refresh_token": reply["refresh_token"].as_str(),
        "expires_in": lifetime(&reply["expires_in"]),
        "scope": scope(&reply["scope"]),
    })
}

/// It never quotes a body that it cannot read, since that may hold tokens.
fn error(status: StatusCode, reply: &Value) -> Value {
    let text = |places: &[&str]| places.iter().find_map(|it| reply.pointer(it)?.as_str());
    let code = match text(&["/error", "/error_code", "/errorCode", "/error/code"]) {
        Some("bad_refresh_token" | "invalid_refresh_token" | "refresh_token_not_found") => {
            "invalid_grant".to_owned()
        }
        Some(code) => code.to_owned(),
        None if status.is_success() => "the reply has no access token".to_owned(),
        None => status.to_string(),
    };
    let said = text(&["/error_description", "/errorSummary", "/error/message", "/message", "/msg"]);
    json!({ "error": code, "error_description": said })
}

fn form(body: &[u8]) -> Fields {
    let pairs = url::form_urlencoded::parse(body.trim_ascii()).into_owned();
    without_blanks(pairs.map(|(name, value)| (name, value.into())).collect())
}

fn without_blanks(mut fields: Fields) -> Fields {
    fields.retain(|_, value| !value.is_null() && value.as_str() != Some(""));
    fields
}

/// Zero or less is how some issuers say that a token does not expire.
fn lifetime(given: &Value) -> Option<u64> {
    let seconds = given.as_f64().or_else(|| given.as_str()?.trim().parse().ok())?;
    (seconds >= 1.0).then_some(seconds as u64)
}

fn scope(given: &Value) -> Option<String> {
    let all = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
    let names: Vec<_> =
        all.iter().filter_map(Value::as_str).flat_map(str::split_whitespace).collect();
    (!names.is_empty()).then(|| names.join(" "))
}
