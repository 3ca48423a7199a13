//! What a component compiler reads in a script before it runs, and so must find unchanged.

mod reactive;
mod svelte;
mod template;
mod vue;

use incisor_model::Span;
use oxc_ast::AstKind as K;

use super::placers::{Form, Placement};
use super::template::Template;
use super::tree::Node;
use crate::edit::Edit;

pub use svelte::calls_runes;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Framework {
    None,
    /// A plain `<script>`.
    VueModule,
    VueSetup,
    /// A `<script module>`, or a `.svelte.js` or `.svelte.ts` file.
    SvelteModule,
    SvelteInstance,
    Template(Template),
}

impl Framework {
    pub fn of_file(path: &str) -> Self {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
        if name.contains(".svelte.") { Self::SvelteModule } else { Self::None }
    }

    /// Whether the script runs anew for each instance of the component.
    pub fn is_per_instance(self) -> bool {
        matches!(self, Self::VueSetup | Self::SvelteInstance)
    }

    /// Whether this node, and so all that it holds, has no mutants.
    pub fn leaves_alone(self, node: Node) -> bool {
        let is_statement = matches!(node.kind(), K::ExpressionStatement(_));
        let call = node.child(0).filter(|_| is_statement).unwrap_or(node);
        match self {
            Self::None | Self::VueModule | Self::Template(_) => false,
            Self::VueSetup => vue::is_macro(call),
            Self::SvelteModule | Self::SvelteInstance => svelte::is_inspection(call),
        }
    }

    /// Why this switch would not give the program that the plain edit does.
    pub(super) fn objection(self, edit: Edit, placement: &Placement) -> Option<&'static str> {
        let own = match self {
            Self::None => return None,
            Self::Template(it) => return template::objection(it, edit, placement),
            Self::VueModule => vue::in_module(placement),
            Self::VueSetup => vue::in_setup(placement),
            Self::SvelteModule => svelte::objection(edit, placement),
            Self::SvelteInstance => svelte::objection(edit, placement)
                .or_else(|| svelte::in_prop_default(placement))
                .or_else(|| reactive::objection(edit, placement)),
        };
        own.or_else(|| self.at_top_level(placement))
    }

    fn at_top_level(self, placement: &Placement) -> Option<&'static str> {
        let is_declaration = |node: Node| match node.kind() {
            K::VariableDeclaration(it) => it.kind.is_var() || is_top_level(node),
            K::Class(_) | K::Function(_) | K::TSEnumDeclaration(_) => is_top_level(node),
            _ => false,
        };
        if function_around(placement.host).is_some() {
            None
        } else if placement.form == Form::Statements && switched(placement).any(is_declaration) {
            Some("the edit changes a declaration that the template can see")
        } else if self.is_per_instance() && switched(placement).any(is_await) {
            Some("a top-level await decides whether the component is asynchronous")
        } else {
            None
        }
    }
}

/// The nodes that a switch stands in for, without the insides of functions among them.
fn switched<'a>(placement: &Placement<'a>) -> impl Iterator<Item = Node<'a>> {
    let span = placement.span;
    outside_functions(placement.host, span).filter(move |node| span.contains(node.span()))
}

/// `top` and the nodes below it that touch `span`. Functions in `span` are not entered.
fn outside_functions(top: Node, span: Span) -> impl Iterator<Item = Node> {
    let mut pending = vec![top];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if !(node.is_function() && span.contains(node.span())) {
            let first = node.count_children(|child| child.end <= span.start);
            let end = node.count_children(|child| child.start < span.end);
            pending.extend((first..end).filter_map(|position| node.child(position)));
        }
        Some(node)
    })
}

fn function_around(node: Node) -> Option<Node> {
    node.lineage().skip(1).find(|it| it.is_function())
}

fn is_top_level(statement: Node) -> bool {
    matches!(statement.parent().kind(), K::Program(_))
}

/// The top-level statement that holds `node`.
fn statement_around(node: Node) -> Node {
    node.lineage().find(|&it| is_top_level(it)).unwrap_or(node)
}

fn is_await(node: Node) -> bool {
    matches!(node.kind(), K::AwaitExpression(_))
}

fn reference_name(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        K::IdentifierReference(it) => Some(it.name.as_str()),
        _ => None,
    }
}
