//! What the instrumented text looks like, where running it in Node cannot tell.

use incisor_model::Mutation;
use incisor_syntax::{Instrumented, Options, mutations};

use crate::support::switch_all;

fn switched(path: &str, text: &str) -> Instrumented {
    switch_all(path, text, &mutations(path, text, &Options::default()).unwrap())
}

#[test]
fn switches_sit_close_to_the_edit_and_outside_what_tools_read_literally() {
    let text = r#"a = b ?? c("right");
a = b?.c.endsWith(d ? "arm" : e);
a = () => { b(); };
export default () => b;
a = new URL("./logo.png", import.meta.url);
a = import.meta.env?.MODE;
module.exports = { a: true, b: "text", c: true };
Object.defineProperty(exports, "d", { enumerable: true, value: 1 + 1 });
"#;
    let Instrumented { text, unplaced, .. } = switched("a.js", text);
    insta::assert_snapshot!("switches", format!("{text}{unplaced:#?}"));
}

#[test]
fn type_checks_are_switched_off_below_the_mark_and_the_shebang() {
    for (text, expected) in [
        ("/** @jsxImportSource x */", "// @ts-nocheck\n/** @jsxImportSource x */"),
        ("\u{feff}a;", "\u{feff}// @ts-nocheck\na;"),
        ("\u{feff}#!node\r\na;", "\u{feff}#!node\n// @ts-nocheck\r\na;"),
    ] {
        let done = switched("a.ts", &format!("{text}b = c + d")).text;
        assert!(done.starts_with(expected), "{done}");
    }
    assert!(!switched("a.js", "b = c + d").text.contains("@ts-nocheck"));
    assert_eq!(switched("a.ts", "a").text, "a");
}

#[test]
fn a_long_function_grows_in_proportion() {
    let growth = |lines: usize| {
        let body = "if (a > 1) { b({ c: [true, 'd'] }); }\n".repeat(lines);
        let text = format!("run({{ all: [() => {{ {body} }}] }});");
        let instrumented = switched("a.js", &text);
        assert_eq!(instrumented.unplaced, []);
        instrumented.text.len() as f64 / text.len() as f64
    };
    assert!(growth(400) < growth(40) * 1.2);
}

#[test]
fn an_endless_chain_is_left_partly_unplaced_instead_of_copied_for_each_link() {
    let text = format!("x = {}a", "a_long_name * ".repeat(300));
    let instrumented = switched("a.js", &text);
    assert!(instrumented.text.len() < 400_000);
    assert!((1..150).contains(&instrumented.unplaced.len()));
}

#[test]
fn an_edit_that_cannot_load_does_not_take_the_others_down() {
    let text = "a = [true, true, true]";
    let mut edits = mutations("a.js", text, &Options::default()).unwrap();
    edits[1] = Mutation { replacement: "/(/".into(), ..edits[1].clone() };
    edits[3] = Mutation { replacement: "this.#undeclared".into(), ..edits[3].clone() };
    let Instrumented { text, unplaced, .. } = switch_all("a.js", text, &edits);
    assert_eq!(unplaced.iter().map(|(switch, _)| *switch).collect::<Vec<_>>(), [1, 3]);
    assert!(text.contains("__incisor(0)") && text.contains("__incisor(2)"), "{text}");
}

#[test]
fn a_default_after_a_this_parameter_is_switched() {
    assert!(
        switched("a.ts", "function f(this: A, b = true) {}").text.contains("b = (__incisor(0)")
    );
}
