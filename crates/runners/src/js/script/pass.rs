//! One pass through a package's `test` script, with a say in each program that it starts.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use incisor_host::{Deadline, Exit, Launch, Launcher, lock};
use incisor_model::{Ending, Observation};
use incisor_protocol::{Step, telling_line};

use super::start::Start;
use super::step::{Part, part_of};
use super::watch::{Event, Order, WatchedRun};
use crate::process::{ending_of, with_exit};

const NO_EMIT: &str = "\"noEmit\": true";

/// What the passes of one project have learnt.
#[derive(Default)]
pub(super) struct Findings {
    pub ran: Mutex<Vec<String>>,
    pub left_out: Mutex<Vec<String>>,
    /// Some program has run that may be a test runner.
    pub has_unknown: AtomicBool,
    /// What each run of `tsc` shows as its config, by its folder and its arguments.
    tsconfigs: Mutex<HashMap<(String, Vec<String>), String>>,
}

pub(super) struct Pass<'a> {
    pub copy: Launcher,
    pub findings: &'a Findings,
    /// The packages whose `test` scripts are passed over, in the owner's tree.
    pub unneeded: &'a [PathBuf],
    pub deadline: Deadline,
    /// Switches widen types, so a compiler's complaints about instrumented code mean nothing.
    pub is_instrumented: bool,
}

impl Pass<'_> {
    /// `decide` hears of every start but those that are left out. With `None` it leaves the start
    /// to the usual course, in which a runner runs unseen.
    pub fn run(
        &self,
        launch: Launch,
        mut decide: impl FnMut(&Start, &Part) -> Step<Option<Order>>,
    ) -> Step<Observation> {
        let mut watch = WatchedRun::begin(self.copy.clone(), launch, &self.deadline)?;
        let exit = loop {
            let start = match watch.next()? {
                Event::Started(start) => start,
                Event::Ended(exit) => break exit,
            };
            if self.is_unneeded(&start) {
                watch.order(&start, Order::Exit(0))?;
                continue;
            }
            let part = self.part_of(&start)?;
            let decided =
                if matches!(part, Part::LeftOut(_)) { None } else { decide(&start, &part)? };
            let usual = || match &part {
                Part::LeftOut(_) => Order::Exit(0),
                Part::Runner(..) | Part::OtherRunner(_) => Order::Release(Vec::new()),
                Part::Builder(name) if name == "tsc" && self.is_instrumented => Order::Forgive,
                Part::Declarations => Order::Forgive,
                Part::Builder(_) => Order::Build,
                Part::Coverage => Order::Unwrap,
                Part::Orchestrator | Part::Launcher | Part::Unknown(_) => Order::Watch,
            };
            watch.order(&start, decided.unwrap_or_else(usual))?;
            self.findings.has_unknown.fetch_or(matches!(part, Part::Unknown(_)), Ordering::Relaxed);
            match &part {
                Part::LeftOut(name) => note(&self.findings.left_out, name),
                Part::Builder(name) | Part::Unknown(name) => note(&self.findings.ran, name),
                _ => {}
            }
        };
        let output = watch.take_output();
        if matches!(exit, Exit::Code(1..)) && watch.has_failed_to_build() {
            let ending = Ending::BuildFailed(telling_line(&output));
            return Ok(Observation { ending, output, fresh: true, ..Observation::default() });
        }
        with_exit(Observation::default(), exit, output)
    }

    fn is_unneeded(&self, start: &Start) -> bool {
        matches!(start.variable("npm_lifecycle_event"), Some("pretest" | "test" | "posttest"))
            && start
                .variable("npm_package_json")
                .is_none_or(|it| start.dir.join("package.json") == Path::new(it))
            && self.unneeded.iter().any(|dir| self.copy.locate(dir) == start.dir)
    }

    fn part_of(&self, start: &Start) -> Step<Part> {
        let is_installed = self.copy.as_seen_by_us(&start.dir).join("node_modules").is_dir();
        Ok(match part_of(start, is_installed) {
            Part::Builder(name) if name == "tsc" => self.part_of_tsc(start)?,
            // Its npm package installs without the browser, and the script then fails for everyone.
            Part::OtherRunner(name) if name == "cypress" && self.lacks_cypress(start)? => {
                Part::LeftOut("cypress (not installed)".into())
            }
            part => part,
        })
    }

    /// What the same program prints with other arguments.
    fn ask(&self, start: &Start, args: &[String]) -> Step<String> {
        let mut launch = replay(start);
        launch.args.splice(start.node_flags().len() + 1.., args.iter().map(Into::into));
        let mut process = self.copy.spawn(launch)?;
        ending_of(process.wait(&self.deadline))?;
        Ok(process.take_output())
    }

    fn lacks_cypress(&self, start: &Start) -> Step<bool> {
        Ok(self.ask(start, &["version".into()])?.contains("binary version: not installed"))
    }

    /// Asks `tsc` itself what it writes, as its config may say so at any depth.
    fn part_of_tsc(&self, start: &Start) -> Step<Part> {
        let args = start.args();
        let key = (self.copy.name_of(&start.dir).unwrap_or_default(), args.to_vec());
        let known = lock(&self.findings.tsconfigs).get(&key).cloned();
        let config = match known {
            Some(config) => config,
            None if args.last().is_some_and(|it| it == "--noEmit") => NO_EMIT.into(),
            None => self.ask(start, &[args, &["--showConfig".into()]].concat())?,
        };
        let part = if config.contains(NO_EMIT) {
            Part::LeftOut("tsc".into())
        } else if config.contains("\"emitDeclarationOnly\": true") {
            Part::Declarations
        } else {
            Part::Builder("tsc".into())
        };
        lock(&self.findings.tsconfigs).insert(key, config);
        Ok(part)
    }
}

pub(super) fn passes(seen: &Observation) -> bool {
    seen.ending == Ending::Finished && seen.failures.is_empty()
}

/// Adds a name to a list, once.
pub(super) fn note(list: &Mutex<Vec<String>>, name: &str) {
    let mut list = lock(list);
    if !list.iter().any(|it| it == name) {
        list.push(name.into());
    }
}

/// The same start again, unwatched.
pub(super) fn replay(start: &Start) -> Launch {
    Launch {
        program: start.program.clone().into(),
        args: start.words.iter().map(Into::into).collect(),
        dir: PathBuf::from(&start.dir),
        env: exactly(&start.env),
        ..Launch::default()
    }
}

/// These variables, and none of ours that the script has removed.
pub(crate) fn exactly(env: &[(String, String)]) -> Vec<(OsString, Option<OsString>)> {
    let names: BTreeSet<OsString> = env.iter().map(|(name, _)| name.into()).collect();
    let removed = std::env::vars_os().filter(|(name, _)| !names.contains(name));
    let removed = removed.map(|(name, _)| (name, None));
    removed.chain(env.iter().map(|(name, value)| (name.into(), Some(value.into())))).collect()
}
