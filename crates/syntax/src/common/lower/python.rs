//! Python.

use incisor_model::Span;
use ruff_python_ast::{AnyNodeRef as K, BoolOp, CmpOp, Operator, UnaryOp};

use crate::common::tree::{Shape, Tree};
use crate::ignore::Comment;
use crate::python::comments::{self, Pragmas};
use crate::python::left_alone::is_left_alone;
use crate::python::tree::{self as source, Node};
use crate::{Language, Options, ParseError};

pub fn lower(tree: &mut Tree) -> Result<Vec<Comment>, ParseError> {
    let text = tree.text;
    let parsed = source::parse(text)?;
    let source = source::Tree::new(text, &parsed);
    let pragmas = Pragmas::new(&source);
    Lowering { tree, ignored: &|offset| pragmas.reason(offset) }.node(source.root());
    Ok(comments::all(&source))
}

/// Of a file that is parsed already.
pub fn tree_of<'a>(source: &'a source::Tree<'a>, options: &'a Options) -> Tree<'a> {
    let mut tree = Tree::new(Language::Python, source.text, options);
    Lowering { tree: &mut tree, ignored: &|_| None }.node(source.root());
    tree
}

struct Lowering<'t, 'a> {
    tree: &'t mut Tree<'a>,
    ignored: &'t dyn Fn(u32) -> Option<String>,
}

impl Lowering<'_, '_> {
    fn under(&mut self, shape: Shape, span: Span, name: &str, fill: impl FnOnce(&mut Self)) {
        self.tree.open(shape, span, name);
        self.tree.ignore((self.ignored)(span.start));
        fill(self);
        self.tree.close();
    }

    fn node(&mut self, node: Node) {
        if is_left_alone(node) || matches!(node.kind(), K::Identifier(_)) {
            return;
        }
        self.tree.imports.extend(super::imports::of_python(node));
        if matches!(node.kind(), K::Arguments(_)) {
            return node.children().for_each(|it| self.node(it));
        }
        let (shape, name) = describe(node);
        self.under(shape, node.span(), name, |this| {
            this.tree.widen(node.outer_span());
            this.children(node);
        });
    }

    fn children(&mut self, node: Node) {
        let children: Vec<_> = node.children().collect();
        match node.kind() {
            K::StmtIf(_) => {
                let is_clause = |it: &Node| matches!(it.kind(), K::ElifElseClause(_));
                let (clauses, own): (Vec<_>, Vec<_>) = children.into_iter().partition(is_clause);
                self.branch(&own, &clauses);
            }
            K::StmtFunctionDef(_) | K::ExceptHandlerExceptHandler(_) => self.branch(&children, &[]),
            K::ExprIf(_) if children.len() == 3 => {
                [1, 0, 2].into_iter().for_each(|at| self.node(children[at]))
            }
            K::StmtAssert(_) => self.under(Shape::Call, node.span(), "", |this| {
                this.under(
                    Shape::Name,
                    Span::new(node.span().start, node.span().start),
                    "assert",
                    |_| {},
                );
                children.into_iter().for_each(|it| this.node(it));
            }),
            K::ExprDict(dictionary) => {
                let mut rest = children.into_iter();
                for item in &dictionary.items {
                    let key = item.key.as_ref().and_then(|_| rest.next());
                    match (key, rest.next()) {
                        (Some(key), Some(value)) => {
                            let span = Span::new(key.outer_span().start, value.outer_span().end);
                            let name = key.text().trim_matches(['"', '\'']);
                            self.under(Shape::Pair, span, name, |this| this.node(value));
                        }
                        (_, value) => value.into_iter().for_each(|it| self.node(it)),
                    }
                }
            }
            _ => children.into_iter().for_each(|it| self.node(it)),
        }
    }

