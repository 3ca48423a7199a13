//! The names that a statement imports, each with the dotted path that it stands for.

use oxc_ast::AstKind as Js;
use oxc_ast::ast::{BindingPattern, ImportDeclarationSpecifier as Specifier};
use ruff_python_ast::{Alias, AnyNodeRef as Python};

use crate::{js, python};

/// Calls that give back a module or a function much as they got it.
const WRAPPERS: [&str; 5] = [
    "__importDefault",
    "__importStar",
    "_interopRequireDefault",
    "_interopRequireWildcard",
    "promisify",
];

pub fn of_js(node: js::tree::Node) -> Vec<(String, String)> {
    // The path of a file says less than the name that it is given.
    let whole =
        |name: &str, path: &str| (!path.starts_with('.')).then(|| (name.into(), path.into()));
    match node.kind() {
        Js::ImportDeclaration(import) => {
            let module = import.source.value.as_str();
            let imported = |specifier: &Specifier| match specifier {
                Specifier::ImportSpecifier(it) => {
                    Some((it.local.name.to_string(), format!("{module}.{}", it.imported.name())))
                }
                _ => whole(&specifier.local().name, module),
            };
            import.specifiers.iter().flatten().filter_map(imported).collect()
        }
        Js::VariableDeclarator(declarator) => {
            let Some(path) = node.children().next_back().and_then(required) else { return vec![] };
            match &declarator.id {
                BindingPattern::BindingIdentifier(it) => {
                    whole(&it.name, &path).into_iter().collect()
                }
                BindingPattern::ObjectPattern(pattern) => (pattern.properties.iter())
                    .filter_map(|it| {
                        let name = it.value.get_identifier_name()?;
                        Some((name.to_string(), format!("{path}.{}", it.key.name()?)))
                    })
                    .collect(),
                _ => vec![],
            }
        }
        _ => vec![],
    }
}

/// `a.b` for `require("a").b`.
fn required(value: js::tree::Node) -> Option<String> {
    let value = value.unwrapped();
    match value.kind() {
        Js::StaticMemberExpression(it) => {
            Some(format!("{}.{}", required(value.child(0)?)?, it.property.name))
        }
        Js::CallExpression(_) => {
            let (callee, argument) = (value.callee_path()?, value.child(1)?);
            match argument.kind() {
                Js::StringLiteral(module) if callee == "require" => Some(module.value.to_string()),
                _ if WRAPPERS.contains(&callee.rsplit('.').next()?) => {
                    required(argument).or_else(|| argument.path())
                }
                _ => None,
            }
        }
        _ => None,
    }
}

pub fn of_python(node: python::tree::Node) -> Vec<(String, String)> {
    let named = |prefix: &str, aliases: &[Alias]| {
        let named = |it: &Alias| {
            (it.asname.as_ref().unwrap_or(&it.name).to_string(), format!("{prefix}{}", it.name))
        };
        aliases.iter().map(named).collect()
    };
    match node.kind() {
        Python::StmtImport(it) => named("", &it.names),
        Python::StmtImportFrom(it) => {
            named(&format!("{}.", it.module.as_deref().unwrap_or_default()), &it.names)
        }
        _ => vec![],
    }
}
