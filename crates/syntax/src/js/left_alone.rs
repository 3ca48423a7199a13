//! Code that is never mutated: it does not run, is a test, or names a module.

use oxc_ast::AstKind as K;

use super::tree::Node;

/// Calls that test runners and bundlers read, and often move, before the code runs.
const BUILD_TIME_CALLS: [&str; 13] = [
    "import.meta.glob",
    "import.meta.globEager",
    "import.meta.hot.accept",
    "jest.doMock",
    "jest.mock",
    "jest.unmock",
    "jest.unstable_mockModule",
    "require.context",
    "vi.doMock",
    "vi.doUnmock",
    "vi.hoisted",
    "vi.mock",
    "vi.unmock",
];

/// Whether this node, and so all that it holds, is left alone.
pub fn is_left_alone(node: Node) -> bool {
    is_specifier(node)
        || match node.kind() {
            K::Directive(_)
            | K::Decorator(_)
            | K::ImportDeclaration(_)
            | K::ExportAllDeclaration(_)
            | K::ExportFromDeclaration(_)
            | K::ExportNamedDeclaration(_)
            | K::TSImportEqualsDeclaration(_)
            | K::TSEnumDeclaration(_)
            | K::TSExternalModuleDeclaration(_)
            | K::TSGlobalDeclaration(_)
            | K::TSInterfaceDeclaration(_)
            | K::TSTypeAliasDeclaration(_)
            | K::TSTypeAnnotation(_)
            | K::TSTypeParameterDeclaration(_)
            | K::TSTypeParameterInstantiation(_)
            | K::TSClassImplements(_)
            | K::TSIndexSignature(_) => true,
            K::TSNamespaceDeclaration(it) => it.declare,
            K::VariableDeclaration(it) => it.declare,
            K::Class(it) => it.declare,
            K::PropertyDefinition(it) => it.declare,
            K::Function(it) => it.body.is_none(),
            K::IfStatement(_) => node.child(0).is_some_and(asks_for_in_source_tests),
            K::ExpressionStatement(_) => node.child(0).is_some_and(is_build_time_call),
            _ => is_asserted_type(node) || is_build_time_call(node),
        }
}

fn is_asserted_type(node: Node) -> bool {
    match node.parent().kind() {
        K::TSAsExpression(it) => node.is(&it.type_annotation),
        K::TSSatisfiesExpression(it) => node.is(&it.type_annotation),
        K::TSTypeAssertion(it) => node.is(&it.type_annotation),
        _ => false,
    }
}

fn is_specifier(node: Node) -> bool {
    matches!(node.parent().kind(), K::ImportExpression(_))
        || (node.is_first_argument() && node.parent().callee_path().as_deref() == Some("require"))
}

fn is_build_time_call(node: Node) -> bool {
    node.callee_path().is_some_and(|path| BUILD_TIME_CALLS.contains(&path.as_str()))
}

fn asks_for_in_source_tests(test: Node) -> bool {
    let test = test.unwrapped();
    match test.kind() {
        K::LogicalExpression(it) if it.operator.is_and() => {
            test.children().any(asks_for_in_source_tests)
        }
        _ => test.path().as_deref() == Some("import.meta.vitest"),
    }
}
