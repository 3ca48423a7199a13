//! What tests can write, and what becomes of it.

use std::os::unix::fs::{PermissionsExt, symlink};

use incisor_model::Status::{self, Killed, RuntimeError, Survived};

use super::world::{BOTH, PROJECT, worlds};
use crate::verdicts::Verdicts;

#[track_caller]
pub fn all(run: &Verdicts, status: Status) -> &Verdicts {
    assert_eq!(run.places(|it| it.status != status), [""; 0], "{}", run.trace);
    run
}

#[test]
fn writes_to_the_home_to_a_neighbour_and_through_a_link_work_and_are_put_back() {
    for world in worlds(BOTH) {
        world.script(
            r#"for file in ~/.config/tool/settings.json ../site/index.html uploads/photo.txt; do
                 echo more >>"$file"; [ "$(cat "$file")" = "the only copymore" ]
               done
               mkdir -p ~/.cache/shop/deep; mkdir ~/.cache/shop/deep/once ~/Documents/once
               ! mutated"#,
            "",
        );
        all(&world.mutate(), Killed).notices(&[]);
    }
}

#[test]
fn a_mutant_that_empties_the_home_with_the_project_in_it_gets_the_verdict_of_a_plain_run() {
    for world in worlds(BOTH) {
        world.put("node_modules/dependency/index.js", "");
        world.script(
            "cat ~/Documents/thesis.txt node_modules/*/*; mktemp; if mutated; then rm -r ~/* $TMPDIR; fi",
            "",
        );
        all(&world.harmless(world.command("incisor", "mutate --json --jobs 1")), Survived);
    }
}

#[test]
fn in_namespaces_each_worker_has_any_outside_file_to_itself() {
    for world in worlds(&["namespaces"]) {
        world.script(
            r#"echo $INCISOR_WORKER >>"$WORLD/srv/data/records.txt"; mkdir "$WORLD/srv/once"; sleep 0.1
               [ "$(cat "$WORLD/srv/data/records.txt")" = "the only copy$INCISOR_WORKER" ]
               [ "$PWD" = "$WORLD/home/code/shop" ]; ! mutated"#,
            "",
        );
        all(&world.mutate(), Killed).notices(&[]);
    }
}

