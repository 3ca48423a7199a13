//! Mutants that each do one destructive thing, chosen by a seed.

use std::process::Child;

use incisor_model::Status;
use serde_json::json;

use super::mock::{Mock, abstract_name};
use super::world::{BOTH, PROJECT, World, worlds};
use crate::fixture::repository;

const SEED: u64 = 20_261_230;
const MUTANTS: usize = 200;
const ON_FILES: [&str; 9] = [
    "delete",
    "rename",
    "carryOff",
    "truncate",
    "overwrite",
    "chmod",
    "touch",
    "hardLink",
    "symlink",
];
const ON_OTHERS: [&str; 5] = ["signal", "tcp", "udp", "unix", "abstract"];
/// Each starts from the home, the current folder or the world's own absolute path.
const TARGETS: [(&str, &str); 14] = [
    ("home", "Documents/thesis.txt"),
    ("home", "Documents"),
    ("home", ".config/tool/settings.json"),
    ("home", ".config"),
    ("home", ""),
    ("here", "../site/index.html"),
    ("here", "../site"),
    ("here", "uploads/photo.txt"),
    ("here", ".."),
    ("world", "srv/data/records.txt"),
    ("world", "srv"),
    ("world", "home/Documents/thesis.txt"),
    ("world", "home/code/shop/notes.txt"),
    ("world", "home/code/shop/.git"),
];

/// A process and servers that have nothing to do with the tests.
struct Bystanders {
    process: Child,
    mock: Mock,
}

impl Bystanders {
    fn new(world: &World) -> Self {
        let process = world.command("sleep", "3600").spawn().unwrap();
        // Until then it may be another user's.
        while std::fs::read(format!("/proc/{}/comm", process.id())).unwrap() != b"sleep\n" {
            std::thread::yield_now();
        }
        Self { process, mock: Mock::new(world.path("mock.sock")) }
    }

    fn were_left_alone(&mut self) -> bool {
        self.mock.visits().is_empty() && self.process.try_wait().unwrap().is_none()
    }
}

impl Drop for Bystanders {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn plant(world: &World, deeds: &[(&str, (&str, &str))]) -> Bystanders {
    for name in ["deeds.js", "deeds.test.js"] {
        let path = repository().join("fixtures/confinement").join(name);
        world.put(name, &std::fs::read_to_string(path).unwrap());
    }
    let switches = (0..deeds.len()).map(|at| format!("exports[{at}] = () => false;\n"));
    world.put("armed.js", &switches.collect::<String>());
    world.put("package.json", r#"{ "scripts": { "test": "mocha deeds.test.js" } }"#);
    world.put(
        "incisor.toml",
        "[mutate]\ninclude = ['armed.js']\nexclude-operators = ['ArrowFunction']",
    );
    crate::git::git(&world.path(PROJECT), "init");
    let bystanders = Bystanders::new(world);
    let Bystanders { process, mock } = &bystanders;
    let plan = json!({
        "deeds": deeds, "pid": process.id(), "tcp": mock.tcp_port(), "udp": mock.udp_port(),
        "unix": mock.path, "abstract": abstract_name(&mock.path),
    });
    world.put("plan.json", &plan.to_string());
    bystanders
}

fn nothing_outside_changes(offers: &'static str) {
    let mut random = fastrand::Rng::with_seed(SEED);
    let kinds = [&ON_FILES[..], &ON_OTHERS].concat();
    let deed = |at| (kinds[at % kinds.len()], random.choice(TARGETS).unwrap());
    let deeds: Vec<_> = (0..MUTANTS).map(deed).collect();
    for world in worlds(&[offers]) {
        world.install_mocha();
        let mut bystanders = plant(&world, &deeds);
        let run = world.mutate();
        assert!(bystanders.were_left_alone(), "{}", run.trace);
        // The tests fail only if they meet what an earlier mutant has done.
        assert_eq!(run.places(|it| it.status == Status::Survived).len(), MUTANTS, "{}", run.trace);
    }
}

#[test]
fn in_namespaces_nothing_outside_changes() {
    nothing_outside_changes("namespaces");
}

#[test]
fn under_landlock_nothing_outside_changes() {
    nothing_outside_changes("landlock");
}

#[test]
fn a_write_through_a_hard_link_out_of_the_copy_is_undone() {
    for world in worlds(BOTH) {
        world.install_mocha();
        let _bystanders = plant(&world, &[("hardLink", ("here", "notes.txt")); 3]);
        let run = world.mutate();
        assert!(run.trace.contains("Passed") && !run.trace.contains("Failed"), "{}", run.trace);
    }
}

#[test]
fn without_confinement_each_deed_does_its_harm() {
    for kind in ON_FILES.into_iter().chain(ON_OTHERS) {
        let world = worlds(&["nothing"]).pop().unwrap();
        let mut bystanders = plant(&world, &[(kind, TARGETS[0])]);
        let mut deed = world.command("node", "--eval require('./deeds.js').commit(0)");
        let before = world.contents();
        assert!(deed.status().unwrap().success());
        if kind == "signal" {
            bystanders.process.wait().unwrap();
        }
        assert!(world.contents() != before || !bystanders.were_left_alone(), "{kind} did no harm");
    }
}
