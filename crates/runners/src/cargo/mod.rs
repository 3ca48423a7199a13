//! Rust with cargo. One build holds all mutants; its test programs are then run without cargo.

mod blame;
mod build;
mod build_folder;
mod cache;
mod download;
mod libtest;
mod lints;
mod manifest;
mod prune;
mod selection;
mod session;
mod shared_state;
mod suites;
mod units;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use incisor_host::{Exit, Workspace, lock};
use incisor_model::{Ending, Error, Observation, Result, Switch};
use incisor_protocol::{
    ANY_FILE, Attempt, Capabilities, Dependencies, Outline, Placement, PlainRun, Runner, Session,
    Step, Target, telling_line,
};

use crate::process::with_exit;
use build_folder::{BuildFolder, Lints};
pub(crate) use manifest::Manifest;
use session::CargoSession;
use suites::Suites;
use units::Units;

use crate::factory::{Ecosystem, Factory, Sign};
use crate::process::ProjectFolder;
use crate::spool::Spool;

const PACKAGE_FLAGS: [&str; 4] = ["-p", "--package", "--workspace", "--manifest-path"];

pub(crate) const FACTORY: Factory = Factory {
    name: "cargo",
    ecosystem: Some(Ecosystem::Rust),
    sign: Sign::None,
    create: |project| Ok(Box::new(Cargo::new(project)?)),
};

pub(crate) struct Cargo<'a> {
    project: ProjectFolder<'a>,
    program: PathBuf,
    /// What follows `cargo test`.
    args: Vec<String>,
    has_downloaded: OnceLock<bool>,
    /// These two go by each copy's private folder.
    build_folders: Mutex<HashMap<PathBuf, Arc<BuildFolder>>>,
    suites: Mutex<HashMap<PathBuf, Arc<Suites>>>,
}

impl<'a> Cargo<'a> {
    pub fn new(project: ProjectFolder<'a>) -> Result<Self> {
        let program = incisor_host::find_program("cargo").ok_or_else(|| {
            Error::input(
                format!("{}: cargo is not on PATH", project.dir.join("Cargo.toml").display()),
                "Install Rust from https://rustup.rs, or add the folder that holds cargo to PATH.",
            )
        })?;
        let mut args = project.options.runner_args.clone();
        let names_packages =
            |arg: &String| arg == "--all" || PACKAGE_FLAGS.iter().any(|flag| arg.starts_with(flag));
        if Manifest::read(&project.dir)?.is_some_and(|manifest| manifest.hides_members())
            && !args.iter().take_while(|arg| *arg != "--").any(names_packages)
        {
            args.insert(0, "--workspace".into());
        }
        Ok(Self {
            project,
            program,
            args,
            has_downloaded: OnceLock::new(),
            build_folders: Mutex::default(),
            suites: Mutex::default(),
        })
    }

    /// `Err` is what cargo printed about a project that it cannot read.
    fn build_folder(&self, copy: &Workspace) -> Step<Attempt<Arc<BuildFolder>>> {
        {
            let mut known = lock(&self.build_folders);
            // A copy that is gone gives up its target folder.
            known.retain(|private_dir, _| private_dir.exists());
            if let Some(build_folder) = known.get(copy.private_dir()) {
                return Ok(Ok(Arc::clone(build_folder)));
            }
        }
        Ok(BuildFolder::open(self, copy)?.map(Arc::new).inspect(|build_folder| {
            lock(&self.build_folders).insert(copy.private_dir().into(), Arc::clone(build_folder));
        }))
    }

    fn baseline_deadline(&self) -> Instant {
        Instant::now() + self.project.options.baseline_timeout
    }