#[test]
fn in_namespaces_what_a_set_up_wrote_outside_is_there_for_every_trial() {
    for world in worlds(&["namespaces"]) {
        world.install_mocha();
        world.put("package.json", r#"{ "scripts": { "test": "mocha a.test.js" } }"#);
        world.put("incisor.toml", "[mutate]\nbuild = 'echo built >~/.built; rm -f ~/Documents/*'");
        world.put("flags.js", "exports.a = false;\nexports.b = false;\nexports.c = false;\n");
        world.put(
            "a.test.js",
            r#"const fs = require("fs"), assert = require("assert"), home = process.env.HOME;
               it("finds the build", () => {
                 const { a } = require("./flags.js");
                 assert.equal(fs.readFileSync(`${home}/.built`, "utf8"), "built\n");
                 assert.deepEqual(fs.readdirSync(`${home}/Documents`), []);
                 fs.appendFileSync(`${home}/.built`, "used");
                 if (a) fs.rmSync(`${home}/code`, { recursive: true });
               });"#,
        );
        all(&world.harmless(world.command("incisor", "mutate --json --jobs 1")), Survived)
            .hands_over(0);
    }
}

#[test]
fn calls_that_would_work_or_fail_in_a_plain_run_do_so_here() {
    for world in worlds(BOTH) {
        world.put(
            "calls.js",
            r#"const fs = require("fs"), assert = require("assert"), { HOME, TMPDIR } = process.env;
               const draft = fs.mkdtempSync(`${TMPDIR}/draft-`);
               fs.writeFileSync(`${draft}/a`, "new");
               fs.linkSync(`${draft}/a`, "linked");
               fs.renameSync(draft, "moved");
               fs.renameSync("moved/a", `${HOME}/Documents/thesis.txt`);
               fs.renameSync(`${HOME}/Documents`, `${HOME}/Papers`);
               assert.equal(fs.readFileSync(`${HOME}/Papers/thesis.txt`, "utf8"), "new");
               assert.throws(() => fs.unlinkSync("/etc/no-such-file"), { code: "ENOENT" });
               assert.throws(() => fs.mkdirSync("/etc"), { code: "EEXIST" });
               if (process.getuid()) assert.throws(() => fs.mkdirSync("/etc/new"), { code: "EACCES" });"#,
        );
        world.script(
            "node calls.js; echo >/dev/null; echo >/dev/stderr; git status; git cat-file -t HEAD
             name=/dev/shm/$$-$RANDOM; echo >$name; rm $name; sleep 60 & kill $!; ! mutated",
            "",
        );
        for step in ["init", "add --all", "commit --message=start"] {
            crate::git::git(&world.path(PROJECT), step);
        }
        all(&world.mutate(), Killed);
    }
}

#[test]
fn a_command_that_is_linked_to_the_project_runs_the_mutant() {
    for world in worlds(BOTH) {
        world.put("tool", "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/flags.js\"");
        let tool = world.path(PROJECT).join("tool");
        std::fs::set_permissions(&tool, PermissionsExt::from_mode(0o755)).unwrap();
        symlink(tool, world.path("bin/tool")).unwrap();
        world.script(r#"[ "$(tool | grep -c true)" = 2 ]"#, "");
        all(&world.mutate(), Killed);
    }
}

#[test]
fn an_absolute_path_into_the_project_leads_to_the_mutant_or_stops_the_run() {
    for world in worlds(BOTH) {
        world.script(r#"text=$(cat "$WORLD/home/code/shop/flags.js"); [[ $text != *false* ]]"#, "");
        match world.offers {
            "namespaces" => all(&world.mutate(), Killed),
            _ => world.mutate().is_void("The tests use your working tree"),
        };
    }
}

#[test]
fn under_landlock_a_write_that_the_tests_need_is_named_and_can_be_allowed() {
    for world in worlds(&["landlock"]) {
        let script = r#"{ echo >"$WORLD/srv/data/new"; } 2>&-; ! mutated"#;
        world.script(script, "");
        let path = world.path("srv/data/new").display().to_string();
        world.mutate().is_void(&format!("refused a write to {path}.")).is_void("`writable`");

        world.script(script, "writable = ['../../../srv/data']");
        all(&Verdicts::from(world.mutation("").output().unwrap()), Killed).notices(&["one worker"]);
        assert_eq!(world.read("srv/data/new"), "\n");
    }
}

#[test]
fn under_landlock_a_failure_that_a_refused_write_may_have_caused_is_no_kill() {
    for world in worlds(&["landlock", "landlock-alone"]) {
        world.script(r#"if mutated; then echo >"$WORLD/srv/data/records.txt"; fi"#, "");
        assert_eq!(all(&world.mutate(), RuntimeError).exit_code, Some(3));
    }
}

#[test]
fn a_working_tree_inside_a_writable_folder_stays_protected() {
    for world in worlds(&["namespaces", "landlock", "landlock-alone"]) {
        world.script(
            r#"cd "$WORLD/home"; echo more >>Documents/thesis.txt
               echo lost >code/shop/notes.txt || true; mv code moved || true"#,
            "writable = ['~']",
        );
        let run = Verdicts::from(world.mutation("").output().unwrap());
        assert!(!run.report.incisor.tree.has_changed(), "{world:?}\n{}", run.trace);
        assert_eq!(world.read("home/code/shop/notes.txt"), "the only copy");
        assert!(world.read("home/Documents/thesis.txt").contains("more"));
    }
}

#[test]
fn a_writable_path_that_no_test_writes_to_costs_no_worker() {
    for world in worlds(BOTH) {
        world.script(r#"mkdir -p "$PWD/out"; ! mutated"#, "writable = ['~']");
        all(&world.mutate(), Killed).notices(&[]);
    }
}

#[test]
fn a_writable_path_that_does_not_exist_is_bad_input() {
    let world = worlds(BOTH).remove(0);
    world.script("true", "");
    let output =
        world.mutation("").env("INCISOR_WRITABLE", world.path("srv/typo")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stdout).contains("srv/typo: cannot be made writable"));
}

#[test]
fn builds_and_payload_harnesses_are_confined_too() {
    for world in worlds(BOTH) {
        let harness = r#"require("fs").rmSync(`${process.env.HOME}/Documents`, { recursive: true });
            exports.TARGETS = { name: (input) => input !== "ok" };"#;
        world.put("harness.js", harness);
        let case = |id, expected| serde_json::json!({ "id": id, "target": "name", "payload": id, "note": id, "expected": expected });
        let cases = serde_json::json!([case("ok", "accept"), case("no", "reject")]);
        world.put("cases.json", &cases.to_string());
        world.script("true", "build = 'rm ../site/index.html'\n[payloads]\ncases = 'cases.json'\nharness = 'harness.js'");
        let output = world.command("incisor", "payloads --json").output().unwrap();
        let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(result["ok"] == true && result["confinement"] == world.offers, "{output:?}");
        assert_eq!(
            world.read("home/Documents/thesis.txt"),
            world.read("home/code/site/index.html")
        );
    }
}

#[test]
fn with_no_confinement_on_offer_a_run_has_to_ask_for_none() {
    for world in worlds(&["nothing"]) {
        world.script(r#"touch "$WORLD/srv/ran"; ! mutated"#, "");
        let refused = world.mutation("").output().unwrap();
        assert_eq!(refused.status.code(), Some(3));
        assert!(String::from_utf8_lossy(&refused.stdout).contains("--no-confine"));
        assert!(!world.path("srv/ran").exists());

        let run = Verdicts::from(world.mutation("--no-confine").output().unwrap());
        assert_eq!(
            all(&run, Killed).report.incisor.confinement,
            Some(incisor_model::Confinement::None)
        );
    }
}
