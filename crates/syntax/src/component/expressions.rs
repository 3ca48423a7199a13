//! Finds the expressions in a component's template, and the comments that can ignore them.

use incisor_model::Span;

use super::blocks::holds_raw_text;
use super::markup::{Attribute, LOGIC_BLOCK, Piece, Scanner, Tag};
use crate::ParseError;
use crate::ignore::Comment;
use crate::js::Role;

/// Attributes that an element either has or lacks.
const FLAGS: [&str; 7] =
    ["checked", "disabled", "hidden", "open", "readonly", "required", "selected"];

pub struct Expression {
    pub span: Span,
    pub role: Role,
    /// The quote that would end it, in an attribute of Vue's.
    pub quote: Option<char>,
    /// It is the value of such an attribute, and has no quotes.
    pub is_bare: bool,
    pub is_class: bool,
}

#[derive(Default)]
pub struct Found {
    /// In source order.
    pub expressions: Vec<Expression>,
    pub comments: Vec<Comment>,
    pub has_style: bool,
    /// Also counts a script that only names another file.
    pub has_script: bool,
}

/// An element or logic block whose end is still to come.
struct Open<'a> {
    name: &'a str,
    /// The comments that stand before it.
    comments: std::ops::Range<usize>,
    /// Under `v-pre`, the number of expressions before it: those inside are plain text.
    verbatim_from: Option<usize>,
}

pub fn find(is_vue: bool, text: &str) -> Result<Found, ParseError> {
    let mut scanner = Scanner::new(text, is_vue);
    let (mut found, mut open) = (Found::default(), Vec::<Open>::new());
    let mut waiting = 0;
    while let Some(piece) = scanner.next(open.is_empty()) {
        let mut comments = waiting..found.comments.len();
        let (mut opened, mut verbatim_from, mut parts) = (None, None, Vec::new());
        match piece {
            Piece::Comment(whole) => {
                found.comments.extend(comment(scanner.span_of(whole), text));
                continue;
            }
            Piece::Tag(tag) => {
                found.has_style |= tag.name == "style";
                found.has_script |= tag.name == "script" && open.is_empty();
                let is_block = is_vue && open.is_empty();
                if tag.attribute("v-pre").is_some() {
                    verbatim_from = Some(found.expressions.len());
                } else if !is_block && tag.name != "svelte:options" {
                    let read = if is_vue { in_vue_attribute } else { in_svelte_attribute };
                    parts.extend(tag.attributes.iter().flat_map(|it| read(&tag, it)));
                }
                if !tag.closes_itself && holds_raw_text(&tag, is_block) {
                    scanner.raw_text(tag.name)?;
                } else if !tag.closes_itself {
                    opened = Some(tag.name);
                }
            }
            Piece::Braces(code) if is_vue => parts.push(Part::new(code, Role::Value)),
            Piece::Braces(code) => parts.extend(in_svelte_braces(code)),
            Piece::Block(code) => {
                opened = Some(LOGIC_BLOCK);
                parts.extend(in_svelte_braces(code));
            }
            Piece::Close(name) => {
                comments = 0..0;
                if let Some(depth) = open.iter().rposition(|it| it.name == name) {
                    comments = open[depth].comments.clone();
                    found.expressions.truncate(open[depth].verbatim_from.unwrap_or(usize::MAX));
                    open.truncate(depth);
                }
            }
        }
        found.expressions.extend(parts.into_iter().map(
            |Part { code, role, quote, is_bare, is_class }| Expression {
                span: scanner.span_of(code),
                role,
                quote,
                is_bare,
                is_class,
            },
        ));
        for comment in &mut found.comments[comments.clone()] {
            comment.subject = Some(Span::new(comment.span.end, scanner.offset()));
        }
        open.extend(opened.map(|name| Open { name, comments, verbatim_from }));
        waiting = found.comments.len();
    }
    Ok(found)
}

/// Stryker reads no comments in markup, so only our own count.
fn comment(span: Span, text: &str) -> Option<Comment> {
    let content = Span::new(span.start + "<!--".len() as u32, span.end - "-->".len() as u32);
    let is_ours = text[content.range()].trim_start().starts_with("incisor:");
    is_ours.then_some(Comment { span, content, subject: None })
}

struct Part<'a> {
    code: &'a str,
    role: Role,
    quote: Option<char>,
    is_bare: bool,
    is_class: bool,
}

