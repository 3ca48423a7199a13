//! The way to one model, and what is known of its health.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use incisor_host::{Exit, Launch, capture};

use super::request::Answer;
use super::server::Connection;
use super::window::Window;
use super::{Endpoint, Fault, Model, Prompt};
use crate::http::pace::{LONGEST_WAIT, Pace, backoff, sleep};

/// After this many requests in a row without an answer, the rest are not tried.
const PATIENCE: u32 = 8;

pub(super) struct Channel {
    pub model: Model,
    transport: Transport,
    health: Mutex<Health>,
    pace: Pace,
    window: Mutex<Window>,
}

enum Transport {
    Server(Box<Connection>),
    Command(Vec<String>),
}

#[derive(Default)]
struct Health {
    unanswered: u32,
    given_up: Option<Fault>,
}

impl Channel {
    pub fn new(model: Model) -> Self {
        let transport = match &model.endpoint {
            Endpoint::Server(it) => {
                Transport::Server(Box::new(Connection::new(it, model.limits.timeout)))
            }
            Endpoint::Command(words) => Transport::Command(words.clone()),
        };
        let (health, pace, window) = Default::default();
        Self { model, transport, health, pace, window }
    }

    pub fn secrets(&self) -> Vec<String> {
        match &self.transport {
            Transport::Server(connection) => connection.secrets(),
            Transport::Command(_) => Vec::new(),
        }
    }

    /// Waits out a rate limit. Fails if the model has been given up.
    pub fn ready(&self) -> Result<(), Fault> {
        if self.health().given_up.is_none() {
            self.pace.wait()?;
        }
        self.health().given_up.as_ref().map_or(Ok(()), |fault| Err(Fault::Fatal(fault.to_string())))
    }

    pub fn window(&self) -> MutexGuard<'_, Window> {
        self.window.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn attempt(&self, prompt: &Prompt, dir: &Path) -> Result<Answer, Fault> {
        let answer = match &self.transport {
            Transport::Server(connection) => connection.attempt(&self.model, prompt),
            Transport::Command(words) => run(words, dir, prompt, self.model.limits.timeout),
        }?;
        self.health().unanswered = 0;
        self.pace.answered();
        Ok(answer)
    }

    /// Waits until a request that has now failed `failures` times may be tried again, or fails it.
    pub fn recover(&self, fault: Fault, failures: u32) -> Result<(), Fault> {
        let retries = self.model.limits.retries;
        let mut health = self.health();
        match &fault {
            Fault::Busy { why, wait: Some(wait) }
            | Fault::RateLimited { why, wait: Some(wait) }
                if *wait > LONGEST_WAIT =>
            {
                let why = format!("{why}; the server asks to wait {} s", wait.as_secs());
                Err(health.given_up.insert(Fault::Fatal(why)).clone())
            }
            Fault::RateLimited { wait, .. }
                if self.pace.limited(*wait, failures, retries, Instant::now()) =>
            {
                Ok(())
            }
            Fault::Busy { wait: Some(wait), .. } if failures <= retries => {
                self.pace.pause(*wait);
                Ok(())
            }
            Fault::Busy { .. } if failures <= retries => {
                drop(health);
                Ok(sleep(backoff(failures))?)
            }
            // These cost time and tokens, so they get one more try at most.
            Fault::TimedOut(_) | Fault::Invalid(_) if failures <= retries.min(1) => Ok(()),
            Fault::Busy { .. } | Fault::RateLimited { .. } | Fault::TimedOut(_) => {
                health.unanswered += 1;
                if health.unanswered >= PATIENCE {
                    health.given_up = Some(fault.clone());
                }
                Err(fault)
            }
            Fault::Fatal(_) => Err(health.given_up.insert(fault).clone()),
            _ => Err(fault),
        }
    }

    fn health(&self) -> MutexGuard<'_, Health> {
        self.health.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn run(words: &[String], dir: &Path, prompt: &Prompt, timeout: Duration) -> Result<Answer, Fault> {
    let mut words = words.iter().map(Into::into);
    let program = words.next().unwrap_or_default();
    let launch = Launch { program, args: words.collect(), dir: dir.into(), ..Launch::default() };
    let ran = capture(&launch, prompt.joined().as_bytes(), timeout)
        .map_err(|error| Fault::Fatal(error.message))?;
    let ending = match ran.exit {
        Exit::Code(0) => {
            let text = Ok(String::from_utf8_lossy(&ran.stdout).into_owned());
            return Ok(Answer { text, input_tokens: None, output_tokens: None });
        }
        Exit::TimedOut => return Err(Fault::TimedOut(timeout)),
        Exit::Interrupted => return Err(Fault::Interrupted),
        Exit::Code(code) => format!("exited with {code}"),
        Exit::Signal(signal) => format!("was ended by signal {signal}"),
        Exit::OutOfMemory | Exit::OutputFlood => "printed or allocated too much".into(),
    };
    let last_words = ran.stderr.lines().rfind(|line| !line.trim().is_empty());
    let why = format!("the command {ending}: {}", last_words.unwrap_or("it gave no reason"));
    // These two are a shell's way to say that it could not start the program.
    let cannot_start = matches!(ran.exit, Exit::Code(126 | 127));
    Err(if cannot_start { Fault::Fatal(why) } else { Fault::Busy { why, wait: None } })
}
