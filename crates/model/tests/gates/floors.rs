use incisor_model::{Fingerprint, Floors, Gate, Published, Status, Summary, Tallies, tidy_path};

use crate::told;

/// Each word is `PATH=STATUS`.
fn summary(mutants: &str) -> Summary {
    let mut summary = Summary::default();
    for (path, status) in mutants.split_whitespace().filter_map(|it| it.split_once('=')) {
        summary.files.entry(path.into()).or_default().add(status, 1);
    }
    summary
}

fn floors() -> Floors {
    Floors { default: 50.0, areas: vec![("src/**".into(), 100.0), ("lib".into(), 10.0)] }
}

fn gate(summary: &Summary, strict: bool) -> String {
    told(Gate::of_floors(&floors().apply(summary), summary, strict))
}

#[test]
fn each_area_is_held_to_its_own_floor() {
    for (mutants, strict, expected) in [
        ("src/a=Killed lib/a=Killed b=Killed b=Survived", true, "0 3 areas at or above the floor"),
        ("src/a=Killed src/b=NoCoverage lib/a=Killed", true, "1 src/** is below its floor"),
        ("src/a=Killed lib/a=Killed b=Survived", true, "1 (default) is below its floor"),
        ("src/a=Killed", false, "0 1 area at or above the floor; no data for lib"),
        ("src/a=Killed", true, "3 1 area at or above the floor; no data for lib"),
        ("src/a=Ignored", false, "3 the report has no mutant that can be scored"),
        ("b=Survived b=Pending", false, "3 the report is partial: 1 of its mutants were not tried"),
    ] {
        assert_eq!(gate(&summary(mutants), strict), expected);
    }
}

#[test]
fn an_unsound_report_or_one_with_a_gap_cannot_pass() {
    let sound = summary("src/a=Killed lib/a=Killed");
    assert_eq!(gate(&Summary { unsound: Some("void".into()), ..sound.clone() }, false), "3 void");
    assert_eq!(gate(&Summary { gap: Some("a gap".into()), ..sound }, false), "3 a gap");
}

#[test]
fn letter_case_counts_where_it_tells_files_apart() {
    let (floors, summary) = (floors(), summary("src/a=Killed SRC/a=Killed LIB/a=Killed"));
    let areas = floors.apply(&summary);
    let homes: Vec<_> = areas.iter().map(|it| (it.name, it.files[0].0, it.files.len())).collect();
    assert_eq!(homes, [("lib", "LIB/a", 1), ("src/**", "src/a", 1), ("(default)", "SRC/a", 1)]);
}

#[test]
fn a_floor_is_raised_to_the_score_cut_to_one_decimal() {
    let floors = Floors { default: 0.0, areas: vec![(" ./ ".into(), 10.0)] };
    let summary = summary("a=Killed a=Timeout b=Survived");
    assert_eq!(floors.apply(&summary)[0].raised_floor(), Some(66.6));
}

#[test]
fn only_a_sound_diff_with_nothing_to_judge_is_an_empty_one() {
    let diff = |mutants| Summary { is_diff: true, ..summary(mutants) };
    assert!(diff("").is_empty_diff() && diff("a=Ignored").is_empty_diff());
    let (unsound, gap) = (Some(String::new()), Some(String::new()));
    for other in [
        summary(""),
        diff("a=CompileError"),
        Summary { unsound, ..diff("") },
        Summary { gap, ..diff("") },
    ] {
        assert!(!other.is_empty_diff(), "{other:?}");
    }
}

#[test]
fn every_status_is_known_by_its_name_in_any_spelling() {
    for name in
        "Killed Timeout Survived NoCoverage CompileError RuntimeError Ignored Pending".split(' ')
    {
        let status: Status = serde_json::from_value(name.into()).unwrap();
        assert_eq!((status.name(), Status::named(&name.to_uppercase())), (name, Some(status)));
        let tallies = Tallies::from_iter([status]);
        assert_eq!(status.is_detected(), tallies.detected() == 1);
        assert_eq!(status.is_undetected(), tallies.undetected() == 1);
    }
    assert_eq!(Status::named("no_coverage"), Some(Status::NoCoverage));
    assert_eq!(Status::named("killed twice"), None);
}

