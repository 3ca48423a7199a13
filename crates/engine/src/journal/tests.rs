//! What the stored lines mean, and which of them outlive a change.

use serde_json::{Value, json};

use super::format::{self, Contents, Header, Standing};
use super::review::what_holds;

fn take_in(contents: &mut Contents, line: Value) -> bool {
    contents.take_in(serde_json::from_value(line).unwrap())
}

fn header(changed: &[&str]) -> Header {
    let mut header = Header::default();
    let files = ["a.js", "a.test.js", "b.test.js", "data", "x.conf", "notes"];
    header.files.extend(files.map(|path| (path.into(), "then".into())));
    header.files.extend(changed.iter().map(|&path| (path.into(), "now".into())));
    header
}

/// A kill by test 1, in suite `a` of project `g`, but for the `changes`.
fn verdict(key: &str, changes: Value) -> Value {
    let mut entry = json!({
        "key": key, "id": key, "group": "g", "file": "a.js", "standing": "settled", "status": "Killed",
        "killedBy": 1, "coveredBy": [], "ms": 1, "evidence": { "engine": "fast" }, "suites": ["a"],
    });
    entry.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    json!({ "verdict": entry })
}

/// Two projects and three tests, and then the `lines`.
fn journal(lines: &[Value]) -> Contents {
    let mut contents = Contents { header: header(&[]), ..Contents::default() };
    let tests =
        ["zero", "one", "two"].map(|name| json!({ "test": { "file": "a.test.js", "name": name } }));
    let groups =
        ["g", "h"].map(|group| json!({ "group": { "group": group, "always": [".ini", ".conf"] } }));
    let reads = [(json!("a"), "a.test.js"), (json!("b"), "b.test.js"), (json!(null), "data")]
        .map(|(suite, file)| json!({ "reads": { "group": "g", "suite": suite, "files": [file] } }));
    for line in [&tests[..], &groups, &reads, lines].concat() {
        assert!(take_in(&mut contents, line.clone()), "{line}");
    }
    contents
}

fn keys(contents: &Contents) -> String {
    let mut keys = Vec::from_iter(contents.entries.keys().map(String::as_str));
    keys.sort_unstable();
    keys.join(" ")
}

fn after(contents: Contents, changed: &[&str]) -> Contents {
    what_holds(Some(contents), header(changed), Default::default())
}

#[test]
fn a_line_may_name_only_tests_and_projects_that_are_known() {
    for line in [
        json!({ "killer": { "id": "m", "killer": { "test": 3, "runsAgo": 0 } } }),
        json!({ "flaky": { "group": "g", "test": 3 } }),
        json!({ "flaky": { "group": "none", "test": 0 } }),
        json!({ "reads": { "group": "none", "files": [] } }),
        json!({ "outside": { "group": "none", "stamps": {} } }),
        json!({ "count": { "group": "none", "tests": 1 } }),
        verdict("m", json!({ "group": "none" })),
        verdict("m", json!({ "killedBy": 3 })),
        verdict("m", json!({ "coveredBy": [0, 3] })),
    ] {
        assert!(!take_in(&mut journal(&[]), line.clone()), "{line}");
    }
}

#[test]
fn a_pending_verdict_takes_an_earlier_one_back() {
    let lines = [
        verdict("m", json!({})),
        verdict("n", json!({})),
        verdict("m", json!({ "status": "Pending" })),
    ];
    assert_eq!(keys(&journal(&lines)), "n");
}

#[test]
fn another_count_of_tests_voids_the_verdicts_that_rest_on_it() {
    let count = |suite: Option<&str>, tests| json!({ "count": { "group": "g", "suite": suite, "tests": tests } });
    for (suite, tests, kept) in [
        (Some("a"), 1, "based elsewhere provisional settled"),
        (Some("a"), 2, "based elsewhere"),
        (Some("b"), 2, "based elsewhere provisional"),
        (None, 2, "based elsewhere provisional"),
    ] {
        let lines = [
            verdict("settled", json!({})),
            verdict("provisional", json!({ "standing": "provisional" })),
            verdict("based", json!({ "standing": "onItsBasis" })),
            verdict("elsewhere", json!({ "group": "h" })),
            count(suite, 1),
            count(suite, tests),
        ];
        assert_eq!(keys(&journal(&lines)), kept, "{suite:?}");
    }
}

#[test]
fn all_that_is_written_is_read_again_but_for_killers_that_a_verdict_names() {
    let killer = |id| json!({ "killer": { "id": id, "killer": { "test": 2, "runsAgo": 4 } } });
    let mut contents = journal(&[
        json!({ "shapes": { "a.js": { "of": "then", "frame": "f", "bodies": [], "tests": [], "mentions": [] } } }),
        json!({ "probed": { "name": "p", "bodies": { "a.js": [1] } } }),
        json!({ "flaky": { "group": "g", "test": 0 } }),
        json!({ "outside": { "group": "g", "stamps": { "/x": "1" } } }),
        json!({ "count": { "group": "g", "suite": "a", "tests": 3 } }),
        killer("gone"),
        killer("m"),
        verdict("m", json!({})),
    ]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format::write(&contents)).unwrap();
    contents.killers.remove("m");
    assert_eq!(
        format!("{:?}", format::read(file.path()).unwrap().unwrap()),
        format!("{contents:?}")
    );
}

