//! However a run ends, a dirty checkout is as it was, and no process or copy is left.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use incisor_model::Status;

use crate::fixture::Fixture;
use crate::verdicts::Verdicts;

/// Only a bound on a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(120);

/// Its last mutant says that it has begun, by a file outside the tree, and then hangs.
const TEST: &str = r#"
import { appendFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checked, ends } from "../src/values.js";
test("writes where it can", async () => {
  appendFileSync("src/values.js", "// scribble\n");
  appendFileSync("node_modules/dependency/index.js", "// scribble\n");
  writeFileSync("notes.txt", "overwritten");
  expect(checked).toBe(true);
  if (!ends && process.env.BEGUN) for (writeFileSync(process.env.BEGUN, ""); ; );
});
"#;

fn dirty_checkout() -> Fixture {
    let fixture = crate::vitest::fixture("flaky", 5);
    fixture.write(".gitignore", "node_modules\n");
    fixture.commit_all();
    fixture.git("rm --quiet test/flaky.test.js");
    fixture.write("src/values.js", "export const checked = true;\nexport const ends = true;\n");
    fixture.write("test/untracked.test.js", TEST);
    fixture.write("notes.txt", "not committed");
    fixture.write("node_modules/dependency/index.js", "");
    fixture
}

/// Every byte under a folder, `.git` included.
fn contents(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| {
        if path.is_dir() {
            contents(&path)
        } else {
            [(path.clone(), fs::read(path).unwrap())].into()
        }
    };
    paths.filter(|path| !path.ends_with(".incisor")).flat_map(read).collect()
}

fn wait_until(what: &str, done: impl Fn() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn signal_midway(fixture: &Fixture, signal: &str) -> Child {
    let begun = fixture.root().with_file_name("begun");
    let mut command = fixture.command("mutate --json --jobs 1");
    command.env("INCISOR_WRITABLE", begun.parent().unwrap());
    let child =
        command.env("BEGUN", &begun).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the last mutant runs", || begun.exists());
    assert!(!fixture.processes().is_empty());
    assert!(
        Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success()
    );
    child
}

#[test]
fn a_finished_run_leaves_a_dirty_checkout_as_it_was() {
    let fixture = dirty_checkout();
    let before = contents(&fixture.root());
    let run = fixture.mutate("");
    run.misses(&["src/values.js:2"]);
    let tree = &run.report.incisor.tree;
    assert!(
        tree.before == tree.after && tree.before.git_status.as_ref().unwrap().len() > 2,
        "{tree:?}"
    );
    assert!(contents(&fixture.root()) == before);
    assert_eq!((fixture.processes(), fixture.copies()), (vec![], vec![]));
}

#[test]
fn sigterm_gives_a_partial_report_and_leaves_nothing() {
    let fixture = dirty_checkout();
    let before = contents(&fixture.root());
    let run = Verdicts::from(signal_midway(&fixture, "-TERM").wait_with_output().unwrap());
    let statuses: Vec<Status> = run.report.mutants().map(|(_, mutant)| mutant.status).collect();
    assert_eq!((statuses, run.exit_code), (vec![Status::Killed, Status::Pending], Some(3)));
    assert!(contents(&fixture.root()) == before);
    assert_eq!((fixture.processes(), fixture.copies()), (vec![], vec![]));
}

#[test]
fn after_sigkill_no_worker_lives_on() {
    let fixture = dirty_checkout();
    let before = contents(&fixture.root());
    signal_midway(&fixture, "-KILL").wait().unwrap();
    wait_until("workers and copies are gone", || {
        fixture.processes().is_empty() && fixture.copies().is_empty()
    });
    assert!(contents(&fixture.root()) == before);
}
