//! Rust with cargo. One build holds all mutants; its test programs are then run without cargo.

mod blame;
mod build;
mod build_folder;
mod cache;
mod config;
mod download;
mod infection;
mod left_out;
mod libtest;
mod lints;
mod manifest;
mod nextest;
mod prune;
mod seed;
mod selection;
mod session;
mod shared_state;
mod suites;
mod units;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use incisor_host::{Deadline, Exit, Workspace, lock};
use incisor_model::{Ending, Error, LoopState, Observation, Result, Switch};
use incisor_protocol::{
    ANY_FILE, Attempt, Capabilities, Dependencies, LeftOut, Outline, Placement, PlainRun, Runner,
    Session, Step, Target, telling_line,
};

use crate::process::with_exit;
use build_folder::{BuildFolder, Lints};
pub(crate) use manifest::Manifest;
pub(crate) use nextest::CONFIG as NEXTEST_CONFIG;
use session::CargoSession;
use suites::Suites;
use units::Units;

use crate::factory::{Ecosystem, Factory, Source};
use crate::process::ProjectFolder;
use crate::spool::Spool;

const PACKAGE_FLAGS: [&str; 4] = ["-p", "--package", "--workspace", "--manifest-path"];

pub(crate) const FACTORY: Factory = Factory {
    name: "cargo",
    ecosystem: Some(Ecosystem::Rust),
    source: Source::Own(|project| Ok(Box::new(Cargo::new(project, Tool::Test)?))),
};

pub(crate) const NEXTEST: Factory = Factory {
    name: "nextest",
    source: Source::Own(|project| Ok(Box::new(Cargo::new(project, Tool::Nextest)?))),
    ..FACTORY
};

/// The subcommand that builds and runs the tests.
#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Test,
    Nextest,
}

impl Tool {
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Test => &["test"],
            Self::Nextest => &["nextest", "run"],
        }
    }
}

pub(crate) struct Cargo<'a> {
    project: ProjectFolder<'a>,
    program: PathBuf,
    tool: Tool,
    /// What follows the subcommand.
    args: Vec<String>,
    has_downloaded: OnceLock<bool>,
    /// These two go by each copy's private folder.
    build_folders: Mutex<HashMap<PathBuf, Arc<BuildFolder>>>,
    suites: Mutex<HashMap<PathBuf, Arc<Suites>>>,
    /// Of the instrumented build.
    checks: Mutex<Vec<incisor_syntax::rust::Check>>,
}

impl<'a> Cargo<'a> {
    fn new(project: ProjectFolder<'a>, tool: Tool) -> Result<Self> {
        let program = incisor_host::find_program("cargo").ok_or_else(|| {
            Error::input(
                format!("{}: cargo is not on PATH", project.dir.join("Cargo.toml").display()),
                "Install Rust from https://rustup.rs, or add the folder that holds cargo to PATH.",
            )
        })?;
        if tool == Tool::Nextest {
            nextest::program(&project.dir)?;
        }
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
            tool,
            args,
            has_downloaded: OnceLock::new(),
            build_folders: Mutex::default(),
            suites: Mutex::default(),
            checks: Mutex::default(),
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

    fn nextest_config(&self, copy: &Workspace, folder: &BuildFolder) -> Option<nextest::Config> {
        let read =
            || nextest::Config::read(&folder.metadata, &copy.locate(&self.project.dir), &self.args);
        (self.tool == Tool::Nextest).then(read)
    }

    /// Why the tests cannot be started directly, where trying it would not show that.
    fn obstacle(&self, copy: &Workspace, build_folder: &BuildFolder) -> Option<&'static str> {
        if self.nextest_config(copy, build_folder)?.has_scripts() {
            return Some("nextest's config has scripts");
        }
        config::has_runner_for_this_system(&self.project.dir).then_some("cargo has a target runner")
    }

    fn baseline_deadline(&self) -> Deadline {
        Deadline::after(self.project.options.baseline_timeout)
    }

