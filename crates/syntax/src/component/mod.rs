//! Vue and Svelte files. Their script blocks and the expressions in their templates are mutated as
//! JavaScript; other markup and styles are not.

pub(crate) mod blocks;
mod entities;
mod expressions;
mod markup;
mod template;

use std::collections::BTreeMap;

use incisor_model::{Mutation, Span, Switch};

use crate::js::{self, Framework, PROBE, Script};
use crate::layers::{self, Layer};
use crate::proposal::Proposals;
use crate::{Instrumented, Language, Options, ParseError};
use blocks::Block;
use template::Markup;

pub(crate) fn propose(
    language: Language,
    text: &str,
    options: &Options,
) -> Result<Proposals, ParseError> {
    let blocks = blocks::find(language, text)?;
    let mut all = Markup::read(language, text, &blocks)?.propose(options)?;
    for block in blocks {
        let mut own =
            js::propose_in_script(block.script(text), options).map_err(|it| block.locate(it))?;
        shift(&mut own, 0, block.span.start);
        all.proposals.extend(own.proposals);
        all.comments.extend(own.comments);
    }
    Ok(all)
}

/// The expressions of `v-html="…"` and `{@html …}`.
pub(crate) fn raw_html(language: Language, text: &str) -> Result<Vec<Span>, ParseError> {
    let is_vue = language == Language::Vue;
    let marks: &[&str] = if is_vue { &["v-html=\"", "v-html='"] } else { &["{@html "] };
    if !marks.iter().any(|mark| text.contains(mark)) {
        return Ok(Vec::new());
    }
    let is_marked = |span: &Span| marks.iter().any(|it| text[..span.start as usize].ends_with(it));
    let all = expressions::find(is_vue, text)?.expressions;
    Ok(all.into_iter().map(|it| it.span).filter(is_marked).collect())
}

/// Moves all that was found in a piece of code, so that what was at `from` is at `to`.
fn shift(found: &mut Proposals, from: u32, to: u32) {
    for proposal in &mut found.proposals {
        proposal.mutation.span = moved(proposal.mutation.span, from, to);
        proposal.anchor = proposal.anchor.saturating_sub(from) + to;
    }
    for comment in &mut found.comments {
        for span in
            [&mut comment.span, &mut comment.content].into_iter().chain(&mut comment.subject)
        {
            *span = moved(*span, from, to);
        }
    }
}

fn moved(span: Span, from: u32, to: u32) -> Span {
    Span::new(span.start.saturating_sub(from) + to, span.end.saturating_sub(from) + to)
}

pub(crate) fn instrument(
    language: Language,
    text: &str,
    mutations: &[(Switch, &Mutation)],
    runtime: &str,
) -> Result<Instrumented, ParseError> {
    let blocks = blocks::find(language, text)?;
    let markup = Markup::read(language, text, &blocks)?;
    // Vue takes a blank block for none, so filling one would make it another kind of component.
    let is_blank = |it: &Block| markup.is_vue() && text[it.span.range()].trim().is_empty();
    // The instance script can see what the module script declares, but not the other way round.
    let homes = blocks.iter().enumerate().filter(|(_, it)| !is_blank(it));
    let home = homes.min_by_key(|(_, it)| it.framework.is_per_instance()).map(|(at, _)| at);

    let (mut unplaced, mut in_template) = (Vec::new(), BTreeMap::<usize, Vec<_>>::new());
    let in_scripts = |it: &Mutation| blocks.iter().any(|block| block.span.contains(it.span));
    for &(switch, mutation) in mutations.iter().filter(|(_, it)| !in_scripts(it)) {
        match markup.holder(mutation.span) {
            None => unplaced.push((switch, "the edit is outside the component's code")),
            Some(_) if home.is_none() && markup.found.has_script => {
                unplaced.push((switch, "the component has no script that could answer a switch"));
            }
            Some(at) => in_template.entry(at).or_default().push((switch, mutation)),
        }
    }

    // Without `<script setup>`, Vue's template sees no name of the module, and only a few globals.
    let has_setup = blocks.iter().any(|it| it.framework == Framework::VueSetup && !is_blank(it));
    let first = in_template.values().flatten().next().filter(|_| markup.is_vue() && !has_setup);
    let (probe, runtime) = match first.map(|(switch, _)| format!("{PROBE}_{switch}")) {
        Some(name) => {
            let property = format!("{{ value: {PROBE}, configurable: true }}");
            let offer = format!("{runtime}\n;Object.defineProperty(Math, \"{name}\", {property});");
            (format!("Math.{name}"), offer)
        }
        None => (PROBE.to_owned(), runtime.to_owned()),
    };

    let (mut parts, mut clues) = (Vec::new(), Vec::new());
    for block in &blocks {
        let own: Vec<_> =
            mutations.iter().filter_map(|&(switch, it)| Some((switch, block.adopt(it)?))).collect();
        let own: Vec<_> = own.iter().map(|(switch, mutation)| (*switch, mutation)).collect();
        let done = js::switch_script(block.script(text), &own).map_err(|it| block.locate(it))?;
        unplaced.extend(done.unplaced);
        clues.extend(done.clues);
        parts.push((block.span, done.text));
    }
    for (&at, own) in &in_template {
        let expression = &markup.found.expressions[at];
        let done = markup.switch(expression, own, &probe);
        unplaced.extend(done.unplaced);
        parts.push((expression.span, done.text));
    }
    unplaced.sort_unstable();

    if unplaced.len() < mutations.len() {
        match home {
            Some(at) => js::append_runtime(&mut parts[at].1, &runtime),
            None => {
                let start = (text.len() - text.trim_start_matches('\u{feff}').len()) as u32;
                let export = if markup.is_vue() { "export default {};" } else { "" };
                parts.push((
                    Span::new(start, start),
                    format!("<script>{runtime}\n{export}</script>"),
                ));
            }
        }
    }
    let layer = |(span, before)| Layer { span, before, after: String::new(), replaces: true };
    let text = layers::assemble(text, parts.into_iter().map(layer).collect());
    Ok(Instrumented { text, unplaced, clues, checks: Vec::new() })
}

impl Block {
    pub fn script<'a>(&self, file: &'a str) -> Script<'a> {
        Script { text: &file[self.span.range()], dialect: self.dialect, framework: self.framework }
    }

    fn locate(&self, error: ParseError) -> ParseError {
        ParseError { offset: error.offset + self.span.start, ..error }
    }

    /// The mutation with offsets from the start of this block, if it lies in it.
    fn adopt(&self, mutation: &Mutation) -> Option<Mutation> {
        let span = moved(mutation.span, self.span.start, 0);
        self.span.contains(mutation.span).then(|| Mutation { span, ..mutation.clone() })
    }
}
