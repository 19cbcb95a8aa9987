//! What other tests take for granted: servers come and go on cue, and a bus is what was asked for.
#![cfg(target_os = "linux")]

use std::net::TcpStream;
use std::process::Command;

use taskwatch_testkit::{Bus, FastMcpOptions, HttpServer, Keyring, Process, Redis, eventually};

#[tokio::test]
async fn a_server_comes_back_at_the_same_address() {
    let redis = Redis::start().await;
    let fastmcp = HttpServer::fastmcp(FastMcpOptions {
        redis: Some(redis.url()),
        ..FastMcpOptions::default()
    })
    .await;
    for mut server in [fastmcp, HttpServer::everything().await] {
        let url = server.url();
        let address = url.split('/').nth(2).unwrap();

        server.kill();
        assert!(TcpStream::connect(address).is_err());
        server.restart().await;
        assert!(TcpStream::connect(address).is_ok());
    }
}

#[tokio::test]
async fn server_everything_is_held_to_loopback() {
    let server = HttpServer::everything().await;
    let url = server.url();
    let port: u16 = url.split([':', '/']).nth(4).unwrap().parse().unwrap();

    let sockets = std::fs::read_to_string("/proc/net/tcp").unwrap();
    let listening_on_loopback = format!("0100007F:{port:04X} 00000000:0000 0A");
    assert!(sockets.contains(&listening_on_loopback));
}

#[tokio::test]
async fn dropping_a_process_ends_its_children() {
    let shell = Process::spawn(Command::new("sh").args(["-c", "sleep 600 & echo $!; wait"]));
    let child = eventually("the child's id", async || shell.output().trim().parse::<u32>()).await;

    drop(shell);

    // A process that has ended has no executable, even before it is reaped.
    let executable = format!("/proc/{child}/exe");
    eventually("the child to end", async || std::fs::read_link(&executable).is_err()).await;
}

#[test]
fn a_bus_has_an_unlocked_keyring_or_none() {
    let is_locked = |keyring| {
        let bus = Bus::start(keyring);
        let reply = bus
            .command("dbus-send")
            .args(["--session", "--print-reply", "--dest=org.freedesktop.secrets"])
            .args([
                "/org/freedesktop/secrets/aliases/default",
                "org.freedesktop.DBus.Properties.Get",
            ])
            .args(["string:org.freedesktop.Secret.Collection", "string:Locked"])
            .output()
            .unwrap();
        String::from_utf8([reply.stdout, reply.stderr].concat()).unwrap()
    };

    assert!(is_locked(Keyring::Unlocked).contains("boolean false"));
    assert!(is_locked(Keyring::Absent).contains("ServiceUnknown"));
}
