//! Security operators. In each sample, nothing below the words "ordinary code" may get a mutant.

use incisor_syntax::{Options, SecurityMutation, security_mutations};
use oxc_span::SourceType;

use crate::support::{describe, is_valid, switch_all};

const TYPESCRIPT: &str = include_str!("security/typescript.txt");
const PYTHON: &str = include_str!("security/python.txt");
const RUST: &str = include_str!("security/rust.txt");

fn found(path: &str, text: &str) -> Vec<SecurityMutation> {
    security_mutations(path, text, &Options::default()).unwrap()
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
fn a_byte_order_mark_and_windows_line_endings_change_no_sentence() {
    for (path, text) in [("app.ts", TYPESCRIPT), ("app.py", PYTHON), ("app.rs", RUST)] {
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
    let all = security_mutations("a.js", text, &options).unwrap();
    let originals: Vec<_> = all.iter().map(|it| &text[it.mutation.span.range()]).collect();
    assert_eq!(originals, ["door.bouncer(user);", "gate.pass(user);", "tidy(name)"]);
}

#[test]
fn comments_and_excluded_operators_apply_also_in_a_component() {
    let text = "<template><p/></template>\n<script>\nrequireOwner(a) // incisor: ignore: by the proxy\n\
                requireAdmin(a)\nshow(escapeHtml(a))\n</script>";
    let options = Options { excluded_operators: vec!["Sanitiser".into()], ..Options::default() };
    let all = security_mutations("a.vue", text, &options).unwrap();
    let reasons: Vec<_> = all.iter().map(|it| it.mutation.ignored.as_deref()).collect();
    assert_eq!(reasons, [Some("by the proxy"), None, Some("The operator Sanitiser is excluded")]);
    assert_eq!(&text[all[1].mutation.span.range()], "requireAdmin(a)");
}
