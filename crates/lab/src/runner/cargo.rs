//! Rust with cargo. One build holds all mutants; its test programs are then run without cargo.

mod blame;
mod board;
mod build;
mod cache;
mod download;
mod libtest;
mod lints;
mod manifest;
mod prune;
mod selection;
mod session;
mod suites;
mod units;
mod workshop;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use incisor_host::{Exit, Workspace};
use incisor_model::{Ending, Error, Observation, Result, Switch};

use super::process::with_exit;
use super::{Attempt, Outline, Placement, PlainRun, Runner, Session, Site, Target, telling_line};
use crate::engine::lock;
use crate::stop::Step;
pub(crate) use manifest::Manifest;
use session::CargoSession;
use suites::Suites;
use units::Units;
use workshop::{Lints, Workshop};

const PACKAGE_FLAGS: [&str; 4] = ["-p", "--package", "--workspace", "--manifest-path"];

pub(crate) struct Cargo<'a> {
    site: Site<'a>,
    program: PathBuf,
    /// What follows `cargo test`.
    args: Vec<String>,
    has_downloaded: OnceLock<bool>,
    /// These two go by each copy's private folder.
    workshops: Mutex<HashMap<PathBuf, Arc<Workshop>>>,
    suites: Mutex<HashMap<PathBuf, Arc<Suites>>>,
}

impl<'a> Cargo<'a> {
    pub fn new(site: Site<'a>) -> Result<Self> {
        let program = incisor_host::find_program("cargo").ok_or_else(|| {
            Error::input(
                format!("{}: cargo is not on PATH", site.dir.join("Cargo.toml").display()),
                "Install Rust from https://rustup.rs, or add the folder that holds cargo to PATH.",
            )
        })?;
        let mut args = site.settings.runner_args.clone();
        let names_packages =
            |arg: &String| arg == "--all" || PACKAGE_FLAGS.iter().any(|flag| arg.starts_with(flag));
        if Manifest::read(&site.dir)?.is_some_and(|manifest| manifest.hides_members())
            && !args.iter().take_while(|arg| *arg != "--").any(names_packages)
        {
            args.insert(0, "--workspace".into());
        }
        Ok(Self {
            site,
            program,
            args,
            has_downloaded: OnceLock::new(),
            workshops: Mutex::default(),
            suites: Mutex::default(),
        })
    }

    /// `Err` is what cargo printed about a project that it cannot read.
    fn workshop(&self, copy: &Workspace) -> Step<Attempt<Arc<Workshop>>> {
        {
            let mut known = lock(&self.workshops);
            // A copy that is gone gives up its target folder.
            known.retain(|private_dir, _| private_dir.exists());
            if let Some(workshop) = known.get(copy.private_dir()) {
                return Ok(Ok(Arc::clone(workshop)));
            }
        }
        Ok(Workshop::open(self, copy)?.map(Arc::new).inspect(|workshop| {
            lock(&self.workshops).insert(copy.private_dir().into(), Arc::clone(workshop));
        }))
    }

    fn baseline_deadline(&self) -> Instant {
        Instant::now() + self.site.settings.baseline_timeout
    }

    fn test(
        &self,
        copy: &Workspace,
        run: &PlainRun<'_>,
        lints: Lints,
        deadline: Instant,
    ) -> Step<Observation> {
        let workshop = match self.workshop(copy)? {
            Ok(workshop) => workshop,
            Err(output) => return Ok(unbuilt(output)),
        };
        let flags = ["--message-format=short", "--no-fail-fast"];
        let flags = &flags[..if run.bail { 1 } else { 2 }];
        let mut launch = workshop.cargo_test(self, copy, flags, lints);
        if run.are_named {
            let in_copy = |file: &PathBuf| copy.locate(&self.site.dir.join(file));
            let files: Vec<_> = run.files.iter().map(in_copy).collect();
            launch.args.truncate(launch.args.len() - self.args.len());
            let args = selection::narrowed(&self.args, &workshop.metadata, &files);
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
    fn test_command(&self) -> Vec<String> {
        [&["cargo".into(), "test".into()], &self.args[..]].concat()
    }

    /// A test that fails outranks a denied lint, since the fast engine cannot see such lints.
    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        if let Some(failed) = self.site.build(copy, Instant::now() + run.time_limit)? {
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
        self.site.build(&copy, self.baseline_deadline())?;
        let Ok(workshop) = self.workshop(&copy)? else { return Ok(Vec::new()) };
        let build = workshop.cargo_test(self, &copy, &["--no-run"], Lints::AsSet);
        if !self.run_to_end(&copy, build)?.succeeded {
            return Ok(Vec::new());
        }
        Ok(Units::read(&workshop).left_out(&copy.locate(self.site.root), targets))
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
        if let Some(workshop) = lock(&self.workshops).get(copy.private_dir()) {
            copy.lend(&[workshop.folder_for_tests()])?;
        }
        let outline = Outline { suites: suites.names(), ..Outline::default() };
        let session = CargoSession::new(copy, suites, self.site.settings.memory_limit)?;
        Ok(Ok((Box::new(session), outline)))
    }
}
