//! Security operators. In each sample, nothing below the words "ordinary code" may get a mutant.

use std::process::Command;

use incisor_syntax::{Options, SecurityMutation, security_mutations};
use oxc_span::SourceType;
use serde_json::{Value, json};

use crate::support::{describe, is_valid, switch_all};

const TYPESCRIPT: &str = include_str!("security/typescript.txt");
const PYTHON: &str = include_str!("security/python.txt");
const RUST: &str = include_str!("security/rust.txt");

/// Guards with bland names.
const SHAPES: [(&str, &str); 3] = [
    ("shapes.ts", include_str!("security/shapes_in_javascript.txt")),
    ("shapes.py", include_str!("security/shapes_in_python.txt")),
    ("shapes.rs", include_str!("security/shapes_in_rust.txt")),
];

fn found(path: &str, text: &str) -> Vec<SecurityMutation> {
    security_mutations(path, text, &Options::default(), &[]).unwrap()
}

/// Every mutant, and whether it has a switch.
fn listing(path: &str, text: &str) -> String {
    let all = found(path, text);
    let ordinary = text.find("ordinary code").unwrap() as u32;
    let strays: Vec<_> = all.iter().filter(|it| it.mutation.span.start > ordinary).collect();
    assert!(strays.is_empty(), "{strays:#?}");

    let mutations: Vec<_> = all.iter().map(|it| it.mutation.clone()).collect();
    let unplaced = switch_all(path, text, &mutations).unplaced;
    let line = |(at, it): (u32, &SecurityMutation)| {
        let switch = if unplaced.iter().any(|it| it.0 == at) { " (no switch)" } else { "" };
        format!("{}{switch}\n    {} {}", describe(text, &it.mutation), it.class, it.description)
    };
    (0..).zip(&all).map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn typescript_loses_each_kind_of_guarantee() {
    insta::assert_snapshot!("typescript", listing("app.ts", TYPESCRIPT));
    for SecurityMutation { mutation, .. } in found("app.ts", TYPESCRIPT) {
        let spliced = mutation.span.splice(TYPESCRIPT, &mutation.replacement);
        assert!(is_valid(SourceType::ts(), &spliced), "{mutation:?}");
    }
}

#[test]
fn python_loses_each_kind_of_guarantee() {
    insta::assert_snapshot!("python", listing("app.py", PYTHON));
}

#[test]
fn rust_loses_each_kind_of_guarantee() {
    insta::assert_snapshot!("rust", listing("app.rs", RUST));
}

#[test]
fn a_guard_is_known_by_its_shape() {
    for (path, text) in SHAPES {
        insta::assert_snapshot!(path.replace('.', "_"), listing(path, text));
    }
}

/// `program` leaves in `results` what it makes of harmless inputs, and of others. `runner` prints
/// those for each text in its argument.
fn assert_only_hostile_input_tells(path: &str, program: &str, runner: [&str; 3], count: usize) {
    let all = found(path, program);
    let mutated = all.iter().map(|it| it.mutation.span.splice(program, &it.mutation.replacement));
    let texts: Vec<_> = std::iter::once(program.to_owned()).chain(mutated).collect();
    let output =
        Command::new(runner[0]).args(&runner[1..]).arg(json!(texts).to_string()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let results: Vec<[Value; 2]> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(results.len(), count + 1, "{all:#?}");
    for (found, [harmless, hostile]) in all.iter().zip(&results[1..]) {
        assert_eq!(*harmless, results[0][0], "{found:?}");
        assert_ne!(*hostile, results[0][1], "{found:?}");
    }
}

#[test]
fn a_javascript_mutant_treats_harmless_input_as_before_and_other_input_not() {
    let run = "const run = (text) => Function('require', `let results; ${text}; return results`)(require);\
               console.log(JSON.stringify(JSON.parse(process.argv[1]).map(run)))";
    assert_only_hostile_input_tells(
        "a.js",
        include_str!("security/run_javascript.txt"),
        ["node", "-e", run],
        8,
    );
}

#[test]
fn a_python_mutant_treats_harmless_input_as_before_and_other_input_not() {
    let run = "import json, sys\n\
               def run(text, names): exec(text, names); return names['results']\n\
               print(json.dumps([run(text, {}) for text in json.loads(sys.argv[1])]))";
    assert_only_hostile_input_tells(
        "a.py",
        include_str!("security/run_python.txt"),
        ["python3", "-c", run],
        5,
    );
}

#[test]
fn a_byte_order_mark_and_windows_line_endings_change_no_sentence() {
    for (path, text) in
        [("app.ts", TYPESCRIPT), ("app.py", PYTHON), ("app.rs", RUST)].into_iter().chain(SHAPES)
    {
        let sentences = |text: &str| -> Vec<_> {
            found(path, text).into_iter().map(|it| it.description).collect()
        };
        assert_eq!(sentences(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), sentences(text));
    }
}

#[test]
fn the_users_own_names_count_by_their_last_segment_or_their_path() {
    let text = "door.bouncer(user); gate.pass(user); exam.pass(user); send(tidy(name));";
    assert_eq!(found("a.js", text), []);
    let options = Options {
        guards: vec!["bouncer".into(), "gate.pass".into()],
        sanitisers: vec!["tidy".into()],
        ..Options::default()
    };
    let all = security_mutations("a.js", text, &options, &[]).unwrap();
    let originals: Vec<_> = all.iter().map(|it| &text[it.mutation.span.range()]).collect();
    assert_eq!(originals, ["door.bouncer(user);", "gate.pass(user);", "tidy(name)"]);
}

#[test]
fn comments_and_excluded_operators_apply_also_in_a_component() {
    let text = "<template><p/></template>\n<script>\nrequireOwner(a) // incisor: ignore: by the proxy\n\
                requireAdmin(a)\nshow(escapeHtml(a))\n</script>";
    let options = Options { excluded_operators: vec!["Sanitiser".into()], ..Options::default() };
    let all = security_mutations("a.vue", text, &options, &[]).unwrap();
    let reasons: Vec<_> = all.iter().map(|it| it.mutation.ignored.as_deref()).collect();
    assert_eq!(reasons, [Some("by the proxy"), None, Some("The operator Sanitiser is excluded")]);
    assert_eq!(&text[all[1].mutation.span.range()], "requireAdmin(a)");
}
