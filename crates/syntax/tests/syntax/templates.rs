//! Expressions in the templates of Vue and Svelte files: their mutants, and their switches.

use incisor_model::MutantIds;
use incisor_syntax::{Options, mutations};

use crate::components::placements;
use crate::support::switch_all;

const VUE: &str = r#"<template>
  <p v-if="owner || staff" v-show='open' :title="ok ? 'a' : name.toLowerCase()">{{ n + 1 }} {{ n }}</p>
  <li v-for="it in items.filter((it) => it.on)" :key="it.id + 1" :class="{ big }" v-model="a[i + 1]" />
  <button :disabled="busy" @click.stop="save" @keyup="n++" v-on:blur="save(n)" @focus="store.save" />
  <button @click="a(); b()" @input="(it) => { c(it) }" @drop="open = !open" @copy="console.log(n)" />
  <Child :list="[]" :size="n * 2" #default="{ it = 1 + 1 }" title="a + b" />
  <pre v-pre :title="a + b">{{ a + b }}</pre>
  <!-- incisor: ignore cosmetic -->
  <div :title="a + b"><br><div>{{ a - b }}</div>{{ a * b }}</div>
  <p>{{ a / b }}</p>
  <p>{{ a % b }}</p> <!-- incisor: ignore -->
</template>
<script setup></script>
<script>a</script>"#;

const SVELTE: &str = r#"<script lang="ts">let { n } = $props();</script>
<svelte:options runes={true} />
{#if owner || staff}{n + 1}{:else if open}{(n as Count) - 1}{/if}
{#each items.slice(1) as it, at (it.id + 1)}{@const twice = it * 2}{@render row(at + 1)}{/each}
{#await load(true) then it}{@html "<b>"}{/await}
<a class:on={open} title="a {n + 1}" {disabled} {...{ n }} bind:value={a[n + 1]} onclick={save}>
<Child online={ok} on:close={() => n++} />
{$only > 1} {!/a/.flags}
<!-- incisor: ignore cosmetic -->
{#if shown}{#if a}{/if}{a - b}{/if}
<p class={n + "a"}>{a / b}</p>
<style></style>"#;

fn switched(path: &str, text: &str) -> String {
    switch_all(path, text, &mutations(path, text, &Options::default()).unwrap()).text
}

#[test]
fn vue_has_mutants_in_directives_and_interpolations() {
    insta::assert_snapshot!("vue", placements("a.vue", VUE) + &switched("a.vue", VUE));
}

#[test]
fn svelte_has_mutants_in_blocks_attributes_and_braces() {
    insta::assert_snapshot!(
        "svelte",
        placements("a.svelte", SVELTE) + &switched("a.svelte", SVELTE)
    );
}

#[test]
fn without_runes_an_edit_that_drops_a_dependency_of_a_call_gets_no_switch() {
    let refused = |script: &str| {
        let listed = placements("a.svelte", &format!("<script>{script}</script>{{tick && now()}}"));
        let refused = listed.lines().filter(|line| line.ends_with("depends on"));
        refused.map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(refused("let tick = $state()"), [""; 0]);
    assert!(matches!(&refused("export let tick")[..], [only] if only.contains("«tick» to «true»")));
}

#[test]
fn a_component_without_a_script_gets_one_that_answers_its_switches() {
    assert!(switched("a.svelte", "{!a}").contains("<script>function __incisor"));
    let vue = switched("a.vue", "<template>{{ !a }}</template>");
    assert!(vue.contains("Math.__incisor_0(0)") && vue.contains("(Math, \"__incisor_0\""), "{vue}");
    let elsewhere = placements("a.vue", "<template>{{ !a }}</template><script src='a.js' />");
    assert!(elsewhere.contains("no script that could answer"), "{elsewhere}");
}

#[test]
fn a_value_with_entities_or_without_quotes_is_written_anew() {
    for (old, new) in [
        (":a=b+1", ":a=\"b-1\""),
        ("@a=b", "@a=\"() =&gt; {}\""),
        (":a=\"b(&quot;c&quot;) &amp; d\"", ":a=\"b(&quot;&quot;) &amp; d\""),
    ] {
        let text = format!("<template><p {old} /></template>");
        let found = mutations("a.vue", &text, &Options::default()).unwrap();
        let edited: Vec<_> =
            found.iter().map(|it| it.span.splice(&text, &it.replacement)).collect();
        assert_eq!(edited, [text.replace(old, new)]);
        assert_eq!(switch_all("a.vue", &text, &found).unplaced.len(), 1);
    }
}

#[test]
fn a_template_has_no_bearing_on_the_ids_of_the_script() {
    let last_id = |text: &str| {
        let mut ids = MutantIds::new("a.vue", text);
        let found = mutations("a.vue", text, &Options::default()).unwrap();
        found.iter().map(|it| ids.next(it)).collect::<Vec<_>>().pop().unwrap()
    };
    let script = "<script>a = true</script>";
    assert_eq!(last_id(&format!("<template>{{{{ true }}}}</template>{script}")), last_id(script));
}

#[test]
fn a_template_cut_short_anywhere_is_switched_without_a_panic() {
    for (path, whole) in [("a.vue", VUE), ("a.svelte", SVELTE)] {
        for text in whole.char_indices().step_by(3).map(|(end, _)| &whole[..end]) {
            if let Ok(found) = mutations(path, text, &Options::default()) {
                assert!(switch_all(path, text, &found).text.len() >= text.len());
            }
        }
    }
}
