//! One running harness, and the JSON lines that are exchanged with it.

use std::fmt::Write;
use std::time::Duration;

use incisor_host::{Deadline, Exit, Launch, Process, Received, Workspace};
use incisor_model::{Case, Ending, Ruling};
use incisor_protocol::{Step, Stop};
use serde_json::{Value, json};

use crate::process::ending_of;

/// Why a harness did not start, or a guard gave no ruling.
#[derive(Debug)]
pub(super) struct Trouble {
    pub why: String,
    /// `Finished` unless the process was lost.
    pub ending: Ending,
    pub output: String,
}

pub(super) struct Dialogue {
    /// Sorted.
    pub targets: Vec<String>,
    process: Process,
    running: bool,
}

impl Dialogue {
    pub fn start(copy: &Workspace, launch: Launch, limit: Duration) -> Step<Result<Self, Trouble>> {
        let process = copy.spawn(Launch { channel: true, ..launch })?;
        let mut dialogue = Self { targets: Vec::new(), process, running: true };
        let is_greeting = |it: &Value| it["targets"].is_array() || it["fatal"].is_string();
        let greeting = match dialogue.hear(limit, is_greeting)? {
            Ok(greeting) => greeting,
            Err(lost) => {
                let why = format!("it {} before it listed its targets", lost.why);
                return Ok(Err(Trouble { why, ..lost }));
            }
        };
        if let Some(why) = greeting["fatal"].as_str() {
            return Ok(Err(dialogue.trouble(why.into(), Ending::Finished)));
        }
        if let Some(file) = greeting["escaped"][0].as_str() {
            return Err(Stop::Void(format!(
                "the harness loads {file}, which is outside the copy.\n\
                 Make the alias or import that leads there relative to the project."
            )));
        }
        let names = greeting["targets"].as_array().into_iter().flatten().filter_map(Value::as_str);
        dialogue.targets = names.map(String::from).collect();
        dialogue.targets.sort();
        dialogue.targets.dedup();
        Ok(Ok(dialogue))
    }

    pub fn is_running(&self) -> bool {
        self.running
    }

    pub fn ask(&mut self, case: &Case, limit: Duration) -> Step<Result<Ruling, Trouble>> {
        self.process.send(&request(case));
        let is_answer = |it: &Value| {
            it["id"] == *case.id && (it.get("rejected").is_some() || it.get("error").is_some())
        };
        let answer = match self.hear(limit, is_answer)? {
            Ok(answer) => answer,
            Err(lost) => {
                return Ok(Err(Trouble { why: format!("the guard {}", lost.why), ..lost }));
            }
        };
        let why = match (&answer["error"], &answer["rejected"]) {
            (Value::Null, &Value::Bool(rejected)) => {
                // What guards print must not add up to a flood.
                self.process.take_output();
                return Ok(Ok(if rejected { Ruling::Reject } else { Ruling::Accept }));
            }
            (Value::Null, other) => format!("the guard returned {other}, not a boolean"),
            (Value::String(why), _) => why.clone(),
            (other, _) => other.to_string(),
        };
        Ok(Err(self.trouble(why, Ending::Finished)))
    }

    /// A command's guards share its stdout, so whatever else arrives is passed over.
    fn hear(
        &mut self,
        limit: Duration,
        wanted: impl Fn(&Value) -> bool,
    ) -> Step<Result<Value, Trouble>> {
        let deadline = &Deadline::after(limit);
        let exit = loop {
            match self.process.receive(deadline) {
                Received::Line(line) => match message_in(&line).filter(&wanted) {
                    Some(message) => return Ok(Ok(message)),
                    None => continue,
                },
                Received::Ended(exit) => break exit,
            }
        };
        self.running = false;
        let why = match exit {
            Exit::Code(code) => format!("exited the process with code {code}"),
            Exit::Signal(signal) => format!("died of signal {signal}"),
            Exit::TimedOut => format!("timed out after {:.1} s", limit.as_secs_f64()),
            Exit::OutOfMemory => "ran past the memory limit".into(),
            Exit::OutputFlood => "printed without end".into(),
            Exit::Interrupted => return Err(Stop::Interrupted),
        };
        Ok(Err(self.trouble(why, ending_of(exit)?)))
    }

    fn trouble(&mut self, why: String, ending: Ending) -> Trouble {
        Trouble { why, ending, output: self.process.take_output() }
    }
}

/// The object that ends the line. A guard may have printed before it, without a line break.
fn message_in(line: &str) -> Option<Value> {
    line.match_indices('{').find_map(|(at, _)| serde_json::from_str(&line[at..]).ok())
}

/// In ASCII, which no locale misreads and no reader of lines splits.
fn request(case: &Case) -> String {
    let (id, target, payload) = (json!(case.id), json!(case.target), &case.payload);
    let mut line = String::new();
    for unit in format!(r#"{{"id":{id},"target":{target},"payload":{payload}}}"#).encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => line.push(byte.into()),
            _ => write!(line, "\\u{unit:04x}").expect("a string takes any text"),
        }
    }
    line
}
