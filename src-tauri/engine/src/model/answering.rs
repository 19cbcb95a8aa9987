//! Checks an answer against its question, and puts it in the protocol's form.

use std::path::Path;

use serde_json::{Value, json};

use super::{
    Answer, Error, FieldProblem, Formats, Json, Question, Response, Result, Verdict, check,
    require_none,
};

/// Checks the answer against the question and puts it in the protocol's form.
pub(crate) fn respond(question: &Question, answer: &Answer) -> Result<Response> {
    let result = match (question, answer) {
        (_, Answer::Decline) => return Ok(question.decline()),
        (_, Answer::Cancel) => return Ok(question.dismiss()),
        (Question::Form { schema, .. }, Answer::Accept { content }) => {
            let content = content.as_deref().map_or_else(|| Ok(defaults(schema)), form_content)?;
            require_none(
                &check(schema, &content, Formats::Enforce)?,
                "The answer does not fit the form",
            )?;
            json!({ "action": "accept", "content": content })
        }
        (Question::Url { .. } | Question::Call { .. }, Answer::Accept { content: None }) => {
            json!({ "action": "accept" })
        }
        (Question::Call { arguments: asked, .. }, Answer::Edit { arguments }) => {
            match Json::parse_object(arguments, "the arguments")?.value() {
                same if same == asked.value() => json!({ "action": "accept" }),
                edited => json!({ "action": "accept", "arguments": edited }),
            }
        }
        (Question::Call { .. }, Answer::Refuse { reason }) => {
            let result = json!({ "action": "decline", "reason": reason.trim() });
            return Ok(Response::new(Verdict::Declined, Some(result)));
        }
        (Question::Sampling { .. }, Answer::Reply { text, model, cut_short }) => json!({
            "role": "assistant",
            "content": { "type": "text", "text": text },
            "model": model.as_deref().unwrap_or("human"),
            "stopReason": if *cut_short { "maxTokens" } else { "endTurn" },
        }),
        (Question::Roots, Answer::Share { folders, .. }) => {
            json!({ "roots": folders.iter().map(|it| root(it)).collect::<Result<Vec<_>>>()? })
        }
        _ => return Err(Error::invalid(expected_answer(question))),
    };
    Ok(Response::new(Verdict::Accepted, Some(result)))
}

/// What is wrong with a form's content, field by field.
pub(crate) fn check_content(question: &Question, content: &str) -> Result<Vec<FieldProblem>> {
    let Question::Form { schema, .. } = question else {
        return Err(Error::invalid(expected_answer(question)));
    };
    check(schema, &form_content(content)?, Formats::Enforce)
}

fn expected_answer(question: &Question) -> &'static str {
    match question {
        Question::Form { .. } => "This input is a form: accept it with its content.",
        Question::Url { .. } => {
            "This input asks you to visit an address: accept it with no content."
        }
        Question::Sampling { .. } => "This input asks for a model's reply: answer it with text.",
        Question::Roots => "This input asks for roots: answer it with folders.",
        Question::Call { .. } => {
            "This input is an agent's call: accept it, as it is or with other arguments, or decline it."
        }
    }
}

fn form_content(text: &str) -> Result<Value> {
    Ok(Json::parse_object(text, "the answer")?.value())
}

fn defaults(schema: &Json) -> Value {
    let schema = schema.value();
    let fields = schema["properties"].as_object().into_iter().flatten();
    Value::Object(
        fields
            .filter_map(|(name, field)| Some((name.clone(), field.get("default")?.clone())))
            .collect(),
    )
}

fn root(folder: &Path) -> Result<Value> {
    let uri = url::Url::from_file_path(folder).map_err(|()| {
        Error::invalid(format!("A root must be an absolute path, and {} is not.", folder.display()))
    })?;
    let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
    Ok(json!({ "uri": uri.as_str(), "name": name }))
}
