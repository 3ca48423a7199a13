//! The tests of a JavaScript project, as its own `test` scripts run them. No script is interpreted:
//! it runs in the copy, and each program that it starts is seen as it really starts.

mod command;
mod pass;
mod plain;
mod record;
mod session;
mod start;
mod step;
mod types;
mod watch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use incisor_host::{Deadline, Launch, Launcher, Workspace, lock};
use incisor_model::{LoopState, Observation, Result, Switch};
use incisor_protocol::{
    Attempt, Capabilities, Dependencies, Outline, Placement, PlainRun, Runner, Session, Step,
    Target, TypeFault, telling_line,
};

pub(crate) use command::Script;
pub(super) use pass::exactly;
use pass::{Findings, Pass, note};
use record::Recording;
use session::{Member, MemberKind, Members};
pub(crate) use start::{Start, VALUED_NODE_FLAGS};
use step::Part;

use super::typecheck::Checks;
use super::{Invocation, JsRunner};
use crate::RunnerKind;
use crate::process::ProjectFolder;
use crate::spool::Spool;

/// A start of a test runner.
#[derive(Clone)]
struct Call {
    name: String,
    /// In the owner's tree.
    dir: PathBuf,
    start: Start,
    /// `None` for a runner that incisor has no shim for.
    driven: Option<(RunnerKind, Invocation)>,
}

/// What is to run for some mutants.
#[derive(Default)]
pub(crate) struct ScriptChoice {
    /// In order. One is passed over if an earlier one has started a runner in its folder.
    pub scripts: Vec<Script>,
    /// The packages of a workspace that load no mutated code.
    pub unrelated: Vec<PathBuf>,
    /// Those of them that no other needs built either.
    pub unneeded: Vec<PathBuf>,
    /// The runner to start, and where, if no script starts one.
    pub detected: Option<(PathBuf, RunnerKind)>,
}

pub(crate) struct Scripts<'a> {
    project: ProjectFolder<'a>,
    scripts: Vec<Script>,
    unrelated: Vec<PathBuf>,
    unneeded: Vec<PathBuf>,
    detected: Option<(PathBuf, RunnerKind)>,
    findings: Findings,
    /// What the type check has seen the tests' toolchain do.
    checks: OnceLock<Checks>,
    /// By each instrumented copy's private folder.
    recordings: Mutex<HashMap<PathBuf, Recording>>,
    /// By each plain copy's private folder, where a script is one call that need not be seen again.
    only_calls: Mutex<HashMap<PathBuf, Call>>,
    /// The script passes only if it starts its runners itself.
    runs_whole: AtomicBool,
    has_passed: AtomicBool,
}

impl<'a> Scripts<'a> {
    pub fn new(project: ProjectFolder<'a>, choice: ScriptChoice) -> Result<Self> {
        let ScriptChoice { scripts, unrelated, unneeded, detected } = choice;
        let (findings, recordings, only_calls, runs_whole, has_passed) = Default::default();
        let all = Self {
            project,
            scripts,
            unrelated,
            unneeded,
            detected,
            findings,
            checks: OnceLock::new(),
            recordings,
            only_calls,
            runs_whole,
            has_passed,
        };
        // A runner that is not installed is the user's to mend, and no failure of the tests.
        let is_plugged = all.project.dir.ancestors().any(|it| it.join(".pnp.cjs").exists());
        let is_meant =
            |call: &Call| all.scripts.first().is_none_or(|it| it.line.contains(&call.name));
        if let Some(call) = all.detected_call().filter(|call| !is_plugged && is_meant(call)) {
            all.open(&call)?;
        }
        Ok(all)
    }

