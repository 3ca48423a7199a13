//! A throw-away project, and short ways to run things in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use incisor_host::{Deadline, Exit, Launch, Policy, Scratch, Tree, Workspace};

pub struct Project {
    _outer: tempfile::TempDir,
    pub root: PathBuf,
}

impl Project {
    /// Runs `script` in a new folder, whose parent belongs to the test as well.
    pub fn new(script: &str) -> Project {
        let outer = tempfile::tempdir().unwrap();
        let root = outer.path().canonicalize().unwrap().join("my project");
        fs::create_dir(&root).unwrap();
        let project = Project { _outer: outer, root };
        project.sh(script);
        project
    }

    pub fn sh(&self, script: &str) -> String {
        let mut command = Command::new("sh");
        command.args(shell(script).args).current_dir(&self.root).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).envs(GIT_SETTINGS);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn tree(&self) -> Tree {
        Tree::containing(&self.root, &[]).unwrap()
    }

    pub fn copy(&self) -> (Scratch, Workspace) {
        let scratch = Scratch::create(&self.tree(), &Policy::unconfined().into()).unwrap();
        let workspace = scratch.copy(0).unwrap();
        (scratch, workspace)
    }
}

const GIT_SETTINGS: [(&str, &str); 6] = [
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_ALLOW_PROTOCOL", "file"),
    ("GIT_AUTHOR_NAME", "test"),
    ("GIT_AUTHOR_EMAIL", "test@example.invalid"),
    ("GIT_COMMITTER_NAME", "test"),
    ("GIT_COMMITTER_EMAIL", "test@example.invalid"),
];

/// Scripts can call `put FILE...`, which writes each file's name into it, and `commit`.
pub fn shell(script: &str) -> Launch {
    let prelude = r#"put() { for f; do mkdir -p "$(dirname "$f")"; echo "$f" > "$f"; done; }
        commit() { git init -q; git add -A; git commit -qm "${1:-start}"; }"#;
    Launch {
        program: "sh".into(),
        args: vec!["-ec".into(), format!("{prelude}\n{script}").into()],
        env: GIT_SETTINGS.map(|(name, value)| (name.into(), Some(value.into()))).into(),
        ..Launch::default()
    }
}

/// The output of a script that must succeed in the root of the copy.
pub fn run(workspace: &Workspace, script: &str) -> String {
    let mut process = workspace.spawn(shell(script)).unwrap();
    let exit = process.wait(&far_off());
    let output = process.take_output();
    assert_eq!(exit, Exit::Code(0), "{output}");
    output
}

pub fn far_off() -> Deadline {
    Deadline::after(Duration::from_secs(60))
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}