    fn test(
        &self,
        copy: &Workspace,
        run: &PlainRun<'_>,
        lints: Lints,
        deadline: Instant,
    ) -> Step<Observation> {
        let build_folder = match self.build_folder(copy)? {
            Ok(build_folder) => build_folder,
            Err(output) => return Ok(unbuilt(output)),
        };
        let flags = ["--message-format=short", "--no-fail-fast"];
        let flags = &flags[..if run.bail { 1 } else { 2 }];
        let mut launch = build_folder.cargo_test(self, copy, flags, lints);
        if run.are_named {
            let in_copy = |file: &PathBuf| copy.locate(&self.project.dir.join(file));
            let files: Vec<_> = run.files.iter().map(in_copy).collect();
            launch.args.truncate(launch.args.len() - self.args.len());
            let args = selection::narrowed(&self.args, &build_folder.metadata, &files);
            launch.args.extend(args.into_iter().map(Into::into));
        }
        let mut process = copy.spawn(launch)?;
        let exit = process.wait(deadline);
        let output = process.take_output();
        if matches!(exit, Exit::Code(code) if code != 0) && !libtest::tests_began(&output) {
            return Ok(unbuilt(output));
        }
        with_exit(libtest::read_cargo_run(&output), exit, output)
    }
}

fn unbuilt(output: String) -> Observation {
    let is_error = |line: &&str| line.starts_with("error") || line.contains(": error");
    let why = telling_line(output.lines().find(is_error).unwrap_or(&output));
    Observation { ending: Ending::BuildFailed(why), output, fresh: true, ..Observation::default() }
}

impl Runner for Cargo<'_> {
    fn capabilities(&self) -> Capabilities {
        // Its probes are built into the test programs only.
        Capabilities { switches: true, probes_anywhere: false, needs_build: true }
    }

    fn dependencies(&self) -> Dependencies {
        let [cargo, rustup] = download::homes();
        let settings =
            [rustup.join("settings.toml"), rustup.join("update-hashes"), cargo.join("config.toml")];
        let tools = settings.into_iter().chain(ProjectFolder::programs()).collect();
        Dependencies { tools, always_read: vec![ANY_FILE.into()] }
    }

    fn strays(&self, copy: &Workspace) -> Vec<Switch> {
        Spool::strays(copy)
    }

    fn test_command(&self) -> Vec<String> {
        [&["cargo".into(), "test".into()], &self.args[..]].concat()
    }

    /// A test that fails outranks a denied lint, since the fast engine cannot see such lints.
    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        if let Some(failed) = self.project.build(copy, Instant::now() + run.time_limit)? {
            return Ok(failed);
        }
        let seen = self.test(copy, run, Lints::AsSet, Instant::now() + run.time_limit)?;
        if !matches!(seen.ending, Ending::BuildFailed(_)) || seen.output.contains("error[E") {
            return Ok(seen);
        }
        let lenient = self.test(copy, run, Lints::Capped, Instant::now() + run.time_limit)?;
        let passes = lenient.ending == Ending::Finished && lenient.failures.is_empty();
        Ok(if passes { seen } else { lenient })
    }

    fn left_out(
        &self,
        copy: &dyn Fn() -> Step<Workspace>,
        targets: &[Target<'_>],
    ) -> Step<Vec<(Switch, String)>> {
        let copy = copy()?;
        // If a step fails here, it does so again in the baseline, which reports it.
        self.project.build(&copy, self.baseline_deadline())?;
        let Ok(build_folder) = self.build_folder(&copy)? else { return Ok(Vec::new()) };
        let build = build_folder.cargo_test(self, &copy, &["--no-run"], Lints::AsSet);
        if !self.run_to_end(&copy, build)?.succeeded {
            return Ok(Vec::new());
        }
        Ok(Units::read(&build_folder).left_out(&copy.locate(self.project.root), targets))
    }

    fn instrument(
        &self,
        copies: &mut [Workspace],
        targets: &[Target<'_>],
    ) -> Step<Attempt<Placement>> {
        build::instrument(self, copies, targets)
    }

    fn start(&self, copy: &Workspace) -> Step<Attempt<(Box<dyn Session>, Outline)>> {
        let Some(suites) = lock(&self.suites).get(copy.private_dir()).cloned() else {
            return Ok(Err("the tests were not built".into()));
        };
        if let Some(build_folder) = lock(&self.build_folders).get(copy.private_dir()) {
            copy.lend(&[build_folder.folder_for_tests()])?;
        }
        let outline = Outline { suites: suites.names(), ..Outline::default() };
        let session = CargoSession::new(copy, suites, self.project.options.memory_limit)?;
        Ok(Ok((Box::new(session), outline)))
    }
}
