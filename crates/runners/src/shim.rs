//! Talks to a shim: a script inside the runner's process that speaks JSON lines on descriptor 3.

use std::path::Path;
use std::time::Duration;

use incisor_host::{Deadline, Exit, Launch, Launcher, Process, Received, Workspace};
use incisor_model::{Ending, Error, Observation};
use incisor_protocol::{Attempt, Outline, Session, Step, Trial, telling_line};
use serde::Deserialize;

use crate::process::{ending_of, with_exit};
use crate::spool::Spool;

/// Time for a runner's global teardown, which may have containers or databases to remove.
const TEARDOWN_LIMIT: Duration = Duration::from_secs(30);
const MOST_STARTS: u32 = 3;

/// Writes a shim's files, given by relative path and text, unless they are there already.
pub(crate) fn install(dir: &Path, files: &[(&str, &str)]) -> Result<(), Error> {
    for (name, text) in files {
        let path = dir.join(name);
        if !path.exists() {
            let folder = std::fs::create_dir_all(path.parent().unwrap_or(dir));
            folder
                .and_then(|()| std::fs::write(&path, text))
                .map_err(|error| scratch_error(&path, &error))?;
        }
    }
    Ok(())
}

pub(crate) fn scratch_error(path: &Path, error: &std::io::Error) -> Error {
    let remedy = "Free some space in the temporary folder, or point TMPDIR at another.";
    Error::unmeasured(format!("{}: {error}", path.display()), remedy)
}

/// Runs a plain test process whose shim sends one observation.
pub(crate) fn observe(copy: &Workspace, launch: Launch, deadline: &Deadline) -> Step<Observation> {
    let mut process = copy.spawn(Launch { channel: true, ..launch })?;
    // With no word from the shim, no test is known to have run.
    let mut seen = Observation { passed: Some(0), ..Observation::default() };
    loop {
        match process.receive(deadline) {
            Received::Line(line) => seen = serde_json::from_str(&line).unwrap_or(seen),
            Received::Ended(exit) => return with_exit(seen, exit, process.take_output()),
        }
    }
}

#[derive(Deserialize)]
struct Greeting {
    unsupported: Option<String>,
    /// All trials run in the shim's own process.
    #[serde(default)]
    single: bool,
    #[serde(default, rename = "warmsUp")]
    warms_up: bool,
    #[serde(flatten)]
    outline: Outline,
}

/// What a shim says of a trial besides the observation.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Condition {
    runaway: bool,
    crash: Option<String>,
    dirty: bool,
}

pub(crate) struct ShimSession {
    process: Process,
    spool: Spool,
    single: bool,
    warms_up: bool,
    used: bool,
    running: bool,
    is_dirty: bool,
}

impl ShimSession {
    pub fn start(
        copy: &Workspace,
        launch: Launch,
        limit: Duration,
    ) -> Step<Attempt<(Box<dyn Session>, Outline)>> {
        Self::start_in(&copy.launcher(), launch, limit)
    }

    pub fn start_in(
        copy: &Launcher,
        launch: Launch,
        limit: Duration,
    ) -> Step<Attempt<(Box<dyn Session>, Outline)>> {
        let spool = Spool::open_in(copy)?;
        let mut tries = 1..MOST_STARTS;
        let (process, line) = loop {
            let mut process = copy.spawn(Launch { channel: true, ..launch.clone() })?;
            match process.receive(&Deadline::after(limit)) {
                Received::Line(line) => break (process, line),
                // A machine that is short of memory kills at random.
                Received::Ended(Exit::Signal(_)) if tries.next().is_some() => {}
                Received::Ended(exit) => {
                    ending_of(exit)?;
                    let line = telling_line(&process.take_output());
                    return Ok(Err(format!("the runner did not start ({line})")));
                }
            }
        };
        Ok(match serde_json::from_str(&line) {
            Ok(Greeting { unsupported: Some(reason), .. }) => Err(reason),
            Ok(Greeting { outline, single, warms_up, .. }) => {
                let session = Self {
                    process,
                    spool,
                    single,
                    warms_up,
                    used: false,
                    running: true,
                    is_dirty: false,
                };
                Ok((Box::new(session), outline))
            }
            Err(error) => Err(format!("the runner's greeting is unreadable ({error})")),
        })
    }

    fn read(&mut self, line: &str) -> serde_json::Result<Observation> {
        let condition: Condition = serde_json::from_str(line)?;
        self.is_dirty = condition.dirty;
        let ending = match condition.crash {
            Some(why) => Ending::Crashed(why),
            None if condition.runaway => Ending::HitLimit,
            None => Ending::Finished,
        };
        Ok(Observation { ending, ..serde_json::from_str(line)? })
    }
}

