//! Odd and broken files.

use incisor_syntax::{Language, Options, mutations};

#[test]
fn the_extension_gives_the_language_in_any_letter_case() {
    assert_eq!(Language::of("src/App.JSX"), Some(Language::JavaScript));
    assert_eq!(Language::of("src\\a.d.Mts.cts").map(Language::name), Some("typescript"));
    for path in ["a.d.ts", "a.D.MTS", "a.d.cts", "a.json", "js", "a.js/b"] {
        assert_eq!(Language::of(path), None, "{path}");
    }
}

#[test]
fn every_common_dialect_parses() {
    for (path, text) in [
        ("a.js", "export const a = <b c={true} />"),
        ("a.js", "with (a) b = 010, await = true; return"),
        ("a.cjs", "if (a) return"),
        ("a.js", "a = await true"),
        ("a.mjs", "for await (a of true);"),
        ("a.js", "@sealed export class A { @bound accessor b = true }"),
        ("a.TS", "a = <B>true"),
        ("a.cts", "import a from 'a'; export = true"),
        ("a.mts", "export const a = <B>(b: B) => true"),
    ] {
        let found = mutations(path, text, &Options::default());
        assert!(found.as_ref().is_ok_and(|found| !found.is_empty()), "{text}: {found:?}");
    }
}

#[test]
fn a_syntax_error_names_its_place() {
    let error = mutations("a.ts", "let é = 1;\nlet b = ;", &Options::default()).unwrap_err();
    assert_eq!((error.offset, error.message.as_str()), (20, "Unexpected token"));
}

#[test]
fn absurd_nesting_is_refused_without_overflowing_the_stack() {
    for step in ["(", "[", "!", "a=", "a=>", "a+", "a.", "`${", "<a>,", "if(a);else ", "a as A<B,"]
    {
        for depth in [6_000, 200_000] {
            let text = step.repeat(depth) + "a";
            assert!(mutations("a.tsx", &text, &Options::default()).is_err(), "{step}");
        }
    }
}

#[test]
fn long_flat_files_are_not_mistaken_for_deep_ones() {
    let text = format!("a = [{}'{}']", "1,".repeat(70_000), "(".repeat(70_000));
    assert_eq!(mutations("a.js", &text, &Options::default()).unwrap().len(), 2);
}
