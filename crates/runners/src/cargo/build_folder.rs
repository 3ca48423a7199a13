//! What a copy needs in order to be built: a target folder of its own, and the relay and the probe.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use cargo_metadata::Metadata;
use incisor_host::{Exit, Launch, Workspace};
use incisor_model::Error;
use incisor_protocol::{Attempt, Step, Stop};
use incisor_syntax::rust::Runtime;

use super::cache::TargetDir;
use super::download::{download, may_install_a_toolchain};
use super::seed::seed;
use super::{Cargo, Tool, nextest};
use crate::shim::{install, scratch_error};

const RELAY: &str = include_str!("shims/relay.rs");
const PROBE: &str = include_str!("shims/probe.rs");
const TAPS: &str = include_str!("shims/taps.rs");
const BETWEEN_LOOKS: Duration = Duration::from_millis(500);
/// A snapshot library that writes what it sees would pass under any mutant. A value also outranks
/// the library's config file and cargo's `[env]`; `None` is for those that take any value for yes.
const SNAPSHOTS_FIXED: [(&str, Option<&str>); 8] = [
    ("INSTA_UPDATE", Some("no")),
    ("INSTA_FORCE_PASS", Some("0")),
    ("INSTA_FORCE_UPDATE", Some("0")),
    ("INSTA_FORCE_UPDATE_SNAPSHOTS", Some("0")),
    ("UPDATE_EXPECT", None),
    ("SNAPSHOTS", Some("verify")),
    ("TRYCMD", Some("fail")),
    ("TRYBUILD", Some("wip")),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lints {
    AsSet,
    /// No lint stops the build.
    Capped,
}

pub(super) struct BuildFolder {
    /// Holds the relay and the probe, and what the relay writes down.
    pub dir: PathBuf,
    /// Of the workspace's members only.
    pub metadata: Metadata,
    target: TargetDir,
    /// It has dependencies from the user's own builds, which are good only with the user's profile.
    is_seeded: bool,
    is_offline: bool,
}

/// What a tool printed, however much that was.
pub(super) struct Printed {
    pub succeeded: bool,
    /// By itself, and not at a limit or by a signal.
    pub has_ended: bool,
    pub stdout: String,
    pub stderr: String,
}

impl BuildFolder {
    pub fn open(cargo: &Cargo<'_>, copy: &Workspace) -> Step<Attempt<Self>> {
        let fetch = || *cargo.has_downloaded.get_or_init(|| download(cargo, copy));
        if may_install_a_toolchain(&cargo.project.dir) {
            fetch();
        }
        // Nothing needs the crates until the first build.
        std::thread::scope(|scope| {
            scope.spawn(fetch);
            Ok(Self::furnish(cargo, copy)?.map(|folder| Self { is_offline: fetch(), ..folder }))
        })
    }

    fn furnish(cargo: &Cargo<'_>, copy: &Workspace) -> Step<Attempt<Self>> {
        let dir = copy.private_dir().join("cargo");
        install(&dir, &[("relay.rs", RELAY), ("probe.rs", PROBE), ("taps.rs", TAPS)])?;
        for folder in ["units", "captures", "doctests"].map(|name| dir.join(name)) {
            fs::create_dir_all(&folder).map_err(|error| scratch_error(&folder, &error))?;
        }
        let mut target =
            TargetDir::claim(cargo.project.root, &cargo.project.dir, dir.join("target"));
        copy.lend(std::slice::from_ref(&target.path))?;
        let mut relay =
            copy.spawn(rustc(cargo, copy, &dir, "relay.rs", &["--crate-name=relay"]))?;

        let mut ask = cargo.project.launch(copy, &cargo.program);
        ask.args = ["metadata", "--no-deps", "--format-version=1"].map(OsString::from).into();
        let answer = cargo.run_to_end(copy, ask)?;
        let Ok(metadata) = serde_json::from_str::<Metadata>(&answer.stdout) else {
            return Ok(Err(answer.stderr));
        };
        let local = metadata.packages.iter().flat_map(|package| {
            let by_path = package.dependencies.iter().filter(|it| it.path.is_some());
            by_path.map(|it| it.name.clone()).chain([package.name.to_string()])
        });
        target.clear_of(local.collect())?;
        let (root, theirs) = (cargo.project.root, metadata.target_directory.as_std_path());
        let theirs =
            theirs.strip_prefix(copy.locate(root)).map_or(theirs.into(), |it| root.join(it));
        let lockfile = copy.on_disk(metadata.workspace_root.join("Cargo.lock").as_ref());
        let is_seeded = seed(&target.path, &theirs, &lockfile);

        compiled(relay.wait(&cargo.baseline_deadline()), &relay.take_output())?;
        for role in ["relay-rustc", "relay-rustdoc", "relay-test", "relay-merged"]
            .map(|name| dir.join(name))
        {
            std::os::unix::fs::symlink("relay", &role)
                .map_err(|error| scratch_error(&role, &error))?;
        }
        Ok(Ok(Self { dir, metadata, target, is_seeded, is_offline: false }))
    }

    /// From now on every crate of the workspace can call the probe.
    pub fn add_probe(
        &self,
        cargo: &Cargo<'_>,
        copy: &Workspace,
        strays: &Path,
    ) -> Step<Runtime<'static>> {
        let build = |is_const: bool| {
            let flags = ["--crate-name=incisor_probe", "--crate-type=rlib", "-Copt-level=1"];
            let mut launch = rustc(cargo, copy, &self.dir, "probe.rs", &flags);
            launch.env.push(("INCISOR_STRAYS".into(), Some(strays.into())));
            if is_const {
                launch.args.push("--cfg=const_probe".into());
                launch.env.push(("RUSTC_BOOTSTRAP".into(), Some("incisor_probe".into())));
            }
            let mut process = copy.spawn(launch)?;
            compiled(process.wait(&cargo.baseline_deadline()), &process.take_output())?;
            Ok(Runtime { path: "incisor_probe::pick", is_const, taps: Some("incisor_probe") })
        };
        // To be a `const fn` it needs an unstable intrinsic, which some compilers may lack.
        match build(true) {
            Err(Stop::Failed(_)) => build(false),
            built => built,
        }
    }

    /// What the test programs may write to once all is built. Other workers run them too.
    pub fn folder_for_tests(&self) -> PathBuf {
        self.target.path.join("tmp")
    }

    pub fn cargo_test(
        &self,
        cargo: &Cargo<'_>,
        copy: &Workspace,
        flags: &[&str],
        lints: Lints,
    ) -> Launch {
        let mut launch = cargo.project.launch(copy, &cargo.program);
        let offline = self.is_offline.then_some(&"--config=net.offline=true");
        let own = cargo.tool.words().iter().chain(offline).chain(flags).copied();
        let args = own.chain(cargo.args.iter().map(String::as_str));
        launch.args = args.map(OsString::from).collect();
        let mut set = |name: &str, value: Option<OsString>| launch.env.push((name.into(), value));
        set("CARGO_TARGET_DIR", Some(self.target.path.clone().into()));
        set("CARGO_BUILD_BUILD_DIR", Some(self.target.path.clone().into()));
        // Its path is part of each member's hash, so nothing built from another copy can pass as fresh.
        set("RUSTC_WORKSPACE_WRAPPER", Some(self.dir.join("relay-rustc").into()));
        // A compiler cache would not know of the flags that the relay adds.
        set("RUSTC_WRAPPER", Some("".into()));
        set("INCISOR_CAP_LINTS", (lints == Lints::Capped).then(|| "1".into()));
        set("CARGO_TERM_COLOR", Some("never".into()));
        set("RUST_BACKTRACE", Some("0".into()));
        if !self.is_seeded {
            set("CARGO_PROFILE_DEV_DEBUG", Some("0".into()));
            set("CARGO_PROFILE_TEST_DEBUG", Some("0".into()));
        }
        for (name, value) in SNAPSHOTS_FIXED {
            set(name, value.map(OsString::from));
        }
        if cargo.tool == Tool::Nextest {
            for (name, value) in nextest::OUTPUT {
                set(name, Some(value.into()));
            }
        }
        launch
    }

    /// Builds all tests, and has the relay write down how each would be run.
    pub fn capture(&self, cargo: &Cargo<'_>, copy: &Workspace) -> Launch {
        let relay = toml::Value::from(self.dir.join("relay-test").to_string_lossy().as_ref());
        let runner = format!("--config=target.'cfg(all())'.runner=[{relay}]");
        let flags: &[&str] = match cargo.tool {
            Tool::Test => &["--message-format=json", "--no-fail-fast", &runner],
            Tool::Nextest => &["--cargo-message-format=json", &runner],
        };
        let mut launch = self.cargo_test(cargo, copy, flags, Lints::Capped);
        launch.memory_limit = None;
        launch.env.extend([
            ("RUSTDOC".into(), Some(self.dir.join("relay-rustdoc").into())),
            ("INCISOR_RUSTDOC".into(), Some(tool("RUSTDOC", "rustdoc"))),
        ]);
        launch
    }
}