impl Session for ShimSession {
    fn run(&mut self, trial: &Trial<'_>) -> Step<Observation> {
        self.used = true;
        self.spool.begin(trial.mutant)?;
        self.process.send(&serde_json::json!(trial).to_string());
        let ended = |ending| Observation { ending, ..Observation::default() };
        let mut seen = match self.process.receive(&Deadline::after(trial.time_limit)) {
            Received::Line(line) => self.read(&line).unwrap_or_else(|error| {
                self.is_dirty = true;
                ended(Ending::Crashed(format!("the runner's answer is unreadable ({error})")))
            }),
            Received::Ended(exit) => {
                self.running = false;
                ended(ending_of(exit)?)
            }
        };
        let elsewhere = self.spool.collect();
        if trial.mutant.is_some_and(|mutant| elsewhere.contains(&mutant)) {
            seen.reached = Some(true);
        }
        // Nothing looks at the values in another process.
        seen.sightings.retain(|it| it.differed || !elsewhere.contains(&it.switch));
        seen.covers.extend(elsewhere);
        seen.output = self.process.take_output();
        Ok(seen)
    }

    fn warm_up(&mut self, suite: &str, limit: Duration) {
        if self.warms_up {
            self.process.send(&serde_json::json!({ "suite": suite, "warmUp": true }).to_string());
            self.running =
                matches!(self.process.receive(&Deadline::after(limit)), Received::Line(_));
        }
    }

    fn is_usable(&self) -> bool {
        self.running && !self.is_dirty
    }

    fn can_be_fresh(&self) -> bool {
        !(self.single && self.used)
    }
}

impl Drop for ShimSession {
    fn drop(&mut self) {
        if self.running {
            // An empty message asks the shim to let the runner finish in its own way.
            self.process.send("{}");
            self.process.wait(&Deadline::after(TEARDOWN_LIMIT));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use incisor_model::{Failure, LoopState, Sighting, TestRun, WarmRun, Watch};
    use serde::de::{self, Deserializer, Visitor};

    use super::*;

    type Names = BTreeSet<&'static str>;

    /// Reads nothing, and notes the fields that a structure asks for.
    struct Fields<'a>(&'a mut Names);

    impl<'de> Deserializer<'de> for Fields<'_> {
        type Error = de::value::Error;

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _: &'static str,
            fields: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            self.0.extend(fields);
            self.deserialize_any(visitor)
        }

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(de::Error::custom("there is no input"))
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
            unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    fn fields<'de, T: Deserialize<'de>>() -> Names {
        let mut read = Names::new();
        assert!(T::deserialize(Fields(&mut read)).is_err());
        read
    }

    fn fields_of_a_result() -> Names {
        &fields::<Observation>() | &fields::<Condition>()
    }

    fn is_the_trial(declared: &Names) -> bool {
        let trial = serde_json::json!(Trial::default());
        *declared == trial.as_object().unwrap().keys().map(String::as_str).collect()
    }

    /// The properties of a type that the JavaScript shims are checked against.
    fn declared(name: &str) -> Names {
        let (_, rest) =
            include_str!("js/protocol.mjs").split_once(&format!("{{object}} {name}\n")).unwrap();
        let lines = rest.lines().map_while(|line| line.strip_prefix(" * @property "));
        lines
            .filter_map(|line| line.rsplit_once("} ")?.1.split(' ').next())
            .map(|name| name.trim_matches(['[', ']']))
            .collect()
    }

    #[test]
    fn the_shims_types_have_the_fields_of_the_protocol() {
        assert!(is_the_trial(&declared("Trial")), "{:?}", declared("Trial"));
        assert_eq!(declared("Result"), fields_of_a_result());
        assert_eq!(declared("Sighting"), fields::<Sighting>());
    }

    /// The keys of a type that the Python shims are checked against.
    fn keys(name: &str) -> Names {
        let text = include_str!("python/shims/protocol.py");
        let (_, rest) = text.split_once(&format!("class {name}(TypedDict")).unwrap();
        let lines = rest.lines().skip(1).map_while(|line| line.strip_prefix("    "));
        lines.filter_map(|line| Some(line.split_once(": ")?.0)).collect()
    }

    #[test]
    fn the_python_shims_types_have_the_fields_of_the_protocol() {
        assert!(is_the_trial(&keys("Trial")), "{:?}", keys("Trial"));
        assert_eq!(keys("Result"), fields_of_a_result());
        assert_eq!(keys("Failure"), fields::<Failure>());
        assert_eq!(keys("TestRun"), fields::<TestRun>());
        assert_eq!(keys("LoopState"), fields::<LoopState>());
        assert_eq!(keys("Sighting"), fields::<Sighting>());
        assert_eq!(keys("Watch"), fields::<Watch>());
        assert_eq!(keys("WarmRun"), fields::<WarmRun>());
        assert_eq!(keys("Outline"), &fields::<Outline>() | &["warmsUp"].into());
    }
}
