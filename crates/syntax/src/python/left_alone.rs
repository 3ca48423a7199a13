//! Code that gets no mutants, as it describes the program rather than being part of it.

use ruff_python_ast::{AnyNodeRef as K, CmpOp, Expr};

use super::tree::{Node, last_name};

const DECLARATIONS: [&str; 3] = ["__all__", "__slots__", "__match_args__"];
const TYPE_MAKERS: [&str; 5] = ["TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "TypeAliasType"];

pub fn is_left_alone(node: Node) -> bool {
    let declares = |target: &Expr| DECLARATIONS.contains(&last_name(target));
    let by_itself = match node.kind() {
        K::StmtFunctionDef(it) => {
            it.decorator_list.iter().any(|decorator| last_name(&decorator.expression) == "overload")
        }
        K::StmtAssign(it) => {
            it.targets.iter().any(declares)
                || it
                    .value
                    .as_call_expr()
                    .is_some_and(|it| TYPE_MAKERS.contains(&last_name(&it.func)))
        }
        K::StmtAugAssign(it) => declares(&it.target),
        K::StmtAnnAssign(it) => declares(&it.target) || last_name(&it.annotation) == "TypeAlias",
        K::ExprSubscript(it) => last_name(&it.value) == "Literal",
        _ => false,
    };
    let by_place = match node.parent().kind() {
        K::StmtIf(it) => is_off_in_tests(&it.test) && !matches!(node.kind(), K::ElifElseClause(_)),
        K::Arguments(it) => {
            it.args.first().is_some_and(|first| node.is(first))
                && matches!(node.parent().parent().kind(), K::ExprCall(it) if last_name(&it.func) == "cast")
        }
        _ => false,
    };
    by_itself || by_place || node.is_prose() || is_type(node) || node.kind().is_pattern()
}

pub fn is_type(node: Node) -> bool {
    match node.parent().kind() {
        K::StmtFunctionDef(it) if it.returns.as_ref().is_some_and(|it| node.is(it)) => true,
        K::StmtAnnAssign(it) => node.is(&it.annotation),
        K::Parameter(_) | K::TypeParams(_) | K::StmtTypeAlias(_) => true,
        _ => false,
    }
}

/// `TYPE_CHECKING`, or `__name__ == "__main__"`.
fn is_off_in_tests(test: &Expr) -> bool {
    match test {
        Expr::Compare(it) => {
            last_name(&it.left) == "__name__"
                && *it.ops == [CmpOp::Eq]
                && it.comparators[0]
                    .as_string_literal_expr()
                    .is_some_and(|it| it.value == *"__main__")
        }
        _ => last_name(test) == "TYPE_CHECKING",
    }
}
