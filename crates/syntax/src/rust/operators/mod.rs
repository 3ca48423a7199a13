//! The edits that are proposed for Rust code.

mod calls;
mod literals;
mod operands;
mod statements;

use std::collections::HashSet;

use incisor_model::{Mutation, Span};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Lit, Pat, ReturnType, Signature, Stmt, UnOp};

use super::parse::{binds, last_name, span_of, statements_of};
use super::values;
use crate::edit::Edit;
use crate::proposal::Proposal;

type Change = (Span, String);

const ARITHMETIC: &str = "ArithmeticOperator";
const ASSIGNMENT: &str = "AssignmentOperator";
const ASSIGNMENT_STATEMENT: &str = "AssignmentStatement";
const BITWISE: &str = "BitwiseOperator";
const BOOLEAN: &str = "BooleanLiteral";
const CALL: &str = "CallExpression";
const CONDITIONAL: &str = "ConditionalExpression";
const EQUALITY: &str = "EqualityOperator";
const BODY: &str = "FunctionBody";
const OPERAND: &str = "LogicalOperand";
const LOGICAL: &str = "LogicalOperator";
const ARM: &str = "MatchArm";
const METHOD: &str = "MethodExpression";
const NUMBER: &str = "NumberLiteral";
const STRING: &str = "StringLiteral";
const FIELD: &str = "StructField";
const UNARY: &str = "UnaryOperator";

pub const NAMES: [&str; 17] = [
    ARITHMETIC,
    ASSIGNMENT,
    ASSIGNMENT_STATEMENT,
    BITWISE,
    BOOLEAN,
    CALL,
    CONDITIONAL,
    EQUALITY,
    BODY,
    OPERAND,
    LOGICAL,
    ARM,
    METHOD,
    NUMBER,
    STRING,
    FIELD,
    UNARY,
];

/// These leave a statement out.
pub const STATEMENTS: [&str; 2] = [ASSIGNMENT_STATEMENT, CALL];

const SWAPS: [(&str, &str, &[&str]); 28] = [
    (ARITHMETIC, "+", &["-", "*"]),
    (ARITHMETIC, "-", &["+", "/"]),
    (ARITHMETIC, "*", &["+", "/"]),
    (ARITHMETIC, "/", &["%", "*"]),
    (ARITHMETIC, "%", &["/", "+"]),
    (ASSIGNMENT, "+=", &["-=", "*="]),
    (ASSIGNMENT, "-=", &["+=", "/="]),
    (ASSIGNMENT, "*=", &["+=", "/="]),
    (ASSIGNMENT, "/=", &["%=", "*="]),
    (ASSIGNMENT, "%=", &["/=", "+="]),
    (ASSIGNMENT, "&=", &["|="]),
    (ASSIGNMENT, "|=", &["&="]),
    (ASSIGNMENT, "^=", &["|=", "&="]),
    (ASSIGNMENT, "<<=", &[">>="]),
    (ASSIGNMENT, ">>=", &["<<="]),
    (BITWISE, "&", &["|", "^"]),
    (BITWISE, "|", &["&", "^"]),
    (BITWISE, "^", &["|", "&"]),
    (BITWISE, "<<", &[">>"]),
    (BITWISE, ">>", &["<<"]),
    (EQUALITY, "==", &["!="]),
    (EQUALITY, "!=", &["=="]),
    (EQUALITY, "<", &["<=", "==", ">"]),
    (EQUALITY, ">", &[">=", "==", "<"]),
    (EQUALITY, "<=", &["<", ">"]),
    (EQUALITY, ">=", &[">", "<"]),
    (LOGICAL, "&&", &["||"]),
    (LOGICAL, "||", &["&&"]),
];

pub fn propose(text: &str, file: &syn::File) -> Vec<Proposal> {
    let mut proposer = Proposer {
        text,
        items: Vec::new(),
        in_let_chain: false,
        wants_details: false,
        unset: HashSet::new(),
        covered: HashSet::new(),
        found: Vec::new(),
    };
    proposer.visit_file(file);

    // `Ok(0)` as a body and a link of a let chain have these edits already, under released ids.
    let gives_way = |it: &Proposal| [NUMBER, OPERAND, STRING].contains(&it.mutation.operator);
    let (mut later, mut all): (Vec<_>, Vec<_>) = proposer.found.into_iter().partition(gives_way);
    let taken: HashSet<_> = all.iter().map(|it| Edit::of(&it.mutation, text)).collect();
    later.retain(|it| !taken.contains(&Edit::of(&it.mutation, text)));
    all.append(&mut later);
    all
}

