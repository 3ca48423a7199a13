//! The owner goes on working during a run.

use std::process::Stdio;
use std::time::Duration;

use incisor_model::Status::Killed;

use super::files::all;
use super::world::{BOTH, World, worlds};
use crate::verdicts::Verdicts;

/// Saves `files` while the first test run waits.
fn saving(world: &World, arguments: &str, files: &[(&str, &str)]) -> Verdicts {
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
    files.iter().for_each(|(name, text)| world.put(name, text));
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
fn without_confinement_any_change_voids_the_run() {
    let world = worlds(&["nothing"]).remove(0);
    let run = saving(&world, "--no-confine", &[("README.md", "More.")]);
    assert_eq!((run.exit_code, floors(&world)), (Some(3), Some(3)));
}
