//! `incisor payloads`, with guards that need only Node.

use serde_json::{Value, json};

use crate::project::{CONFIG, Project};

const TABLE: &str = "[payloads]\ncases = 'cases.json'\nharness = 'tests/harness.cjs'\n";
const SOUND: &str = "{ word: (text) => text.startsWith('bad') }";

fn case(id: &str, expected: &str) -> Value {
    json!({ "id": id, "target": "word", "payload": id, "expected": expected, "note": "why" })
}

fn pair() -> Vec<Value> {
    vec![case("bad", "reject"), case("good", "accept")]
}

fn guarded(targets: &str, cases: &[Value]) -> Project {
    let project = Project::new();
    project.write("incisor.toml", TABLE);
    project.write("tests/harness.cjs", format!("exports.TARGETS = {targets};"));
    set_cases(&project, cases);
    project
}

fn set_cases(project: &Project, cases: &[Value]) {
    let lines: Vec<_> = cases.iter().map(Value::to_string).collect();
    project.write("cases.json", format!("[\n{}\n]\n", lines.join(",\n")));
}

fn column(result: &Value, field: &str) -> Value {
    result["cases"].as_array().unwrap().iter().map(|it| it[field].clone()).collect()
}

#[test]
fn right_verdicts_pass_however_the_cases_file_is_spelled() {
    let project = guarded(SOUND, &pair());
    project.run("payloads", 0).says("word        2       1       1      0       0  ok");
    let mut stored: Value = serde_json::from_str(&project.read(".incisor/payloads.json")).unwrap();
    assert_eq!(stored["formatVersion"], 1);
    assert!(stored.as_object_mut().unwrap().remove("inputs").is_some());
    let reversed = |case: Value| case.as_object().unwrap().clone().into_iter().rev().collect();
    let cases: Vec<Value> = pair().into_iter().map(reversed).collect();
    let text = serde_json::to_string_pretty(&cases).unwrap().replace('\n', "\r\n");
    project.write("cases.json", format!("\u{feff}{text}"));
    project.run("report", 0).says("since the last `incisor payloads`, cases.json has changed");
    assert_eq!(project.run("payloads --json", 0).json(), stored);

    project.write("cases.json", &text[..text.len() / 2]);
    project.run("payloads", 2).warns("cut short");
    assert!(!project.path(".incisor/payloads.json").exists());
}

#[test]
fn an_invalid_case_is_refused_with_its_place() {
    let project = guarded(SOUND, &[]);
    project.run("payloads", 2).warns("there are no cases");
    for (key, value, complaint) in [
        ("id", json!("Not_Kebab"), "not kebab-case"),
        ("id", json!("bad"), "duplicate id `bad`, first used on line 2"),
        ("note", json!(" "), "empty note"),
        ("expected", json!("block"), "expected `reject` or `accept`"),
        ("target", json!("toString"), "unknown target `toString`"),
    ] {
        let mut cases = pair();
        cases[1][key] = value;
        set_cases(&project, &cases);
        project.run("payloads", 2).warns("cases.json:3:").warns(complaint);
    }
}

#[test]
fn a_faulty_config_is_refused() {
    let project = guarded(SOUND, &pair());
    for (config, complaint) in [
        (String::new(), "no payload cases are configured"),
        (TABLE.replace("tests/", ""), "no such harness"),
        (TABLE.replace(".cjs", ".go"), "set `command`"),
        (format!("{TABLE}command = 'x'"), "Keep one of the two"),
        (format!("{TABLE}loader = 'tsx'"), "tsx is not installed"),
        (format!("{TABLE}removed.bad = ''"), "the reason for `bad` is empty"),
    ] {
        project.write("incisor.toml", config);
        project.run("payloads", 2).warns(complaint);
    }
}

#[test]
fn a_wrong_verdict_or_a_one_sided_target_fails() {
    guarded("{ word: () => false }", &pair()).run("payloads", 1).says("the guard accepted it");
    guarded("{ word: () => true }", &pair()).run("payloads", 1).says("the guard rejected it");
    guarded(SOUND, &pair()[..1]).run("payloads", 1).says("no accept case");
    guarded(SOUND, &pair()[1..]).run("payloads", 1).says("no reject case");
    guarded(&format!("{{ ...{SOUND}, idle() {{}} }}"), &pair()).run("payloads", 1).says("no cases");
}

#[test]
fn a_guard_that_gives_no_ruling_is_an_error_and_the_other_cases_still_run() {
    let guard = "{ async word(text) {
        process.stdout.write('{\"id\":\"good\",\"rejected\":true}\\n');
        if (text === 'throws') throw new Error('oops');
        if (text === 'exits') process.exit(0);
        while (text === 'spins');
        return text === 'truthy' ? 1 : text === 'bad';
    } }";
    let faults = ["throws", "exits", "spins", "truthy"].map(|id| case(id, "reject"));
    let project = guarded(guard, &[&faults[..], &pair()].concat());
    project.write("incisor.toml", format!("{TABLE}timeout = 2"));
    let result = project.run("payloads --json", 3).json();
    assert_eq!(column(&result, "actual"), json!([null, null, null, null, "reject", "accept"]));
    for (at, why) in ["oops", "exited", "timed out", "not a boolean"].into_iter().enumerate() {
        assert!(result["cases"][at]["error"].as_str().unwrap().contains(why), "{result}");
    }

    set_cases(&project, &[case("throws", "reject"), case("bad", "accept")]);
    project.run("payloads", 1).says("1 case ended in an error");
    guarded("require('./missing')", &pair()).run("payloads", 3).warns("did not start");
}

