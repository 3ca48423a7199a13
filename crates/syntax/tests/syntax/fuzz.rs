//! Damaged source never makes the code that reads or rewrites it panic, and what is instrumented parses.

use std::panic::catch_unwind;
use std::path::Path;

use incisor_model::{LineIndex, Mutation, source_text};
use incisor_syntax::outline::Module;
use incisor_syntax::{Options, instrument, mutations, rewrites, security_mutations};

use crate::mangle::{mangled, rounds};

const VUE: &str = "<template><p v-if=\"a || b\" @click=\"go\">{{ a + 1 }}</p></template>\n<script setup lang=\"ts\">\n\
    const props = defineProps({ a: { default: 1 } });\nlet b = props.a > 1 ? 'x' : `y${1 + 2}`;\n</script>\n";
const SVELTE: &str = "<script>\nexport let a = 1;\n$: b = a + 1 > 2 && 'x';\n</script>\n{#if a}<p title={!b}>{b || a}</p>{/if}\n";

/// Short stretches of the sample files, since most damage to a long one is a syntax error.
fn samples(files: &[&str]) -> Vec<String> {
    let read = |file| {
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(file))
    };
    let text: String = files.iter().map(|file| read(file).unwrap() + "\n\n").collect();
    let parts = text.split("\n===").flat_map(|part| part.split("\n\n"));
    let code = parts.map(|it| {
        if it.starts_with([' ', '=']) { it.split_once('\n').map_or("", |it| it.1) } else { it }
    });
    code.filter(|it| !it.trim().is_empty()).map(|it| format!("{it}\n")).collect()
}

/// Returns whether the text parsed.
fn check(path: &str, text: &str) -> bool {
    let options = Options::default();
    drop((Module::parse(path, text), rewrites(path, text, &[])));
    let secure = security_mutations(path, text, &options, &[]).unwrap_or_default();
    let Ok(mut found) = mutations(path, text, &options) else { return false };
    found.extend(secure.into_iter().map(|it| it.mutation));
    let lines = LineIndex::new(text);
    found.iter().for_each(|it| assert_eq!(lines.span(lines.location(it.span)), Some(it.span)));
    let numbered: Vec<(u32, &Mutation)> = (0..).zip(&found).collect();
    let runtime = if path.ends_with(".rs") { "probe::pick" } else { "0" };
    let switched = instrument(path, text, &numbered, runtime).unwrap().text;
    if let Err(error) = mutations(path, &switched, &options) {
        panic!("the instrumented text does not parse: {error:?}\n{switched}");
    }
    true
}

fn fuzz(path: &str, samples: &[String], usual_rounds: u64) {
    let (mut parsed, mut failed) = (0, Vec::new());
    for seed in rounds(usual_rounds) {
        let text = source_text(&mangled(&samples[seed as usize % samples.len()], seed));
        match catch_unwind(|| check(path, &text)) {
            Ok(parses) => parsed += u64::from(parses),
            Err(_) => failed.push(text),
        }
    }
    failed.sort_by_key(String::len);
    assert!(
        failed.is_empty(),
        "{} failed; the shortest: {:#?}",
        failed.len(),
        &failed[..failed.len().min(4)]
    );
    assert!(parsed > usual_rounds / 50, "only {parsed} got past the parser");
}

#[test]
fn typescript() {
    fuzz("a.ts", &samples(&["syntax/programs.txt", "syntax/security/typescript.txt"]), 600);
}

#[test]
fn python() {
    let files = ["python/programs.txt", "python/sample.txt", "syntax/security/python.txt"];
    fuzz("a.py", &samples(&files), 600);
}

#[test]
fn rust() {
    fuzz(
        "a.rs",
        &samples(&[
            "syntax/security/rust.txt",
            "../../model/src/outcome.rs",
            "../../model/src/summary.rs",
        ]),
        600,
    );
}

#[test]
fn components() {
    fuzz("a.vue", &[VUE.into()], 200);
    fuzz("a.svelte", &[SVELTE.into()], 200);
}
