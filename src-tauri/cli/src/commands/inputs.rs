//! The commands about input requests: `inbox` and `answer`.

use taskwatch_api::{Answer, Error, InputView, Question, Result, command};
use taskwatch_socket::Client;

use super::args::AnswerArgs;
use super::output::Output;
use super::text::{ago, labelled, short};
use super::{CliResult, documents, form, values, words};

pub async fn inbox(client: &Client, output: Output) -> CliResult {
    let inputs = client.execute(command::ListInputs {}).await?;
    output.list(inputs.iter().map(documents::input).collect(), "Nothing needs an answer.", || {
        inputs.iter().map(describe).collect::<Vec<_>>().join("\n\n")
    })
}

pub async fn answer(client: &Client, output: Output, args: AnswerArgs) -> CliResult {
    let answer = read_answer(&args)?;
    let input = client.execute(command::FindInput { prefix: args.input }).await?;
    match (&answer, &input.question) {
        (_, Question::Call { .. }) => {}
        (Answer::Refuse { .. }, _) => {
            Err(Error::invalid("Only an agent's call can be declined with a reason."))?;
        }
        (Answer::Edit { .. }, _) => {
            Err(Error::invalid("Only an agent's call has --args. A form takes --content."))?;
        }
        _ => {}
    }
    client.execute(command::Answer { input: input.id.clone(), answer }).await?;
    output.confirm(&documents::input(&input), "Answered.")
}

/// All that it takes to answer from another terminal.
pub fn describe(input: &InputView) -> String {
    let run = input.run.as_ref().map(|run| format!(", run {}", short(run))).unwrap_or_default();
    let (id, kind) = (short(&input.id), documents::kind(&input.question));
    let mut lines =
        Vec::from_iter(input.origin.as_ref().map(|it| format!("Agent: {}", words::agent(it))));
    lines.push(words::question(input));
    lines.extend(form::fields(&input.fields).iter().map(|field| format!("  {}", field.summary())));
    lines.push(words::how_to_answer(input));
    let head = format!("Input {id} ({kind}) from {}{run}, {}", input.server, ago(input.asked_at));
    format!("{head}\n{}", labelled("", 2, &lines.join("\n")))
}

fn read_answer(args: &AnswerArgs) -> Result<Answer> {
    Ok(if let Some(reason) = args.reason.clone() {
        Answer::Refuse { reason }
    } else if args.decline {
        Answer::Decline
    } else if args.cancel {
        Answer::Cancel
    } else if let Some(text) = args.text.clone() {
        Answer::Reply { text, model: None, cut_short: false }
    } else if let Some(given) = &args.args {
        Answer::Edit { arguments: values::json(given, "the arguments")?.to_string() }
    } else if !args.root.is_empty() {
        Answer::Share { folders: values::folders(&args.root)?, save: args.save }
    } else {
        let content = args.content.as_ref().map(|given| values::json(given, "the content"));
        Answer::Accept { content: content.transpose()?.map(|json| json.to_string()) }
    })
}