#[test]
fn a_payload_reaches_the_guard_exactly() {
    let payload = "{\"__proto__\":\r\n [\"\\u0000\\ud800\u{2028}é😀\", -0.0]}";
    let guard = "{ word: (it) => it !== null && Object.hasOwn(it, '__proto__')
        && require('util').isDeepStrictEqual(it.__proto__, ['\\0\\ud800\\u2028é😀', -0]) }";
    let project = guarded(guard, &pair());
    let cases = project.read("cases.json").replace(r#""payload":"good""#, r#""payload":null"#);
    let exact = format!(r#""payload":{payload}"#);
    project.write("cases.json", cases.replace(r#""payload":"bad""#, &exact));
    project.run("payloads", 0);
}

#[test]
fn guards_run_in_a_built_copy_and_unconfined_a_changed_tree_voids_the_run() {
    let project = guarded("require('../built.cjs')", &pair());
    project.write("source.cjs", format!("module.exports = {SOUND};"));
    project.write("incisor.toml", format!("{TABLE}[mutate]\nbuild = 'cp source.cjs built.cjs'"));
    project.run("payloads", 0);
    assert!(!project.path("built.cjs").exists());

    let stray = json!(project.path("stray.txt"));
    let guard = format!("{{ word: () => Boolean(require('fs').writeFileSync({stray}, '')) }}");
    project.write("source.cjs", format!("module.exports = {guard};"));
    project.run("payloads --no-confine", 3).says("stray.txt");
}

#[test]
fn a_command_may_print_between_its_answers() {
    let project = guarded(SOUND, &pair());
    let script = r#"echo starting; echo '{"targets": ["word"]}'
        while read -r line; do case $line in
            *bad*) printf 'noise {'; echo '{"id": "bad", "rejected": true}';;
            *) echo '{"level": "info"}'; echo '{"id": "good", "rejected": false}';;
        esac; done"#;
    project.write("guard.sh", script);
    project.write("incisor.toml", "[payloads]\ncases = 'cases.json'\ncommand = 'sh guard.sh'");
    project.run("payloads", 0);
    project.write("guard.sh", script.replace("true", r#""true""#));
    project.run("payloads", 3).says("not a boolean");
}

#[test]
fn a_deleted_or_weakened_case_fails_until_it_is_acknowledged() {
    let more = [case("bad-too", "reject"), case("was-bad", "reject")];
    let project = guarded(SOUND, &[&pair()[..], &more].concat());
    project.commit("base");
    set_cases(&project, &[&pair()[..], &[case("was-bad", "accept")]].concat());
    project.git("mv cases.json moved.json");
    let table = TABLE.replace("cases.json", "moved.json");
    project.write("incisor.toml", &table);
    project.commit("change");
    project.run("check", 0).says("payloads");
    let printed = project.run("check --since base", 1);
    printed.says("bad-too was deleted").says("was-bad went from reject to accept");
    project.run("payloads --since nowhere", 2).warns("git fetch --unshallow");

    let removed = "[payloads.removed]\nbad-too = 'a duplicate'\nwas-bad = 'allowed now'";
    project.write("incisor.toml", format!("{table}{removed}"));
    project.run("payloads --since base", 0).says("acknowledged: a duplicate");
}

#[test]
fn careful_guards_pass_the_starter_cases_and_naive_ones_fail_each_set() {
    let project = guarded(SOUND, &[]);
    let set = |name| project.run(&format!("payloads --starter {name}"), 0).json();
    let sets = ["url", "path", "html", "svg", "prototype"].map(set);
    set_cases(&project, &sets.map(|it| it.as_array().unwrap().clone()).concat());
    let guards = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/payloads/starters");
    let install =
        |name| std::fs::copy(format!("{guards}/{name}"), project.path("tests/harness.cjs"));
    install("careful.cjs").unwrap();
    project.run("payloads", 0).says("on 5 targets");
    install("naive.cjs").unwrap();
    let result = project.run("payloads --json", 1).json();
    assert!(result["targets"].as_array().unwrap().iter().all(|it| it["wrong"] != 0), "{result}");
}

#[test]
fn cases_kill_a_declared_mutant_unless_it_names_its_killer_or_they_are_red() {
    let guard = "{ word: (text) => require('../src/flags.js').unchecked && text === 'bad' }";
    let project = guarded(guard, &pair());
    let mutant = "[[mutant]]\nid = 'off'\nfile = 'src/flags.js'\nfind = 'unchecked = true'\nreplace = 'unchecked = false'\n";
    project.write("incisor.toml", format!("{CONFIG}{TABLE}{mutant}"));
    project.run("check", 0).says("2 of 2 gates passed");
    project.write("incisor.toml", format!("{CONFIG}{TABLE}{mutant}killed-by = 'payload'"));
    project.run("mutate --kind declared", 1);

    project.write("incisor.toml", format!("{CONFIG}{TABLE}{mutant}"));
    set_cases(&project, &[case("good", "reject")]);
    project.run("mutate --kind declared", 1).warns("they kill nothing");
}

#[test]
fn the_harness_is_never_mutated() {
    let project = guarded(SOUND, &pair());
    project.write("src/harness.cjs", project.read("tests/harness.cjs"));
    project.write("incisor.toml", TABLE.replace("tests/", "src/"));
    let report = project.run("mutate --dry-run --json", 0).json();
    assert_eq!(report["files"].as_object().unwrap().keys().collect::<Vec<_>>(), ["src/flags.js"]);
    project.run("mutate --dry-run src/harness.cjs", 2);
}
