//! Mutates the expressions of a template as JavaScript, and puts their switches into the markup.

use std::collections::HashMap;

use incisor_model::{Mutation, Span, Switch};
use oxc_span::SourceType;

use super::blocks::Block;
use super::expressions::{self, Expression, Found};
use super::{entities, moved, shift};
use crate::edit::Edit;
use crate::js::{self, Compiler, Framework, PROBE, Role, Script, Template};
use crate::proposal::{Proposal, Proposals};
use crate::{Instrumented, Language, Options, ParseError};

/// Stands first in the item of each mutant, which keeps its id apart from those of the scripts.
const ITEM: &str = "<template>";

pub struct Markup<'a> {
    text: &'a str,
    pub found: Found,
    compiler: Compiler,
    dialect: SourceType,
    /// How often the file mentions each of Svelte's `$names`.
    dollar_names: HashMap<&'a str, usize>,
}

/// An expression as a script of its own.
struct Framed {
    code: String,
    template: Template,
}

impl<'a> Markup<'a> {
    pub fn read(language: Language, text: &'a str, blocks: &[Block]) -> Result<Self, ParseError> {
        let is_vue = language == Language::Vue;
        let compiler = match is_vue {
            true => Compiler::Vue,
            false if blocks.iter().any(|it| js::calls_runes(it.script(text))) => {
                Compiler::SvelteRunes
            }
            false => Compiler::SvelteLegacy,
        };
        let is_typed = blocks.iter().any(|it| it.dialect.is_typescript());
        let dialect = if is_typed { SourceType::ts() } else { SourceType::mjs() }.with_module(true);
        let dollar_names = dollar_names(if is_vue { "" } else { text });
        Ok(Self { text, found: expressions::find(is_vue, text)?, compiler, dialect, dollar_names })
    }

    pub fn is_vue(&self) -> bool {
        self.compiler == Compiler::Vue
    }

    /// The code of an expression that takes no edit in place: an entity shifts what follows it,
    /// and a space would end a value without quotes.
    fn respelled(&self, expression: &Expression) -> Option<String> {
        let markup = &self.text[expression.span.range()];
        let code = self.is_vue().then(|| entities::decode(markup))?;
        (expression.is_bare || code != markup).then_some(code)
    }

    /// `None` for text that is no JavaScript.
    fn frame(&self, expression: &Expression) -> Option<Framed> {
        let respelled = self.respelled(expression);
        let code = respelled.as_deref().unwrap_or(&self.text[expression.span.range()]);
        let statements = self.is_vue() && expression.role == Role::Handler;
        let roles = [expression.role].into_iter().chain(statements.then_some(Role::Statements));
        let framed = roles.map(|role| {
            let template = Template { compiler: self.compiler, role };
            let (before, after) = template.frame();
            Framed { code: [before, code, after].concat(), template }
        });
        framed.into_iter().find(|it| js::parse::check_syntax(&it.code, self.dialect).is_ok())
    }

