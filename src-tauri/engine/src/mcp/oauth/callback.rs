//! The loopback address that the browser comes back to. It is open only during a sign-in.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::errors::failure;
use crate::model::Result;

const LONGEST_REQUEST: u64 = 64 << 10;
const SLOWEST_REQUEST: Duration = Duration::from_secs(10);

pub struct Callback {
    pub uri: String,
    listener: TcpListener,
}

/// The browser, waiting to hear how it went.
pub struct BrowserReturn {
    query: HashMap<String, String>,
    browser: TcpStream,
}

impl Callback {
    pub async fn listen(port: Option<u16>) -> Result<Self> {
        let wanted = port.unwrap_or(0);
        let unusable = |cause| {
            failure(format!(
                "Port {wanted} cannot be opened for the browser to come back to: {cause}."
            ))
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, wanted)).await.map_err(unusable)?;
        Ok(Self {
            uri: format!("http://{}/callback", listener.local_addr().map_err(unusable)?),
            listener,
        })
    }

    /// Any page can send the browser here, so only a request with our `state` counts. Browsers
    /// also open connections that they never use, so none may hold up another.
    pub async fn wait_for_browser(&self, state: &str) -> BrowserReturn {
        let mut reading = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    reading.extend(accepted.map(|(browser, _)| tokio::time::timeout(SLOWEST_REQUEST, BrowserReturn::read(browser))));
                }
                Some(read) = reading.next() => match read {
                    Ok(Some(returned)) if returned.get("state") == Some(state) => return returned,
                    Ok(Some(stray)) => stray.respond("404 Not Found", "This is not the sign-in that Taskwatch is waiting for.").await,
                    _ => {}
                },
            }
        }
    }
}

impl BrowserReturn {
    async fn read(mut browser: TcpStream) -> Option<Self> {
        let mut lines = BufReader::new((&mut browser).take(LONGEST_REQUEST)).lines();
        let request = lines.next_line().await.ok()??;
        // Closing with headers unread would reset the connection before the page is shown.
        while !lines.next_line().await.ok()??.is_empty() {}
        Some(Self { query: query_of(&request)?, browser })
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(String::as_str)
    }

    pub async fn answer(self, signed_in: bool) {
        if signed_in {
            self.respond(
                "200 OK",
                "You are signed in. You can close this tab and go back to Taskwatch.",
            )
            .await;
        } else {
            self.respond("400 Bad Request", "Signing in did not work. Taskwatch says why.").await;
        }
    }

    async fn respond(mut self, status: &str, text: &'static str) {
        let page = format!(
            "<!doctype html><title>Taskwatch</title><meta name=color-scheme content='light dark'>\
             <p style='font:16px system-ui;margin:20vh 2em;text-align:center'>{text}"
        );
        let head = "Content-Type: text/html; charset=utf-8\r\nConnection: close";
        let response =
            format!("HTTP/1.1 {status}\r\n{head}\r\nContent-Length: {}\r\n\r\n{page}", page.len());
        // The sign-in stands even if the tab has been closed.
        self.browser.write_all(response.as_bytes()).await.ok();
    }
}

/// Reads a request's first line.
fn query_of(request: &str) -> Option<HashMap<String, String>> {
    let (_, query) = request.split(' ').nth(1)?.split_once('?').unwrap_or_default();
    Some(url::form_urlencoded::parse(query.as_bytes()).into_owned().collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use taskwatch_testkit::{seeded, soup};

    const SYNTAX: &[&str] = &["?", "&", "=", " ", "+", "%", "%20", "#", "/", "é", "state"];

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_code_and_a_state_arrive_as_they_were_sent(code in soup(SYNTAX), state in soup(SYNTAX)) {
            let sent = HashMap::from([("code".to_owned(), code), ("state".to_owned(), state)]);
            let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(&sent).finish();
            prop_assert_eq!(query_of(&format!("GET /callback?{query} HTTP/1.1")), Some(sent));
        }
    }
}
