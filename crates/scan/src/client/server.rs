//! One attempt at an HTTP API, and what its status means.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use incisor_host::interrupt;
use jiff::Timestamp;
use serde_json::Value;
use ureq::Agent;
use ureq::http::Response;

use super::request::Answer;
use super::wire::{self, Dialect};
use super::{Fault, Model, Prompt, Server};
use crate::http;
use crate::http::pace::{TICK, retry_after};

const SPENT: [&str; 3] = ["insufficient_quota", "spend_limit", "credit balance"];
const TOO_LONG: [&str; 9] = [
    "context_length",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "input is too long",
    "maximum number of tokens",
    "too many tokens",
];

pub(super) struct Connection {
    server: Server,
    /// Or why the proxy that it would need cannot be used.
    agent: Result<Agent, String>,
    dialect: Mutex<Dialect>,
}

impl Connection {
    pub fn new(server: &Server, timeout: Duration) -> Self {
        let dialect = Mutex::new(Dialect::first(server));
        Self { server: server.clone(), agent: http::agent(&server.url, timeout), dialect }
    }

    pub fn secrets(&self) -> Vec<String> {
        let names = self.server.key_env.iter().chain(self.server.headers_env.values());
        names.filter_map(|name| variable(name)).collect()
    }

    /// The API's own, and then the user's, which replace those of the same name.
    fn headers(&self) -> Result<BTreeMap<String, String>, Fault> {
        let Server { api, url, key_env, headers, headers_env, .. } = &self.server;
        let unset = |name: &str| Fault::Fatal(format!("the variable {name} holds no key; set it"));
        let key = key_env.as_deref().and_then(variable);
        // A server on this machine seldom wants a key, and says so if it does.
        if let (Some(name), None, false) = (key_env, &key, http::is_local(url)) {
            return Err(unset(name));
        }
        let own = wire::headers(*api, key.as_deref());
        let mut all: BTreeMap<_, _> =
            own.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        all.extend(headers.clone());
        for (header, name) in headers_env {
            all.insert(header.clone(), variable(name).ok_or_else(|| unset(name))?);
        }
        Ok(all)
    }

    pub fn attempt(&self, model: &Model, prompt: &Prompt) -> Result<Answer, Fault> {
        let api = &self.server.api;
        let learned = || self.dialect.lock().unwrap_or_else(PoisonError::into_inner);
        let mut dialect = *learned();
        loop {
            let body = wire::body(&self.server, model, dialect, prompt);
            let response = self.post(body.to_string(), model.limits.timeout)?;
            if response.status().is_success() {
                *learned() = dialect;
                return match serde_json::from_str(response.body()) {
                    Ok(body) => Ok(wire::answer(*api, &body)),
                    Err(error) => Err(Fault::Invalid(format!("the response is not JSON: {error}"))),
                };
            }
            let fault = self.fault_of(&response);
            let is_rejection = matches!(response.status().as_u16(), 400 | 422 | 501);
            let simpler = dialect.without(*api, &response.body().to_lowercase());
            dialect = simpler.filter(|_| is_rejection && !fault.is_of_size()).ok_or(fault)?;
        }
    }

    /// On a thread of its own, so that an interrupt need not wait for the reply.
    fn post(&self, body: String, timeout: Duration) -> Result<Response<String>, Fault> {
        let agent = self.agent.as_ref().map_err(|why| Fault::Fatal(why.clone()))?;
        let mut request = agent.post(wire::address(&self.server));
        for (name, value) in self.headers()? {
            request = request.header(name, value);
        }
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let _ = sender.send(request.send(body).and_then(|response| {
                let (head, mut body) = response.into_parts();
                let text = String::from_utf8_lossy(&body.read_to_vec()?).into_owned();
                Ok(Response::from_parts(head, text))
            }));
        });
        loop {
            match receiver.recv_timeout(TICK) {
                Ok(result) => return result.map_err(|error| failure(error, timeout)),
                Err(RecvTimeoutError::Timeout) if !interrupt::requested() => {}
                Err(_) => return Err(Fault::Interrupted),
            }
        }
    }

    fn fault_of(&self, response: &Response<String>) -> Fault {
        let (status, headers, text) =
            (response.status().as_u16(), response.headers(), response.body());
        let parsed: Value = serde_json::from_str(text).unwrap_or_default();
        let said = wire::complaint(&parsed).unwrap_or(text).trim();
        let why = format!("HTTP {status}{}{said}", if said.is_empty() { "" } else { ": " });
        let text = text.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        let wait = retry_after(headers, said, Timestamp::now());
        let may_pass = match headers.get("x-should-retry") {
            Some(advice) => advice == "true",
            None => matches!(status, 408 | 409 | 429 | 500..),
        };
        match status {
            300..=399 => Fault::Fatal(format!(
                "HTTP {status}: redirects are not followed; set `url` in [model] to the final address"
            )),
            401 | 403 => {
                let Server { key_env, headers_env, .. } = &self.server;
                let names: Vec<_> = key_env.iter().chain(headers_env.values()).cloned().collect();
                Fault::Fatal(match names.is_empty() {
                    true => format!("set `key-env` or `headers-env` in [model]: {why}"),
                    false => format!("check the key in {}: {why}", names.join(" and ")),
                })
            }
            404 | 405 => Fault::Fatal(format!("check `url` and `name` in [model]: {why}")),
            _ if status == 402 || says(&SPENT) => Fault::Fatal(why),
            _ if status == 413 || status != 429 && says(&TOO_LONG) => Fault::TooLong,
            // More than a whole minute's tokens, which no wait would help.
            429 if says(&["request too large"]) => Fault::TooLong,
            429 if may_pass => Fault::RateLimited { why, wait },
            _ if may_pass => Fault::Busy { why, wait },
            _ => Fault::Refused(why),
        }
    }
}

fn failure(error: ureq::Error, timeout: Duration) -> Fault {
    match error {
        ureq::Error::Timeout(_) => Fault::TimedOut(timeout),
        ureq::Error::BodyExceedsLimit(_) => Fault::Invalid(error.to_string()),
        _ if let Some(why) = http::lasting(&error) => Fault::Fatal(why),
        _ => Fault::Busy { why: format!("cannot reach the server: {error}"), wait: None },
    }
}

fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}
