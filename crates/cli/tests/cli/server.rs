//! An HTTP server on loopback that records each request and answers as a test scripts it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Request {
    /// Counted from 0, in order of arrival.
    pub number: usize,
    pub path: String,
    /// By names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Request {
    /// The text of all its messages.
    pub fn prompt(&self) -> String {
        let messages = self.body["messages"].as_array().unwrap().iter().map(|it| &it["content"]);
        let texts = [&self.body["system"]].into_iter().chain(messages);
        texts.filter_map(|text| text.as_str().or(text[0]["text"].as_str())).collect()
    }
}

pub enum Response {
    /// A status, a header line or nothing, and a body.
    Plain(u16, String, String),
    /// Says nothing until the client leaves.
    Hang,
}

impl Response {
    pub fn json(status: u16, body: Value) -> Self {
        Self::Plain(status, String::new(), body.to_string())
    }

    /// An error, with advice to try again at once.
    pub fn error(status: u16, message: &str) -> Self {
        let body = json!({"error": {"message": message}});
        Self::Plain(status, "Retry-After: 0\r\n".into(), body.to_string())
    }

    /// A reply of the OpenAI API, which counts 100 tokens for itself.
    pub fn counted(text: impl ToString, finish_reason: &str, prompt_tokens: Option<usize>) -> Self {
        let choice =
            json!({"message": {"content": text.to_string()}, "finish_reason": finish_reason});
        let usage = json!({"prompt_tokens": prompt_tokens, "completion_tokens": 100});
        Self::json(200, json!({"choices": [choice], "usage": usage}))
    }

    pub fn stopped(text: impl ToString, finish_reason: &str) -> Self {
        Self::counted(text, finish_reason, None)
    }

    pub fn saying(text: impl ToString) -> Self {
        Self::stopped(text, "stop")
    }
}

/// Serves until the test process ends.
pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn new(script: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (requests, script) = (Arc::<Mutex<_>>::default(), Arc::new(script));
        let record = Arc::clone(&requests);
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let (record, script) = (Arc::clone(&record), Arc::clone(&script));
                std::thread::spawn(move || serve(&stream.unwrap(), &record, &*script));
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// A `[model]` table for it, with more keys.
    pub fn config(&self, keys: &str) -> String {
        format!("[model]\napi = 'openai'\nurl = '{}/v1'\nname = 'small'\n{keys}\n", self.url)
    }
}

fn serve(
    mut stream: &TcpStream,
    record: &Mutex<Vec<Request>>,
    script: &dyn Fn(&Request) -> Response,
) {
    let mut reader = BufReader::new(stream);
    let mut head = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let path = head.next().unwrap().split(' ').nth(1).unwrap().to_owned();
    let field =
        |line: String| line.split_once(": ").map(|(name, it)| (name.to_lowercase(), it.into()));
    let headers: BTreeMap<String, String> = head.filter_map(field).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let body = serde_json::from_slice(&body).unwrap_or_default();

    let mut record = record.lock().unwrap();
    let request = Request { number: record.len(), path, headers, body };
    record.push(request.clone());
    drop(record);
    let _ = match script(&request) {
        Response::Hang => reader.read(&mut [0]).map(drop),
        Response::Plain(status, header, body) => {
            let framing = format!("Connection: close\r\nContent-Length: {}", body.len());
            stream.write_all(
                format!("HTTP/1.1 {status} \r\n{header}{framing}\r\n\r\n{body}").as_bytes(),
            )
        }
    };
}
