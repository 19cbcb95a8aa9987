//! Signing in from the window, against FastMCP as its own issuer.

use taskwatch_testkit::{FastMcpOptions, HttpServer, Keyring, visit};

use crate::browser::Browser;
use crate::support::{Desktop, DesktopOptions};

#[tokio::test]
async fn a_server_that_asks_is_signed_in_to_through_the_browser_and_out_of() {
    let options = FastMcpOptions { token_seconds: Some(3600), ..FastMcpOptions::default() };
    let (server, browser) = (HttpServer::fastmcp(options).await, Browser::new());
    let options =
        DesktopOptions { keyring: Keyring::Unlocked, env: browser.env(), ..Default::default() };
    let desktop = Desktop::start_with(options).await;
    let app = desktop.launch().await;
    app.begin_url_server("web", &server.url()).await;
    app.click("OAuth client").await;
    app.fill("Client secret", "in nobody's sight").await;
    app.find("input[type=password]", "Client secret").await;
    app.fill("Client secret", "").await;
    app.fill("Callback port", "many").await;
    app.click("Save").await;
    app.wait_for_text("Callback port: enter a whole number").await;
    app.fill("Callback port", " ").await;
    app.click("Save").await;

    app.wait_for_state("Sign-in needed").await;
    assert_eq!(browser.opened(), None);
    app.click("Sign in").await;
    app.wait_for_text("Finish in your browser").await;
    visit(&browser.wait_until_opened().await);
    app.wait_for_state("Connected").await;
    app.wait_for_text("wait_for_file").await;
    app.call("wait_for_file", &[("path", desktop.home().join("never").to_str().unwrap())]).await;
    app.wait_in(".timeline", "The server made it a task").await;

    app.click("web").await;
    app.click("Sign out").await;
    app.open_run("wait_for_file").await;
    app.wait_for_state("On hold").await;
    app.find("button", "Sign in").await;
}
