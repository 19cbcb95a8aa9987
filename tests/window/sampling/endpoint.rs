//! An OpenAI-compatible endpoint on loopback, which replies when and as the test says.

use serde_json::{Value, json};
use taskwatch_testkit::LONGEST_WAIT;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

pub struct Endpoint(TcpListener);

pub struct Completion {
    /// Such as `POST /v1/chat/completions HTTP/1.1`.
    pub line: String,
    pub authorization: Option<String>,
    pub body: Value,
    stream: BufReader<TcpStream>,
}

impl Endpoint {
    pub async fn start() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").await.unwrap())
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.0.local_addr().unwrap())
    }

    pub async fn next(&self) -> Completion {
        timeout(LONGEST_WAIT, self.read()).await.expect("the model is asked")
    }

    async fn read(&self) -> Completion {
        let mut stream = BufReader::new(self.0.accept().await.unwrap().0);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(stream.read_line(&mut head).await.unwrap(), 0, "the request broke off");
        }
        let header = |wanted: &str| {
            let mut headers = head.lines().filter_map(|line| line.split_once(": "));
            headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|it| it.1.to_owned())
        };
        let mut body = vec![0; header("content-length").unwrap().parse().unwrap()];
        stream.read_exact(&mut body).await.unwrap();
        Completion {
            line: head.lines().next().unwrap().to_owned(),
            authorization: header("authorization"),
            body: serde_json::from_slice(&body).unwrap(),
            stream,
        }
    }
}

impl Completion {
    pub async fn reply(self, text: &str) {
        let message = json!({ "role": "assistant", "content": text });
        let choice = json!({ "index": 0, "message": message, "finish_reason": "stop" });
        let body = json!({ "model": self.body["model"], "choices": [choice] });
        self.respond("200 OK", &body).await;
    }

    pub async fn respond(mut self, status: &str, body: &Value) {
        let body = body.to_string();
        let response = format!(
            "HTTP/1.1 {status}\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\
             connection: close\r\n\r\n{body}",
            body.len()
        );
        self.stream.write_all(response.as_bytes()).await.unwrap();
    }
}