    fn script<'f>(&self, framed: &'f Framed) -> Script<'f> {
        let framework = Framework::Template(framed.template);
        Script { text: &framed.code, dialect: self.dialect, framework }
    }

    pub fn propose(mut self, options: &Options) -> Result<Proposals, ParseError> {
        let comments = std::mem::take(&mut self.found.comments);
        let mut all = Proposals { proposals: Vec::new(), comments };
        for expression in &self.found.expressions {
            let Some(framed) = self.frame(expression) else { continue };
            let mut own = js::propose_in_script(self.script(&framed), options)
                .map_err(|error| ParseError { offset: expression.span.start, ..error })?;
            let inside = framed.inside();
            own.proposals.retain(|it| inside.contains(it.mutation.span));
            if self.respelled(expression).is_some() {
                replace_whole(&mut own, &framed, expression);
            } else {
                shift(&mut own, inside.start, expression.span.start);
            }
            for mutation in own.proposals.iter_mut().map(|it| &mut it.mutation) {
                mutation.replacement = requoted(&mutation.replacement, expression.quote);
                let dot = if mutation.item.is_empty() { "" } else { "." };
                mutation.item = [ITEM, dot, &mutation.item].concat();
            }
            own.proposals.retain(|it| !self.breaks_braces(expression, &it.mutation));
            all.proposals.extend(own.proposals);
            all.comments.extend(own.comments);
        }
        Ok(all)
    }

    /// Svelte takes `{/` for the end of a block, and Vue `}}` for the end of the expression.
    fn breaks_braces(&self, expression: &Expression, mutation: &Mutation) -> bool {
        let (before, after) = around(self.text, expression.span, mutation.span);
        match self.is_vue() {
            true if expression.quote.is_some() => false,
            true => {
                mutation.replacement.is_empty()
                    && before.ends_with('}')
                    && (after.is_empty() || after.starts_with('}'))
            }
            false => before.trim_start().is_empty() && mutation.replacement.starts_with('/'),
        }
    }

    /// The position of the expression that holds this span.
    pub fn holder(&self, span: Span) -> Option<usize> {
        let all = &self.found.expressions;
        let at = all.partition_point(|it| it.span.start <= span.start).checked_sub(1)?;
        all[at].span.contains(span).then_some(at)
    }

    /// The text of one expression with its switches, which call `probe`.
    pub fn switch(
        &self,
        expression: &Expression,
        mutations: &[(Switch, &Mutation)],
        probe: &str,
    ) -> Instrumented {
        let code = &self.text[expression.span.range()];
        if let [(switch, only)] = mutations
            && self.is_vue()
            && only.replacement == js::IDLE
            && !expression.is_bare
            && code.trim().chars().all(is_in_name)
        {
            // Vue calls a member with the event, as it does a name.
            let text = format!("[{code}, {}][+{probe}({switch})]", js::IDLE);
            return Instrumented { text, ..Instrumented::default() };
        }
        self.switch_framed(expression, mutations, probe).unwrap_or_else(|| {
            let reason = "no switch fits into this part of the template";
            let unplaced = mutations.iter().map(|&(switch, _)| (switch, reason)).collect();
            Instrumented { text: code.to_owned(), unplaced, ..Instrumented::default() }
        })
    }

    fn switch_framed(
        &self,
        expression: &Expression,
        mutations: &[(Switch, &Mutation)],
        probe: &str,
    ) -> Option<Instrumented> {
        let framed = self.frame(expression).filter(|_| self.respelled(expression).is_none())?;
        let (mut own, mut unplaced) = (Vec::new(), Vec::new());
        for &(switch, mutation) in mutations {
            let span = moved(mutation.span, expression.span.start, framed.inside().start);
            match self.objection(expression, mutation) {
                Some(reason) => unplaced.push((switch, reason)),
                None => own.push((switch, Mutation { span, ..mutation.clone() })),
            }
        }
        let own: Vec<_> = own.iter().map(|(switch, mutation)| (*switch, mutation)).collect();
        let done = js::switch_script(self.script(&framed), &own).ok()?;
        unplaced.extend(done.unplaced);
        let (before, after) = framed.template.frame();
        let code = done.text.strip_prefix(before)?.strip_suffix(after)?.replace(PROBE, probe);
        let is_interpolation = self.is_vue() && expression.quote.is_none();
        let text = requoted(&code, expression.quote);
        (!(is_interpolation && text.contains("}}"))).then_some(Instrumented {
            text,
            unplaced,
            ..Instrumented::default()
        })
    }

    /// What Svelte concludes from the file as a whole.
    fn objection(&self, expression: &Expression, mutation: &Mutation) -> Option<&'static str> {
        let kept = dollar_names(&mutation.replacement);
        let is_lost = |(name, count): (&str, usize)| {
            self.dollar_names.get(name) == Some(&count) && !kept.contains_key(name)
        };
        if dollar_names(&self.text[mutation.span.range()]).into_iter().any(is_lost) {
            Some("the edit removes the component's last use of a store")
        } else if expression.is_class && self.found.has_style {
            Some("Svelte scopes the styles by the classes that an element can have")
        } else {
            None
        }
    }
}

impl Framed {
    fn inside(&self) -> Span {
        let (before, after) = self.template.frame();
        Span::new(before.len() as u32, (self.code.len() - after.len()) as u32)
    }
}

/// Makes each edit of the framed code one that writes the whole expression anew.
fn replace_whole(found: &mut Proposals, framed: &Framed, expression: &Expression) {
    let quote = if expression.is_bare { "\"" } else { "" };
    for Proposal { mutation, anchor, .. } in &mut found.proposals {
        let edit = Edit { span: mutation.span, replacement: &mutation.replacement };
        let markup = entities::encode(&edit.within(framed.inside(), &framed.code));
        mutation.replacement = [quote, &markup, quote].concat();
        (mutation.span, *anchor) = (expression.span, expression.span.start);
    }
    found.comments.clear();
}

fn around(text: &str, outer: Span, inner: Span) -> (&str, &str) {
    let (before, after) = (Span::new(outer.start, inner.start), Span::new(inner.end, outer.end));
    (&text[before.range()], &text[after.range()])
}

/// The original cannot hold the attribute's quote, so any in `code` are round our own plain words.
fn requoted(code: &str, quote: Option<char>) -> String {
    if quote == Some('"') { code.replace('"', "'") } else { code.to_owned() }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

fn dollar_names(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for name in text.split(|it| !is_in_name(it)).filter(|it| it.starts_with('$') && it.len() > 1) {
        *counts.entry(name).or_default() += 1;
    }
    counts
}
