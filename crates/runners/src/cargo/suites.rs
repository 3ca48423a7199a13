//! The test programs of an instrumented build, each as cargo would have run it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use incisor_host::{Launch, Workspace, entries};
use incisor_protocol::{Attempt, Step, telling_line};

use super::blame::Messages;
use super::build_folder::{BuildFolder, Printed};
use super::{Cargo, Manifest, Tool, libtest, nextest};

/// Variables that belong to the build, or to one launch, by the start of their names.
const NOT_FOR_TESTS: [&str; 4] = ["INCISOR_", "PWD", "RUSTC_WORKSPACE_WRAPPER", "TMPDIR"];

pub(super) struct Suites {
    /// The folder that stands for `/` in the copy that was built. Empty if that is `/` itself.
    pub base: String,
    pub by_name: BTreeMap<String, Suite>,
    /// Why a plain run checks more than these do.
    pub incomplete: Option<&'static str>,
    /// How many doctests pass without being run.
    pub only_compiled: u32,
}

pub(super) enum Suite {
    /// One program with the standard harness.
    Harness { program: Program, file: String, tests: Vec<String> },
    /// Tests that are whole programs: doctests, targets with `harness = false`, and all of nextest's.
    Programs(Vec<Standalone>),
}

pub(super) struct Standalone {
    pub program: Program,
    pub file: String,
    pub name: String,
    pub should_fail: bool,
}

pub(super) struct Program {
    pub path: PathBuf,
    pub args: Vec<OsString>,
    dir: OsString,
    env: Vec<(OsString, OsString)>,
}

pub(super) fn base_of(copy: &Workspace) -> String {
    copy.locate(Path::new("/")).to_string_lossy().trim_end_matches('/').to_owned()
}

impl Suites {
    pub fn gather(
        cargo: &Cargo<'_>,
        copy: &Workspace,
        build_folder: &BuildFolder,
        printed: &Printed,
        messages: &Messages,
    ) -> Step<Attempt<Self>> {
        if let Some(reason) = missing_doctests(printed) {
            return Ok(Err(reason));
        }
        let mut names = HashMap::new();
        for (name, output) in libtest::sections(&printed.stdout) {
            match output.lines().find_map(|line| line.strip_prefix("incisor captured ")) {
                Some(id) => names.insert(id, name),
                None => return Ok(Err(format!("{name} fails on the instrumented code"))),
            };
        }
        let home = copy.locate(&cargo.project.dir);
        let relative = |path: &Path| path.strip_prefix(&home).unwrap_or(path).display().to_string();
        let base = base_of(copy);
        let mut by_name = BTreeMap::new();
        let mut doctests = BTreeMap::<String, Vec<Standalone>>::new();
        let mut one_by_one = BTreeMap::<String, Vec<Standalone>>::new();
        let tests = messages.artifacts.iter().filter(|it| it.profile.test);
        let mut unstarted: BTreeSet<_> = tests.filter_map(|it| it.executable.as_ref()).collect();
        for capture in entries(&build_folder.dir.join("captures")) {
            let Some(program) = Program::read(&capture) else {
                return Ok(Err("cargo's way of running a test could not be noted".into()));
            };
            let built = messages
                .artifacts
                .iter()
                .find(|it| it.executable.as_ref().is_some_and(|it| *it == program.path));
            let Some(built) = built else {
                let package =
                    program.variable("CARGO_PKG_NAME").unwrap_or_default().display().to_string();
                let name = capture.file_name().and_then(|id| names.get(id.to_str()?).copied());
                let manifest = relative(&Path::new(&program.dir).join("Cargo.toml"));
                doctests
                    .entry(format!("doctests of {package}"))
                    .or_default()
                    .push(doctest(program, name, manifest));
                continue;
            };
            unstarted.retain(|it| **it != program.path);
            let file = relative(built.target.src_path.as_ref());
            let manifest = Manifest::read(
                &copy.on_disk(built.manifest_path.as_std_path().parent().unwrap_or(&home)),
            )?
            .unwrap_or_default();
            let kind = built.target.kind.first().map(ToString::to_string).unwrap_or_default();
            // Two targets may be built from one file.
            let name = format!("{file} ({kind} {})", built.target.name);
            if cargo.tool == Tool::Nextest {
                let test = program.args.iter().skip_while(|it| *it != "--exact").nth(1);
                let test = test.map_or(libtest::PROGRAM.into(), |it| it.display().to_string());
                let test = Standalone { program, file, name: test, should_fail: false };
                one_by_one.entry(name).or_default().push(test);
            } else if manifest.has_harness(&kind, &built.target.name) {
                let mut launch = program.launch(&base, &base, copy.private_dir());
                launch.args.push("--list".into());
                let listed = cargo.run_to_end(copy, launch)?;
                if !listed.succeeded {
                    return Ok(Err(format!("{file} does not list its tests")));
                }
                let lines = listed.stdout.lines();
                let tests = lines
                    .filter_map(|it| it.strip_suffix(": test").or(it.strip_suffix(": benchmark")));
                by_name.insert(
                    name,
                    Suite::Harness { tests: tests.map(String::from).collect(), program, file },
                );
            } else {
                let whole =
                    Standalone { program, file, name: libtest::PROGRAM.into(), should_fail: false };
                by_name.insert(name, Suite::Programs(vec![whole]));
            }
        }
        if cargo.tool == Tool::Nextest {
            let started = nextest::read_run(&printed.stderr, str::to_owned).passed;
            if started != Some(one_by_one.values().flatten().count() as u32) {
                return Ok(Err("nextest does not hand over all tests".into()));
            }
        }
        // A runner of the project's own, or a cargo before 1.89, runs tests without the relay.
        let unnamed = doctests.values().flatten().filter(|it| it.should_fail).count();
        let never_run = printed.stdout.lines().filter(|line| line.contains(") - compile")).count();
        let quiet = printed
            .stdout
            .lines()
            .all(|line| !line.starts_with("test ") || line.starts_with("test result"));
        let passed = libtest::passed(&printed.stdout).unwrap_or(0) as usize;
        if (passed > unnamed + never_run && (!quiet || doctests.is_empty()))
            || (cargo.tool == Tool::Test && !unstarted.is_empty())
        {
            return Ok(Err("cargo does not hand over all test programs".into()));
        }
        by_name
            .retain(|_, suite| !matches!(suite, Suite::Harness { tests, .. } if tests.is_empty()));
        for (name, mut tests) in doctests.into_iter().chain(one_by_one) {
            tests.sort_by(|a, b| (&a.file, &a.name).cmp(&(&b.file, &b.name)));
            by_name.insert(name, Suite::Programs(tests));
        }
        let incomplete = cargo.nextest_config(copy, build_folder).and_then(|it| it.stricter_rule());
        let only_compiled = passed.saturating_sub(unnamed) as u32;
        Ok(Ok(Self { base, by_name, incomplete, only_compiled }))
    }

