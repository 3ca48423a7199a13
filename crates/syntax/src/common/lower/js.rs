//! JavaScript and TypeScript.

use incisor_model::Span;
use oxc_allocator::Allocator;
use oxc_ast::AstKind as K;
use oxc_ast::ast::{BinaryOperator as Op, UnaryOperator};

use crate::common::tree::{Shape, Tree};
use crate::ignore::Comment;
use crate::js::tree::Node;
use crate::js::{Script, comments, items, left_alone, parse};
use crate::{Language, Options, ParseError};

pub fn parses(script: Script) -> bool {
    parse::script(&Allocator::default(), script).is_ok()
}

/// `start` is the offset of the script in its file.
pub fn lower(tree: &mut Tree, script: Script, start: u32) -> Result<Vec<Comment>, ParseError> {
    let allocator = Allocator::default();
    let source = parse::script(&allocator, script)?;
    let mut lowering = Lowering { tree, script, start };
    lowering.node(source.root());
    let in_file = |it: Comment| Comment {
        span: lowering.in_file(it.span),
        content: lowering.in_file(it.content),
        subject: it.subject.map(|span| lowering.in_file(span)),
    };
    Ok(comments::all(&source).into_iter().map(in_file).collect())
}

/// Of a script that is parsed already, with offsets from its own start.
pub fn tree_of<'a>(root: Node, script: Script<'a>, options: &'a Options) -> Tree<'a> {
    let mut tree = Tree::new(Language::JavaScript, script.text, options);
    Lowering { tree: &mut tree, script, start: 0 }.node(root);
    tree
}

struct Lowering<'t, 'a, 's> {
    tree: &'t mut Tree<'a>,
    script: Script<'s>,
    start: u32,
}

impl Lowering<'_, '_, '_> {
    fn in_file(&self, span: Span) -> Span {
        Span::new(span.start + self.start, span.end + self.start)
    }

    fn node(&mut self, outer: Node) {
        let mut node = outer.unwrapped();
        if let (K::ChainExpression(_), Some(inner)) = (node.kind(), node.child(0)) {
            node = inner.unwrapped();
        }
        self.tree.imports.extend(super::imports::of_js(node));
        if !is_decorator(node)
            && (left_alone::is_left_alone(node) || self.script.framework.leaves_alone(node))
        {
            return;
        }
        let (shape, name) = describe(node);
        self.tree.open(shape, self.in_file(node.span()), &name);
        self.tree.widen(self.in_file(outer.span()));
        let last = node.children().next_back();
        for child in node.children() {
            let is_last = Some(child) == last;
            match shape {
                Shape::Pair if !is_last => {}
                Shape::Member if is_last => {}
                Shape::Function if is_last && child.precedence().is_some() => {
                    self.tree.open(Shape::Return, self.in_file(child.span()), "");
                    self.node(child);
                    self.tree.close();
                }
                _ => self.node(child),
            }
        }
        self.tree.close();
    }
}

fn is_decorator(node: Node) -> bool {
    matches!(node.kind(), K::Decorator(_))
}

fn describe(node: Node) -> (Shape, String) {
    let (shape, name) = match node.kind() {
        K::Function(_) | K::ArrowFunctionExpression(_) => (Shape::Function, items::name(node)),
        K::Class(_) => (Shape::Item, items::name(node)),
        K::IdentifierReference(it) => (Shape::Name, Some(it.name.to_string())),
        K::ThisExpression(_) => (Shape::Name, Some("this".into())),
        K::StaticMemberExpression(it) => (Shape::Member, Some(it.property.name.to_string())),
        K::PrivateFieldExpression(it) => (Shape::Member, Some(it.field.name.to_string())),
        K::ObjectProperty(it) => (Shape::Pair, it.key.name().map(|name| name.into_owned())),
        K::VariableDeclarator(_)
        | K::AssignmentExpression(_)
        | K::AssignmentPattern(_)
        | K::FormalParameter(_)
        | K::PropertyDefinition(_)
            if node.children().skip(1).next_back().is_some_and(|it| it.precedence().is_some()) =>
        {
            let target = node.children().find(|&it| !is_decorator(it));
            (Shape::Binding, target.map(|it| it.text().to_owned()))
        }
        kind => (unnamed(kind), None),
    };
    (shape, name.unwrap_or_default())
}

fn unnamed(kind: K) -> Shape {
    match kind {
        K::Decorator(_) => Shape::Decorator,
        K::BlockStatement(_) | K::FunctionBody(_) => Shape::Block,
        K::ExpressionStatement(_) => Shape::Statement,
        K::IfStatement(_) | K::ConditionalExpression(_) => Shape::If,
        K::CatchClause(_) => Shape::Catch,
        K::ReturnStatement(_) => Shape::Return,
        K::ThrowStatement(_) => Shape::Throw,
        K::ContinueStatement(_) | K::BreakStatement(_) => Shape::Skip,
        K::CallExpression(_) | K::NewExpression(_) => Shape::Call,
        K::ObjectExpression(_) => Shape::Record,
        K::ArrayExpression(_) => Shape::List,
        K::StringLiteral(_) | K::TemplateLiteral(_) => Shape::Text,
        K::RegExpLiteral(_) => Shape::Regex,
        K::BooleanLiteral(it) => Shape::Bool(it.value),
        K::NullLiteral(_) => Shape::Null,
        K::NumericLiteral(_) => Shape::Number,
        K::AwaitExpression(_) => Shape::Await,
        K::UpdateExpression(_) | K::YieldExpression(_) => Shape::Effect,
        K::TaggedTemplateExpression(_) => Shape::Effect,
        K::UnaryExpression(it) if it.operator == UnaryOperator::Delete => Shape::Effect,
        K::ForStatement(_) | K::ForInStatement(_) | K::ForOfStatement(_) => Shape::Compound,
        K::WhileStatement(_) | K::DoWhileStatement(_) | K::TryStatement(_) => Shape::Compound,
        K::SwitchStatement(_) | K::SwitchCase(_) => Shape::Compound,
        K::JSXElement(_) | K::JSXFragment(_) => Shape::Compound,
        K::UnaryExpression(it) if it.operator == UnaryOperator::LogicalNot => Shape::Not,
        K::LogicalExpression(it) if it.operator.is_and() => Shape::And,
        K::LogicalExpression(it) if it.operator.is_or() => Shape::Or,
        K::BinaryExpression(it) => match it.operator {
            Op::Equality | Op::StrictEquality => Shape::Equal,
            Op::Inequality | Op::StrictInequality => Shape::Unequal,
            Op::Addition => Shape::Sum,
            Op::In | Op::Instanceof => Shape::Compare,
            operator if operator.is_compare() => Shape::Compare,
            _ => Shape::Other,
        },
        _ => Shape::Other,
    }
}