impl Cargo<'_> {
    pub(super) fn run_to_end(&self, copy: &Workspace, launch: Launch) -> Step<Printed> {
        self.run_until(copy, launch, |_| false)
    }

    /// Ends it early once `is_enough` says so of what it has printed.
    pub(super) fn run_until(
        &self,
        copy: &Workspace,
        launch: Launch,
        is_enough: impl Fn(&str) -> bool,
    ) -> Step<Printed> {
        let file = copy.private_dir().join("stdout");
        let redirect =
            ["-c".into(), "exec \"$@\" >\"$0\"".into(), file.clone().into(), launch.program];
        let args = redirect.into_iter().chain(launch.args).collect();
        let mut process = copy.spawn(Launch { program: "sh".into(), args, ..launch })?;
        let read = || fs::read(&file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let (deadline, mut looked) = (self.baseline_deadline(), Instant::now());
        let exit = loop {
            if let Some(exit) = process.poll(BETWEEN_LOOKS / 10, &deadline) {
                break exit;
            }
            if looked.elapsed() > BETWEEN_LOOKS {
                looked = Instant::now();
                if read().is_ok_and(|printed| is_enough(&printed)) {
                    process.end_with_grace(Duration::ZERO);
                }
            }
        };
        if exit == Exit::Interrupted {
            return Err(Stop::Interrupted);
        }
        Ok(Printed {
            succeeded: exit == Exit::Code(0),
            has_ended: matches!(exit, Exit::Code(_)),
            stdout: read().map_err(|error| scratch_error(&file, &error))?,
            stderr: process.take_output(),
        })
    }
}

/// Started in the project's folder, where rustup picks the project's toolchain.
fn rustc(cargo: &Cargo<'_>, copy: &Workspace, dir: &Path, source: &str, flags: &[&str]) -> Launch {
    let mut launch = cargo.project.launch(copy, tool("RUSTC", "rustc"));
    let common = ["--edition=2021", "--cap-lints=allow", "-Cstrip=symbols", "--out-dir"];
    launch.args = flags.iter().chain(&common).map(OsString::from).collect();
    launch.args.extend([dir.into(), dir.join(source).into()]);
    launch
}

fn tool(variable: &str, default: &str) -> OsString {
    std::env::var_os(variable).unwrap_or_else(|| default.into())
}

fn compiled(exit: Exit, output: &str) -> Step<()> {
    match exit {
        Exit::Code(0) => Ok(()),
        Exit::Interrupted => Err(Stop::Interrupted),
        _ => Err(Stop::Failed(Error::input(
            format!(
                "rustc cannot build a small program: {}",
                incisor_protocol::telling_line(output)
            ),
            "Check that the project's Rust toolchain and a linker are installed.",
        ))),
    }
}