    pub fn names(&self) -> Vec<String> {
        self.by_name.keys().cloned().collect()
    }
}

/// Each start of rustdoc must have got as far as a summary of every list that it announced.
fn missing_doctests(printed: &Printed) -> Option<String> {
    let is_whole = |output: &str| {
        let count = |start| output.lines().filter(|line| line.starts_with(start)).count();
        count("running ") > 0 && count("running ") == count("test result: ")
    };
    let are_whole = printed.stdout.split("\nincisor starts rustdoc\n").skip(1).all(is_whole);
    (!(are_whole && printed.has_ended)).then(|| {
        format!("the instrumented tests cannot all be listed ({})", telling_line(&printed.stderr))
    })
}

/// The relay made each doctest fail, so rustdoc has named all but those that should.
fn doctest(program: Program, name: Option<&str>, manifest: String) -> Standalone {
    let place = name.map(|name| libtest::doctest_place(name).unwrap_or((&manifest, name)));
    let (file, title) = place.unwrap_or((&manifest, "(a doctest that should panic)"));
    Standalone { program, file: file.into(), name: title.into(), should_fail: name.is_none() }
}

impl Program {
    fn read(capture: &Path) -> Option<Self> {
        let bytes = fs::read(capture).ok()?;
        let mut fields = bytes.split(|&byte| byte == 0).map(|it| OsStr::from_bytes(it).to_owned());
        let dir = fields.next()?;
        let count: usize = fields.next()?.to_str()?.parse().ok()?;
        let path = Path::new(&dir).join(fields.next()?);
        let args = fields.by_ref().take(count.checked_sub(1)?).collect();
        let env = std::iter::from_fn(|| fields.next().zip(fields.next())).filter(|(name, _)| {
            name != "RUSTDOC"
                && !NOT_FOR_TESTS.iter().any(|start| name.as_bytes().starts_with(start.as_bytes()))
        });
        Some(Self { path, args, dir, env: env.collect() })
    }

    fn variable(&self, wanted: &str) -> Option<&OsStr> {
        self.env.iter().find(|(name, _)| name == wanted).map(|(_, value)| &**value)
    }

    /// For a program that was built in the copy at `from`, and is to run in the one at `to`.
    pub fn launch(&self, from: &str, to: &str, private_dir: &Path) -> Launch {
        let moved = |value: &OsString| {
            value.to_str().map_or(value.clone(), |it| it.replace(from, to).into())
        };
        let mut env: Vec<_> =
            self.env.iter().map(|(name, value)| (name.clone(), Some(moved(value)))).collect();
        // A test that runs cargo must not touch the programs that other workers are running.
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
            env.push((name.into(), Some(private_dir.join("nested").into())));
        }
        Launch {
            program: self.path.clone().into(),
            args: self.args.clone(),
            dir: moved(&self.dir).into(),
            env,
            ..Launch::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rustdoc_that_stops_early_leaves_doctests_missing() {
        let is_missing = |stdout: &str, has_ended| {
            let (stdout, stderr) = (stdout.replace('@', "\nincisor starts rustdoc\n"), "".into());
            missing_doctests(&Printed { succeeded: false, has_ended, stdout, stderr }).is_some()
        };
        let whole = "@\nrunning 2 tests\ntest result: FAILED.";
        assert!(!is_missing("", true) && !is_missing(&whole.repeat(2), true));
        assert!(is_missing(&format!("@{whole}"), true) && is_missing(whole, false));
        assert!(is_missing(&format!("{whole}\nrunning 1 test"), true));
    }
}
