//! Which model answers in which phase, and within what limits.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Settings {
    /// A phase with no model sends nothing.
    pub models: BTreeMap<Phase, Model>,
    /// How many requests may be under way at once.
    pub concurrency: usize,
    /// For the whole run, prompts and replies together.
    pub token_budget: Option<u64>,
    pub cache: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { models: BTreeMap::new(), concurrency: 4, token_budget: None, cache: true }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Phase {
    Generalist,
    Orchestrated,
    /// The first look at a project, which adds patterns to a category's seeds.
    Sweep,
    Verify,
}

impl Phase {
    pub const ALL: [Self; 4] = [Self::Generalist, Self::Orchestrated, Self::Sweep, Self::Verify];

    pub fn name(self) -> &'static str {
        match self {
            Self::Generalist => "generalist",
            Self::Orchestrated => "orchestrated",
            Self::Sweep => "sweep",
            Self::Verify => "verify",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub endpoint: Endpoint,
    pub limits: Limits,
    /// Absent, the server's own default holds.
    pub temperature: Option<f64>,
}

impl Model {
    /// The makers refuse a prompt that is too long, and a command gives no count to check.
    pub(super) fn may_truncate(&self) -> bool {
        matches!(&self.endpoint, Endpoint::Server(server) if !server.is_maker())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// For one attempt.
    pub timeout: Duration,
    pub retries: u32,
    pub input_tokens: usize,
    pub output_tokens: usize,
}

impl Default for Limits {
    fn default() -> Self {
        let timeout = Duration::from_secs(180);
        Self { timeout, retries: 3, input_tokens: 32_000, output_tokens: 8_192 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Endpoint {
    Server(Server),
    /// A program and its arguments. The prompt goes to its stdin, and its stdout is the reply.
    Command(Vec<String>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Server {
    pub api: Api,
    pub url: String,
    pub name: String,
    /// The environment variable that holds the key.
    pub key_env: Option<String>,
    /// More headers, by their names in lower case.
    pub headers: BTreeMap<String, String>,
    /// Likewise, each with the environment variable that holds its value.
    pub headers_env: BTreeMap<String, String>,
}

impl Server {
    /// Whether it is the API's own maker, whose behaviour is documented.
    pub(super) fn is_maker(&self) -> bool {
        crate::http::host(&self.url) == crate::http::host(self.api.home())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Api {
    OpenAi,
    Anthropic,
}

impl Api {
    pub const ALL: [Self; 2] = [Self::OpenAi, Self::Anthropic];

    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
        }
    }

    /// The address of the API's own maker.
    pub fn home(self) -> &'static str {
        match self {
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com/v1",
        }
    }

    pub fn usual_key_env(self) -> &'static str {
        match self {
            Self::OpenAi => "OPENAI_API_KEY",
            Self::Anthropic => "ANTHROPIC_API_KEY",
        }
    }
}

/// Leaves out arguments, and all of an address but its host, since those may hold a key.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Server(Server { name, url, .. }) => {
                write!(f, "{name} at {}", crate::http::host(url).unwrap_or_default())
            }
            Self::Command(words) => write!(f, "`{}`", words.first().map_or("", String::as_str)),
        }
    }
}
