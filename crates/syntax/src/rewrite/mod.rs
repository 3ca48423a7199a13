//! Rewrites code without changing what it does, to show whether a detector reads its meaning.

mod js;
mod python;
mod rust;
mod sites;

use incisor_model::{LineIndex, Rewrite, Span};

use crate::{Language, ParseError, code_blocks, component, nesting};
use sites::{Change, Sites};

/// The rewritten texts, or why there is none. A flip gives one text for each condition.
pub type Rewritten = Result<Vec<String>, String>;

/// One entry for each of [`Rewrite::ALL`]. `others` holds the texts of the project's other files,
/// which may depend on a name in this one.
pub fn rewrites(path: &str, text: &str, others: &[&str]) -> Vec<(Rewrite, Rewritten)> {
    let sites = Language::of(path).ok_or("it is not JavaScript, TypeScript, Python or Rust".into());
    let sites = sites.and_then(|language| {
        nesting::with_room_for(text, || propose(language, path, text, others)).map_err(|error| {
            let line = LineIndex::new(text).line_of(error.offset);
            format!("line {line} does not parse: {}", error.message)
        })
    });
    let rewritten = |rewrite| {
        let blocks = sites.as_ref().map_err(String::clone)?;
        let mut texts = Vec::new();
        for (span, sites) in blocks {
            let code = &text[span.range()];
            let variants = sites.changes(rewrite, code).into_iter().filter(|it| !it.is_empty());
            texts.extend(variants.map(|changes| span.splice(text, &apply(code, changes))));
        }
        if texts.is_empty() {
            return Err(lack(rewrite).to_owned());
        }
        texts.retain(|it| code_blocks(path, it).is_ok());
        if texts.is_empty() { Err("the result would not parse".into()) } else { Ok(texts) }
    };
    Rewrite::ALL.into_iter().map(|rewrite| (rewrite, rewritten(rewrite))).collect()
}

fn propose(
    language: Language,
    path: &str,
    text: &str,
    others: &[&str],
) -> Result<Vec<(Span, Sites)>, ParseError> {
    let sites = match language {
        Language::JavaScript | Language::TypeScript => {
            js::sites(crate::js::Script::of_file(path, text), js::Readers::Files(others))?
        }
        Language::Python => python::sites(text, others)?,
        Language::Rust => rust::sites(text)?,
        Language::Vue | Language::Svelte => {
            let block = |component::blocks::Block { span, dialect, framework }| {
                let script = crate::js::Script { text: &text[span.range()], dialect, framework };
                let sites = js::sites(script, js::Readers::Markup)
                    .map_err(|error| ParseError { offset: error.offset + span.start, ..error })?;
                Ok((span, sites))
            };
            return component::blocks::find(language, text)?.into_iter().map(block).collect();
        }
    };
    Ok(vec![(Span::new(0, text.len() as u32), sites)])
}

fn lack(rewrite: Rewrite) -> &'static str {
    match rewrite {
        Rewrite::RenamedLocals => "it has no local that can be renamed safely",
        Rewrite::Reformatted => "it has nothing to lay out another way",
        Rewrite::FlippedCondition => "it has no condition to flip",
        Rewrite::Commented | Rewrite::NoOpEdit => "it has no statement to put one before",
    }
}

/// The changes do not overlap. Insertions at one offset stay in their order.
fn apply(text: &str, mut changes: Vec<Change>) -> String {
    changes.sort_by_key(|(span, _)| *span);
    let (mut out, mut done) = (String::new(), 0);
    let mut push = |piece: &str| {
        if out.ends_with(is_in_word) && piece.starts_with(is_in_word) {
            out.push(' ');
        }
        out.push_str(piece);
    };
    for (span, replacement) in changes {
        push(&text[done..span.start as usize]);
        push(&replacement);
        done = span.end as usize;
    }
    push(&text[done..]);
    out
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_in_word(it)).filter(|it| !it.is_empty())
}