struct Proposer<'a> {
    text: &'a str,
    items: Vec<String>,
    in_let_chain: bool,
    /// Whether statements, calls and literals are mutated here. Outside functions, each would
    /// cost a build.
    wants_details: bool,
    /// The variables of this function that are declared without a value.
    unset: HashSet<String>,
    /// Statements that another mutant already skips, as all that a function or an `if` does.
    covered: HashSet<Span>,
    found: Vec<Proposal>,
}

impl Proposer<'_> {
    fn add(&mut self, operator: &'static str, span: Span, replacement: &str) {
        let (replacement, item) = (replacement.to_owned(), self.items.join("::"));
        self.found.push(Proposal {
            mutation: Mutation { span, replacement, operator, item, ignored: None },
            anchor: span.start,
            aside: None,
        });
    }

    fn within(&mut self, name: String, visit: impl FnOnce(&mut Self)) {
        self.items.push(name);
        visit(self);
        self.items.pop();
    }

    fn with_details(&mut self, wanted: bool, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.wants_details, wanted);
        visit(self);
        self.wants_details = outer;
    }

    fn cover(&mut self, block: &Block) {
        if let [only] = &block.stmts[..] {
            self.covered.insert(span_of(only));
        }
    }

    fn literal(&mut self, expr: &Expr) {
        if let Expr::Lit(it) = expr
            && let Some((operator, other)) = literals::other(&it.lit)
        {
            self.add(operator, span_of(&it.lit), &other);
        }
    }

    fn function(&mut self, signature: &Signature, body: &Block) {
        let name = signature.ident.to_string();
        let mut results = match &signature.output {
            ReturnType::Default => vec!["()".to_owned()],
            ReturnType::Type(_, ty) => values::of(ty),
        };
        // These two are usually written in terms of each other, which gives only endless recursion.
        results.retain(|it| !(it == values::DEFAULT && (name == "new" || name == "default")));
        self.within(name, |this| {
            if let Some(span) = statements_of(body) {
                results.iter().for_each(|result| this.add(BODY, span, result));
            }
            this.cover(body);
            let outer = std::mem::take(&mut this.unset);
            this.with_details(true, |this| this.visit_block(body));
            this.unset = outer;
        });
    }

    fn condition(&mut self, condition: &Expr, outcomes: &[&str]) {
        match condition {
            Expr::Let(_) | Expr::Lit(_) => {}
            Expr::Binary(chain) if binds(condition) => {
                self.condition(&chain.left, outcomes);
                self.condition(&chain.right, outcomes);
            }
            _ => outcomes.iter().for_each(|it| self.add(CONDITIONAL, span_of(condition), it)),
        }
    }

    fn binary(&mut self, binary: &syn::ExprBinary) {
        let span = span_of(&binary.op);
        let old = &self.text[span.range()];
        let Some(&(operator, _, swaps)) = SWAPS.iter().find(|(_, from, _)| *from == old) else {
            return;
        };
        for &new in swaps {
            if matches!(new, "<" | "<<") && ends_in_cast(&binary.left) {
                // After a type, `<` would open its arguments.
                let left = span_of(&binary.left);
                let replacement = format!("({}) {new}", &self.text[left.range()]);
                self.add(operator, Span::new(left.start, span.end), &replacement);
            } else {
                self.add(operator, span, &self.set_apart(span, new));
            }
        }
    }

    /// In `a-*b`, a `/` must not meet the `*`.
    fn set_apart(&self, span: Span, operator: &str) -> String {
        let fuses = self.text[span.end as usize..].starts_with(['*', '/', '&', '|', '-', '<']);
        format!("{operator}{}", if fuses { " " } else { "" })
    }

    fn arms(&mut self, arms: &[syn::Arm]) {
        let catch_all = arms.iter().position(|arm| matches!(arm.pat, Pat::Wild(_)));
        for (at, arm) in arms.iter().enumerate() {
            match &arm.pat {
                Pat::Guard(it) => self.condition(&it.guard, &["true", "false"]),
                _ if catch_all.is_some_and(|last| at < last) => self.add(ARM, span_of(arm), ""),
                _ => {}
            }
        }
    }
}

