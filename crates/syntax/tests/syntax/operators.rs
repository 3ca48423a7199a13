//! Which mutants each kind of code gets.

use incisor_syntax::{Options, mutations, operator_names};
use oxc_span::SourceType;

use crate::support::{describe, is_valid, switch_all};

const EVERY_OPERATOR: &str = r#"export class Cart extends Base {
  items = [];
  constructor(private owner: string) {
    super(owner);
    this.open = true;
  }
  total = (rate?: Rate) => this.sum * rate?.factor;
  find(name: string) {
    for (let i = 0; i < 9; i++) this.seen += -i;
    if (!name || name.trim().endsWith("x")) audit({ name });
    switch (name) {
      case `a`:
      default: return /^\d+[ab](?=c)/.test(name);
    }
  }
}
const mixed = a ?? b ?? c, kept = a?.trim().length, text = "n" + 1;
for (;;) new RegExp("\\s*");
const View = () => <a href="/" title={''}>{(n as Count) <= 1 ? <b /> : null}</a>;
"#;

const NOTHING_TO_MUTATE: &str = r#""use strict";
import a from "a" with { type: "json" };
import b = require("b");
export * from "c";
export { d as "e" } from "d";
type Mode = "on" | `off${string}` | true | -1;
interface Shape { kind: "square"; ["key"]: false }
enum Level { Low = "low", High = 1 + 1 }
declare const flag = true;
declare module "m" { const x = "y"; }
function overloaded(kind: "a"): void;
function overloaded<T extends "a">(kind: T) {}
const cast = a as "literal", checked = a satisfies true;
const lazy = import(`./${a}.js`), old = require("f" + a), tag = Symbol("tag");
const pages = import.meta.glob("./*.md", { eager: true });
const { "key": value } = a;
require("g");
@Route("/") class Page { "quoted" = a; "method"() {} }
vi.mock("h", () => ({ h: true }));
jest.mock("i");
if (import.meta.vitest) { it("works", () => expect(1 + 1).toBe(2)); }
"#;

#[test]
fn every_operator_proposes_its_mutants() {
    let found = mutations("cart.tsx", EVERY_OPERATOR, &Options::default()).unwrap();
    let names = operator_names();
    assert!(found.iter().all(|mutation| names.contains(&mutation.operator)));
    let list: Vec<_> = found.iter().map(|mutation| describe(EVERY_OPERATOR, mutation)).collect();
    insta::assert_snapshot!("mutants", list.join("\n"));
}

#[test]
fn typescript_and_jsx_stay_valid_when_spliced_and_when_switched() {
    let found = mutations("cart.tsx", EVERY_OPERATOR, &Options::default()).unwrap();
    for mutation in &found {
        let spliced = mutation.span.splice(EVERY_OPERATOR, &mutation.replacement);
        assert!(is_valid(SourceType::tsx(), &spliced), "{spliced}");
    }
    let instrumented = switch_all("cart.tsx", EVERY_OPERATOR, &found);
    assert_eq!(instrumented.unplaced, []);
    assert!(is_valid(SourceType::tsx(), &instrumented.text), "{}", instrumented.text);
}

#[test]
fn types_specifiers_keys_mocks_and_tests_are_left_alone() {
    assert_eq!(mutations("page.ts", NOTHING_TO_MUTATE, &Options::default()).unwrap(), []);
}

#[test]
fn a_byte_order_mark_and_crlf_give_the_same_mutants() {
    let list = |text: &str| -> Vec<_> {
        let found = mutations("cart.tsx", text, &Options::default()).unwrap();
        assert_eq!(switch_all("cart.tsx", text, &found).unplaced, []);
        found.iter().map(|mutation| describe(text, mutation)).collect()
    };
    for first_line in ["", "#!/usr/bin/env node\n", "// incisor: ignore all of it\n"] {
        let clean = [first_line, EVERY_OPERATOR].concat();
        assert_eq!(list(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))), list(&clean));
    }
}

#[test]
fn two_ways_to_the_same_program_count_once() {
    let count = |text| mutations("a.js", text, &Options::default()).unwrap().len();
    assert_eq!(count("x = !!y"), 1);
    assert_eq!(count("if (true);"), 1);
}

#[test]
fn the_test_of_a_ternary_is_fixed_once_each_way() {
    for test in ["a", "(a.b)", "a > b", "(a || b)"] {
        let found = mutations("a.js", &format!("x = {test} ? c : d"), &Options::default()).unwrap();
        assert_eq!(found.iter().filter(|it| it.replacement == "true").count(), 1, "{test}");
    }
}

#[test]
fn a_huge_pattern_gets_a_bounded_number_of_mutants_from_end_to_end() {
    let text = format!("/{}/", "a+".repeat(20_000));
    let found = incisor_syntax::mutations("a.js", &text, &Default::default()).unwrap();
    assert_eq!(found.len(), 16);
    assert!(found.iter().any(|it| it.replacement.find("aa") > Some(text.len() * 9 / 10)));
}
