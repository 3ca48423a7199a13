//! The syntax tree, with links to parents, and the tokens between its nodes.

use incisor_model::Span;
use ruff_python_ast::token::{Token, TokenKind, Tokens, parenthesized_range};
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{AnyNodeRef as K, Expr, ModModule, UnaryOp};
use ruff_python_parser::{Parsed, parse_module};
use ruff_text_size::Ranged;

use crate::ParseError;

pub fn parse(text: &str) -> Result<Parsed<ModModule>, ParseError> {
    parse_module(text).map_err(|error| ParseError {
        offset: error.location.start().into(),
        message: error.error.to_string(),
    })
}

pub fn span_of(it: impl Ranged) -> Span {
    Span::new(it.start().into(), it.end().into())
}

struct Entry<'a> {
    kind: K<'a>,
    parent: usize,
    children: Vec<usize>,
}

pub struct Tree<'a> {
    pub text: &'a str,
    pub tokens: &'a Tokens,
    entries: Vec<Entry<'a>>,
    /// While the tree is being built: the node that new ones go under.
    open: usize,
}

impl<'a> SourceOrderVisitor<'a> for Tree<'a> {
    fn enter_node(&mut self, kind: K<'a>) -> TraversalSignal {
        let at = self.entries.len();
        self.entries[self.open].children.push(at);
        self.entries.push(Entry { kind, parent: self.open, children: Vec::new() });
        self.open = at;
        TraversalSignal::Traverse
    }

    fn leave_node(&mut self, _: K<'a>) {
        self.open = self.entries[self.open].parent;
    }
}

impl<'a> Tree<'a> {
    pub fn new(text: &'a str, parsed: &'a Parsed<ModModule>) -> Self {
        let root = Entry { kind: parsed.syntax().into(), parent: 0, children: Vec::new() };
        let mut tree = Self { text, tokens: parsed.tokens(), entries: vec![root], open: 0 };
        tree.visit_body(&parsed.syntax().body);
        tree
    }

    pub fn root(&'a self) -> Node<'a> {
        Node { tree: self, at: 0 }
    }

    pub fn innermost(&'a self, span: Span) -> Node<'a> {
        let inner = |node: &Node<'a>| {
            let children = &self.entries[node.at].children;
            let begun =
                children.partition_point(|&at| span_of(self.entries[at].kind).start <= span.start);
            let child = Node { tree: self, at: children[begun.checked_sub(1)?] };
            child.span().contains(span).then_some(child)
        };
        std::iter::successors(Some(self.root()), inner).last().unwrap_or(self.root())
    }

    /// The tokens that start from `start` and before `end`, without comments and layout.
    pub fn words(&self, start: u32, end: u32) -> impl Iterator<Item = &'a Token> + use<'a> {
        let tokens: &'a [Token] = self.tokens;
        let first = tokens.partition_point(|token| span_of(token).start < start);
        let within = tokens[first..].iter().take_while(move |token| span_of(token).start < end);
        within.filter(|token| !is_layout(token))
    }

    /// Whether the token at `offset` is the first of a logical line.
    pub fn opens_line(&self, offset: u32) -> bool {
        let before = &self.tokens[..self.tokens.partition_point(|it| span_of(it).start < offset)];
        let last = before.iter().rfind(|it| it.kind() == TokenKind::Newline || !is_layout(it));
        last.is_none_or(|token| token.kind() == TokenKind::Newline)
    }

    /// The white space that the line of `offset` starts with.
    pub fn indentation(&self, offset: u32) -> &'a str {
        let before = &self.text[..offset as usize];
        let line = &before[before.rfind(['\n', '\r', '\u{feff}']).unwrap_or(0)..];
        let line = line.trim_start_matches(['\n', '\r', '\u{feff}']);
        &line[..line.len() - line.trim_start().len()]
    }
}

fn is_layout(token: &Token) -> bool {
    use TokenKind::{Dedent, Indent, Newline};
    token.kind().is_trivia() || matches!(token.kind(), Newline | Indent | Dedent)
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub tree: &'a Tree<'a>,
    pub at: usize,
}

impl<'a> Node<'a> {
    pub fn kind(self) -> K<'a> {
        self.tree.entries[self.at].kind
    }

    pub fn span(self) -> Span {
        span_of(self.kind())
    }

    /// With the parentheses that only group it.
    pub fn outer_span(self) -> Span {
        let grouped = |it| parenthesized_range(it, self.parent().kind(), self.tree.tokens);
        self.kind().as_expr_ref().and_then(grouped).map_or(self.span(), span_of)
    }

    pub fn text(self) -> &'a str {
        &self.tree.text[self.span().range()]
    }

    /// The root is its own parent.
    pub fn parent(self) -> Self {
        Self { at: self.tree.entries[self.at].parent, ..self }
    }

    /// The node, then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| (node.at != 0).then(|| node.parent()))
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        self.tree.entries[self.at].children.iter().map(move |&at| Self { at, ..self })
    }

    pub fn child(self, position: usize) -> Option<Self> {
        self.tree.entries[self.at].children.get(position).map(|&at| Self { at, ..self })
    }

    /// The node and all below it, leaving out whatever `enters` refuses.
    pub fn subtree(self, enters: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children().filter(|&child| enters(child)));
            Some(node)
        })
    }

    pub fn is(self, expression: &Expr) -> bool {
        self.kind().ptr_eq(expression.into())
    }

    pub fn is_in_interpolation(self) -> bool {
        self.lineage().any(|it| matches!(it.kind(), K::InterpolatedElement(_)))
    }

    /// Whether nothing uses more of this expression's value than its truth.
    pub fn is_only_tested(self) -> bool {
        let top = self.lineage().find(|it| !matches!(it.parent().kind(), K::ExprBoolOp(_)));
        let top = top.unwrap_or(self);
        match top.parent().kind() {
            K::StmtIf(_) | K::ElifElseClause(_) | K::StmtWhile(_) | K::MatchCase(_) => true,
            K::StmtExpr(_) => true,
            K::StmtAssert(it) => top.is(&it.test),
            K::ExprIf(it) => top.is(&it.test),
            K::Comprehension(it) => !top.is(&it.iter),
            K::ExprUnaryOp(it) => it.op == UnaryOp::Not,
            _ => false,
        }
    }

    /// A string that is a statement: a docstring, or one that documents the line above.
    pub fn is_prose(self) -> bool {
        matches!(self.kind(), K::StmtExpr(it) if it.value.is_string_literal_expr())
    }

    /// The functions and classes around it, such as `Cart.total`.
    pub fn item(self) -> String {
        let name = |node: Self| match node.kind() {
            K::StmtFunctionDef(it) => Some(it.name.as_str()),
            K::StmtClassDef(it) => Some(it.name.as_str()),
            _ => None,
        };
        let mut names: Vec<_> = self.lineage().filter_map(name).collect();
        names.reverse();
        names.join(".")
    }
}

/// `c` for `c` and for `a.b.c`; otherwise empty.
pub fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(it) => it.id.as_str(),
        Expr::Attribute(it) => it.attr.as_str(),
        _ => "",
    }
}
