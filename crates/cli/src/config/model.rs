//! The `[model]` table, and those of its phases.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use incisor_model::{Error, Result};
use incisor_scan::client::{Api, Endpoint, Limits, Model, Phase, Server, Settings};
use incisor_scan::http;

use super::keys;
use super::mutate::{job_count, seconds, within};
use super::table::{Table, one_of};

type Headers = BTreeMap<String, String>;

/// What one table says of a model.
#[derive(Clone, Default)]
struct Keys {
    api: Option<Api>,
    url: Option<String>,
    name: Option<String>,
    key_env: Option<String>,
    headers: Option<Headers>,
    headers_env: Option<Headers>,
    command: Option<Vec<String>>,
    timeout: Option<Duration>,
    retries: Option<u32>,
    input_tokens: Option<usize>,
    output_tokens: Option<usize>,
    temperature: Option<f64>,
}

pub fn read(table: Table) -> Result<Settings> {
    let usual = Settings::default();
    let shared = Keys::read(&table)?;
    let mut settings = Settings {
        concurrency: table.value("concurrency", job_count)?.unwrap_or(usual.concurrency),
        token_budget: table.value("token-budget", |it| tokens(it, keys::TOKEN_BUDGET))?,
        cache: table.value("cache", Ok)?.unwrap_or(usual.cache),
        ..usual
    };
    let mut phases = Vec::new();
    for phase in Phase::ALL {
        phases.push((phase, table.has(phase.name()), table.table(phase.name())?));
    }
    table.finish()?;
    let has_phases = phases.iter().any(|(_, is_written, _)| *is_written);
    for (phase, is_written, own) in phases {
        let keys = Keys::read(&own)?.over(shared.clone());
        own.finish()?;
        // Without a name, [model] may be there only to lend its keys to the phases.
        if is_written || !has_phases || keys.name.is_some() || keys.command.is_some() {
            let model = keys.model(if is_written { &own } else { &table })?;
            settings.models.extend(model.map(|model| (phase, model)));
        }
    }
    Ok(settings)
}

impl Keys {
    fn read(table: &Table) -> Result<Self> {
        let count = |it, range| tokens(it, range).map(|it| it as usize);
        let retries = |it: i64| within(it as f64, keys::RETRIES, "a number of retries");
        let temperature = |it| within(it, keys::TEMPERATURE, "a temperature");
        let keys = Self {
            api: table.value("api", api)?,
            url: table.value("url", url)?,
            name: table.value("name", name)?,
            key_env: table.value("key-env", |name| variable("`key-env`", name))?,
            headers: table.value("headers", |all| headers(all, plain))?,
            headers_env: table.value("headers-env", |all| {
                headers(all, |name| variable("a value of `headers-env`", name))
            })?,
            command: table.value("command", command)?,
            timeout: table.value("timeout", seconds)?,
            retries: table.value("retries", retries)?.map(|it| it as u32),
            input_tokens: table.value("max-input-tokens", |it| count(it, keys::INPUT_TOKENS))?,
            output_tokens: table.value("max-output-tokens", |it| count(it, keys::OUTPUT_TOKENS))?,
            temperature: table.value("temperature", temperature)?,
        };
        if keys.command.is_some() && (keys.api.is_some() || keys.url.is_some()) {
            let message = "a model is either a `command`, or an `api` with a `url`";
            return Err(table.blame("command", Error::input(message, "Keep one of the two.")));
        }
        Ok(keys)
    }

    /// A phase that names another server takes neither the shared address nor its keys there.
    fn over(self, mut shared: Self) -> Self {
        let other_api = self.api.is_some_and(|it| it != shared.api.unwrap_or(Api::OpenAi));
        if other_api || self.url.is_some() && self.url != shared.url {
            (shared.url, shared.key_env, shared.headers, shared.headers_env) = Default::default();
        }
        if self.api.is_some() || self.url.is_some() {
            shared.command = None;
        }
        Self {
            api: self.api.or(shared.api),
            url: self.url.or(shared.url),
            name: self.name.or(shared.name),
            key_env: self.key_env.or(shared.key_env),
            headers: self.headers.or(shared.headers),
            headers_env: self.headers_env.or(shared.headers_env),
            command: self.command.or(shared.command),
            timeout: self.timeout.or(shared.timeout),
            retries: self.retries.or(shared.retries),
            input_tokens: self.input_tokens.or(shared.input_tokens),
            output_tokens: self.output_tokens.or(shared.output_tokens),
            temperature: self.temperature.or(shared.temperature),
        }
    }