impl<'a> Part<'a> {
    fn new(code: &'a str, role: Role) -> Self {
        Self { code, role, quote: None, is_bare: false, is_class: false }
    }
}

fn is_component(tag: &Tag) -> bool {
    tag.name.contains(|it: char| it.is_uppercase() || matches!(it, '-' | '.'))
        || ["component", "slot", "svelte:component", "svelte:self"].contains(&tag.name)
}

fn in_vue_attribute<'a>(tag: &Tag, attribute: &Attribute<'a>) -> Vec<Part<'a>> {
    let Attribute { name, value, quote, .. } = *attribute;
    let (directive, argument) = match name.split_at_checked(1) {
        Some((":" | ".", rest)) => ("v-bind", rest),
        Some(("@", rest)) => ("v-on", rest),
        _ => name.split_once(':').unwrap_or((name, "")),
    };
    let [directive, argument] = [directive, argument].map(|it| it.split('.').next().unwrap_or(it));
    let (code, role) = match (directive, argument) {
        _ if value.is_empty() || !directive.starts_with("v-") => return Vec::new(),
        // These name a target, declare names, or only spare the renderer work.
        ("v-model" | "v-slot" | "v-memo", _) | ("v-bind", "key" | "ref") => return Vec::new(),
        ("v-if" | "v-else-if" | "v-show", _) => (value, Role::Condition),
        ("v-for", _) => match split_at_word(value, &["in", "of"]) {
            Some((_, list)) => (list, Role::Value),
            None => return Vec::new(),
        },
        ("v-on", event) if !event.is_empty() => (value, Role::Handler),
        ("v-bind", "class" | "style") => (value, Role::Value),
        ("v-bind", _) if is_component(tag) => (value, Role::Prop),
        ("v-bind", flag) if FLAGS.contains(&flag) => (value, Role::Condition),
        _ => (value, Role::Value),
    };
    vec![Part { quote, is_bare: quote.is_none(), ..Part::new(code, role) }]
}

fn in_svelte_attribute<'a>(tag: &Tag, attribute: &Attribute<'a>) -> Vec<Part<'a>> {
    let Attribute { name, value, ref expressions, .. } = *attribute;
    let is_all = matches!(expressions[..], [only] if only.len() + "{}".len() == value.len());
    let role = match name.split_once(':') {
        Some(("bind" | "let", _)) => return Vec::new(),
        Some(("class", _)) => Role::Condition,
        Some(("on", _)) => Role::Handler,
        None if is_all && !is_component(tag) && name.starts_with("on") => Role::Handler,
        None if is_all && !is_component(tag) && FLAGS.contains(&name) => Role::Condition,
        _ => Role::Value,
    };
    // Braces without a name hold a spread, or else a name that must stay one.
    let code = |it: &&'a str| {
        if name.is_empty() { it.trim_start().strip_prefix("...") } else { Some(*it) }
    };
    let part = |code| Part { is_class: name == "class", ..Part::new(code, role) };
    expressions.iter().filter_map(code).map(part).collect()
}

fn in_svelte_braces(content: &str) -> Option<Part<'_>> {
    if !content.trim_start().starts_with(['#', ':', '@']) {
        return Some(Part::new(content, Role::Value));
    }
    let (keyword, rest) = content.trim_start().split_once(char::is_whitespace)?;
    let before = |words| split_at_word(rest, words).map_or(rest, |(code, _)| code);
    Some(match keyword {
        "#if" => Part::new(rest, Role::Condition),
        ":else" => Part::new(rest.trim_start().strip_prefix("if")?, Role::Condition),
        "#each" => Part::new(before(&["as"]), Role::Value),
        "#await" => Part::new(before(&["then", "catch"]), Role::Value),
        "@html" => Part::new(rest, Role::Value),
        "@const" => Part::new(rest, Role::Declaration),
        // It must stay a call, so only its arguments are edited.
        "@render" => Part::new(rest.split_once('(')?.1.trim_end().strip_suffix(')')?, Role::Value),
        _ => return None,
    })
}

/// The text before and after the first of `words`, without the space on either side of it.
fn split_at_word<'a>(text: &'a str, words: &[&str]) -> Option<(&'a str, &'a str)> {
    text.match_indices(char::is_whitespace).find_map(|(at, space)| {
        let rest = &text[at + space.len()..];
        let after = |word: &&str| rest.strip_prefix(word)?.strip_prefix(char::is_whitespace);
        Some((&text[..at], words.iter().find_map(after)?))
    })
}