impl Visit<'_> for Proposer<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        let name = match item {
            syn::Item::Fn(it) => return self.function(&it.sig, &it.block),
            syn::Item::Const(it) => it.ident.to_string(),
            syn::Item::Static(it) => it.ident.to_string(),
            syn::Item::Enum(it) => it.ident.to_string(),
            syn::Item::Mod(it) => it.ident.to_string(),
            syn::Item::Trait(it) => it.ident.to_string(),
            syn::Item::Impl(it) => match &*it.self_ty {
                syn::Type::Path(ty) => last_name(&ty.path),
                other => self.text[span_of(other).range()].to_owned(),
            },
            _ => return,
        };
        // A function's own constants are switched with its body.
        let wanted = self.wants_details && matches!(item, syn::Item::Const(_));
        self.within(name, |this| this.with_details(wanted, |this| visit::visit_item(this, item)));
    }

    // A named limit is worth its build.
    fn visit_item_const(&mut self, constant: &syn::ItemConst) {
        self.literal(&constant.expr);
        visit::visit_item_const(self, constant);
    }

    fn visit_item_static(&mut self, constant: &syn::ItemStatic) {
        self.literal(&constant.expr);
        visit::visit_item_static(self, constant);
    }

    fn visit_impl_item_const(&mut self, constant: &syn::ImplItemConst) {
        self.literal(&constant.expr);
        visit::visit_impl_item_const(self, constant);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        if let Stmt::Local(syn::Local { pat, init: None, .. }) = statement {
            self.unset.extend(statements::names(pat));
        }
        if let Some(operator) = statements::operator(statement, &self.unset)
            && let span = span_of(statement)
            && self.wants_details
            && !self.covered.contains(&span)
        {
            let skipped = statements::skipped(&self.text[span.range()]);
            self.add(operator, span, &skipped);
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_expr_repeat(&mut self, repeat: &syn::ExprRepeat) {
        self.visit_expr(&repeat.expr);
        self.with_details(false, |this| this.visit_expr(&repeat.len));
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.visit_expr(&call.receiver);
        let wanted = self.wants_details && !calls::has_incidental_arguments(call);
        self.with_details(wanted, |this| call.args.iter().for_each(|it| this.visit_expr(it)));
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.function(&function.sig, &function.block);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        if let Some(body) = &function.default {
            self.function(&function.sig, body);
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        // `||` cannot join the links of a chain that binds names.
        let is_link = matches!(expr, Expr::Binary(it) if matches!(it.op, syn::BinOp::And(_)))
            && (self.in_let_chain || binds(expr));
        match expr {
            Expr::Binary(it) if !is_link => self.binary(it),
            Expr::Unary(it) if matches!(it.op, UnOp::Neg(_) | UnOp::Not(_)) => {
                self.add(UNARY, span_of(expr), &self.text[span_of(&it.expr).range()]);
            }
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(it), .. }) => {
                self.add(BOOLEAN, span_of(it), &(!it.value).to_string());
            }
            Expr::Lit(_) if self.wants_details => self.literal(expr),
            Expr::Call(_) | Expr::MethodCall(_) if self.wants_details => {
                if let Some((span, other)) = calls::other(expr) {
                    self.add(METHOD, span, &other);
                }
            }
            Expr::If(it) => {
                self.condition(&it.cond, &["true", "false"]);
                if it.else_branch.is_none() && !matches!(*it.cond, Expr::Let(_)) {
                    self.cover(&it.then_branch);
                }
            }
            Expr::While(it) => self.condition(&it.cond, &["false"]),
            Expr::Match(it) => self.arms(&it.arms),
            Expr::Struct(it) if it.rest.is_some() => {
                it.fields.pairs().for_each(|field| self.add(FIELD, span_of(&field), ""));
            }
            _ => {}
        }
        if let Expr::Binary(chain) = expr {
            for (span, constant) in operands::dropped(chain) {
                self.add(OPERAND, span, &constant);
            }
        }
        let outer = std::mem::replace(&mut self.in_let_chain, is_link);
        let is_plain = matches!(expr, Expr::Const(_))
            || literals::is_table(expr)
            || calls::only_allocates(expr);
        self.with_details(self.wants_details && !is_plain, |it| visit::visit_expr(it, expr));
        self.in_let_chain = outer;
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        if let Pat::Guard(it) = pattern {
            self.visit_expr(&it.guard);
        }
    }

    fn visit_type(&mut self, _: &syn::Type) {}

    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}

fn ends_in_cast(expr: &Expr) -> bool {
    match expr {
        Expr::Cast(_) => true,
        Expr::Binary(it) => ends_in_cast(&it.right),
        _ => false,
    }
}
