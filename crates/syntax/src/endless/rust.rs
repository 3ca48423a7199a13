//! The facts about loops, from Rust.
//!
//! A counter that moves away from its bound proves nothing here, as it overflows or wraps round.

use incisor_model::Span;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lit, UnOp};

use super::{Fact, Step, step_of};
use crate::ParseError;
use crate::rust::parse::{self, span_of};

const LOOKS: [&str; 2] = ["is_empty", "len"];

pub(super) fn facts(text: &str) -> Result<Vec<(Span, Fact)>, ParseError> {
    let mut reader = Reader { text, facts: Vec::new() };
    reader.visit_file(&parse::file(text)?.1);
    Ok(reader.facts)
}

struct Reader<'t> {
    text: &'t str,
    facts: Vec<(Span, Fact)>,
}

/// The variable that a place such as `*a.b[c]` is part of.
fn root(place: &Expr) -> Option<String> {
    match place {
        Expr::Path(it) => it.path.get_ident().map(ToString::to_string),
        Expr::Field(it) => root(&it.base),
        Expr::Index(it) => root(&it.expr),
        Expr::Paren(it) => root(&it.expr),
        Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)) => root(&it.expr),
        _ => None,
    }
}

fn is(test: &Expr, value: bool) -> bool {
    matches!(test, Expr::Lit(it) if matches!(&it.lit, Lit::Bool(it) if it.value == value))
}

impl Reader<'_> {
    fn add_loop(&mut self, whole: Span, test: Option<Span>) {
        // From just inside, so that the loop does not hold its own mark as breakable.
        let (start, repeated) = (whole.start, Span::new(whole.start + 1, whole.end));
        self.facts.push((whole, Fact::Breakable));
        self.facts.push((repeated, Fact::Loop { start, test, is_tested_first: true }));
    }

    fn change(&mut self, place: &Expr) {
        // One to a tuple or a struct changes several names.
        let fact = root(place).map_or(Fact::Leave, |name| Fact::Change(name, Step::Any));
        self.facts.push((span_of(place), fact));
    }

    /// For an expression that is only looked at.
    fn read(&mut self, expr: &Expr, is_inside: bool) {
        match expr {
            Expr::Path(_) => {
                let kind = if is_inside { Fact::ReadInside } else { Fact::Read };
                self.facts.push((span_of(expr), root(expr).map_or(Fact::Unknown, kind)));
            }
            Expr::Field(it) => self.read(&it.base, true),
            Expr::Index(it) => {
                self.read(&it.expr, true);
                self.read(&it.index, false);
            }
            Expr::Paren(it) => self.read(&it.expr, is_inside),
            Expr::Unary(it) => self.read(&it.expr, is_inside || matches!(it.op, UnOp::Deref(_))),
            _ => self.visit_expr(expr),
        }
    }

    fn operation(&mut self, it: &syn::ExprBinary) {
        let [operator, operand] =
            [span_of(&it.op), span_of(&it.right)].map(|it| &self.text[it.range()]);
        let compares = matches!(it.op, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Le(_) | BinOp::Ge(_));
        if !compares && operator.ends_with('=') && step_of("", operator, operand).is_some() {
            self.change(&it.left);
        }
        self.read(&it.left, false);
        self.read(&it.right, false);
    }

    fn fact_of(&mut self, expr: &Expr, whole: Span) -> Fact {
        match expr {
            Expr::Loop(_) => self.add_loop(whole, None),
            Expr::If(it) => {
                let otherwise = it.else_branch.as_ref().filter(|_| is(&it.cond, true));
                let dead = is(&it.cond, false).then(|| span_of(&it.then_branch));
                let dead = dead.or(otherwise.map(|(_, branch)| span_of(branch)));
                self.facts.extend(dead.map(|span| (span, Fact::Dead)));
            }
            Expr::Assign(it) => self.change(&it.left),
            Expr::Reference(it) if root(&it.expr).is_some() => self.change(&it.expr),
            Expr::MethodCall(it) => {
                root(&it.receiver).inspect(|_| self.change(&it.receiver));
                return Fact::Call;
            }
            Expr::Call(_) => return Fact::Call,
            Expr::ForLoop(_) => return Fact::Breakable,
            Expr::Closure(_) | Expr::Async(_) => return Fact::Function,
            Expr::Break(it) if it.label.is_none() => return Fact::Break,
            Expr::Continue(it) if it.label.is_none() => {}
            Expr::Await(_) | Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => {
                return Fact::Leave;
            }
            Expr::Try(_) | Expr::Unsafe(_) | Expr::Yield(_) => return Fact::Leave,
            // It may be a reference that can be written through.
            Expr::Path(_) => return root(expr).map_or(Fact::Unknown, Fact::Pass),
            _ => {}
        }
        Fact::Unknown
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let whole = span_of(expr);
        match expr {
            Expr::Lit(_) => {}
            Expr::Binary(it) => self.operation(it),
            Expr::Cast(it) => self.read(&it.expr, false),
            Expr::Index(_) => self.read(expr, false),
            Expr::MethodCall(it) if LOOKS.iter().any(|name| it.method == name) => {
                self.read(&it.receiver, true);
            }
            Expr::While(it) => {
                self.add_loop(whole, (!is(&it.cond, true)).then(|| span_of(&it.cond)));
                self.read(&it.cond, false);
                self.visit_block(&it.body);
            }
            _ => {
                let fact = self.fact_of(expr, whole);
                self.facts.push((whole, fact));
                visit::visit_expr(self, expr);
            }
        }
    }

    /// It can hold a `break` as well as anything else.
    fn visit_macro(&mut self, call: &syn::Macro) {
        self.facts.push((span_of(call), Fact::Leave));
    }

    fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
        self.facts.push((span_of(name), Fact::Declare(name.ident.to_string())));
        self.facts.extend(name.by_ref.map(|_| (span_of(name), Fact::Leave)));
        visit::visit_pat_ident(self, name);
    }

    fn visit_receiver(&mut self, receiver: &syn::Receiver) {
        self.facts.push((span_of(receiver), Fact::Declare("self".into())));
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.facts.push((span_of(function), Fact::Function));
        visit::visit_item_fn(self, function);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.facts.push((span_of(function), Fact::Function));
        visit::visit_impl_item_fn(self, function);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        self.facts.push((span_of(function), Fact::Function));
        visit::visit_trait_item_fn(self, function);
    }
}
