//! The user's proxy and certificate settings apply to servers.

use std::process::Command;

use taskwatch_testkit::{Keyring, Port, Process, program};

use crate::support::Cli;
use crate::witness::Witness;

const TLS_FRONT: &str =
    "const [port, inner] = process.argv.slice(1), read = require('fs').readFileSync;
    require('tls').createServer({ key: read('key.pem'), cert: read('cert.pem') }, (outer) =>
        outer.on('error', () => {}).pipe(require('net').connect(inner, '127.0.0.1')).pipe(outer)
    ).listen(port, '127.0.0.1');";

#[tokio::test]
async fn requests_go_through_the_proxy_that_the_environment_names() {
    let (mut cli, proxy) = (Cli::new(Keyring::Absent), Witness::http().await);
    cli.env.extend([("HTTP_PROXY", proxy.url().replace("/mcp", "")), ("NO_PROXY", String::new())]);
    cli.json(&["server", "add", "far", "--url", "http://mcp.invalid/mcp"]);
    cli.run(&["run", "far", "note"]).exits(0);
    assert_eq!(proxy.last_call()["url"], "http://mcp.invalid/mcp");
}

#[tokio::test]
async fn a_certificate_is_trusted_only_if_the_systems_store_has_it() {
    let (mut cli, witness, port) =
        (Cli::new(Keyring::Absent), Witness::http().await, Port::reserve());
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
                   -addext subjectAltName=IP:127.0.0.1";
    let made =
        Command::new(program("openssl")).args(request.split(' ')).current_dir(cli.home()).output();
    assert!(made.unwrap().status.success());
    let ports = [port.number(), witness.port()].map(|number| number.to_string());
    let mut front = Process::spawn(
        Command::new(program("node")).args(["-e", TLS_FRONT]).args(ports).current_dir(cli.home()),
    );
    front.wait_until_listening(&port).await;

    cli.json(&[
        "server",
        "add",
        "tls",
        "--url",
        &format!("https://127.0.0.1:{}/mcp", port.number()),
    ]);
    cli.run(&["run", "tls", "note"]).exits(1).says("certificate");
    cli.run(&["quit"]).exits(0);
    cli.env.push(("SSL_CERT_FILE", cli.home().join("cert.pem").display().to_string()));
    cli.run(&["run", "tls", "note"]).exits(0);
}
