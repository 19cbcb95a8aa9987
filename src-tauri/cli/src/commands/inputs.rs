//! The commands about input requests: `inbox` and `answer`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use taskwatch_api::{Answer, Error, InputView, Question, Result, command};
use taskwatch_socket::Client;

use super::terminal::output::Output;
use super::terminal::text::{ago, labelled, short};
use super::{CliResult, documents, form, values, words};

#[derive(Args)]
#[command(group(
    ArgGroup::new("answer")
        .required(true)
        .multiple(true)
        .args(["accept", "decline", "cancel", "root", "text"])
))]
pub struct AnswerArgs {
    /// An id from `inbox`
    input: String,
    /// Approve a form or an agent's call, or agree to visit a URL
    #[arg(long)]
    accept: bool,
    /// The form's fields: a JSON object, @FILE, or @- for stdin
    #[arg(long, value_name = "JSON|@FILE", requires = "accept", conflicts_with_all = ["root", "text"])]
    content: Option<String>,
    /// Arguments to use instead of the agent's: a JSON object, @FILE, or @- for stdin
    #[arg(long, value_name = "JSON|@FILE", requires = "accept")]
    #[arg(conflicts_with_all = ["content", "root", "text", "decline", "cancel"])]
    args: Option<String>,
    /// A folder to share, for a server that asks for roots; repeatable
    #[arg(long, value_name = "DIR", conflicts_with = "text")]
    root: Vec<PathBuf>,
    /// Also save the folders as the server's roots
    #[arg(long, requires = "root", conflicts_with_all = ["content", "text"])]
    save: bool,
    /// The reply, for a server that asks for a model's answer (sampling)
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Decline the request
    #[arg(long, conflicts_with_all = ["accept", "content", "root", "save", "text", "cancel"])]
    decline: bool,
    /// What to tell the agent whose call is declined
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, requires = "decline")]
    #[arg(conflicts_with_all = ["accept", "root", "text", "cancel"])]
    reason: Option<String>,
    /// Dismiss the request without a yes or no
    #[arg(long, conflicts_with_all = ["accept", "content", "root", "save", "text"])]
    cancel: bool,
}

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

/// Describes an input fully enough that it can be answered from another terminal.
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
