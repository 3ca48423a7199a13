//! Operators say what changes. Each looks at one node and proposes changes to its text.

mod arithmetic;
mod array;
mod arrow;
mod assignment;
mod block;
mod boolean;
mod call;
mod change;
mod conditional;
mod equality;
mod handler;
mod logical;
mod method;
mod object;
mod operand;
mod optional_chaining;
mod regex;
mod string;
mod ternary;
mod unary;
mod update;

use super::tree::Node;
use change::Change;
pub use handler::IDLE;

type Operator = fn(Node) -> Vec<Change>;

pub const ALL: &[(&str, Operator)] = &[
    ("ArithmeticOperator", arithmetic::propose),
    ("ArrayDeclaration", array::propose),
    ("ArrowFunction", arrow::propose),
    ("AssignmentOperator", assignment::propose),
    ("BlockStatement", block::propose),
    ("BooleanLiteral", boolean::propose),
    ("CallExpression", call::propose),
    ("ConditionalExpression", conditional::propose),
    ("EqualityOperator", equality::propose),
    ("LogicalOperand", operand::propose),
    ("LogicalOperator", logical::propose),
    ("MethodExpression", method::propose),
    ("ObjectLiteral", object::propose),
    ("OptionalChaining", optional_chaining::propose),
    ("Regex", regex::propose),
    ("StringLiteral", string::propose),
    ("TernaryCondition", ternary::propose),
    ("UnaryOperator", unary::propose),
    ("UpdateOperator", update::propose),
];

/// Only for what a template binds to an event.
pub const OF_HANDLERS: &[(&str, Operator)] = &[("EventHandler", handler::propose)];

/// What an empty string or array is filled with.
const FILLER: &str = "incisor was here";