    fn watcher(&self, copy: &Launcher, deadline: &Deadline, is_instrumented: bool) -> Pass<'_> {
        let (findings, unneeded) = (&self.findings, &self.unneeded);
        Pass { copy: copy.clone(), findings, unneeded, deadline: deadline.clone(), is_instrumented }
    }

    fn pass(
        &self,
        script: &Script,
        copy: &Launcher,
        files: &[String],
        deadline: &Deadline,
        is_instrumented: bool,
    ) -> (Pass<'_>, Launch) {
        (self.watcher(copy, deadline, is_instrumented), self.launch(script, copy, files))
    }

    fn launch(&self, script: &Script, copy: &Launcher, files: &[String]) -> Launch {
        let args = if self.is_undriven() { &self.project.options.runner_args[..] } else { &[] };
        script.launch(&self.project, copy, &[args, files].concat())
    }

    /// With no sign of a runner that incisor drives, the user's arguments go to the script itself.
    fn is_undriven(&self) -> bool {
        self.detected.is_none() && self.scripts.len() == 1 && self.unrelated.is_empty()
    }

    fn runner_args(&self, dir: &Path) -> Vec<String> {
        if self.is_undriven() {
            Vec::new()
        } else {
            self.project.at(dir).options.runner_args.clone()
        }
    }

    /// Whether all that runs is one runner, with nothing before, around or after it.
    fn is_one_call(&self) -> bool {
        let is_runner = |word: &str| RunnerKind::ALL.iter().any(|it| it.name() == word);
        match &self.scripts[..] {
            [] => true,
            [only] => only.only_call.as_deref().is_some_and(is_runner),
            _ => false,
        }
    }

    fn call(&self, copy: &Launcher, start: &Start, part: &Part) -> Option<Call> {
        let (name, driven) = match part {
            Part::Runner(kind, it) => (kind.name().into(), Some((*kind, Invocation::clone(it)))),
            Part::OtherRunner(name) => (name.clone(), None),
            _ => return None,
        };
        let inside = |dir: &Path| Some(dir.join(start.dir.strip_prefix(copy.locate(dir)).ok()?));
        let dir = self.project.dir.ancestors().find_map(inside)?.components().collect();
        Some(Call { name, dir, start: start.clone(), driven })
    }

    /// For where no script has started a runner: the one that the user has named, or the one that
    /// the package has, if its script is missing or only lints.
    fn direct_call(&self) -> Option<Call> {
        let only_lints = !lock(&self.findings.left_out).is_empty()
            && !self.findings.has_unknown.load(Ordering::Relaxed);
        let is_named = |call: &Call| self.project.at(&call.dir).options.runner.is_some();
        self.detected_call().filter(|call| self.scripts.is_empty() || only_lints || is_named(call))
    }

    fn detected_call(&self) -> Option<Call> {
        let (dir, kind) = self.detected.clone()?;
        let driven = Some((kind, Invocation::default()));
        Some(Call { name: kind.name().into(), dir, start: Start::default(), driven })
    }

    /// Not if its package loads no mutated code, or the user has named another runner.
    fn takes_part(&self, call: &Call) -> bool {
        let named = self.project.at(&call.dir).options.runner.filter(|it| it.driver().is_some());
        if named.is_some_and(|it| it.name() != call.name) {
            note(&self.findings.left_out, &call.name);
            return false;
        }
        !self.unrelated.contains(&call.dir)
    }

    fn open(&self, call: &Call) -> Result<Option<Box<dyn JsRunner + 'a>>> {
        let Some((kind, invocation)) = call.driven.clone() else { return Ok(None) };
        let invocation = invocation.followed_by(self.runner_args(&call.dir));
        kind.driver().map(|it| (it.create)(self.project.at(&call.dir), invocation)).transpose()
    }

    /// From the project's folder, with a closing `/` unless it is that folder.
    fn folder_of(&self, dir: &Path) -> String {
        let ups = self.project.dir.ancestors().take_while(|it| !dir.starts_with(it)).count();
        let shared = self.project.dir.ancestors().nth(ups).unwrap_or(dir);
        let down = dir.strip_prefix(shared).into_iter().flatten();
        "../".repeat(ups) + &down.map(|it| format!("{}/", it.to_string_lossy())).collect::<String>()
    }

    /// The project, and each part of it that has a `build` of its own.
    fn builders(&self) -> impl Iterator<Item = ProjectFolder<'a>> {
        let parts =
            self.project.options.projects.iter().map(|it| self.project.root.join(&it.build_folder));
        let parts = parts.filter(|it| it.starts_with(&self.project.dir) && *it != self.project.dir);
        let parts = parts.filter(|it| !self.unrelated.contains(it)).map(|it| self.project.at(&it));
        let mut all: Vec<_> = [self.project.clone()].into_iter().chain(parts).collect();
        all.dedup_by_key(|it| it.options.build_folder.clone());
        all.into_iter().filter(|it| it.options.build.is_some())
    }

    fn has_configured_build(&self) -> bool {
        self.builders().next().is_some()
    }

    fn build(&self, copy: &Workspace, deadline: &Deadline) -> Step<Option<Observation>> {
        self.builders().find_map(|it| it.build(copy, deadline).transpose()).transpose()
    }

    /// Builds an instrumented copy, and learns what is to run in it.
    fn prepare(&self, copy: &mut Workspace, targets: &[Target<'_>]) -> Step<Attempt<()>> {
        Spool::open(copy)?;
        if let Some(failed) =
            self.build(copy, &Deadline::after(self.project.options.baseline_timeout))?
        {
            return Ok(Err(format!(
                "the instrumented code does not build ({})",
                telling_line(&failed.output)
            )));
        }
        let mut recording = self.record(copy, targets)?;
        if recording.calls.is_empty() {
            recording.calls.extend(self.direct_call());
        }
        let is_driven = recording.calls.iter().any(|call| call.driven.is_some());
        match &recording.failure {
            Some(failed) if is_driven || recording.calls.is_empty() => {
                let line = telling_line(&failed.output);
                return Ok(Err(format!(
                    "a step of the `test` script fails when the code is instrumented and the runners are held back ({line})"
                )));
            }
            // What follows such a runner may read its output, so the script runs whole.
            Some(_) => recording.calls.clear(),
            None => {}
        }
        if recording.calls.is_empty() {
            Spool::forget_strays(copy);
            (recording.obstacle, recording.checks_source) = (None, false);
        }
        for call in &recording.calls {
            recording.obstacle =
                recording.obstacle.or(self.open(call)?.and_then(|it| it.obstacle()));
        }
        let outcome = recording.obstacle.take().map_or(Ok(()), Err);
        lock(&self.recordings).insert(copy.private_dir().into(), recording);
        Ok(outcome)
    }

    fn members(&self, copy: &Workspace, calls: &[Call]) -> Result<Vec<Member>> {
        let of_script = |script: &Script| {
            let launch = self.launch(script, &copy.launcher(), &[]);
            let (name, folder) = (script.words().join(" "), self.folder_of(&script.dir));
            Member { name, folder, launch, kind: MemberKind::Script, transforms: None }
        };
        let of_call = |call: &Call| {
            let runner = self.open(call)?;
            let transforms = runner.as_ref().and_then(|it| it.transforms(copy));
            let (launch, kind) = match runner {
                Some(runner) => (runner.host(copy)?, MemberKind::Shim),
                None => {
                    let mut launch = pass::replay(&call.start);
                    launch.args.extend(self.runner_args(&call.dir).iter().map(Into::into));
                    (
                        Launch { memory_limit: Some(self.project.options.memory_limit), ..launch },
                        MemberKind::Program,
                    )
                }
            };
            let (name, folder) = (call.name.clone(), self.folder_of(&call.dir));
            Ok(Member { name, folder, launch, kind, transforms })
        };
        match calls {
            [] => Ok(self.scripts.iter().map(of_script).collect()),
            _ => calls.iter().map(of_call).collect(),
        }
    }
}