    fn model(self, table: &Table) -> Result<Option<Model>> {
        let endpoint = match (self.command, self.api, self.url) {
            (Some(words), ..) => Endpoint::Command(words),
            (None, None, None) if self.name.is_none() => return Ok(None),
            // A name alone must not send the code to a service that the user never chose.
            (None, None, None) => return table.required("api", None),
            (None, api, url) => {
                let api = api.unwrap_or(Api::OpenAi);
                let url = url.unwrap_or(api.home().into());
                let is_home =
                    url.starts_with("https") && http::host(&url) == http::host(api.home());
                let key_env = self.key_env.or(is_home.then(|| api.usual_key_env().into()));
                Endpoint::Server(Server {
                    api,
                    url,
                    name: table.required("name", self.name)?,
                    key_env,
                    headers: self.headers.unwrap_or_default(),
                    headers_env: self.headers_env.unwrap_or_default(),
                })
            }
        };
        let usual = Limits::default();
        let limits = Limits {
            timeout: self.timeout.unwrap_or(usual.timeout),
            retries: self.retries.unwrap_or(usual.retries),
            input_tokens: self.input_tokens.unwrap_or(usual.input_tokens),
            output_tokens: self.output_tokens.unwrap_or(usual.output_tokens),
        };
        Ok(Some(Model { endpoint, limits, temperature: self.temperature }))
    }
}

fn api(name: String) -> Result<Api> {
    one_of("api", &name, &Api::ALL.map(Api::name)).map(|at| Api::ALL[at])
}

/// The message does not repeat the value, which may hold a key.
fn url(url: String) -> Result<String> {
    let remedy = r#"Write it like this: url = "http://127.0.0.1:8080/v1""#;
    let url = url.trim();
    http::host(url)
        .map(|_| url.into())
        .ok_or_else(|| Error::input("this is no HTTP address", remedy))
}

fn name(name: String) -> Result<String> {
    match name.trim() {
        "" => Err(Error::input("the name is empty", "Give the name that the server knows.")),
        name => Ok(name.into()),
    }
}

fn headers(all: Headers, value: impl Fn(String) -> Result<String>) -> Result<Headers> {
    let header = |(name, given): (String, String)| match http::header_name(&name) {
        Some(name) => Ok((name, value(given)?)),
        None => {
            Err(Error::input(format!("`{name}` is no header's name"), "Write it like api-key."))
        }
    };
    all.into_iter().map(header).collect()
}

fn plain(value: String) -> Result<String> {
    if value.contains(char::is_control) {
        return Err(Error::input("a header has a control character", "Write it on one line."));
    }
    if incisor_scan::secrets::scrub(&value).1 > 0 {
        let remedy = "Put it in an environment variable, and name that under `headers-env`.";
        return Err(Error::input("a header's value looks like a key", remedy));
    }
    Ok(value)
}

fn variable(what: &str, name: String) -> Result<String> {
    let is_name =
        !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    if is_name && incisor_scan::secrets::scrub(&name).1 == 0 {
        return Ok(name);
    }
    let remedy =
        "Put the key in an environment variable, and write only that variable's name here.";
    Err(Error::input(format!("{what} is not the name of a variable"), remedy))
}

fn command(words: Vec<String>) -> Result<Vec<String>> {
    match words.first().is_some_and(|program| !program.trim().is_empty()) {
        true => Ok(words),
        false => Err(Error::input("the command is empty", "Name a program, or remove the key.")),
    }
}

fn tokens(count: i64, range: RangeInclusive<f64>) -> Result<u64> {
    within(count as f64, range, "a number of tokens").map(|count| count as u64)
}
