//! Rust: which mutants are proposed, and where their switches go.

use incisor_model::Mutation;
use incisor_syntax::{Options, mutations, rust};

use crate::support::describe;

const PICK: rust::Runtime = rust::Runtime { path: "pick", is_const: true, taps: None };
const SAMPLE: &str = r#"const LIMIT: u8 = 1 << 2;

impl Cart {
    /// Sums « all ».
    fn total(&mut self, n: u8) -> Option<(bool, u8)> {
        self.sum += -n; // incisor: ignore the sign
        if let Some(it) = self.first && it as usize >= 2 {
            debug!("{}", it + 1);
            return None;
        }
        if self.verbose {
            log::trace!("here");
        }
        /* incisor: ignore */
        while n != 0 {}
        match n {
            0 => Self { open: true, ..base }.get(),
            1 if a || b => None,
            _ => Some((LIMIT-*self.n, [0; 1 + 1])),
        }
    }

    #[cfg_attr(test, mutants::skip)]
    fn all(&self) -> impl Iterator<Item = u8> {
        self.items.iter().map(|it| !it)
    }
}

#[cfg(all(test, unix))]
mod tests {
    fn helper() -> bool { true }
}

#[tokio::test]
async fn works() { assert(true) }
"#;

fn mutants(text: &str) -> Vec<Mutation> {
    mutations("lib.rs", text, &Options::default()).unwrap()
}

fn listing(text: &str) -> String {
    let line = |it: &Mutation| match it.operator {
        "FunctionBody" => format!("body of {} to «{}» {:?}", it.item, it.replacement, it.ignored),
        _ => describe(text, it),
    };
    mutants(text).iter().map(line).collect::<Vec<_>>().join("\n")
}

fn switched(text: &str, widened: &[u32]) -> rust::Switched {
    let all = mutants(text);
    rust::switch(text, &(0..).zip(&all).collect::<Vec<_>>(), widened, PICK).unwrap()
}

#[test]
fn each_operator_proposes_its_edits_outside_test_code() {
    insta::assert_snapshot!("mutants", listing(SAMPLE));
}

#[test]
fn every_edit_parses_and_so_does_the_switched_text_with_its_lines_unmoved() {
    for mutant in mutants(SAMPLE) {
        let edited = mutant.span.splice(SAMPLE, &mutant.replacement);
        assert!(syn::parse_file(&edited).is_ok(), "{}", describe(SAMPLE, &mutant));
    }
    let all: Vec<u32> = (0..mutants(SAMPLE).len() as u32).collect();
    for (widened, unplaced) in [(&[][..], 2), (&all, 3)] {
        let switched = switched(SAMPLE, widened);
        assert!(syn::parse_file(&switched.text).is_ok(), "{}", switched.text);
        assert_eq!(switched.text.lines().count(), SAMPLE.lines().count());
        assert_eq!(switched.unplaced.len(), unplaced, "{:?}", switched.unplaced);
        assert_eq!(switched.branches.len(), all.len() - unplaced);
    }
}

#[test]
fn a_byte_order_mark_a_shebang_and_crlf_change_nothing() {
    let odd = format!("\u{feff}#!/usr/bin/env cargo\n{SAMPLE}").replace('\n', "\r\n");
    assert_eq!(listing(&odd), listing(&format!("\n{SAMPLE}")));
}

#[test]
fn any_edit_climbs_to_a_site_that_keeps_precedence_names_and_temporaries() {
    let text = "fn f() { let a = b + c * d; if no { return; } g(m.lock().n > 1, 2); let ref e = p.x; end() }";
    let cases = [
        ("*", "-", "(b + c - d)"),
        ("if no { return; }", "", "{}"),
        (">", "<", "{g (m . lock () . n < 1 , 2) ;}"),
        ("2", "3", "(3)"),
        ("p.x", "p.y", "{ let a = b + c * d ;"),
        ("if no { return; }", "let end = 0;", "{ let a = b + c * d ;"),
    ];
    for (old, new, expected) in cases {
        let start = text.find(old).unwrap() as u32;
        let span = incisor_model::Span::new(start, start + old.len() as u32);
        let edit = Mutation { span, replacement: new.into(), ..mutants(text).remove(0) };
        let switched = rust::switch(text, &[(0, &edit)], &[], PICK).unwrap();
        let branch = &switched.text[switched.branches[0].span.range()];
        assert!(branch.split_once("*/").unwrap().1.starts_with(expected), "{old}: {branch}");
    }
}

#[test]
fn text_that_does_not_parse_is_refused_with_its_place() {
    for (text, offset) in [("fn f() { 1 + ; }", 13), ("fn f() { \"open }", 9), ("fn f()", 6)] {
        assert_eq!(mutations("lib.rs", text, &Options::default()).unwrap_err().offset, offset);
    }
}

#[test]
fn a_loop_in_repeated_code_still_counts_its_turns() {
    let text = "fn f() { if !ready() { loop {} } }";
    let switched = switched(text, &[3]);
    let branch = switched.branches.iter().find(|it| it.switch == 3).unwrap();
    assert!(switched.text[branch.span.range()].contains("loop { pick"), "{}", switched.text);
}

#[test]
fn a_const_fn_gets_switches_only_from_a_runtime_that_it_can_call() {
    let text = "const fn f(a: u8) { g(a + 1) } const fn spin() { while go() {} }";
    let edit = mutants(text).into_iter().find(|it| it.replacement == "-").unwrap();
    let place = |is_const| {
        rust::switch(text, &[(0, &edit)], &[], rust::Runtime { is_const, ..PICK }).unwrap()
    };
    assert!(place(true).branches[0].is_in_const_fn);
    assert!(place(true).text.contains("while go() {}"));
    assert_eq!(place(false).unplaced.len(), 1);
}

#[test]
fn each_module_is_found_with_the_conditions_under_which_it_is_built() {
    let text = r#"
        #![cfg(x)]
        #[cfg(feature = "a")] mod inner { mod r#in; }
        #[cfg_attr(windows, path = "win.rs")] mod imp;
        cfg_if::cfg_if! { if #[cfg(unix)] { mod u; } else { mod o; } }
        cfg_select! { all(p, q) => { mod s; } _ => { #[path = "../t.rs"] mod t; } }
        with_feature! { mod hidden; }
    "#;
    let describe = |it: rust::Module| {
        format!("{} {}", it.files.last().unwrap().display(), rust::Cfg::All(it.conditions))
    };
    let found: Vec<_> = rust::modules(text, "sub").unwrap().into_iter().map(describe).collect();
    let expected = [
        r#"sub/inner/in.rs all(x, feature = "a")"#,
        "win.rs all(x, windows)",
        "sub/imp.rs all(x, not(windows))",
        "sub/u.rs all(x, unix)",
        "sub/o.rs all(x, not(unix))",
        "sub/s.rs all(x, all(p, q))",
        "../t.rs all(x, not(all(p, q)))",
    ];
    assert_eq!(found, expected);
}
