//! A throw-away project, and what running incisor in it gave.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const CONFIG: &str = "[mutate]\ncommand = \"node test.js\"\n";

pub struct Project(TempDir);

impl Project {
    /// Two mutants: the test notices the one on line 1, and not the one on line 2.
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("incisor.toml", CONFIG);
        project.write("src/flags.js", "exports.checked = true;\nexports.unchecked = true;\n");
        project.write("test.js", "require('assert').ok(require('./src/flags.js').checked);");
        project
    }

    /// The same, with a test that starts quicker than Node.
    pub fn shell() -> Self {
        let project = Self::new();
        project.write("incisor.toml", "[mutate]\ncommand = \"sh test.sh\"\n");
        project.write("test.sh", r"grep -q '\.checked = true' src/flags.js");
        project
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn git(&self, arguments: &str) {
        crate::git::git(self.0.path(), arguments);
    }

    /// Commits everything, under a tag.
    pub fn commit(&self, tag: &str) {
        for step in ["init", "add --all", &format!("commit --message={tag}"), &format!("tag {tag}")]
        {
            self.git(step);
        }
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_incisor"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &str, exit_code: i32) -> Printed {
        Printed::by(&mut self.command(arguments), exit_code)
    }

    /// Stores a dry run as the report, after `edit`, for views that need no real verdicts.
    pub fn store(&self, edit: impl FnOnce(&mut Value)) -> Value {
        let mut report = self.run("mutate --dry-run --json", 0).json();
        edit(&mut report);
        self.write(".incisor/report.json", report.to_string());
        report
    }
}

#[derive(Debug)]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Printed {
    #[track_caller]
    pub fn by(command: &mut Command, exit_code: i32) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let printed = Self { stdout: text(output.stdout), stderr: text(output.stderr) };
        assert_eq!(output.status.code(), Some(exit_code), "{command:?}\n{printed:#?}");
        printed
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn warns(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }
}

pub fn repository() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// One field of every mutant in a report.
pub fn each<'a>(report: &'a Value, field: &str) -> Vec<&'a str> {
    let files = report["files"].as_object().unwrap().values();
    let mutants = files.flat_map(|file| file["mutants"].as_array().unwrap());
    mutants.map(|mutant| mutant[field].as_str().unwrap()).collect()
}