#[test]
fn a_missing_journal_is_none_and_only_a_line_after_the_header_may_be_cut() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    assert!(format::read(&path).unwrap().is_none());
    assert!(format::read(folder.path()).unwrap_err().starts_with("cannot be read: "));
    let start =
        [format::Line::Version(1), format::Line::Header(header(&[]))].map(|it| format::line(&it));
    std::fs::write(&path, [&start.concat()[..], b"[\"01"].concat()).unwrap();
    assert_eq!(format::read(&path).unwrap().unwrap().header.files, header(&[]).files);
}

#[test]
fn a_verdict_goes_with_its_source_its_suite_and_what_all_suites_read() {
    use Standing::{Provisional, Settled};
    for (changed, standing) in [
        ("notes", Some(Settled)),
        ("b.test.js", Some(Provisional)),
        ("new.test.js", Some(Provisional)),
        ("a.js", None),
        ("a.test.js", None),
        ("data", None),
        ("x.conf", None),
        ("new.js", None),
    ] {
        let now = after(journal(&[verdict("m", json!({}))]), &[changed]);
        assert_eq!(now.entries.get("m").map(|entry| entry.standing), standing, "{changed}");
    }
}

#[test]
fn only_a_verdict_that_suites_decided_by_themselves_outlives_a_change_to_another() {
    let lines = [
        verdict("based", json!({ "standing": "onItsBasis" })),
        verdict("hung", json!({ "status": "Timeout", "killedBy": null })),
        verdict("plain", json!({ "suites": [] })),
    ];
    let now = after(journal(&lines), &["b.test.js"]);
    assert_eq!((keys(&now), now.entries["based"].standing), ("based".into(), Standing::OnItsBasis));
}

#[test]
fn a_new_test_file_voids_all_verdicts_where_only_plain_runs_were_seen_to_read() {
    let reads = json!({ "reads": { "group": "h", "suite": "", "files": ["a.test.js"] } });
    let lines = [reads, verdict("m", json!({ "group": "h" })), verdict("n", json!({}))];
    assert_eq!(keys(&after(journal(&lines), &["new.test.js"])), "n");
    assert_eq!(keys(&after(journal(&lines), &["new.test.js", "new.js"])), "");
}

#[test]
fn a_kill_by_a_flaky_test_and_all_that_rests_on_an_unknown_outside_go() {
    let flaky = json!({ "flaky": { "group": "g", "test": 1 } });
    let lines = [flaky, verdict("m", json!({})), verdict("n", json!({ "killedBy": 2 }))];
    assert_eq!(keys(&after(journal(&lines), &[])), "n");
    for (stamp, kept) in [(Some("absent"), "m"), (Some("other"), ""), (None, "")] {
        let outside = json!({ "outside": { "group": "g", "stamps": { "/no/such": "absent", "/no/file": stamp } } });
        assert_eq!(keys(&after(journal(&[outside, verdict("m", json!({}))]), &[])), kept);
    }
}

#[test]
fn tests_projects_and_probes_that_nothing_names_are_forgotten() {
    let probed = |name| json!({ "probed": { "name": name, "bodies": {} } });
    let basis = json!({ "isAlone": true, "probed": "used", "ran": {} });
    let lines = [
        probed("used"),
        probed("unused"),
        json!({ "test": { "file": "a.test.js", "name": "three" } }),
        json!({ "flaky": { "group": "g", "test": 3 } }),
        verdict("m", json!({ "killedBy": 2, "coveredBy": [1, 2], "basis": basis })),
    ];
    let now = after(journal(&lines), &[]);
    assert!(now.groups.keys().eq(["g"]) && now.probed.keys().eq(["used"]));
    assert!(now.tests.iter().map(|(_, name)| name).eq(["two", "one", "three"]));
    let entry = &now.entries["m"];
    assert_eq!(
        (entry.killed_by, &entry.covered_by[..], now.killers["m"].test),
        (Some(0), &[1, 0][..], 0)
    );
    assert_eq!(now.groups["g"].flaky, [2].into());
}

#[test]
fn a_last_killer_is_kept_for_fifty_more_runs_unless_its_mutant_survives() {
    let mut now = after(journal(&[verdict("m", json!({}))]), &["a.js"]);
    for _ in 0..50 {
        now = after(now, &[]);
    }
    assert_eq!(now.tests[now.killers["m"].test as usize].1, "one");
    assert!(after(now, &[]).killers.is_empty());

    let killer = json!({ "killer": { "id": "m", "killer": { "test": 2, "runsAgo": 0 } } });
    let survivor = verdict("m", json!({ "status": "Survived", "killedBy": null }));
    assert!(after(journal(&[killer, survivor]), &[]).killers.is_empty());
}
