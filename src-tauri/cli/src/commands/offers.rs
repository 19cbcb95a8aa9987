//! The commands about a server's resources and prompts.

use std::collections::BTreeMap;

use clap::Args;
use serde_json::Value;
use taskwatch_api::{
    Error, Interest, Offer, OfferArgument, OfferKind, Reading, Result, ServerId, Unfinished,
    command, offer_text,
};
use taskwatch_socket::Client;

use super::terminal::output::{Output, note};
use super::terminal::text::table;
use super::{CliResult, inputs, values};

#[derive(Args)]
pub struct ReadArgs {
    /// A name from `server list`
    server: String,
    /// A URI from `resources SERVER`, or a template with its variables filled in
    uri: String,
    /// List the server's suggestions for a variable; URI is then the template itself
    #[arg(long, value_name = "NAME[=START]")]
    complete: Option<String>,
}

#[derive(Args)]
pub struct PromptArgs {
    /// A name from `server list`
    server: String,
    /// A name from `prompts SERVER`
    name: String,
    /// The arguments: a JSON object, @FILE, or @- for stdin
    #[arg(long, value_name = "JSON|@FILE")]
    args: Option<String>,
    /// List the server's suggestions for an argument, given those in --args
    #[arg(long, value_name = "NAME[=START]")]
    complete: Option<String>,
}

pub async fn resources(client: &Client, output: Output, name: String) -> CliResult {
    let offers = list(client, name, &[OfferKind::Resource, OfferKind::Template]).await?;
    let row = |it: &Offer| [it.key.clone(), it.mime.clone().unwrap_or_default(), about(it)];
    output.list(declarations(&offers), "The server has no resources.", || {
        table(["URI", "TYPE", "DESCRIPTION"], offers.iter().map(row))
    })
}

pub async fn prompts(client: &Client, output: Output, name: String) -> CliResult {
    let offers = list(client, name, &[OfferKind::Prompt]).await?;
    let argument = |OfferArgument { name, required, .. }: &OfferArgument| match required {
        true => name.clone(),
        false => format!("[{name}]"),
    };
    let row = |it: &Offer| {
        [it.key.clone(), Vec::from_iter(it.arguments.iter().map(argument)).join(" "), about(it)]
    };
    output.list(declarations(&offers), "The server has no prompts.", || {
        table(["PROMPT", "ARGUMENTS", "DESCRIPTION"], offers.iter().map(row))
    })
}

async fn list(client: &Client, name: String, kinds: &[OfferKind]) -> CliResult<Vec<Offer>> {
    let server = client.execute(command::FindServer { name }).await?.id;
    let mut offers = Vec::new();
    for &kind in kinds {
        offers.extend(client.execute(command::ListOffers { server: server.clone(), kind }).await?);
    }
    Ok(offers)
}

fn declarations(offers: &[Offer]) -> Vec<Value> {
    offers.iter().map(|offer| offer.declaration.value()).collect()
}

fn about(offer: &Offer) -> String {
    offer.description.clone().or_else(|| offer.title.clone()).unwrap_or_default()
}

pub async fn read(client: &Client, output: Output, args: ReadArgs) -> CliResult {
    let server = client.execute(command::FindServer { name: args.server }).await?.id;
    match args.complete {
        Some(given) => {
            let unfinished = unfinished(OfferKind::Template, args.uri, &given, BTreeMap::new());
            complete(client, output, server, unfinished).await
        }
        None => print(client, output, server, Reading::Resource { uri: args.uri }).await,
    }
}

pub async fn prompt(client: &Client, output: Output, args: PromptArgs) -> CliResult {
    let arguments = prompt_arguments(args.args.as_deref().unwrap_or("{}"))?;
    let server = client.execute(command::FindServer { name: args.server }).await?.id;
    match args.complete {
        Some(given) => {
            let unfinished = unfinished(OfferKind::Prompt, args.name, &given, arguments);
            complete(client, output, server, unfinished).await
        }
        None => print(client, output, server, Reading::Prompt { name: args.name, arguments }).await,
    }
}

/// A prompt takes only text, so a number or a list goes as its JSON.
fn prompt_arguments(given: &str) -> Result<BTreeMap<String, String>> {
    let Value::Object(arguments) = values::json(given, "the arguments")?.value() else {
        return Err(Error::invalid(
            r#"Write the arguments as a JSON object, like {"name": "value"}."#,
        ));
    };
    Ok(arguments.into_iter().map(|(name, value)| (name, values::unquoted(&value))).collect())
}

fn unfinished(
    kind: OfferKind,
    key: String,
    given: &str,
    others: BTreeMap<String, String>,
) -> Unfinished {
    let (argument, typed) = given.split_once('=').unwrap_or((given, ""));
    Unfinished { kind, key, argument: argument.to_owned(), typed: typed.to_owned(), others }
}

async fn complete(
    client: &Client,
    output: Output,
    server: ServerId,
    unfinished: Unfinished,
) -> CliResult {
    let values = client.execute(command::Complete { server, unfinished }).await?;
    let documents = values.iter().map(|value| value.as_str().into()).collect();
    output.list(documents, "The server suggests nothing.", || values.join("\n"))
}

async fn print(client: &Client, output: Output, server: ServerId, reading: Reading) -> CliResult {
    let mut feed = client.subscribe(Interest::InputsAndLibrary);
    let mut read = Box::pin(client.execute(command::ReadOffer { server: server.clone(), reading }));
    let result = loop {
        tokio::select! {
            result = &mut read => break result?.value(),
            update = feed.update() => {
                let opened = update?.opened.into_iter();
                let raised = opened.filter(|it| it.server_id == server && it.reading.is_some());
                raised.for_each(|input| note(&inputs::describe(&input)));
            }
        }
    };
    output.print(&result, || offer_text(&result))
}
