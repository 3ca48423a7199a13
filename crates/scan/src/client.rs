//! Asks the models that the user configured, and nobody else.

mod cache;
mod channel;
mod fault;
mod meter;
mod request;
mod server;
mod settings;
mod window;
mod wire;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use incisor_host::interrupt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::secrets;
use channel::Channel;
pub(crate) use fault::Fault;
use meter::Meter;
pub use meter::Usage;
use request::{Answer, BYTES_PER_TOKEN};
pub(crate) use request::{Prompt, Reading, object_schema};
pub use settings::{Api, Endpoint, Limits, Model, Phase, Server, Settings};
use window::Count;

/// A shorter key is a dummy for a local server, and could be an ordinary word of the code.
const SHORTEST_REAL_KEY: usize = 12;

/// One for a whole command: its detectors share the limits.
pub struct Client {
    pub(crate) root: PathBuf,
    pub(crate) settings: Settings,
    channels: Vec<Channel>,
    /// Indexes into `channels`. Phases with the same model share one.
    phases: BTreeMap<Phase, usize>,
    keys: Vec<String>,
    meter: Meter,
    relay: Option<Relay>,
}

/// The steps of a request that depend on what all detectors share: the limits and a model's health.
#[derive(Serialize, Deserialize)]
pub(crate) enum Call {
    Attempt(Prompt),
    /// With the number of failures so far. It succeeds if the request may be tried again.
    Recover(Phase, Fault, u32),
    CountCached,
}

pub(crate) type Reply = Result<Value, Fault>;
/// Takes a worker's calls to the client of its parent.
pub(crate) type Relay = Box<dyn Fn(Call) -> Reply + Send + Sync>;

/// Has no model, so it sends nothing.
impl Default for Client {
    fn default() -> Self {
        Self::new(Settings::default(), Path::new(""))
    }
}

impl Client {
    /// `root` is the user's project: it holds the cache, and commands run in it.
    pub fn new(settings: Settings, root: &Path) -> Self {
        let (mut channels, mut phases) = (Vec::<Channel>::new(), BTreeMap::new());
        for (phase, model) in settings.models.clone() {
            let known = channels.iter().position(|channel| channel.model == model);
            phases.insert(phase, known.unwrap_or(channels.len()));
            channels.extend(known.is_none().then(|| Channel::new(model)));
        }
        let keys = channels.iter().flat_map(Channel::secrets);
        Self {
            root: root.into(),
            keys: keys.filter(|key| key.len() >= SHORTEST_REAL_KEY).collect(),
            channels,
            phases,
            meter: Meter::new(settings.concurrency, settings.token_budget),
            settings,
            relay: None,
        }
    }

    pub(crate) fn through(self, relay: Relay) -> Self {
        Self { relay: Some(relay), ..self }
    }

    pub(crate) fn answer(&self, call: Call) -> Reply {
        let channel = |phase| self.channel(phase).ok_or(Fault::NoModel);
        match call {
            _ if let Some(relay) = &self.relay => return relay(call),
            Call::Attempt(prompt) => return self.attempt(channel(prompt.phase)?, &prompt),
            Call::Recover(phase, fault, failures) => channel(phase)?.recover(fault, failures)?,
            Call::CountCached => self.meter.count_cached(),
        }
        Ok(Value::Null)
    }

    pub fn usage(&self) -> Usage {
        self.meter.usage()
    }

    /// A request as a dry run shows it.
    pub(crate) fn describe(&self, prompt: &Prompt, rolls: u32) -> Value {
        json!({
            "phase": prompt.phase.name(),
            "model": self.channel(prompt.phase).map(|it| it.model.endpoint.to_string()),
            "file": prompt.files.first(),
            "files": prompt.files,
            "rolls": rolls,
            "estimatedTokens": prompt.estimated_tokens(),
            "system": prompt.system,
            "user": prompt.user,
        })
    }

    pub(crate) fn serves(&self, phase: Phase) -> bool {
        self.channel(phase).is_some()
    }

    /// How many bytes a prompt may have.
    pub(crate) fn room(&self, phase: Phase) -> usize {
        let limits = self.channel(phase).map_or_else(Limits::default, |it| it.model.limits);
        limits.input_tokens.saturating_mul(BYTES_PER_TOKEN)
    }

    /// [`secrets::scrub`], and the keys of the configured models too.
    pub(crate) fn scrub(&self, text: &str) -> (String, usize) {
        let (mut text, mut count) = (text.to_owned(), 0);
        for key in &self.keys {
            count += text.matches(key).count();
            text = text.replace(key, secrets::PLACEHOLDER);
        }
        let (text, more) = secrets::scrub(&text);
        (text, count + more)
    }

