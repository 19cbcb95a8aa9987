//! Has a model draft the reply to a sampling request, through OpenAI's chat completions API.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::link::{client_for, place, read_body, root_cause};
use crate::model::{Draft, Error, ErrorCode, Json, Result, Secrets, one_line, text_at};

/// A local model on a processor is slow, and the person can stop it sooner.
const PATIENCE: Duration = Duration::from_secs(600);
const LARGEST_REPLY: usize = 8 << 20;
const PATH: &str = "/chat/completions";

/// Dropping the future closes the connection, which is how such a server is told to stop.
pub async fn draft(mut url: Url, model: &str, key: Option<String>, params: &Json) -> Result<Draft> {
    let base = url.path().trim_end_matches('/').trim_end_matches(PATH).to_owned();
    url.set_path(&format!("{base}{PATH}"));
    let (place, mut secrets) = (place(&url), Secrets::default());
    let mut request = client_for(&url)?
        .post(url)
        .timeout(PATIENCE)
        .header(http::header::CONTENT_TYPE, "application/json")
        .body(completion_request(model, &params.value()).to_string());
    if let Some(key) = key {
        secrets.add(&key);
        request = request.bearer_auth(key);
    }
    let unreachable = |cause: reqwest::Error| {
        Error::unreachable(format!("Could not reach the model at {place}: {}.", root_cause(&cause)))
    };
    let response = request.send().await.map_err(unreachable)?;
    let status = response.status();
    let bytes =
        read_body(response, LARGEST_REPLY).await.map_err(unreachable)?.ok_or_else(|| {
            let limit = LARGEST_REPLY >> 20;
            Error::protocol(format!("The model's reply is over the limit of {limit} MiB."))
        })?;

    let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let choice = &reply["choices"][0];
    if let Some(text) = text_at(&choice["message"], "content").filter(|_| status.is_success()) {
        let model = text_at(&reply, "model").unwrap_or_else(|| model.to_owned());
        return Ok(Draft { text, model, cut_short: choice["finish_reason"] == "length" });
    }
    let said = text_at(&reply["error"], "message").or_else(|| text_at(&reply, "error"));
    let said = one_line(
        &secrets.mask(&said.unwrap_or_else(|| String::from_utf8_lossy(&bytes).into())),
        300,
    );
    let advice = match status.as_u16() {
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
