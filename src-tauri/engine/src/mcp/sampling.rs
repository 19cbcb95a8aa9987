//! Has a model draft the reply to a sampling request, through OpenAI's chat completions API.

use std::time::Duration;

use reqwest::{RequestBuilder, StatusCode};
use serde_json::{Value, json};
use url::Url;

use super::http_client::{client_for, place, read_body, root_cause};
use crate::model::{Draft, Error, ErrorCode, Json, Result, Secrets, one_line, text_at};

/// A local model on a processor is slow, and the person can stop it sooner.
const LONGEST_DRAFT: Duration = Duration::from_secs(600);
const LARGEST_REPLY: usize = 8 << 20;
const PATH: &str = "/chat/completions";

/// Dropping the future closes the connection, which is how such a server is told to stop.
pub async fn draft(mut url: Url, model: &str, key: Option<String>, params: &Json) -> Result<Draft> {
    let base = url.path().trim_end_matches('/').trim_end_matches(PATH).to_owned();
    url.set_path(&format!("{base}{PATH}"));
    let (place, mut secrets) = (place(&url), Secrets::default());
    key.iter().for_each(|key| secrets.add(key));
    let client = client_for(&url)?;
    let mut completion = completion_request(model, &params.value());
    let (status, body) = loop {
        let mut request = client.post(url.clone()).body(completion.to_string());
        if let Some(key) = &key {
            request = request.bearer_auth(key);
        }
        let (status, body) = send(request, &place).await?;
        let is_refused = matches!(status.as_u16(), 400 | 422);
        if !(is_refused && adapt_to_refusal(&mut completion, &body)) {
            break (status, body);
        }
    };

    let reply: Value = serde_json::from_str(&body).unwrap_or_default();
    let choice = &reply["choices"][0];
    let (text, cut_short) = (text_of(&choice["message"]), choice["finish_reason"] == "length");
    if cut_short && text.as_ref().is_none_or(|text| text.trim().is_empty()) {
        let message = "The model reached the request's token limit before it wrote anything, as \
                       one that reasons first can. Choose another, or write the reply yourself.";
        return Err(Error::new(ErrorCode::ServerError, message));
    }
    if let Some(text) = text.filter(|_| status.is_success()) {
        let model = text_at(&reply, "model").unwrap_or_else(|| model.to_owned());
        return Ok(Draft { text, model, cut_short });
    }
    let said = one_line(&secrets.mask(&complaint(&body)), 300);
    let advice = match status.as_u16() {
        400 | 422 => "Choose another model, or write the reply yourself.",
        401 | 403 => "Check its key.",
        404 => {
            "Check the model's name, and that the URL ends where /chat/completions would begin, usually in /v1."
        }
        _ if status.is_success() => "Check that the URL is an OpenAI-compatible one.",
        _ => "Try again, or write the reply yourself.",
    };
    let message =
        format!("The model at {place} gave no draft ({status}). {advice} It said: {said}");
    Err(Error::new(ErrorCode::ServerError, message))
}

async fn send(request: RequestBuilder, place: &str) -> Result<(StatusCode, String)> {
    let unreachable = |cause: reqwest::Error| {
        Error::unreachable(format!("Could not reach the model at {place}: {}.", root_cause(&cause)))
    };
    let request =
        request.timeout(LONGEST_DRAFT).header(http::header::CONTENT_TYPE, "application/json");
    let response = request.send().await.map_err(unreachable)?;
    let status = response.status();
    let bytes =
        read_body(response, LARGEST_REPLY).await.map_err(unreachable)?.ok_or_else(|| {
            let limit = LARGEST_REPLY >> 20;
            Error::protocol(format!("The model's reply is over the limit of {limit} MiB."))
        })?;
    Ok((status, String::from_utf8_lossy(&bytes).into_owned()))
}

/// Changes the part of the request that a refusal names, and says whether there was one. Each
/// part changes once at most. The token limit is only ever renamed, since MCP demands that it hold.
fn adapt_to_refusal(request: &mut Value, refusal: &str) -> bool {
    let param =
        serde_json::from_str(refusal).ok().and_then(|it: Value| text_at(&it["error"], "param"));
    let said = format!("{} {}", param.unwrap_or_default(), complaint(refusal)).to_lowercase();
    let Some(fields) = request.as_object_mut() else { return false };
    for word in said.split(|letter: char| !letter.is_alphanumeric() && letter != '_') {
        let changed = match word {
            "max_tokens" => fields
                .remove(word)
                .map(|limit| fields.insert("max_completion_tokens".into(), limit))
                .is_some(),
            "temperature" => fields.remove(word).is_some(),
            "stop" | "stop_sequences" => fields.remove("stop").is_some(),
            "system" if fields["messages"][0]["role"] == "system" => {
                fields["messages"][0]["role"] = "user".into();
                true
            }
            _ => false,
        };
        if changed {
            return true;
        }
    }
    false
}

/// What an endpoint says is wrong.
fn complaint(body: &str) -> String {
    let reply: Value = serde_json::from_str(body).unwrap_or_default();
    let said = text_at(&reply["error"], "message").or_else(|| text_at(&reply, "error"));
    said.unwrap_or_else(|| body.to_owned())
}

/// Some reasoning models reply in parts, of which the text is one and their thoughts another.
fn text_of(message: &Value) -> Option<String> {
    let Some(parts) = message["content"].as_array() else { return text_at(message, "content") };
    let texts = parts.iter().filter(|part| part["type"] == "text");
    Some(texts.filter_map(|part| part["text"].as_str()).collect())
}

fn completion_request(model: &str, params: &Value) -> Value {
    let system =
        text_at(params, "systemPrompt").map(|it| json!({ "role": "system", "content": it }));
    let turns = params["messages"].as_array().into_iter().flatten();
    let turns =
        turns.map(|turn| json!({ "role": turn["role"], "content": content(&turn["content"]) }));
    let messages: Vec<_> = system.into_iter().chain(turns).collect();
    let mut request = json!({ "model": model, "messages": messages, "stream": false });
    for (theirs, ours) in
        [("maxTokens", "max_tokens"), ("temperature", "temperature"), ("stopSequences", "stop")]
    {
        if let Some(value) = params.get(theirs).filter(|value| !value.is_null()) {
            request[ours] = value.clone();
        }
    }
    request
}

/// Plain text where it can be, since not every endpoint takes parts.
fn content(given: &Value) -> Value {
    let blocks = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
    if blocks.iter().all(|block| block["type"] != "image") {
        return super::questions::describe(given).into();
    }
    let part = |block: &Value| match (text_at(block, "mimeType"), text_at(block, "data")) {
        (Some(kind), Some(data)) if block["type"] == "image" => {
            json!({ "type": "image_url", "image_url": { "url": format!("data:{kind};base64,{data}") } })
        }
        _ => json!({ "type": "text", "text": super::questions::describe(block) }),
    };
    blocks.iter().map(part).collect()
}