impl Runner for Scripts<'_> {
    fn capabilities(&self) -> Capabilities {
        Capabilities::INTERPRETED
    }

    fn dependencies(&self) -> Dependencies {
        Dependencies { tools: self.project.node_tools(), always_read: Vec::new() }
    }

    fn test_command(&self) -> Vec<String> {
        let args = &self.project.options.runner_args;
        let in_folder = |script: &Script| match self.folder_of(&script.dir).trim_end_matches('/') {
            "" => script.words().join(" "),
            folder => format!(
                "(cd {} && {})",
                shlex::try_quote(folder).unwrap_or_default(),
                script.words().join(" ")
            ),
        };
        match (&self.scripts[..], &self.detected) {
            ([first, ..], _) if first.dir == self.project.dir => {
                let separator =
                    (first.words()[0] == "npm" && !args.is_empty()).then(|| "--".into());
                [first.words(), Vec::from_iter(separator), args.clone()].concat()
            }
            ([], Some((_, kind))) => {
                let words = kind.driver().map_or(&[][..], |it| it.command).iter();
                words.map(|it| it.to_string()).chain(args.iter().cloned()).collect()
            }
            (all, _) => vec![
                "sh".into(),
                "-c".into(),
                all.iter().map(in_folder).collect::<Vec<_>>().join(" && "),
            ],
        }
    }

    fn account(&self) -> Option<String> {
        let (ran, left_out) =
            (lock(&self.findings.ran).join(", "), lock(&self.findings.left_out).join(", "));
        let command = self.scripts.first()?.words().join(" ");
        let ran = if ran.is_empty() { "no runner".into() } else { ran };
        let how =
            if self.runs_whole.load(Ordering::Relaxed) { ", whole for each mutant" } else { "" };
        match &*left_out {
            "" if !ran.contains([',', ' ']) && how.is_empty() => None,
            "" => Some(format!("`{command}` runs {ran}{how}.")),
            _ => Some(format!("`{command}` runs {ran}{how}. Left out: {left_out}.")),
        }
    }

    fn prepared_from(&self) -> Option<Vec<String>> {
        let recordings = lock(&self.recordings);
        let reads = recordings.values().next().map(|it| it.reads.clone());
        reads
            .unwrap_or_else(|| self.is_one_call().then(Vec::new))
            .filter(|_| !self.has_configured_build())
    }

    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        Scripts::run_plain(self, copy, run)
    }

    fn ill_typed(
        &self,
        copies: &dyn Fn() -> Step<Vec<Workspace>>,
        targets: &[Target<'_>],
    ) -> Step<Vec<(Switch, TypeFault)>> {
        Scripts::ill_typed(self, copies, targets)
    }

    fn instrument(
        &self,
        copies: &mut [Workspace],
        targets: &[Target<'_>],
    ) -> Step<Attempt<Placement>> {
        let placement = super::instrument(&self.project, copies, targets)?;
        let prepared = incisor_host::each(copies, |copy| self.prepare(copy, targets))?;
        Ok(prepared.into_iter().collect::<Attempt<()>>().map(|()| placement))
    }

    fn start(&self, copy: &Workspace) -> Step<Attempt<(Box<dyn Session>, Outline)>> {
        let recorded = lock(&self.recordings)
            .get(copy.private_dir())
            .map(|it| (it.calls.clone(), it.checks_source));
        let (calls, checks_source) = recorded.unwrap_or_default();
        self.checks.get().map_or(Ok(()), |checks| checks.note_self_contained(copy))?;
        let limit = self.project.options.baseline_timeout;
        let mut started =
            Members::start(copy.launcher(), self.members(copy, &calls)?, &self.unneeded, limit)?;
        if let (Ok((_, outline)), true) = (&mut started, checks_source) {
            outline.incomplete = Some("another step of the `test` script reads the source".into());
        }
        Ok(started)
    }

    fn endless_loop(&self, target: &Target<'_>, loops: &[LoopState]) -> Option<&'static str> {
        crate::laps::endless_loop(&self.project, target, loops)
    }

    fn limit_on_a_test(&self) -> Duration {
        let is_node = self.detected.as_ref().is_some_and(|(_, kind)| kind.name() == "node");
        let is_given = self.scripts.iter().any(|it| it.line.contains("--test-timeout"));
        Duration::from_secs(if is_node && self.is_one_call() && !is_given { 0 } else { 5 })
    }

    fn counted_tests(&self) -> Option<u32> {
        self.checks.get()?.passed.filter(|_| self.is_one_call())
    }

    fn strays(&self, copy: &Workspace) -> Vec<Switch> {
        Spool::strays(copy)
    }
}
