//! When the machine lets a run down, no verdict is wrong and nothing is left behind.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::project::{Printed, Project, each};

const NOBODY: u32 = 65534;
const RIGHT: [&str; 2] = ["Killed", "Survived"];
/// Passes unless the first flag of `src/flags.js` is mutated.
const CHECK: &str = r"grep -q '\.checked = true' src/flags.js";

/// A project whose tests are a shell script, and a folder outside it for notes and copies.
struct Setting {
    project: Project,
    outside: Project,
}

impl Setting {
    fn new(script: &str) -> Self {
        let (project, outside) = (Project::new(), Project::new());
        project.write("incisor.toml", "[mutate]\ncommand = \"exec sh test.sh\"\njobs = 1\n");
        project.write("test.sh", script.replace("CHECK", CHECK));
        fs::create_dir(outside.path("tmp é,:")).unwrap();
        Self { project, outside }
    }

    fn prepare(&self, mut command: Command) -> Command {
        command.env("TMPDIR", self.outside.path("tmp é,:")).env("NOTES", self.outside.path(""));
        command.env("INCISOR_WRITABLE", self.outside.path(""));
        command
    }

    fn command(&self, arguments: &str) -> Command {
        self.prepare(self.project.command(arguments))
    }

    /// As a user for whom file modes count.
    fn unprivileged(&self, arguments: &str) -> Command {
        if !is_root() {
            return self.command(arguments);
        }
        let program = self.outside.path("incisor");
        let built = env!("CARGO_BIN_EXE_incisor");
        if !program.exists() {
            fs::copy(built, &program).unwrap();
        }
        let mut own = Command::new("chown");
        own.args(["-Rh", "65534:65534"]).args([self.project.path(""), self.outside.path("")]);
        assert!(own.status().unwrap().success());
        // A child of another test may hold the fresh copy open for a moment.
        wait_until(|| Command::new(&program).arg("--version").output().is_ok());
        let mut command = self.prepare(Command::new(program));
        command.args(arguments.split(' ')).current_dir(self.project.path(""));
        command
            .uid(NOBODY)
            .gid(NOBODY)
            .env("HOME", self.outside.path(""))
            .env("PATH", "/usr/bin:/bin");
        command
    }

    fn is_tidy(&self) -> bool {
        fs::read_dir(self.outside.path("tmp é,:")).unwrap().next().is_none()
    }
}

fn is_root() -> bool {
    Command::new("id").arg("-u").output().unwrap().stdout == b"0\n"
}

/// Written past the harness, which would hide it.
fn tell_of_skip(why: &str) {
    std::io::stderr().write_all(format!("SKIPPED: {why}\n").as_bytes()).unwrap();
}

