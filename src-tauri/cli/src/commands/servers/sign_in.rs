//! Signing in to a server through the browser, and out of it.

use std::io::{IsTerminal, stderr};

use clap::Args;
use taskwatch_api::{OAuthSettings, command};
use taskwatch_socket::Client;

use crate::commands::terminal::output::{Output, note};
use crate::commands::{CliResult, documents};

#[derive(Args)]
#[command(next_help_heading = "Sign-in, for a server that does not let Taskwatch register itself")]
#[group(conflicts_with_all = ["command", "sample"])]
pub struct OAuthArgs {
    /// The id of an OAuth client that was registered beforehand
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// That client's secret, which is kept in the system keyring, or ${env:NAME}
    #[arg(long, value_name = "SECRET")]
    client_secret: Option<String>,
    /// A document that describes the client, for servers that take its address as the id
    #[arg(long, value_name = "URL")]
    client_metadata_url: Option<String>,
    /// A scope to ask for besides those that the server names; repeatable
    #[arg(long)]
    scope: Vec<String>,
    /// The port of the client's redirect address, http://127.0.0.1:PORT/callback
    #[arg(long, value_name = "PORT")]
    callback_port: Option<u16>,
    /// Allow the server to use a sign-in service on a private network
    #[arg(long)]
    private_issuer: bool,
}

impl From<OAuthArgs> for OAuthSettings {
    fn from(args: OAuthArgs) -> Self {
        Self {
            client_id: args.client_id,
            client_secret: args.client_secret,
            client_metadata_url: args.client_metadata_url,
            scopes: args.scope,
            callback_port: args.callback_port,
            private_issuer: args.private_issuer,
        }
    }
}

pub async fn login(client: &Client, output: Output, name: String) -> CliResult {
    let server = client.execute(command::FindServer { name: name.clone() }).await?.id;
    let url = client.execute(command::BeginSignIn { server: server.clone() }).await?;
    note(&format!("Sign in with a browser on this machine, at:\n{url}"));
    // The address is on the screen, so a browser that does not open is no failure.
    if stderr().is_terminal() {
        open::that_detached(url).ok();
    }
    client.execute(command::AwaitSignIn { server }).await?;
    let server = client.execute(command::FindServer { name }).await?;
    output.confirm(&documents::server(&server), &format!("Signed in to {}.", server.settings.name))
}

pub async fn logout(client: &Client, output: Output, name: String) -> CliResult {
    let server = client.execute(command::FindServer { name: name.clone() }).await?.id;
    client.execute(command::SignOut { server }).await?;
    let server = client.execute(command::FindServer { name }).await?;
    output.confirm(&documents::server(&server), &format!("Signed out of {}.", server.settings.name))
}
