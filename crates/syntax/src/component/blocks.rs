//! Finds the `<script>` elements that a component's compiler takes for its code.

use incisor_model::Span;
use oxc_span::SourceType;

use super::markup::{LOGIC_BLOCK, Piece, Scanner, Tag};
use crate::js::Framework;
use crate::{Language, ParseError};

pub struct Block {
    /// Between the tags.
    pub span: Span,
    pub dialect: SourceType,
    pub framework: Framework,
}

/// In source order.
pub fn find(language: Language, text: &str) -> Result<Vec<Block>, ParseError> {
    let is_vue = language == Language::Vue;
    let mut scripts = top_level_scripts(is_vue, text)?;
    scripts.retain(|(tag, _)| !(is_vue && tag.attribute("src").is_some()));
    // In Svelte, one `lang` speaks for the whole file.
    let shared = scripts.iter().find_map(|(tag, _)| tag.attribute("lang")).filter(|_| !is_vue);
    let block = |(tag, span): &(Tag, Span)| {
        let dialect = match tag.attribute("lang").or(shared).unwrap_or_default() {
            "" | "js" | "jsx" | "javascript" => SourceType::jsx(),
            "ts" | "typescript" => SourceType::ts(),
            "tsx" => SourceType::tsx(),
            other => {
                let message = format!("incisor has no operators for lang=\"{other}\"");
                return Err(ParseError { offset: span.start, message });
            }
        };
        let is_module =
            tag.attribute("module").is_some() || tag.attribute("context") == Some("module");
        let framework = match is_vue {
            true if tag.attribute("setup").is_some() => Framework::VueSetup,
            true => Framework::VueModule,
            false if is_module => Framework::SvelteModule,
            false => Framework::SvelteInstance,
        };
        Ok(Block { span: *span, dialect: dialect.with_module(true), framework })
    };
    scripts.iter().map(block).collect()
}

/// A script is nested if something that opens before it is closed after it. That needs no list of
/// the elements whose end tag may be left out.
fn top_level_scripts(is_vue: bool, text: &str) -> Result<Vec<(Tag<'_>, Span)>, ParseError> {
    let mut scanner = Scanner::new(text, is_vue);
    let mut scripts = Vec::new();
    // Each with the number of scripts that came before it.
    let mut open: Vec<(&str, usize)> = Vec::new();
    while let Some(piece) = scanner.next(open.is_empty()) {
        match piece {
            Piece::Tag(tag) if tag.closes_itself => {}
            Piece::Tag(tag) if holds_raw_text(&tag, is_vue && open.is_empty()) => {
                let content = scanner.raw_text(tag.name)?;
                if tag.name == "script" {
                    scripts.push((tag, content));
                }
            }
            Piece::Tag(tag) => open.push((tag.name, scripts.len())),
            Piece::Block(_) => open.push((LOGIC_BLOCK, scripts.len())),
            Piece::Braces(_) | Piece::Comment(_) => {}
            Piece::Close(name) => {
                if let Some(depth) = open.iter().rposition(|&(opened, _)| opened == name) {
                    scripts.truncate(open[depth].1);
                    open.truncate(depth);
                }
            }
        }
    }
    Ok(scripts)
}

pub fn holds_raw_text(tag: &Tag, is_vue_block: bool) -> bool {
    match tag.name {
        "script" | "style" | "textarea" => true,
        "template" => tag.attribute("lang").is_some_and(|lang| !matches!(lang, "" | "html")),
        _ => is_vue_block,
    }
}