#[test]
fn a_published_score_differs_by_its_figures_and_not_by_its_comment() {
    let publish = |mutants, break_threshold| {
        Published::new(&Summary { break_threshold, ..summary(mutants) }, None, "2001-01-01")
    };
    let first = publish("a=Killed", Some(80.0));
    assert!(first.says_the_same_as(&Published { comment: "other".into(), ..first.clone() }));
    assert!(!first.says_the_same_as(&publish("a=Survived", Some(80.0))));
    for (least, written) in [(Some(80.0), "80"), (Some(80.5), "80.5"), (None, "null")] {
        let json = serde_json::to_value(publish("a=Killed", least)).unwrap();
        assert_eq!(json["breakThreshold"].to_string(), written);
    }
}

#[test]
fn paths_and_texts_are_the_same_however_they_were_saved() {
    assert_eq!((tidy_path(r".\a//b/"), tidy_path(r"\a")), ("a/b".into(), "/a".into()));
    assert_eq!(Fingerprint::of("\u{feff}a\r\n"), Fingerprint::of("a\n"));
    assert_ne!(Fingerprint::of("a\n"), Fingerprint::of("a"));
}

#[test]
fn the_most_specific_floor_decides() {
    let floors = Floors { default: 0.0, areas: vec![("a".into(), 0.0), ("a/b".into(), 100.0)] };
    let summary = summary("a/b/c=Survived");
    let gate = Gate::of_floors(&floors.apply(&summary), &summary, false);
    assert_eq!(told(gate), "1 a/b is below its floor; no data for a");
}

#[test]
fn a_stale_report_or_a_part_decides_no_floor_but_changed_lines_do() {
    let sound = summary("src/a=Killed lib/a=Killed");
    let stale = Summary { stale: Some("a is new".into()), ..summary("src/a=Survived") };
    assert_eq!(gate(&stale, false), "3 the report is stale: a is new");
    let part = Summary { scope: Some("src".into()), ..sound.clone() };
    assert_eq!(gate(&part, false), "3 the report covers only src");
    let diff = Summary { is_diff: true, ..part.clone() };
    assert_eq!(gate(&diff, false), "0 2 areas at or above the floor; the report covers only src");
    assert_eq!(gate(&diff, true), "3 the report covers only src");
    assert!([stale, part, diff].iter().all(|it| it.not_whole().is_some()));
    assert_eq!(sound.not_whole(), None);
}

#[test]
fn an_area_is_missing_if_neither_the_project_nor_the_report_has_a_file_in_it() {
    let (floors, files) = (floors(), ["main/lib/a".to_owned(), "library/a".into()]);
    assert_eq!(floors.missing(&files, Some(&summary("src/a=Killed"))), ["lib"]);
    assert!(floors.missing(&["LIB/notes".into()], Some(&summary("src/a=Killed"))).is_empty());
    let short = Summary { has_short_paths: true, ..Summary::default() };
    assert_eq!(floors.missing(&files, Some(&short)), ["src/**"]);
}

#[test]
fn a_diff_with_nothing_to_judge_passes_the_floors_unless_they_are_strict() {
    let empty = Summary { is_diff: true, scope: Some("changed lines".into()), ..summary("") };
    assert_eq!(gate(&empty, false), "0 nothing to measure: no changed line has a mutant");
    assert_eq!(gate(&empty, true), "3 the report covers only changed lines");
}

#[test]
fn floors_can_be_held_against_a_finished_report_of_the_whole_or_of_a_diff() {
    for (mutants, is_a_part, is_diff, can_hold) in [
        ("a=Killed", false, false, true),
        ("a=Killed", true, false, false),
        ("a=Killed", true, true, true),
        ("", true, true, true),
        ("a=Killed a=Pending", false, false, false),
        ("a=Killed a=Pending", true, true, false),
    ] {
        let summary = Summary { scope: is_a_part.then(String::new), is_diff, ..summary(mutants) };
        assert_eq!(summary.can_hold_floors(), can_hold, "{summary:?}");
    }
}

#[test]
fn a_fingerprint_is_written_as_the_start_of_its_blake3_digest() {
    assert_eq!(Fingerprint::of("").to_string(), "af1349b9f5f9a1a6");
}