    fn test(&self, copy: &Workspace, run: &PlainRun<'_>, lints: Lints) -> Step<Observation> {
        let began = Instant::now();
        let build_folder = match self.build_folder(copy)? {
            Ok(build_folder) => build_folder,
            Err(output) => return Ok(unbuilt(output)),
        };
        let start = |flag: Option<&str>, limit| -> Step<(Exit, String)> {
            let short = (self.tool == Tool::Test).then_some("--message-format=short");
            let flags = Vec::from_iter(short.into_iter().chain(flag));
            let mut launch = build_folder.cargo_test(self, copy, &flags, lints);
            if run.are_named {
                let in_copy = |file: &PathBuf| copy.locate(&self.project.dir.join(file));
                let files: Vec<_> = run.files.iter().map(in_copy).collect();
                launch.args.truncate(launch.args.len() - self.args.len());
                let args = selection::narrowed(&self.args, &build_folder.metadata, &files);
                launch.args.extend(args.into_iter().map(Into::into));
            }
            let mut process = copy.spawn(launch)?;
            Ok((process.wait(&Deadline::after(limit)), process.take_output()))
        };
        // A cold build would make the tests' limit far too long. Doctests cannot be built apart.
        let has_build = !self.args.iter().any(|arg| ["--doc", "--no-run"].contains(&arg.as_str()));
        match has_build.then(|| start(Some("--no-run"), run.build_limit)).transpose()? {
            None | Some((Exit::Code(0), _)) => {}
            Some((Exit::Code(_), output)) => return Ok(unbuilt(output)),
            Some((stopped, output)) => return with_exit(Observation::default(), stopped, output),
        }
        let building = began.elapsed();
        let stopping = match self.tool {
            Tool::Test => (!run.bail).then_some("--no-fail-fast"),
            Tool::Nextest => nextest::stopping(&self.args, run.bail),
        };
        let (exit, output) = start(stopping, run.time_limit)?;
        let home = copy.locate(&self.project.dir);
        let file_of = |id: &str| {
            let path = nextest::target(&build_folder.metadata, id).map(|it| &it.src_path);
            path.map_or(id.into(), |it| it.strip_prefix(&home).unwrap_or(it).to_string())
        };
        let seen = match (self.tool, &exit) {
            (Tool::Test, Exit::Code(code)) if *code != 0 && !libtest::tests_began(&output) => {
                return Ok(unbuilt(output));
            }
            (Tool::Nextest, Exit::Code(code)) if nextest::UNBUILT.contains(code) => {
                return Ok(unbuilt(output));
            }
            (Tool::Test, _) => libtest::read_cargo_run(&output),
            (Tool::Nextest, _) => nextest::read_run(&output, file_of),
        };
        with_exit(Observation { building, ..seen }, exit, output)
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
        let tools = settings
            .into_iter()
            .chain(ProjectFolder::programs())
            .chain(nextest::program(&self.project.dir))
            .collect();
        Dependencies { tools, always_read: vec![ANY_FILE.into()] }
    }

    fn endless_loop(&self, target: &Target<'_>, _: &[LoopState]) -> Option<&'static str> {
        incisor_syntax::endless_loop(&target.file.path, &target.file.text, &target.mutant.mutation)
    }

    fn strays(&self, copy: &Workspace) -> Vec<Switch> {
        Spool::strays(copy)
    }

    fn test_command(&self) -> Vec<String> {
        let own = ["cargo"].iter().chain(self.tool.words()).map(|&word| word.into());
        own.chain(self.args.iter().cloned()).collect()
    }

    /// A test that fails outranks a denied lint, since the fast engine cannot see such lints.
    fn run_plain(&self, copy: &Workspace, run: &PlainRun<'_>) -> Step<Observation> {
        if let Some(failed) = self.project.build(copy, &Deadline::after(run.time_limit))? {
            return Ok(failed);
        }
        let seen = self.test(copy, run, Lints::AsSet)?;
        let is_final = ["error[E", blame::LONG_RUNNING].iter().any(|it| seen.output.contains(it));
        if !matches!(seen.ending, Ending::BuildFailed(_)) || is_final {
            return Ok(seen);
        }
        let lenient = self.test(copy, run, Lints::Capped)?;
        let passes = lenient.ending == Ending::Finished && lenient.failures.is_empty();
        Ok(if passes { seen } else { lenient })
    }

    fn left_out(
        &self,
        copy: &dyn Fn() -> Step<Workspace>,
        targets: &[Target<'_>],
    ) -> Step<Vec<LeftOut>> {
        let copy = copy()?;
        // If a step fails here, it does so again in the baseline, which reports it.
        self.project.build(&copy, &self.baseline_deadline())?;
        let Ok(build_folder) = self.build_folder(&copy)? else { return Ok(Vec::new()) };
        let build = build_folder.cargo_test(self, &copy, &["--no-run"], Lints::AsSet);
        if !self.run_to_end(&copy, build)?.succeeded {
            return Ok(Vec::new());
        }
        let (units, root) = (Units::read(&build_folder), copy.locate(self.project.root));
        Ok(left_out::find(&build_folder.metadata, &units, &root, targets))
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
        let incomplete = suites.incomplete.map(String::from);
        let outline = Outline {
            suites: suites.names(),
            incomplete,
            is_accounted_for: true,
            only_compiled: suites.only_compiled,
            ..Outline::default()
        };
        let checks = lock(&self.checks).clone();
        let session = CargoSession::new(copy, suites, checks, self.project.options.memory_limit)?;
        Ok(Ok((Box::new(session), outline)))
    }
}
