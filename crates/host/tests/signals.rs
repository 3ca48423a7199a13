//! What is left after a run is signalled. The executable starts itself again to play the run.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use incisor_host::{Deadline, Launch, Policy, Received, Scratch, Tree, interrupt, serve_watchdog};
use rustix::process::{Pid, Signal, kill_process_group};

fn main() {
    let role = std::env::var("ROLE").ok();
    if role.as_deref() != Some("unwatched") && serve_watchdog() {
        return;
    }
    match role.as_deref() {
        Some("guard") => play_guard(),
        Some(_) => play_run(),
        None => {
            an_interrupt_ends_the_worker_and_removes_the_copy();
            after_sigkill_the_watchdog_ends_the_worker_and_removes_the_copy();
            without_a_watchdog_the_next_run_cleans_up();
            our_own_output_redirected_into_the_tree_is_no_change();
            println!("signals: 4 tests passed");
        }
    }
}

fn play_run() {
    interrupt::install().unwrap();
    let scratch = Scratch::create(
        &Tree::containing(Path::new("."), &[]).unwrap(),
        &Policy::unconfined().into(),
    )
    .unwrap();
    let workspace = scratch.copy(0).unwrap();
    let script = r#"trap '' TERM; echo "$$|$VIRTUAL_ENV|$PWD|$GIT_DIR" >&3; exec sleep 60"#;
    let args = vec!["-c".into(), script.into()];
    let launch = Launch { program: "sh".into(), args, channel: true, ..Launch::default() };
    let mut worker = workspace.spawn(launch).unwrap();
    loop {
        match worker.receive(&Deadline::after(Duration::from_secs(60))) {
            Received::Line(line) => println!("{}|{line}", scratch.path().display()),
            Received::Ended(exit) => return print!("{exit:?}"),
        }
    }
}

fn play_guard() {
    let tree = Tree::containing(Path::new("."), &[]).unwrap();
    let before = tree.snapshot().unwrap();
    println!("progress");
    print!("{:?}", tree.snapshot().unwrap().changes_since(&before));
}

struct Run {
    child: Child,
    printed: BufReader<ChildStdout>,
    scratch: PathBuf,
    worker: String,
}

fn command(role: &str, project: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env("ROLE", role).current_dir(project).process_group(0);
    command
}

impl Run {
    fn start(role: &str, project: &Path, temp: &Path) -> Run {
        let project = project.canonicalize().unwrap();
        let mut command = command(role, &project);
        command.env("TMPDIR", temp).env("VIRTUAL_ENV", project.join("venv")).env("GIT_DIR", "x");
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut printed = BufReader::new(child.stdout.take().unwrap());
        let line = printed.by_ref().lines().next().unwrap().unwrap();
        let [scratch, worker, venv, pwd, git_dir] = line.split('|').collect::<Vec<_>>()[..] else {
            panic!("unexpected greeting: {line}");
        };
        assert!(pwd.starts_with(scratch) && !Path::new(scratch).starts_with(&project));
        assert_eq!((venv, git_dir), (format!("{pwd}/venv").as_str(), ""));
        Run { child, printed, scratch: scratch.into(), worker: worker.into() }
    }

    fn end(&mut self, signal: Signal) -> String {
        kill_process_group(Pid::from_child(&self.child), signal).unwrap();
        self.child.wait().unwrap();
        std::io::read_to_string(&mut self.printed).unwrap()
    }

    /// Whether the worker lives, and whether the folder exists.
    fn remains(&self) -> (bool, bool) {
        let state = Command::new("ps").args(["-o", "state=", "-p", &self.worker]).output().unwrap();
        (state.stdout.first().is_some_and(|&state| state != b'Z'), self.scratch.exists())
    }
}

fn folders() -> [tempfile::TempDir; 2] {
    [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()]
}

fn an_interrupt_ends_the_worker_and_removes_the_copy() {
    let project = tempfile::tempdir().unwrap();
    for signal in [Signal::INT, Signal::TERM] {
        // A temporary folder inside the project must be passed over.
        let mut run = Run::start("watched", project.path(), project.path());
        assert_eq!(run.end(signal), "Interrupted");
        assert_eq!(run.remains(), (false, false));
    }
}

fn after_sigkill_the_watchdog_ends_the_worker_and_removes_the_copy() {
    let [project, temp] = folders();
    let mut run = Run::start("watched", project.path(), temp.path());
    run.end(Signal::KILL);
    let give_up = Instant::now() + Duration::from_secs(30);
    while run.scratch.exists() && Instant::now() < give_up {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(run.remains(), (false, false));
}

fn without_a_watchdog_the_next_run_cleans_up() {
    let [project, temp] = folders();
    let mut killed = Run::start("unwatched", project.path(), temp.path());
    killed.end(Signal::KILL);
    assert_eq!(killed.remains(), (true, true));
    Run::start("unwatched", project.path(), temp.path()).end(Signal::TERM);
    assert_eq!(killed.remains(), (false, false));
}

fn our_own_output_redirected_into_the_tree_is_no_change() {
    let project = tempfile::tempdir().unwrap();
    let output = project.path().join("out.txt");
    command("guard", project.path()).stdout(fs::File::create(&output).unwrap()).status().unwrap();
    assert_eq!(fs::read_to_string(output).unwrap(), "progress\n[]");
}
