//! What a run was asked to do, once flags and config are resolved.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use incisor_model::{Engine, Kind, Report, Shard};
use incisor_protocol::SourceFile;
use incisor_runners::{Payloads, RunnerKind};

use crate::Declaration;

#[derive(Clone, Debug)]
pub struct Settings {
    /// Globs from the project root. Empty for every source file.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub kinds: Vec<Kind>,
    /// Take only the lines that differ from the merge base with this revision.
    pub since: Option<String>,
    /// With `since`: the stored verdicts, which tell what a changed test used to kill.
    pub earlier: Option<Arc<Report>>,
    pub shard: Option<Shard>,
    pub declared: Vec<Declaration>,
    /// Cases to try on the mutants that the tests miss.
    pub payloads: Option<Payloads>,
    /// Commits whose source changes are to be undone, each as one mutant.
    pub reverts: Vec<String>,
    /// Try every test on every mutant that it covers.
    pub matrix: bool,
    pub syntax: incisor_syntax::Options,
    /// The folder of the project's own detectors, where it may describe libraries.
    pub detectors: String,
    /// `None` to detect it.
    pub runner: Option<RunnerKind>,
    pub command: Option<String>,
    pub build: Option<String>,
    pub runner_args: Vec<String>,
    /// Folders that are tested in a way of their own.
    pub projects: Vec<ProjectSettings>,
    pub engine: Engine,
    pub jobs: usize,
    pub break_score: Option<f64>,
    /// Slack added to each time limit.
    pub timeout: Duration,
    /// How many times longer than without a mutant the tests may take.
    pub timeout_factor: f64,
    pub baseline_timeout: Duration,
    /// In bytes.
    pub memory_limit: u64,
    pub copy_exclude: Vec<String>,
    /// Keep the project's processes inside their copies.
    pub confine: bool,
    /// Outside paths that the tests really write to, absolute or from the project root.
    pub writable: Vec<PathBuf>,
    /// The interpreter, or its virtual environment, from the project root.
    pub python: Option<String>,
    /// Check each TypeScript mutant with the project's own compiler.
    pub typecheck: bool,
    /// Tell of every trial.
    pub trace: bool,
    /// Put into the report where the time went.
    pub timings: bool,
    /// Keep verdicts in the journal, and reuse those that still hold.
    pub journal: bool,
    /// Reuse none.
    pub fresh: bool,
}

/// What is `None` is as for the whole repository.
#[derive(Clone, Debug)]
pub struct ProjectSettings {
    /// From the root.
    pub path: PathBuf,
    pub runner: Option<RunnerKind>,
    pub command: Option<String>,
    pub build: Option<String>,
    pub runner_args: Option<Vec<String>>,
    /// From `path`.
    pub python: Option<String>,
    pub typecheck: Option<bool>,
    pub timeout: Option<Duration>,
    pub timeout_factor: Option<f64>,
    pub baseline_timeout: Option<Duration>,
    pub memory_limit: Option<u64>,
}

impl Settings {
    /// With those of the project whose path this is, if there is one.
    pub(crate) fn at(&self, path: &Path) -> Self {
        let all = self.clone();
        let Some(own) = self.projects.iter().find(|it| it.path == path).cloned() else {
            return all;
        };
        Self {
            command: if own.runner.is_some() { own.command } else { all.command },
            runner: own.runner.or(all.runner),
            build: own.build.or(all.build),
            runner_args: own.runner_args.unwrap_or(all.runner_args),
            python: own.python.map(|it| path.join(it).to_string_lossy().into()).or(all.python),
            typecheck: own.typecheck.unwrap_or(all.typecheck),
            timeout: own.timeout.unwrap_or(all.timeout),
            timeout_factor: own.timeout_factor.unwrap_or(all.timeout_factor),
            baseline_timeout: own.baseline_timeout.unwrap_or(all.baseline_timeout),
            memory_limit: own.memory_limit.unwrap_or(all.memory_limit),
            ..all
        }
    }

    pub(crate) fn for_engine(&self) -> incisor_engine::Options {
        let Self {
            jobs,
            timeout,
            timeout_factor,
            baseline_timeout,
            matrix,
            confine,
            trace,
            timings,
            ..
        } = *self;
        let (has_build, writable) = (self.build.is_some(), self.writable.clone());
        incisor_engine::Options {
            jobs,
            timeout,
            timeout_factor,
            baseline_timeout,
            matrix,
            has_build,
            confine,
            writable,
            trace,
            timings,
        }
    }

    pub(crate) fn for_runners(&self, sources: Arc<[SourceFile]>) -> incisor_runners::Options {
        let flat = |folder: &Path| {
            let own = self.projects.iter().find(|it| it.path == folder);
            let from = |is_own: bool| if is_own { folder.into() } else { PathBuf::new() };
            let it = self.at(folder);
            incisor_runners::Options {
                folder: folder.into(),
                runner: it.runner,
                command: it.command,
                build: it.build,
                command_folder: from(own.is_some_and(|it| it.runner.is_some())),
                build_folder: from(own.is_some_and(|it| it.build.is_some())),
                runner_args: it.runner_args,
                python: it.python,
                typecheck: it.typecheck,
                baseline_timeout: it.baseline_timeout,
                memory_limit: it.memory_limit,
                sources: Arc::clone(&sources),
                projects: Vec::new(),
            }
        };
        let folders = || self.projects.iter().map(|it| &*it.path).chain([Path::new("")]);
        let knowing = |folder| incisor_runners::Options {
            projects: folders().map(flat).collect(),
            ..flat(folder)
        };
        incisor_runners::Options {
            projects: folders().map(knowing).collect(),
            ..flat(Path::new(""))
        }
    }

    /// Those that could change a verdict.
    pub(crate) fn for_journal(&self) -> impl std::fmt::Debug {
        let commands =
            (&self.command, &self.build, &self.runner_args, &self.python, self.typecheck);
        let limits = (self.timeout, self.timeout_factor, self.memory_limit);
        (
            commands,
            limits,
            self.engine,
            &self.copy_exclude,
            &self.writable,
            (self.runner, &self.projects),
        )
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            include: Vec::new(),
            exclude: Vec::new(),
            kinds: vec![Kind::Standard, Kind::Security, Kind::Declared],
            since: None,
            earlier: None,
            shard: None,
            declared: Vec::new(),
            payloads: None,
            reverts: Vec::new(),
            matrix: false,
            syntax: incisor_syntax::Options::default(),
            detectors: "detectors".into(),
            runner: None,
            command: None,
            build: None,
            runner_args: Vec::new(),
            projects: Vec::new(),
            engine: Engine::default(),
            jobs: std::thread::available_parallelism().map_or(1, NonZero::get),
            break_score: None,
            timeout: Duration::from_secs(6),
            timeout_factor: 3.0,
            baseline_timeout: Duration::from_secs(30 * 60),
            memory_limit: 4096 << 20,
            copy_exclude: Vec::new(),
            confine: true,
            writable: Vec::new(),
            python: None,
            typecheck: false,
            trace: false,
            timings: false,
            journal: false,
            fresh: false,
        }
    }
}