    /// Does `work` on each item, as many at once as there may be requests, and keeps their order.
    pub fn each<'a, T: Sync, R: Send + Sync>(
        &self,
        items: &'a [T],
        work: impl Fn(&'a T) -> R + Sync,
    ) -> Vec<R> {
        let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        std::thread::scope(|scope| {
            for _ in 0..self.meter.concurrency.min(items.len()) {
                scope.spawn(|| {
                    while let at = next.fetch_add(1, Ordering::Relaxed)
                        && at < items.len()
                    {
                        results[at].get_or_init(|| work(&items[at]));
                    }
                });
            }
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Asks for one roll, counted from 0. `read` checks the reply, and says why it is invalid.
    pub(crate) fn ask<T>(
        &self,
        prompt: &Prompt,
        roll: u32,
        read: impl Fn(&Value) -> Result<Reading<T>, String>,
    ) -> Result<T, Fault> {
        let channel = self.channel(prompt.phase).ok_or(Fault::NoModel)?;
        let entry = self
            .settings
            .cache
            .then(|| cache::Entry::new(&self.root, &channel.model, prompt, roll));
        if let Some(Ok(reading)) = entry.as_ref().and_then(cache::Entry::read).map(|it| read(&it)) {
            self.answer(Call::CountCached)?;
            return Ok(reading.value);
        }
        let mut failures = 0;
        loop {
            let reply = self.answer(Call::Attempt(prompt.clone()));
            match reply.and_then(|reply| Ok((read(&reply).map_err(Fault::Invalid)?, reply))) {
                Ok((reading, reply)) => {
                    if let Some(entry) = entry.filter(|_| reading.is_whole) {
                        entry.write(&reply);
                    }
                    return Ok(reading.value);
                }
                Err(fault) => {
                    failures += 1;
                    let fault = fault.reworded(|words| one_line(&self.scrub(words).0));
                    self.answer(Call::Recover(prompt.phase, fault, failures))?;
                }
            }
        }
    }

    fn attempt(&self, channel: &Channel, prompt: &Prompt) -> Result<Value, Fault> {
        let answer = self.send(channel, prompt)?;
        if let Some(counted) = answer.input_tokens.filter(|_| channel.model.may_truncate())
            && self.was_cut(channel, prompt, counted)?
        {
            return Err(Fault::Truncated(counted));
        }
        let mut reply = request::json_in(&answer.text?).map_err(Fault::Invalid)?;
        self.scrub_reply(&mut reply);
        Ok(reply)
    }

    fn was_cut(&self, channel: &Channel, prompt: &Prompt, counted: u64) -> Result<bool, Fault> {
        let count = channel.window().judge(prompt, counted);
        if count != Count::Doubtful {
            return Ok(count == Count::Cut);
        }
        let padded = match self.send(channel, &window::padded(prompt))? {
            Answer { input_tokens: None, text: Err(fault), .. } => return Err(fault),
            answer => answer.input_tokens.unwrap_or_default(),
        };
        Ok(channel.window().learn(prompt, counted, padded) == Count::Cut)
    }

    /// One request, within the limits.
    fn send(&self, channel: &Channel, prompt: &Prompt) -> Result<Answer, Fault> {
        if let Some(kept) = channel.window().would_cut(prompt) {
            return Err(Fault::Truncated(kept));
        }
        let (input, most_output) = (prompt.estimated_tokens(), channel.model.limits.output_tokens);
        let ticket = self.meter.admit(input + most_output as u64)?;
        channel.ready()?;
        if interrupt::requested() {
            return Err(Fault::Interrupted);
        }
        let answer = channel.attempt(prompt, &self.root);
        ticket.pay(match &answer {
            Ok(answer) => {
                let length = answer.text.as_ref().map(|text| text.len().div_ceil(BYTES_PER_TOKEN));
                let output = length.unwrap_or(most_output) as u64;
                (answer.input_tokens.unwrap_or(input), answer.output_tokens.unwrap_or(output))
            }
            Err(Fault::TimedOut(_) | Fault::Invalid(_)) => (input, 0),
            Err(_) => (0, 0),
        });
        answer
    }

    fn scrub_reply(&self, reply: &mut Value) {
        match reply {
            Value::String(text) => *text = self.scrub(text).0,
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_reply(item)),
            Value::Object(fields) => {
                // A path must come back as it was sent, however random it looks.
                let values = fields.iter_mut().filter(|(name, _)| *name != "file");
                values.for_each(|(_, value)| self.scrub_reply(value));
            }
            _ => {}
        }
    }

    fn channel(&self, phase: Phase) -> Option<&Channel> {
        self.phases.get(&phase).map(|&at| &self.channels[at])
    }
}

/// Words from outside, made fit for a message: short, and without control characters.
pub(crate) fn one_line(words: &str) -> String {
    const LONGEST: usize = 600;
    let words = words.split(|it: char| it.is_whitespace() || it.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    match line.len() > LONGEST {
        true => format!("{}...", &line[..line.floor_char_boundary(LONGEST)]),
        false => line,
    }
}
