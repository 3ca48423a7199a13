//! A fixture project, copied out of the repository and given a runner that `scripts/test` installed.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::verdicts::Verdicts;

/// Each mutant costs the reference engine a test process, so fixtures leave out the wholesale ones.
const LEAN_CONFIG: &str = "[mutate]\nexclude-operators = [\"ArrowFunction\", \"BlockStatement\"]\n";

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// A folder that `scripts/test` has set up.
pub fn toolchain(name: &str) -> PathBuf {
    let dir = repository().join("target/toolchains").join(name);
    assert!(dir.exists(), "{} is missing: run the tests with scripts/test", dir.display());
    dir
}

pub struct Fixture {
    /// Holds the project, and what it expects above it.
    parent: TempDir,
    pub env: Vec<(&'static str, OsString)>,
}

impl Fixture {
    /// `name` is a folder under `fixtures/`.
    pub fn new(name: &str) -> Self {
        let fixture = Self { parent: tempfile::tempdir().unwrap(), env: Vec::new() };
        copy_folder(&repository().join("fixtures").join(name), &fixture.root());
        fs::create_dir(fixture.scratch()).unwrap();
        fixture
    }

    /// A JavaScript fixture, with the packages of `tools` in the folder above it.
    pub fn js(name: &str, tools: &str, test_script: &str) -> Self {
        let fixture = Self::new(name);
        symlink(toolchain(tools).join("node_modules"), fixture.path("../node_modules")).unwrap();
        let manifest = serde_json::json!({ "type": "module", "scripts": { "test": test_script } });
        fixture.write_if_absent("package.json", &manifest.to_string());
        fixture.write_if_absent("incisor.toml", LEAN_CONFIG);
        fixture
    }

    pub fn root(&self) -> PathBuf {
        self.parent.path().canonicalize().unwrap().join("project")
    }

    /// The temporary folder that incisor is given.
    pub fn scratch(&self) -> PathBuf {
        self.root().with_file_name("tmp")
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative)
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    pub fn write_if_absent(&self, relative: &str, text: &str) {
        if !self.path(relative).exists() {
            self.write(relative, text);
        }
    }

    pub fn git(&self, arguments: &str) {
        crate::git::git(&self.root(), arguments);
    }

    pub fn commit_all(&self) {
        for step in ["init", "add --all", "commit --message=fixture"] {
            self.git(step);
        }
    }

    pub fn command(&self, arguments: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let path = std::iter::once(toolchain("bin")).chain(std::env::split_paths(&inherited));
        let mut command = Command::new(env!("CARGO_BIN_EXE_incisor"));
        command.args(arguments.split_whitespace()).current_dir(self.root());
        command.env("PATH", std::env::join_paths(path).unwrap()).env("TMPDIR", self.scratch());
        // Every reference run starts Node anew, and most of that is compiling the runner. A
        // folder of this name is kept between trials.
        command.env("NODE_COMPILE_CACHE", self.path(".turbo"));
        command.envs(self.env.iter().map(|(name, value)| (name, value)));
        command
    }

    /// Runs `incisor mutate` with two workers.
    pub fn mutate(&self, arguments: &str) -> Verdicts {
        self.mutate_on(2, arguments)
    }

    /// Starting a worker is most of a small run's cost, so repeats of a run make do with one.
    pub fn mutate_on(&self, jobs: usize, arguments: &str) -> Verdicts {
        let arguments = format!("mutate --json --trace --jobs {jobs} {arguments}");
        Verdicts::from(self.command(&arguments).output().unwrap())
    }

    pub fn reference(&self) -> Verdicts {
        self.mutate("--engine reference")
    }

    /// The command lines of the processes that are at work in this fixture's copies.
    pub fn processes(&self) -> Vec<String> {
        let entries = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let temp = format!("\0TMPDIR={}/incisor-", self.scratch().display());
        let ours = entries.filter(|dir| {
            let variables = fs::read(dir.join("environ")).unwrap_or_default();
            format!("\0{}", String::from_utf8_lossy(&variables)).contains(&temp)
        });
        ours.filter_map(|dir| fs::read_to_string(dir.join("cmdline")).ok()).collect()
    }

    pub fn copies(&self) -> Vec<PathBuf> {
        fs::read_dir(self.scratch()).unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}
