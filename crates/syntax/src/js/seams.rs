//! Where new text meets old: tokens that would merge, and semicolons that were only implied.

use oxc_ast::AstKind as K;

use super::tree::Node;

/// Whether the end of `left` and the start of `right` could be read as one token.
pub fn merge(left: &str, right: &str) -> bool {
    let (Some(left), Some(right)) = (left.chars().next_back(), right.chars().next()) else {
        return false;
    };
    let is_word = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$' | '\\');
    (is_word(left) && is_word(right))
        || matches!(
            (left, right),
            ('+', '+') | ('-', '-') | ('/', '/' | '*') | ('<', '!' | '<' | '/') | ('!', '=')
        )
}

/// Whether `code` would continue an expression on the line above it.
pub fn continues(code: &str) -> bool {
    code.starts_with(['(', '[', '`', '+', '-', '*', '/', '<'])
        && !(code.starts_with("++") || code.starts_with("--"))
}

/// Whether `code`, put in the place of `node`, would be read as a block or a declaration.
pub fn is_misread_at(node: Node, code: &str) -> bool {
    let starts_with_word = |word: &str| {
        code.strip_prefix(word).is_some_and(|rest| !merge(word, rest) || rest.is_empty())
    };
    let declares = ["function", "class", "async function"].into_iter().any(starts_with_word);
    let Some(leader) = node.lineage().take_while(|it| it.span().start == node.span().start).last()
    else {
        return false;
    };
    if statement_led_by(node).is_some() {
        return declares || code.starts_with('{');
    }
    match leader.parent().kind() {
        K::ArrowFunctionExpression(_) => code.starts_with('{'),
        K::ExportDefaultDeclaration(_) => declares,
        _ => false,
    }
}

/// The statement that starts with `node`, if the one before it may lack its semicolon.
pub fn exposed_start(node: Node) -> Option<Node> {
    let statement = statement_led_by(node).filter(|it| it.parent().is_statement_list())?;
    statement.previous_sibling().is_some_and(may_be_continued).then_some(statement)
}

/// The statement or field that ends with `node`, if other text there could run on into the next.
pub fn exposed_end(node: Node) -> Option<Node> {
    let end = node.span().end;
    if !continues(node.tree.code_from(end)) {
        return None;
    }
    node.lineage().take_while(|it| it.span().end == end).find(|it| {
        matches!(
            it.kind(),
            K::ExpressionStatement(_)
                | K::VariableDeclaration(_)
                | K::ReturnStatement(_)
                | K::ThrowStatement(_)
                | K::ExportDefaultDeclaration(_)
                | K::TSExportAssignment(_)
                | K::PropertyDefinition(_)
                | K::AccessorProperty(_)
        )
    })
}

/// Whether a statement may end in an implied semicolon.
pub fn may_be_continued(statement: Node) -> bool {
    let mut last = statement;
    loop {
        match last.kind() {
            K::IfStatement(_)
            | K::ForStatement(_)
            | K::ForInStatement(_)
            | K::ForOfStatement(_)
            | K::WhileStatement(_)
            | K::WithStatement(_)
            | K::LabeledStatement(_)
            | K::ExportDeclaration(_) => match last.children().next_back() {
                Some(inner) => last = inner,
                None => return true,
            },
            K::BlockStatement(_) | K::TryStatement(_) | K::SwitchStatement(_) | K::Class(_) => {
                return false;
            }
            K::Function(it) if it.body.is_some() => return false,
            K::Hashbang(_) => return false,
            // The test of a `case` is no statement.
            _ => return last.precedence().is_none() && !last.text().ends_with(';'),
        }
    }
}

fn statement_led_by(node: Node) -> Option<Node> {
    node.lineage()
        .take_while(|it| it.span().start == node.span().start)
        .find(|it| matches!(it.kind(), K::ExpressionStatement(_)))
}
