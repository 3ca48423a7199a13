//! Starts the harness with the project's own toolchain, and serves the engine as a runner.

use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use incisor_host::{Deadline, Launch, Workspace};
use incisor_model::{
    Answered, Case, Ending, Error, Failure, Observation, PayloadRun, Result, Switch,
};
use incisor_protocol::{ANY_FILE, Capabilities, Dependencies, PlainRun, Runner, Step, Stop};

use super::dialogue::{Dialogue, Trouble};
use super::loaders::Loaders;
use super::{Guards, Loader, Payloads};
use crate::Options;
use crate::process::ProjectFolder;
use crate::python::Python;
use crate::spool::Spool;

pub struct Harness<'a> {
    project: ProjectFolder<'a>,
    pub payloads: &'a Payloads,
    cases: &'a [Case],
    toolchain: Toolchain<'a>,
    /// The first loader that worked, and why the preferred one did not. A mutant must not change it.
    settled: OnceLock<(Loader, Option<String>)>,
}

enum Toolchain<'a> {
    JavaScript(Loaders<'a>),
    Python(Python<'a>, &'a str),
    Command(&'a str),
}

impl<'a> Harness<'a> {
    pub fn new(root: &'a Path, options: &'a Options, payloads: &'a Payloads) -> Result<Self> {
        let cases = payloads.cases()?;
        let project = ProjectFolder { root, dir: root.into(), options };
        let package_of = |file: &str, manifests: &[&str]| {
            let path = root.join(file);
            if !path.is_file() && options.build.is_none() {
                let remedy = "Correct `harness` under [payloads] in incisor.toml.";
                return Err(Error::input(format!("{}: no such harness", path.display()), remedy));
            }
            let mut dirs = path.ancestors().skip(1).take_while(|dir| dir.starts_with(root));
            let dir = dirs.find(|dir| manifests.iter().any(|name| dir.join(name).is_file()));
            Ok(ProjectFolder { dir: dir.unwrap_or(root).into(), ..project.clone() })
        };
        let toolchain = match &payloads.guards {
            Guards::JavaScript { file, loader } => {
                let project = package_of(file, &["package.json"])?;
                Toolchain::JavaScript(Loaders::new(project, root.join(file), *loader)?)
            }
            Guards::Python { file } => {
                let project = package_of(file, crate::factory::Ecosystem::Python.manifests())?;
                Toolchain::Python(Python::for_harness(project)?, file)
            }
            Guards::Command(line) => Toolchain::Command(line),
        };
        Ok(Self { project, payloads, cases, toolchain, settled: OnceLock::new() })
    }

    /// Builds the copy, and puts every case to its guard.
    pub fn ask_all(&self, copy: &Workspace) -> Step<PayloadRun> {
        let deadline = &Deadline::after(self.project.options.baseline_timeout);
        if let Some(failed) = self.project.build(copy, deadline)? {
            return Err(Stop::Void(format!("`build` under [mutate] fails.\n\n{}", failed.output)));
        }
        let start = || self.open(copy, None)?.map_err(|trouble| Stop::Void(self.explain(&trouble)));
        let mut dialogue = start()?;
        let targets = dialogue.targets.clone();
        self.check_targets(&targets)?;
        let mut answers = Vec::new();
        for case in self.cases {
            if !dialogue.is_running() {
                dialogue = start()?;
            }
            let answer = dialogue.ask(case, self.payloads.timeout)?.map_err(|trouble| trouble.why);
            answers.push(Answered { case: case.clone(), answer });
        }
        Ok(PayloadRun { targets, answers, ..PayloadRun::default() })
    }

    /// Starts it. `deadline` is that of a whole trial, if this is one.
    fn open(
        &self,
        copy: &Workspace,
        deadline: Option<&Deadline>,
    ) -> Step<std::result::Result<Dialogue, Trouble>> {
        let limit = within(self.payloads.start_timeout, deadline);
        let start = |launch| Dialogue::start(copy, launch, limit);
        let loaders = match &self.toolchain {
            Toolchain::Command(line) => return start(self.command(copy, line)),
            Toolchain::Python(python, file) => return start(python.launch_harness(copy, file)?),
            Toolchain::JavaScript(loaders) => loaders,
        };
        let preferred = self.settled.get().map_or(loaders.usable[0], |it| it.0);
        let trouble = match start(loaders.launch(copy, preferred)?)? {
            Err(trouble) if self.settled.get().is_none() && trouble.ending != Ending::TimeLimit => {
                trouble
            }
            started => {
                self.settled.get_or_init(|| (preferred, None));
                return Ok(started);
            }
        };
        // A package may be installed for another purpose than to load the project's code.
        for &loader in &loaders.usable[1..] {
            if let Ok(dialogue) = start(loaders.launch(copy, loader)?)? {
                let why = trouble.why.lines().next().unwrap_or_default();
                let why = format!("{} could not ({why})", preferred.name());
                self.settled.get_or_init(|| (loader, Some(why)));
                return Ok(Ok(dialogue));
            }
        }
        Ok(Err(Trouble { why: format!("with {}, {}", preferred.name(), trouble.why), ..trouble }))
    }

    /// Says so if the preferred loader was passed over.
    pub fn notice(&self) -> Option<String> {
        let (loader, why) = self.settled.get()?;
        Some(format!("Loaded the harness with {}, as {}.", loader.name(), why.as_ref()?))
    }

    fn explain(&self, trouble: &Trouble) -> String {
        format!("{} did not start: {}\n\n{}", self.name(), trouble.why, trouble.output)
    }

    fn check_targets(&self, targets: &[String]) -> Result<()> {
        let Some(case) = self.cases.iter().find(|case| !targets.contains(&case.target)) else {
            return Ok(());
        };
        let Case { place, id, target, .. } = case;
        let remedy = match targets {
            [] => "It has none. Export TARGETS, which maps each name to a function.".into(),
            _ => {
                format!("Add the target to {}, or use one of: {}.", self.name(), targets.join(", "))
            }
        };
        let message = format!(
            "{place}: unknown target `{target}` in the case `{id}`: {} does not export it",
            self.name()
        );
        Err(Error::input(message, remedy))
    }

    /// Runs the cases in a copy that is built already.
    pub fn observe(&self, copy: &Workspace, bail: bool, deadline: &Deadline) -> Step<Observation> {
        let mut seen = Observation { passed: Some(0), fresh: true, ..Observation::default() };
        let failure = |name, message| Failure { file: self.payloads.file.clone(), name, message };
        let mut dialogue = match self.open(copy, Some(deadline))? {
            Ok(dialogue) => dialogue,
            Err(Trouble { why, ending, output }) => {
                seen.failures.push(failure("(loading the payload harness)".into(), why.clone()));
                // A command may be a compiler too, whose refusal says nothing about the cases.
                let ending = match (&self.toolchain, ending) {
                    (Toolchain::Command(_), Ending::Crashed(_)) => Ending::BuildFailed(why),
                    (_, ending) => ending,
                };
                return Ok(Observation { ending, output, ..seen });
            }
        };
        for case in self.cases {
            let answer = match dialogue.ask(case, within(self.payloads.timeout, Some(deadline)))? {
                Err(Trouble { ending, output, .. }) if !dialogue.is_running() => {
                    return Ok(Observation { ending, output, ..seen });
                }
                reply => reply.map_err(|trouble| trouble.why),
            };
            match (Answered { case: case.clone(), answer }).complaint() {
                Some(why) => seen.failures.push(failure(format!("payload {}", case.id), why)),
                None => *seen.passed.get_or_insert(0) += 1,
            }
            if bail && !seen.failures.is_empty() {
                break;
            }
        }
        Ok(seen)
    }

    fn name(&self) -> &str {
        match &self.payloads.guards {
            Guards::JavaScript { file, .. } | Guards::Python { file } => file,
            Guards::Command(_) => "the payloads command",
        }
    }

    fn command(&self, copy: &Workspace, line: &str) -> Launch {
        let mut launch = self.project.shell(copy, &format!("exec <&3 >&3 3>&-\n{line}"), &[]);
        // Copies that share cargo's folders would run each other's programs.
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
            launch.env.push((name.into(), Some(launch.dir.join("target").into())));
        }
        launch
    }
}

fn within(limit: Duration, deadline: Option<&Deadline>) -> Duration {
    deadline.map_or(limit, |it| limit.min(it.left()))
}

impl Runner for Harness<'_> {
    fn capabilities(&self) -> Capabilities {
        Capabilities::PLAIN
    }

    fn dependencies(&self) -> Dependencies {
        Dependencies { tools: self.project.node_tools(), always_read: vec![ANY_FILE.into()] }
    }

    fn test_command(&self) -> Vec<String> {
        vec!["incisor".into(), "payloads".into()]
    }

    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        let deadline = &Deadline::after(run.time_limit);
        match self.project.build(copy, deadline)? {
            Some(failed) => Ok(failed),
            None => self.observe(copy, run.bail, deadline),
        }
    }

    fn strays(&self, copy: &Workspace) -> Vec<Switch> {
        Spool::strays(copy)
    }
}
