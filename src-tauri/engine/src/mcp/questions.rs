//! Reads a server's question, in the same way for every delivery.

use serde_json::{Map, Value, json};
use url::Url;

use super::context::RequestContext;
use crate::model::limits::MOST_OPEN_PER_RUN;
use crate::model::{
    Error, Formats, InputRequest, Json, Question, Questions, Result, Turn, check, one_line, text_at,
};

const ELICITATION: &str = "elicitation/create";
const SAMPLING: &str = "sampling/createMessage";
const ROOTS: &str = "roots/list";

pub fn is_question(method: &str) -> bool {
    [ELICITATION, SAMPLING, ROOTS].contains(&method)
}

/// The reply that commits nobody to anything, for a request that nobody will see.
pub fn refusal(method: &str, why: &str) -> Result<Value, Value> {
    match method {
        ELICITATION => Ok(json!({ "action": "cancel" })),
        _ => Err(json!({ "code": -32603, "message": why })),
    }
}

/// The `inputResponses` that carry these answers.
pub fn responses(answers: &[(String, Json)]) -> Value {
    answers.iter().map(|(key, answer)| (key.clone(), answer.value())).collect::<Map<_, _>>().into()
}

/// Reads the `inputRequests` of a result or a task.
pub fn read_all(context: &RequestContext, requests: &Value) -> Result<Questions> {
    require_few(requests.as_object().map_or(0, |all| all.len()))?;
    let requests = requests.as_object().into_iter().flatten();
    let read_one = |(key, request): (&String, &Value)| {
        let method = request["method"].as_str().unwrap_or_default();
        Ok((key.clone(), read(context, method, &request["params"])?))
    };
    requests.map(read_one).collect()
}

/// Reads the addresses in a legacy server's "URL elicitation required" error.
pub fn read_required_visits(context: &RequestContext, data: &Value) -> Result<Questions> {
    require_few(data["elicitations"].as_array().map_or(0, Vec::len))?;
    let visits = data["elicitations"].as_array().into_iter().flatten().enumerate();
    visits
        .map(|(index, params)| Ok((index.to_string(), read(context, ELICITATION, params)?)))
        .collect()
}

fn require_few(count: usize) -> Result<()> {
    if count > MOST_OPEN_PER_RUN {
        return Err(Error::protocol(format!(
            "The server asks {count} questions at once, over the limit of {MOST_OPEN_PER_RUN} for a run."
        )));
    }
    Ok(())
}

pub fn read(context: &RequestContext, method: &str, params: &Value) -> Result<InputRequest> {
    let question = match method {
        ELICITATION if params["mode"] == "url" => visit(params),
        ELICITATION => form(params),
        SAMPLING => sampling(params),
        ROOTS => Ok(Question::Roots),
        other => Err(format!("{other:?} is not a kind of question that Taskwatch knows")),
    };
    let question = question.map_err(|why| {
        context.span().in_scope(|| tracing::warn!(method, "unusable question"));
        context
            .session
            .masker
            .error(Error::protocol(format!("The server's question cannot be shown: {why}.")))
    })?;
    let params = if params.is_null() { &json!({}) } else { params };
    Ok(InputRequest { question, params: Json::of(params) })
}

fn form(params: &Value) -> Result<Question, String> {
    let schema = params
        .get("requestedSchema")
        .filter(|it| it.is_object())
        .ok_or("its form has no schema")?;
    let schema = Json::of(schema);
    // A form whose answers cannot be checked could never be approved.
    check(&schema, &json!({}), Formats::Enforce).map_err(|error| error.message)?;
    Ok(Question::Form { message: text_at(params, "message").unwrap_or_default(), schema })
}

fn visit(params: &Value) -> Result<Question, String> {
    let given = params["url"].as_str().unwrap_or_default();
    let url = Url::parse(given).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.ok_or_else(|| format!("{:?} is not an http or https address", one_line(given, 200)))?;
    let host = url.host_str().unwrap_or_default().to_owned();
    Ok(Question::Url {
        message: text_at(params, "message").unwrap_or_default(),
        punycode: host.split('.').any(|label| label.starts_with("xn--")),
        insecure: url.scheme() == "http",
        url: url.into(),
        host,
    })
}

fn sampling(params: &Value) -> Result<Question, String> {
    let messages = params["messages"].as_array().ok_or("its sampling request has no messages")?;
    let turn = |message: &Value| Turn {
        role: text_at(message, "role").unwrap_or_default(),
        text: describe(&message["content"]),
    };
    Ok(Question::Sampling {
        system: text_at(params, "systemPrompt"),
        turns: messages.iter().map(turn).collect(),
    })
}

pub fn describe(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().map(describe).collect::<Vec<_>>().join("\n"),
        block => text_at(block, "text").unwrap_or_else(|| {
            format!("[{}]", block["type"].as_str().unwrap_or("unknown content"))
        }),
    }
}
