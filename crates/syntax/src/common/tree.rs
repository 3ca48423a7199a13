//! A syntax tree with only the distinctions that hold in any language.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::iter::successors;

use incisor_model::Span;

use crate::{Language, Options};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A class, or a Rust `impl` or module.
    Item,
    /// Its body is its last child.
    Function,
    Decorator,
    Block,
    /// An expression that is evaluated for its effect.
    Statement,
    /// Condition, consequence, and perhaps an alternative. A statement or an expression.
    If,
    /// A condition that binds a pattern.
    Let,
    /// An error handler. Its body is its last child, and what it guards comes before it.
    Catch,
    /// Also the expression that a Rust function or an arrow function ends with.
    Return,
    Throw,
    /// `continue` or `break`.
    Skip,
    /// The callee, then the arguments.
    Call,
    Member,
    Name,
    /// An assignment, a declaration or a default. The value is its last child.
    Binding,
    /// A property, keyword argument or field, with its value as its child.
    Pair,
    Record,
    List,
    Text,
    Regex,
    Bool(bool),
    Null,
    Number,
    Not,
    And,
    Or,
    Equal,
    Unequal,
    /// Any other comparison, `in` among them.
    Compare,
    /// `+`
    Sum,
    Await,
    /// Rust's `?`.
    Try,
    /// Any other change of state, such as `a++`, `delete` or `yield`.
    Effect,
    /// A loop, `try`, `with`, `switch` or `match`, one of its cases, or an element of JSX.
    Compound,
    Other,
}

struct Entry {
    shape: Shape,
    span: Span,
    core: Span,
    name: String,
    ignored: Option<String>,
    parent: usize,
    children: Vec<usize>,
    subtree_end: usize,
}

pub struct Tree<'a> {
    pub language: Language,
    pub text: &'a str,
    pub options: &'a Options,
    /// Parents before their children, so that a subtree is a range.
    entries: Vec<Entry>,
    /// While the tree is being built: the node that new ones go under.
    open: usize,
    /// The dotted path that each imported name stands for.
    pub imports: HashMap<String, String>,
    by_label: OnceCell<HashMap<String, Vec<usize>>>,
}

impl<'a> Tree<'a> {
    pub fn new(language: Language, text: &'a str, options: &'a Options) -> Self {
        let (imports, by_label) = Default::default();
        Self { language, text, options, entries: Vec::new(), open: 0, imports, by_label }
    }

    /// Starts a node, which takes all new ones as children until it is closed.
    pub fn open(&mut self, shape: Shape, span: Span, name: &str) {
        let (at, parent, name) = (self.entries.len(), self.open, name.to_owned());
        if let Some(parent) = self.entries.get_mut(parent) {
            parent.children.push(at);
        }
        let (core, children, ignored) = (span, Vec::new(), None);
        self.entries.push(Entry {
            shape,
            span,
            core,
            name,
            ignored,
            parent,
            children,
            subtree_end: 0,
        });
        self.open = at;
    }

    /// Gives the open node the parentheses or type assertions around it.
    pub fn widen(&mut self, span: Span) {
        self.entries[self.open].span = span;
    }

    pub fn ignore(&mut self, reason: Option<String>) {
        self.entries[self.open].ignored = reason;
    }

    pub fn close(&mut self) {
        self.entries[self.open].subtree_end = self.entries.len();
        self.open = self.entries[self.open].parent;
    }

