//! Script blocks of Vue and Svelte files: which are found, and which of their mutants get a switch.

use incisor_model::Mutation;
use incisor_syntax::{Options, mutations};

use crate::support::{describe, switch_all};

fn is_in_script(mutation: &Mutation) -> bool {
    !mutation.item.starts_with("<template>")
}

fn mutated<'a>(path: &str, text: &'a str) -> Vec<&'a str> {
    let found = mutations(path, text, &Options::default()).unwrap();
    let in_scripts = found.iter().filter(|it| is_in_script(it));
    in_scripts.filter(|it| it.ignored.is_none()).map(|it| &text[it.span.range()]).collect()
}

pub fn placements(path: &str, text: &str) -> String {
    let found = mutations(path, text, &Options::default()).unwrap();
    let unplaced = switch_all(path, text, &found).unplaced;
    let line = |(switch, mutation)| match unplaced.iter().find(|(it, _)| *it == switch) {
        Some((_, why)) => format!("{}: {why}\n", describe(text, mutation)),
        None => format!("{}\n", describe(text, mutation)),
    };
    (0..).zip(&found).map(line).collect()
}

const VUE: &str = r#"<!-- <script>a = "comment"</script> -->
<template>
  <template v-if="a > '</template>'">é {{ "</template>" }}<br></template>
  <script>a = "nested"</script>
</template>
<docs><script>a = "custom block"</script> {{ </docs>
<script src="./a.js" />
<script setup lang=ts generic="T extends A<B>">a = <T>"setup"
b = "ignored" // incisor: ignore
</script >
<script lang='tsx'>a = <b>{"plain"}</b></script>"#;

const SVELTE: &str = r#"<svelte:head><script>a = "head"</script></svelte:head>
<script context="module" lang="ts">a = "module"</script>
<p title="{a ? "<script>" : '}'}" onclick={() => a > b}>it's {"<script>"} {a.split(/['}]/)}
<input {...rest}>{@html `<script>${`}`}</script>`}{a / b /* } ' */}
{#if a < b}<script>a = "in a block"</script>{/if}
<script generics="T extends { a: B<C> }">a = "instance" as T</script>
<style>a { content: "<script>" }</style>"#;

#[test]
fn only_the_components_own_scripts_are_mutated() {
    for dress in [str::to_owned, |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        assert_eq!(mutated("a.vue", &dress(VUE)), ["\"setup\"", "\"plain\""]);
        assert_eq!(mutated("A.SVELTE", &dress(SVELTE)), ["\"module\"", "\"instance\""]);
    }
}

#[test]
fn a_file_cut_short_anywhere_gives_mutants_or_an_error_inside_it() {
    for (path, whole) in [("a.vue", VUE), ("a.svelte", SVELTE)] {
        for text in whole.char_indices().map(|(end, _)| &whole[..end]) {
            match mutations(path, text, &Options::default()) {
                Ok(mut found) => {
                    found.retain(is_in_script);
                    assert_eq!(switch_all(path, text, &found).unplaced, []);
                }
                Err(error) => assert!(text.is_char_boundary(error.offset as usize)),
            }
        }
    }
}

#[test]
fn a_script_that_cannot_be_read_is_an_error_at_its_place_in_the_file() {
    for (text, offset) in [
        ("<p/><script>a = ;</script>", 16),
        ("<script lang=coffee>a</script>", 20),
        ("<script>a", 8),
    ] {
        assert_eq!(mutations("a.vue", text, &Options::default()).unwrap_err().offset, offset);
    }
}

#[test]
fn the_runtime_goes_where_both_scripts_can_see_it() {
    let text = "<script>a = true</script><script module>b</script>";
    let found = mutations("a.svelte", text, &Options::default()).unwrap();
    let switched = switch_all("a.svelte", text, &found).text;
    let (instance, module) = switched.split_once("<script module>").unwrap();
    assert!(instance.contains("__incisor(0)") && module.contains("function __incisor"));
}

#[test]
fn what_vue_hoists_or_analyses_gets_no_switch() {
    let text = r#"<script>export default defineComponent({ name: "a" })</script>
<script setup>
const unit = "kg", free = "g";
const { size = "m" } = defineProps({ unit: { default: unit } });
defineEmits(["a"]);
if (free) { defineExpose({ free }); }
await load("a");
const save = async () => await put(true);
</script>"#;
    insta::assert_snapshot!("vue", placements("a.vue", text));
}

#[test]
fn runes_stay_in_their_places() {
    let text = r#"<script>
let { a = $bindable("a"), b = a + 1 } = $props();
let c = $derived(a + 1);
$effect(() => { $inspect.trace("t"); go(); });
$inspect(c > 1).with(log);
function f() { let d = $state([]); }
class A { constructor() { this.e = $state(0); } }
</script>"#;
    let module = "export function f() { $effect(g); }";
    let both = placements("a.svelte", text) + &placements("a.svelte.ts", module);
    insta::assert_snapshot!("runes", both);
}

#[test]
fn an_edit_that_changes_static_dependencies_gets_no_switch() {
    let text = r#"<script>
export let a = "a", b = a + 1;
$: c = a > b;
$: d = a.map((it) => it.id);
$: { e = a; use(e); use(a); }
$: f += 1;
const g = () => $only, h = () => $twice, i = $twice;
</script>"#;
    insta::assert_snapshot!("reactive", placements("a.svelte", text));
}
