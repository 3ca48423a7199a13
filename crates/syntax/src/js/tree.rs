//! The syntax tree as nodes that know their parent, their children and their text.

use std::iter::successors;

use incisor_model::Span;
use oxc_ast::AstKind;
use oxc_ast::ast::Program;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use crate::{ParseError, nesting};

/// Every mutant walks its ancestors, so depth costs quadratic time.
const MOST_DEPTH: usize = 5_000;

pub struct Tree<'a> {
    pub text: &'a str,
    pub program: &'a Program<'a>,
    /// Parents before their children, so that a subtree is a range.
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    kind: AstKind<'a>,
    span: Span,
    parent: Option<usize>,
    /// In source order.
    children: Vec<usize>,
    subtree_end: usize,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub tree: &'a Tree<'a>,
    index: usize,
}

pub fn span_of(syntax: &impl GetSpan) -> Span {
    let span = syntax.span();
    Span::new(span.start, span.end)
}

impl<'a> Tree<'a> {
    pub fn new(text: &'a str, program: &'a Program<'a>) -> Result<Self, ParseError> {
        let mut builder = Builder::default();
        builder.visit_program(program);
        if let Some(offset) = builder.too_deep_at {
            return Err(nesting::too_deep(offset));
        }
        builder.entries[0].span = Span::new(0, text.len() as u32);
        Ok(Self { text, program, entries: builder.entries })
    }

    pub fn root(&'a self) -> Node<'a> {
        Node { tree: self, index: 0 }
    }

    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    pub fn innermost(&'a self, span: Span) -> Node<'a> {
        let inner = |node: &Node<'a>| {
            let started = node.count_children(|child| child.start <= span.start);
            // TypeScript's `this` parameter is a sibling of the list whose text it stands in.
            let mut candidates = (0..started).rev().take(2).filter_map(|at| node.child(at));
            candidates.find(|child| child.span().contains(span))
        };
        successors(Some(self.root()), inner).last().unwrap_or(self.root())
    }

    /// The offset of the first thing from `offset` on that is neither space nor a comment.
    pub fn token_from(&self, mut offset: u32) -> u32 {
        let comments = &self.program.comments;
        loop {
            let rest = &self.text[offset as usize..];
            let code = rest.trim_start_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
            offset += (rest.len() - code.len()) as u32;
            match comments.binary_search_by_key(&offset, |comment| comment.span.start) {
                Ok(found) => offset = comments[found].span.end,
                Err(_) => return offset,
            }
        }
    }

    /// The span of `token`, which is the next one from `offset` on.
    pub fn token(&self, offset: u32, token: &str) -> Span {
        let start = self.token_from(offset);
        Span::new(start, start + token.len() as u32)
    }

    /// The rest of the text, from the next token on.
    pub fn code_from(&self, offset: u32) -> &'a str {
        &self.text[self.token_from(offset) as usize..]
    }
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry<'a> {
        &self.tree.entries[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub fn kind(self) -> AstKind<'a> {
        self.entry().kind
    }

    pub fn span(self) -> Span {
        self.entry().span
    }

    pub fn text(self) -> &'a str {
        self.tree.slice(self.span())
    }

    /// Whether this node stands for `syntax`, a field of its parent.
    pub fn is(self, syntax: &impl GetSpan) -> bool {
        self.kind().span() == syntax.span()
    }

    /// The root is its own parent.
    pub fn parent(self) -> Self {
        self.at(self.entry().parent.unwrap_or(0))
    }

    /// This node and then its ancestors, innermost first.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |node| node.entry().parent.map(|index| node.at(index)))
    }

    /// This node and all that it holds.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.index..self.entry().subtree_end).map(move |index| self.at(index))
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        self.entry().children.iter().map(move |&index| self.at(index))
    }

    pub fn child(self, position: usize) -> Option<Self> {
        self.entry().children.get(position).map(|&index| self.at(index))
    }

    /// How many children pass `test`, which must hold for the first ones only.
    pub fn count_children(self, test: impl Fn(Span) -> bool) -> usize {
        self.entry().children.partition_point(|&index| test(self.at(index).span()))
    }

    pub fn previous_sibling(self) -> Option<Self> {
        let earlier = self.parent().count_children(|span| span.start < self.span().start);
        self.parent().child(earlier.checked_sub(1)?)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

#[derive(Default)]
struct Builder<'a> {
    entries: Vec<Entry<'a>>,
    open: Vec<usize>,
    too_deep_at: Option<u32>,
}

impl<'a> Visit<'a> for Builder<'a> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let (index, parent, span) = (self.entries.len(), self.open.last().copied(), span_of(&kind));
        if let Some(parent) = parent {
            self.entries[parent].children.push(index);
        }
        self.entries.push(Entry { kind, span, parent, children: Vec::new(), subtree_end: 0 });
        self.open.push(index);
        if self.open.len() > MOST_DEPTH {
            self.too_deep_at.get_or_insert(span.start);
        }
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        let Some(index) = self.open.pop() else { return };
        let mut children = std::mem::take(&mut self.entries[index].children);
        children.sort_by_key(|&child| self.entries[child].span);
        // Decorators may stand before the `export` that holds them.
        let first = children.first().map_or(u32::MAX, |&child| self.entries[child].span.start);
        let subtree_end = self.entries.len();
        let entry = &mut self.entries[index];
        entry.span.start = entry.span.start.min(first);
        entry.children = children;
        entry.subtree_end = subtree_end;
    }
}
