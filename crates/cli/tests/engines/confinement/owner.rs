//! The owner goes on working during a run.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use incisor_model::Status::Killed;

use super::files::all;
use super::world::{BOTH, World, worlds};
use crate::verdicts::Verdicts;

fn saving(world: &World, arguments: &str, files: &[(&str, &str)]) -> Verdicts {
    meanwhile(world, arguments, |_| files.iter().for_each(|(name, text)| world.put(name, text)))
}

/// Calls `act`, with the id of incisor's process, while the first test run waits.
fn meanwhile(world: &World, arguments: &str, act: impl FnOnce(u32)) -> Verdicts {
    world.script(
        r#"touch "$WORLD/srv/begun"; until [ -e "$WORLD/srv/saved" ]; do sleep 0.02; done
           cat notes.txt; [ "$(grep -c true flags.js)" = 2 ]"#,
        "writable = ['../../../srv']",
    );
    world.put("mutation-floors.json", r#"{ "version": 1, "default": 50, "floors": {} }"#);
    let mut command = world.mutation(arguments);
    let mut run = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !world.path("srv/begun").exists() && run.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    act(run.id());
    world.write("srv/saved", "");
    Verdicts::from(run.wait_with_output().unwrap())
}

fn floors(world: &World) -> Option<i32> {
    world.command("incisor", "floors").output().unwrap().status.code()
}

#[test]
fn a_change_that_no_test_could_meet_is_named_and_nothing_more() {
    for world in worlds(BOTH) {
        let run = saving(&world, "", &[("README.md", "More."), ("log.txt", "A line.")]);
        let tree = &all(&run, Killed).report.incisor.tree;
        assert_eq!(tree.changed, ["README.md", "log.txt"]);
        assert!(tree.before.digest != tree.after.digest && tree.stale.is_empty());
        assert_eq!((run.exit_code, floors(&world)), (Some(0), Some(0)));
    }
}

#[test]
fn after_a_change_to_code_or_data_the_verdicts_stand_and_floors_will_not_rest_on_them() {
    for world in worlds(BOTH) {
        let run = saving(&world, "", &[("flags.js", "broken"), ("notes.txt", "edited")]);
        assert_eq!(all(&run, Killed).report.incisor.tree.stale, ["flags.js", "notes.txt"]);
        assert_eq!((run.exit_code, floors(&world)), (Some(0), Some(3)));
    }
}

#[test]
fn a_namespace_that_is_killed_is_replaced() {
    let world = worlds(&["namespaces"]).remove(0);
    let run = meanwhile(&world, "", |incisor| {
        let threads = fs::read_dir(format!("/proc/{incisor}/task")).unwrap().flatten();
        let children = threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok());
        let children: String = children.collect();
        let is_first =
            |id: &&str| fs::read(format!("/proc/{id}/comm")).is_ok_and(|it| it == b"cat\n");
        let first = children.split_whitespace().find(is_first).unwrap();
        assert!(Command::new("kill").args(["-KILL", first]).status().unwrap().success());
    });
    all(&run, Killed);
}

#[test]
fn without_confinement_any_change_voids_the_run() {
    let world = worlds(&["nothing"]).remove(0);
    let run = saving(&world, "--no-confine", &[("README.md", "More.")]);
    assert_eq!((run.exit_code, floors(&world)), (Some(3), Some(3)));
}
