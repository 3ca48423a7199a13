//! Reads what a JavaScript config exports, without running it. What is computed becomes null.

use std::collections::HashMap;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, ObjectPropertyKind, Statement};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType};
use serde_json::{Map, Value};

use crate::{ParseError, nesting};

type Names = HashMap<String, Value>;

/// Far deeper than any config, and shallow enough to be walked on any stack.
const DEEPEST: usize = 64;

pub fn exported_literal(text: &str) -> Result<Value, ParseError> {
    nesting::with_room_for(text, || {
        let export = exported(text);
        if nests_within(&export, DEEPEST) { Ok(export) } else { Err(nesting::too_deep(0)) }
    })
}

fn nests_within(value: &Value, levels: usize) -> bool {
    let fits = |inner| levels > 0 && nests_within(inner, levels - 1);
    match value {
        Value::Array(items) => items.iter().all(fits),
        Value::Object(map) => map.values().all(fits),
        _ => true,
    }
}

fn exported(text: &str) -> Value {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, SourceType::unambiguous()).parse();
    let (mut names, mut export) = (Names::new(), Value::Null);
    for statement in &parsed.program.body {
        match statement {
            Statement::VariableDeclaration(declaration) => {
                for it in &declaration.declarations {
                    if let (Some(name), Some(init)) = (it.id.get_identifier_name(), &it.init) {
                        names.insert(name.to_string(), value(init, &names));
                    }
                }
            }
            Statement::ExportDefaultDeclaration(it) => {
                export = it.declaration.as_expression().map_or(Value::Null, |it| value(it, &names));
            }
            Statement::ExpressionStatement(it) => match &it.expression {
                Expression::AssignmentExpression(it)
                    if it.left.span().source_text(text) == "module.exports" =>
                {
                    export = value(&it.right, &names);
                }
                // Any other statement may change the object.
                _ => return Value::Null,
            },
            Statement::ImportDeclaration(_) | Statement::EmptyStatement(_) => {}
            _ => return Value::Null,
        }
    }
    export
}

fn value(expression: &Expression<'_>, names: &Names) -> Value {
    match expression.get_inner_expression() {
        Expression::StringLiteral(it) => it.value.as_str().into(),
        Expression::BooleanLiteral(it) => it.value.into(),
        Expression::NumericLiteral(it) if it.value.fract() == 0.0 => (it.value as i64).into(),
        Expression::NumericLiteral(it) => it.value.into(),
        Expression::TemplateLiteral(it) if it.expressions.is_empty() => {
            it.quasis[0].value.cooked.as_ref().map(|it| it.to_string()).into()
        }
        Expression::Identifier(it) => names.get(it.name.as_str()).cloned().unwrap_or_default(),
        Expression::CallExpression(it) if it.callee.is_specific_id("defineConfig") => {
            let config = it.arguments.first().and_then(|it| it.as_expression());
            config.map_or(Value::Null, |it| value(it, names))
        }
        Expression::ArrayExpression(it) => it
            .elements
            .iter()
            .map(|it| it.as_expression().map_or(Value::Null, |it| value(it, names)))
            .collect(),
        Expression::ObjectExpression(object) => {
            let mut map = Map::new();
            for property in &object.properties {
                match property {
                    ObjectPropertyKind::ObjectProperty(it) => {
                        let key = it.key.static_name().unwrap_or("[computed key]".into());
                        map.insert(key.into_owned(), value(&it.value, names));
                    }
                    ObjectPropertyKind::SpreadProperty(it) => match value(&it.argument, names) {
                        Value::Object(more) => map.extend(more),
                        _ => drop(map.insert("...spread".into(), Value::Null)),
                    },
                }
            }
            map.into()
        }
        _ => Value::Null,
    }
}