fn wait_until(done: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_worker_that_is_killed_once_kills_no_mutant() {
    let setting = Setting::new(
        "grep -q 'unchecked = false' src/flags.js && mkdir \"$NOTES/once\" && kill -9 $$\nCHECK",
    );
    let report = Printed::by(&mut setting.command("mutate --json"), 1).json();
    assert!(setting.outside.path("once").exists());
    assert_eq!(each(&report, "status"), RIGHT);
}

#[test]
fn a_build_that_is_killed_once_makes_no_mutant_unviable() {
    let setting = Setting::new("CHECK");
    let build = "grep -q 'unchecked = false' src/flags.js && mkdir \"$NOTES/once\" || exit 0\nsh -c 'kill -9 $$'";
    setting.project.write("build.sh", build.to_owned() + "\nexit $?");
    setting
        .project
        .write("incisor.toml", setting.project.read("incisor.toml") + "build = \"sh build.sh\"");
    assert_eq!(
        each(&Printed::by(&mut setting.command("mutate --json"), 1).json(), "status"),
        RIGHT
    );
}

#[test]
fn tests_that_break_midway_void_the_run_and_its_journal() {
    let setting = Setting::new(
        "grep -q false src/flags.js && touch \"$NOTES/down\"\n[ ! -e \"$NOTES/down\" ] || { sleep 0.5; exit 1; }\nCHECK",
    );
    Printed::by(&mut setting.command("mutate"), 3).says("passed at the start, but now fail");
    assert!(!setting.project.path(".incisor/journal.jsonl").exists());
}

#[test]
fn two_runs_at_once_in_one_checkout_both_give_the_right_verdicts() {
    let meet = "touch \"$NOTES/$ME\"; until [ -e \"$NOTES/a\" ] && [ -e \"$NOTES/b\" ]; do sleep 0.01; done";
    let setting = Setting::new(&format!("{meet}\nCHECK"));
    std::thread::scope(|scope| {
        for name in ["a", "b"] {
            let mut command = setting.command("mutate --json");
            scope.spawn(move || {
                let report = Printed::by(command.env("ME", name), 1).json();
                assert_eq!(each(&report, "status"), RIGHT);
            });
        }
    });
    let stored = serde_json::from_str(&setting.project.read(".incisor/report.json")).unwrap();
    assert_eq!(each(&stored, "status"), RIGHT);
    assert!(setting.is_tidy());
}

#[test]
fn a_read_only_checkout_is_measured_without_a_report() {
    let setting = Setting::new("CHECK");
    let mut command = setting.unprivileged("mutate --json");
    let set_mode = |mode| {
        for path in ["", "src", "src/flags.js"] {
            fs::set_permissions(setting.project.path(path), PermissionsExt::from_mode(mode))
                .unwrap();
        }
    };
    set_mode(0o555);
    let printed = Printed::by(command.env("INCISOR_OVERLAY", "1"), 1);
    set_mode(0o755);
    assert_eq!(each(&printed.warns("No report is written").json(), "status"), RIGHT);
    assert!(!setting.project.path(".incisor").exists() && setting.is_tidy());
}

/// Each trial checks that the dependencies are whole, and then damages them.
fn with_dependencies(last_step: &str) -> Setting {
    let setting = Setting::new(&format!(
        "set -e; cd node_modules; stat -f -c %T . > \"$NOTES/kind\"
        [ \"$(cat a/edited a/deleted)\" = 12 ]; [ ! -e a/new ]; [ ! -e .cache ]
        cmp own/flags.js ../src/flags.js; [ \"$(cat .bin/tool)\" = \"$(dirname \"$PWD\")/src\" ]
        echo 3 >> a/edited; rm a/deleted; touch a/new; cd ..; {last_step}"
    ));
    let (project, source) = (&setting.project, setting.project.path("src"));
    for (name, text) in [
        ("a/edited", "1"),
        ("a/deleted", "2"),
        (".cache/old", ""),
        (".bin/tool", source.to_str().unwrap()),
    ] {
        project.write(&format!("node_modules/{name}"), text);
    }
    symlink(&source, project.path("node_modules/own")).unwrap();
    setting
}

#[test]
fn dependencies_are_restored_and_the_owners_stay_whole_with_and_without_overlays() {
    for (overlay, as_user) in [("0", false), ("1", false), ("1", true)] {
        let setting = with_dependencies("CHECK");
        let arguments = "mutate --json --no-report";
        let mut command =
            if as_user { setting.unprivileged(arguments) } else { setting.command(arguments) };
        let report = Printed::by(command.env("INCISOR_OVERLAY", overlay), 1).json();
        assert_eq!(each(&report, "status"), RIGHT);
        let kept =
            ["a/edited", "a/deleted"].map(|it| setting.project.read(&format!("node_modules/{it}")));
        assert!(kept == ["1", "2"] && setting.is_tidy());
        if overlay == "1" && !setting.outside.read("kind").starts_with("overlay") {
            tell_of_skip("this system allows no overlay, so only copying was tested");
        }
    }
}

#[test]
fn a_run_that_is_killed_outright_leaves_no_overlay() {
    let setting = with_dependencies("touch \"$NOTES/begun\"; sleep 600");
    let mut command = setting.unprivileged("mutate");
    let mut run = command.env("INCISOR_OVERLAY", "1").stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| setting.outside.path("begun").exists());
    run.kill().and_then(|()| run.wait()).unwrap();
    wait_until(|| setting.is_tidy());
    assert_eq!(setting.project.read("node_modules/a/deleted"), "2");
}

#[test]
fn a_disk_that_fills_up_ends_the_run_and_kills_nothing() {
    let setting = Setting::new(
        "grep -q 'unchecked = false' src/flags.js && cat /dev/zero > \"${SMALL:?}/ballast\"\n\
         head -c 99999 /dev/zero >> \"$TMPDIR/output\" && CHECK",
    );
    let on_small_disk = |words: &[&str]| {
        let mut command = setting.prepare(Command::new("unshare"));
        let mount = "mount -t tmpfs -o size=8m small \"$TMPDIR\" && SMALL=$TMPDIR exec \"$@\"";
        command
            .args(["-rm", "sh", "-c", mount, "sh"])
            .args(words)
            .current_dir(setting.project.path(""));
        command
    };
    if !on_small_disk(&["true"]).output().is_ok_and(|it| it.status.success()) {
        return tell_of_skip("a full disk needs a mount namespace");
    }
    Printed::by(&mut on_small_disk(&[env!("CARGO_BIN_EXE_incisor"), "mutate"]), 3)
        .warns("disk is full");
    let resumed = Printed::by(setting.command("mutate --json").env("SMALL", "/dev/null"), 1);
    assert_eq!(each(&resumed.json(), "status"), RIGHT);
}