    pub fn root(&'a self) -> Node<'a> {
        Node { tree: self, at: 0 }
    }

    /// The names, members, bindings, pairs and functions with this label, in source order.
    pub fn labelled(&'a self, label: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let index = self.by_label.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            for node in self.root().subtree().filter(|node| !node.name().is_empty()) {
                index.entry(node.label().to_owned()).or_default().push(node.at);
            }
            index
        });
        index.get(label).into_iter().flatten().map(move |&at| Node { tree: self, at })
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub tree: &'a Tree<'a>,
    at: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at
    }
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.tree.entries[self.at]
    }

    pub fn shape(self) -> Shape {
        self.entry().shape
    }

    pub fn is(self, shape: Shape) -> bool {
        self.shape() == shape
    }

    pub fn if_is(self, shape: Shape) -> Option<Self> {
        self.is(shape).then_some(self)
    }

    pub fn is_in(self, language: Language) -> bool {
        self.tree.language == language
    }

    /// With the parentheses around it.
    pub fn span(self) -> Span {
        self.entry().span
    }

    /// Without them.
    pub fn core(self) -> Span {
        self.entry().core
    }

    pub fn text(self) -> &'a str {
        &self.tree.text[self.span().range()]
    }

    /// Its own name, a member's property, a pair's key, or the target of a binding.
    pub fn name(self) -> &'a str {
        &self.entry().name
    }

    pub fn ignored(self) -> Option<String> {
        self.entry().ignored.clone()
    }

    /// The root is its own parent.
    pub fn parent(self) -> Self {
        Self { at: self.entry().parent, ..self }
    }

    /// Innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |node| (node.at != 0).then(|| node.parent())).skip(1)
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        self.entry().children.iter().map(move |&at| Self { at, ..self })
    }

    pub fn child(self, position: usize) -> Option<Self> {
        self.entry().children.get(position).map(|&at| Self { at, ..self })
    }

    pub fn last_child(self) -> Option<Self> {
        self.children().next_back()
    }

    /// This node and all that it holds.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.at..self.entry().subtree_end).map(move |at| Self { at, ..self })
    }

    /// The smallest node from here down that holds `span`.
    pub fn innermost(self, span: Span) -> Self {
        let inner = |node: &Self| {
            let (all, entries) = (&node.entry().children, &self.tree.entries);
            // Long lists are in source order; the three parts of a conditional may not be.
            let begun = all.partition_point(|&at| entries[at].span.start <= span.start);
            let near = if all.len() > 3 { &all[begun.saturating_sub(2)..begun] } else { all };
            near.iter().map(|&at| Self { at, ..self }).find(|it| it.span().contains(span))
        };
        successors(Some(self), inner).last().unwrap_or(self)
    }

    /// The nearest function around it that has a name.
    pub fn function(self) -> Option<Self> {
        self.ancestors().find(|it| it.is(Shape::Function) && !it.name().is_empty())
    }

    /// The named items around it, such as `Cart.total`.
    pub fn item(self) -> String {
        let items = self.ancestors().filter(|it| it.is(Shape::Function) || it.is(Shape::Item));
        let mut names: Vec<_> = items.map(Self::name).filter(|it| !it.is_empty()).collect();
        names.reverse();
        names.join(if self.is_in(Language::Rust) { "::" } else { "." })
    }

    /// What a name, member or call is known by: `a.b.c` for `a.b(x).c(y)`.
    pub fn path(self) -> String {
        let is_link = |it: &Self| {
            matches!(
                it.shape(),
                Shape::Member | Shape::Call | Shape::Await | Shape::Try | Shape::Decorator
            )
        };
        let links = successors(Some(self), |it| it.child(0).filter(|_| is_link(it)));
        let named = links.filter(|it| it.is(Shape::Name) || it.is(Shape::Member));
        let mut names: Vec<_> = named.take(LONGEST_PATH).map(Self::name).collect();
        names.reverse();
        names.join(".")
    }

    /// The last segment of the path, or of the name.
    pub fn label(self) -> &'a str {
        match self.shape() {
            Shape::Call | Shape::Decorator => self.child(0).map_or("", Self::label),
            _ => {
                let name = self.name().trim_end_matches([']', '"', '\'']);
                name.rsplit(['.', '"', '\'']).next().unwrap_or(name)
            }
        }
    }

    pub fn arguments(self) -> impl Iterator<Item = Self> + Clone {
        self.children().skip(1).filter(move |_| self.is(Shape::Call))
    }

    pub fn argument(self, position: usize) -> Option<Self> {
        self.arguments().nth(position)
    }

    /// The call that this node is an argument of.
    pub fn taker(self) -> Option<Self> {
        self.parent().if_is(Shape::Call).filter(|call| call.child(0) != Some(self))
    }

    /// The `a` of `a.b()`.
    pub fn receiver(self) -> Option<Self> {
        self.if_is(Shape::Call)?.child(0)?.if_is(Shape::Member)?.child(0)
    }

    /// The terms of a chain of `&&`, or of `||`; or else the node alone.
    pub fn terms(self, joint: Shape) -> Vec<Self> {
        if self.is(joint) {
            self.children().flat_map(|it| it.terms(joint)).collect()
        } else {
            vec![self]
        }
    }

    /// The source between the delimiters of a string or a regular expression.
    pub fn content_span(self) -> Option<Span> {
        let core = self.core();
        let text = &self.tree.text[core.range()];
        let marks: &[&str] = match self.shape() {
            Shape::Regex => &["/"],
            Shape::Text if self.is_in(Language::Python) => &["\"\"\"", "'''", "\"", "'"],
            Shape::Text => &["\"", "'", "`"],
            _ => return None,
        };
        let open = text.find(['"', '\'', '`', '/'])?;
        let mark = marks.iter().find(|mark| text[open..].starts_with(**mark))?;
        let start = open + mark.len();
        let end = start + text[start..].rfind(mark)?;
        Some(Span::new(core.start + start as u32, core.start + end as u32))
    }

    pub fn content(self) -> Option<&'a str> {
        self.content_span().map(|span| &self.tree.text[span.range()])
    }
}

const LONGEST_PATH: usize = 8;
