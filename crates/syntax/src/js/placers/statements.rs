//! Switches one statement, or a run of them: `if (on) { edited } else { original }`.

use std::ops::Range;

use incisor_model::Span;
use oxc_ast::AstKind as K;

use super::scope::{Declared, Names};
use super::{Form, Placement};
use crate::edit::Edit;
use crate::js::left_alone::is_left_alone;
use crate::js::tree::Node;
use crate::js::{parse, seams};
use crate::layers;

pub fn place<'a>(
    node: Node<'a>,
    edit: Edit,
    names: &Names,
    runs: &mut Vec<Span>,
) -> Option<Placement<'a>> {
    let in_list =
        List::of(node).filter(|list| list.interior.contains(edit.span)).and_then(|list| {
            // A declaration can move into a block together with all that can see it.
            [list.touched_by(edit.span), list.statements.clone()]
                .into_iter()
                .find_map(|run| list.switch(run, edit, names, runs))
        });
    in_list.or_else(|| switch_body(node, edit, names))
}

struct List<'a> {
    node: Node<'a>,
    /// The text in which statements may stand.
    interior: Span,
    /// Their positions among the children of `node`.
    statements: Range<usize>,
}

impl<'a> List<'a> {
    fn of(node: Node<'a>) -> Option<Self> {
        let (tree, span) = (node.tree, node.span());
        let (start, end) = match node.kind() {
            K::Program(_) => (span.start, span.end),
            K::SwitchCase(_) => (node.case_label_end(), span.end),
            K::StaticBlock(_) => {
                (tree.token(tree.token(span.start, "static").end, "{").end, span.end - 1)
            }
            _ if node.is_statement_list() => (span.start + 1, span.end - 1),
            _ => return None,
        };
        let is_prologue = |it: &Node| matches!(it.kind(), K::Directive(_) | K::Hashbang(_));
        let start =
            node.children().take_while(is_prologue).last().map_or(start, |it| it.span().end);
        let statements = node.count_children(|child| child.start < start)..node.children().len();
        Some(Self { node, interior: Span::new(start, end), statements })
    }

    /// An edit between two statements is switched together with one of them.
    fn touched_by(&self, edit: Span) -> Range<usize> {
        let first = self.node.count_children(|child| child.end <= edit.start);
        let end = self.node.count_children(|child| child.start < edit.end);
        let first = first.min(self.statements.end.saturating_sub(1)).max(self.statements.start);
        first..end.max(first + 1).min(self.statements.end)
    }

    fn switch(
        &self,
        run: Range<usize>,
        edit: Edit,
        names: &Names,
        runs: &mut Vec<Span>,
    ) -> Option<Placement<'a>> {
        let (node, text) = (self.node, self.node.tree.text);
        let statements: Vec<_> = run.clone().filter_map(|position| node.child(position)).collect();
        let span = Span::new(statements.first()?.span().start, statements.last()?.span().end);
        let (previous, next) = (statements[0].previous_sibling(), node.child(run.end));
        let ends_list = next.is_none();
        if statements.iter().any(|it| it.is_super_statement())
            || runs.iter().any(|&other| layers::cross(span, other))
        {
            return None;
        }

        // The gaps on both sides come along, since the edit may start or end in a comment there.
        let region = Span::new(
            previous.map_or(0, |it| it.span().end).max(self.interior.start),
            next.map_or(self.interior.end, |it| it.span().start),
        );
        let mut edited = edit.within(region, text);
        if region.end as usize == text.len() {
            edited.push('\n');
        }
        let follows_open = previous.is_some_and(seams::may_be_continued);
        let next_continues = next.is_some_and(|it| seams::continues(it.text()));
        let (declared, is_blank) = parse::statements(node.tree, &edited, |body| {
            let starts_continuing =
                body.child(0).map_or(next_continues, |it| seams::continues(it.text()));
            let ends_open = body.children().next_back().is_some_and(seams::may_be_continued);
            let spills = (follows_open && starts_continuing) || (ends_open && next_continues);
            let is_blank = body.children().all(|it| matches!(it.kind(), K::EmptyStatement(_)));
            (!spills && body.children().all(|it| self.can_nest(it, ends_list)))
                .then(|| (Declared::by(body.children()), is_blank))
        })??;

        let returns = is_blank && ends_list && matches!(node.kind(), K::FunctionBody(_));
        if !(returns || statements.iter().all(|&it| self.can_nest(it, ends_list))) {
            return None;
        }
        // Nothing outside a function can see what its whole body declares.
        let is_whole_body = returns && run == self.statements;
        if !is_whole_body
            && !names.allow(node, span, &Declared::by(statements.into_iter()), &declared)
        {
            return None;
        }
        if run.len() > 1 && run != self.statements {
            runs.push(span);
        }
        let form = if returns { Form::EarlyReturn } else { Form::Statements };
        Some(Placement {
            form,
            host: node,
            span,
            edited: if is_blank { String::new() } else { edited },
        })
    }

    /// Whether a statement of this list means the same inside a further block.
    fn can_nest(&self, statement: Node, ends_list: bool) -> bool {
        match statement.kind() {
            K::VariableDeclaration(it) => !it.declare && (ends_list || !it.kind.is_using()),
            K::Function(_) => matches!(self.node.kind(), K::BlockStatement(_) | K::SwitchCase(_)),
            K::TSTypeAliasDeclaration(_) | K::TSInterfaceDeclaration(_) => true,
            K::TSEnumDeclaration(it) => !it.declare,
            K::TSNamespaceDeclaration(_) => false,
            kind => !kind.is_module_declaration() && !is_left_alone(statement),
        }
    }
}

/// Switches the unbraced body of an `if` or a loop. A label must stay on its own statement.
fn switch_body<'a>(node: Node<'a>, edit: Edit, names: &Names) -> Option<Placement<'a>> {
    let parent = node.parent();
    let is_body = match parent.kind() {
        K::IfStatement(it) => !node.is(&it.test),
        K::DoWhileStatement(it) => node.is(&it.body),
        kind => kind.is_iteration_statement() && parent.children().next_back() == Some(node),
    };
    if !is_body || node.is_function() {
        return None;
    }
    let edited = edit.within(node.span(), node.tree.text);
    let following = node.tree.code_from(node.span().end);
    let declared = parse::statements(node.tree, &edited, |body| {
        let only = body.child(0).filter(|_| body.children().len() == 1)?;
        let may_take_else = !matches!(only.kind(), K::BlockStatement(_))
            && only
                .subtree()
                .any(|it| matches!(it.kind(), K::IfStatement(it) if it.alternate.is_none()));
        let spills = (may_take_else && following.starts_with("else"))
            || (seams::may_be_continued(only) && seams::continues(following));
        (!spills).then(|| Declared::by(body.children()))
    })??;
    let span = node.span();
    names.allow(parent, span, &Declared::by([node].into_iter()), &declared).then_some(Placement {
        form: Form::Statements,
        host: node,
        span,
        edited,
    })
}
