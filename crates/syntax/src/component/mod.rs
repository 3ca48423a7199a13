//! Vue and Svelte files. Their script blocks are mutated as JavaScript; markup and styles are not.

pub(crate) mod blocks;
mod markup;

use incisor_model::{Mutation, Span, Switch};

use crate::js::{self, Script};
use crate::proposal::Proposals;
use crate::{Instrumented, Language, ParseError};
use blocks::Block;

pub(crate) fn propose(language: Language, text: &str) -> Result<Proposals, ParseError> {
    let mut all = Proposals { proposals: Vec::new(), comments: Vec::new() };
    for block in blocks::find(language, text)? {
        let mut survey =
            js::propose_in_script(block.script(text)).map_err(|it| block.locate(it))?;
        let in_file = |span: &mut Span| {
            *span = Span::new(span.start + block.span.start, span.end + block.span.start);
        };
        for proposal in &mut survey.proposals {
            in_file(&mut proposal.mutation.span);
            proposal.anchor += block.span.start;
        }
        for comment in &mut survey.comments {
            let spans = [&mut comment.span, &mut comment.content];
            spans.into_iter().chain(&mut comment.subject).for_each(in_file);
        }
        all.proposals.extend(survey.proposals);
        all.comments.extend(survey.comments);
    }
    Ok(all)
}

pub(crate) fn instrument(
    language: Language,
    text: &str,
    mutations: &[(Switch, &Mutation)],
    runtime: &str,
) -> Result<Instrumented, ParseError> {
    let blocks = blocks::find(language, text)?;
    let strays =
        mutations.iter().filter(|(_, it)| !blocks.iter().any(|b| b.span.contains(it.span)));
    let mut unplaced: Vec<_> =
        strays.map(|&(switch, _)| (switch, "the edit is outside the script blocks")).collect();
    let mut scripts = Vec::new();
    for block in &blocks {
        let own: Vec<_> =
            mutations.iter().filter_map(|&(switch, it)| Some((switch, block.adopt(it)?))).collect();
        let own: Vec<_> = own.iter().map(|(switch, mutation)| (*switch, mutation)).collect();
        let done = js::switch_script(block.script(text), &own).map_err(|it| block.locate(it))?;
        unplaced.extend(done.unplaced);
        scripts.push(done.text);
    }
    unplaced.sort_unstable();

    // The instance script can see what the module script declares, but not the other way round.
    let home = blocks.iter().position(|it| !it.framework.is_per_instance()).unwrap_or(0);
    if unplaced.len() < mutations.len() {
        js::append_runtime(&mut scripts[home], runtime);
    }
    let replace =
        |text: String, (block, script): (&Block, &String)| block.span.splice(&text, script);
    let text = blocks.iter().zip(&scripts).rev().fold(text.to_owned(), replace);
    Ok(Instrumented { text, unplaced })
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
        let (span, base) = (mutation.span, self.span.start);
        let moved = || Span::new(span.start - base, span.end - base);
        self.span.contains(span).then(|| Mutation { span: moved(), ..mutation.clone() })
    }
}