    /// A header and its statements, then each `elif` as the alternative of the one before it.
    fn branch(&mut self, parts: &[Node], clauses: &[Node]) {
        let (body, header): (Vec<Node>, Vec<Node>) =
            parts.iter().partition(|it| it.kind().is_statement());
        header.into_iter().for_each(|it| self.node(it));
        if let (Some(first), Some(last)) = (body.first(), body.last()) {
            let span = Span::new(first.span().start, last.span().end);
            self.under(Shape::Block, span, "", |this| body.iter().for_each(|&it| this.node(it)));
        }
        let (Some((next, later)), Some(last)) = (clauses.split_first(), clauses.last()) else {
            return;
        };
        let parts: Vec<_> = next.children().collect();
        if matches!(next.kind(), K::ElifElseClause(it) if it.test.is_some()) {
            let span = Span::new(next.span().start, last.span().end);
            self.under(Shape::If, span, "", |this| this.branch(&parts, later));
        } else {
            self.branch(&parts, later);
        }
    }
}

fn describe<'a>(node: Node<'a>) -> (Shape, &'a str) {
    let target = || node.children().next().map_or("", Node::text);
    match node.kind() {
        K::StmtFunctionDef(it) => (Shape::Function, it.name.as_str()),
        K::StmtClassDef(it) => (Shape::Item, it.name.as_str()),
        K::ExprName(it) => (Shape::Name, it.id.as_str()),
        K::ExprAttribute(it) => (Shape::Member, it.attr.as_str()),
        K::Keyword(it) => (Shape::Pair, it.arg.as_ref().map_or("", |name| name.as_str())),
        K::ParameterWithDefault(it) if it.default.is_some() => {
            (Shape::Binding, it.parameter.name.as_str())
        }
        K::StmtAnnAssign(it) if it.value.is_some() => (Shape::Binding, target()),
        K::StmtAssign(_) | K::ExprNamed(_) => (Shape::Binding, target()),
        kind => (unnamed(kind), ""),
    }
}

fn unnamed(kind: K) -> Shape {
    match kind {
        K::ExprLambda(_) => Shape::Function,
        K::Decorator(_) => Shape::Decorator,
        K::StmtExpr(_) | K::StmtAssert(_) => Shape::Statement,
        K::StmtIf(_) | K::ExprIf(_) => Shape::If,
        K::ExceptHandlerExceptHandler(_) => Shape::Catch,
        K::StmtReturn(_) => Shape::Return,
        K::StmtRaise(_) => Shape::Throw,
        K::StmtContinue(_) | K::StmtBreak(_) => Shape::Skip,
        K::ExprCall(_) => Shape::Call,
        K::ExprDict(_) => Shape::Record,
        K::ExprList(_) | K::ExprTuple(_) | K::ExprSet(_) => Shape::List,
        K::ExprStringLiteral(_) | K::ExprBytesLiteral(_) | K::ExprFString(_) => Shape::Text,
        K::ExprBooleanLiteral(it) => Shape::Bool(it.value),
        K::ExprNoneLiteral(_) => Shape::Null,
        K::ExprNumberLiteral(_) => Shape::Number,
        K::ExprAwait(_) => Shape::Await,
        K::StmtAugAssign(_) | K::StmtDelete(_) => Shape::Effect,
        K::ExprYield(_) | K::ExprYieldFrom(_) => Shape::Effect,
        K::StmtFor(_) | K::StmtWhile(_) | K::StmtTry(_) | K::StmtWith(_) => Shape::Compound,
        K::StmtMatch(_) | K::MatchCase(_) => Shape::Compound,
        K::ExprUnaryOp(it) if it.op == UnaryOp::Not => Shape::Not,
        K::ExprBoolOp(it) if it.op == BoolOp::And => Shape::And,
        K::ExprBinOp(it) if it.op == Operator::Add => Shape::Sum,
        K::ExprBoolOp(_) => Shape::Or,
        K::ExprCompare(it) => match *it.ops {
            [CmpOp::Eq | CmpOp::Is] => Shape::Equal,
            [CmpOp::NotEq | CmpOp::IsNot] => Shape::Unequal,
            _ => Shape::Compare,
        },
        _ => Shape::Other,
    }
}
