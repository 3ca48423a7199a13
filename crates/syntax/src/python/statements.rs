//! Runs of whole statements, for edits that no expression holds.

use incisor_model::Span;
use ruff_python_ast::AnyNodeRef as K;
use ruff_python_ast::token::TokenKind;

use super::tree::{self, Node, Tree, span_of};
use crate::edit::Edit;

const LONGEST_COPY: usize = 16 << 10;
const HEADER: &str = "if 1:\n";

/// Neighbours in one block that fill whole logical lines.
pub struct Run<'a> {
    pub nodes: Vec<Node<'a>>,
    pub span: Span,
}

pub struct Edited {
    /// Without indentation on its first line.
    pub code: String,
    /// The same as a file of its own.
    pub module: String,
}

/// The shortest run that holds `span`: among the children of `node`.
pub fn holding(node: Node<'_>, span: Span) -> Option<Run<'_>> {
    let tree = node.tree;
    let all: Vec<_> = node.children().filter(|it| it.kind().is_statement()).collect();
    let mut first = all.iter().rposition(|it| it.span().start <= span.start)?;
    let mut last = first + all[first..].iter().position(|it| span.end <= it.span().end)?;
    let between = |at: usize| tree.words(all[at].span().end, all[at + 1].span().start);
    let in_one_block = |at| between(at).all(|token| token.kind() == TokenKind::Semi);
    let on_one_line = |at: usize| in_one_block(at) && !tree.opens_line(all[at + 1].span().start);
    if !(first..last).all(in_one_block) {
        return None;
    }
    while first > 0 && on_one_line(first - 1) {
        first -= 1;
    }
    while last + 1 < all.len() && on_one_line(last) {
        last += 1;
    }
    let span = Span::new(all[first].span().start, all[last].span().end);
    Some(Run { nodes: all[first..=last].to_vec(), span })
}

impl Run<'_> {
    /// `None` if the edited lines do not stand on their own.
    pub fn edited(&self, edit: Edit) -> Result<Option<Edited>, &'static str> {
        let tree = self.nodes[0].tree;
        let declares = |it: Node| matches!(it.kind(), K::StmtGlobal(_) | K::StmtNonlocal(_));
        if self.nodes.iter().any(|&it| is_preamble(it) || it.subtree(|_| true).any(declares)) {
            return Err("it touches a docstring or a declaration");
        }
        let mut code = edit.within(self.span, tree.text);
        if code.len() > LONGEST_COPY {
            return Err("switching it would copy too much code");
        }
        if code.trim().is_empty() {
            code = "pass".into();
        }
        let module = as_module(indentation(tree, self.span.start).as_str(), &code);
        let Ok(parsed) = tree::parse(&module) else { return Ok(None) };
        let new = Tree::new(&module, &parsed);
        let is_nested = module.len() > code.len();
        let stays_inside = !is_nested || new.root().children().len() == 1;
        let is_plain = !new.root().subtree(|_| true).any(declares);
        Ok((stays_inside && is_plain).then(|| Edited { code, module: module.clone() }))
    }
}

/// A docstring or a `__future__` import, which must come first and stand bare.
pub fn is_preamble(node: Node) -> bool {
    match node.kind() {
        K::StmtImportFrom(it) => it.module.as_ref().is_some_and(|name| name == "__future__"),
        _ => node.is_prose(),
    }
}

/// That of the statement at `start`; for one on its header's line, what it would have below it.
pub fn indentation(tree: &Tree, start: u32) -> String {
    if tree.opens_line(start) {
        return tree.indentation(start).to_owned();
    }
    let mut around = tree.innermost(Span::new(start, start)).lineage();
    let header = around.find(|it| it.span().start < start).map_or(0, |it| it.span().start);
    format!("{} ", tree.indentation(header))
}

/// Where each logical line of `span` starts, after the first.
pub fn later_lines(tree: &Tree, span: Span) -> Vec<u32> {
    let starts = tree.words(span.start + 1, span.end).map(|token| span_of(token).start);
    starts.filter(|&start| tree.opens_line(start)).collect()
}

/// `code`, with `extra` added to the indentation of each logical line after the first.
pub fn indented(code: &str, indentation: &str, extra: &str) -> String {
    let module = as_module(indentation, code);
    let Ok(parsed) = tree::parse(&module) else { return code.to_owned() };
    let offset = module.len() - code.len();
    let span = Span::new(offset as u32, module.len() as u32);
    let mut code = code.to_owned();
    for start in later_lines(&Tree::new(&module, &parsed), span).into_iter().rev() {
        code.insert_str(start as usize - offset, extra);
    }
    code
}

fn as_module(indentation: &str, code: &str) -> String {
    if indentation.is_empty() { code.to_owned() } else { [HEADER, indentation, code].concat() }
}
