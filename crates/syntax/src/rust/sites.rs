//! The places where a switch may sit without changing how the code around it parses, what it
//! moves, or when its temporaries are dropped.

use incisor_model::Span;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Pat, Signature, Stmt, UnOp};

use super::infection::{Test, is_comparison};
use super::parse::{self, binds, span_of, statements_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    // Of two sites with one span, the one listed first is the outer.
    Body,
    Statement,
    /// The last expression of a block.
    Tail,
    Block,
    /// An arm with no guard, which a guard can switch off. Its pattern ends here.
    Arm(u32),
    Expression,
    /// One side of `&&` or `||`.
    Operand,
}

#[derive(Debug, Clone, Copy)]
pub struct Site {
    pub span: Span,
    pub form: Form,
    /// A position in [`Sites::functions`].
    pub function: usize,
}

pub struct Function {
    pub span: Span,
    pub statements: Option<Span>,
    /// It returns `impl Trait`, so two versions of its body would have to have one type.
    pub opaque: bool,
    pub is_const: bool,
}

#[derive(Default)]
pub struct Sites {
    pub all: Vec<Site>,
    pub functions: Vec<Function>,
    /// The opening braces of loop bodies, each with its function.
    pub loops: Vec<(Span, usize)>,
    /// Outside any `const fn`.
    pub tests: Vec<Test>,
    enters_const_fn: bool,
    /// `None` where the compiler evaluates the code.
    function: Option<usize>,
}

impl Sites {
    pub fn of(file: &syn::File, enters_const_fn: bool) -> Self {
        let mut sites = Self { enters_const_fn, ..Self::default() };
        sites.visit_file(file);
        sites
    }

    fn add(&mut self, span: Span, form: Form) {
        self.all.extend(self.function.map(|function| Site { span, form, function }));
    }

    fn test(&mut self, expr: &Expr) {
        if self.function.is_some_and(|at| !self.functions[at].is_const) {
            self.tests.push(Test::of(expr));
        }
    }

    fn under(&mut self, function: Option<usize>, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.function, function);
        visit(self);
        self.function = outer;
    }

    fn enter(&mut self, span: Span, signature: &Signature, body: &Block) {
        let mut opaque = Opaque(false);
        opaque.visit_return_type(&signature.output);
        let is_const = signature.constness.is_some();
        self.functions.push(Function {
            span,
            statements: statements_of(body),
            opaque: opaque.0,
            is_const,
        });
        let function = (self.enters_const_fn || !is_const).then_some(self.functions.len() - 1);
        self.under(function, |this| {
            this.add(parse::span(body.brace_token.span.join()), Form::Body);
            this.statements(body);
        });
    }

    fn statements(&mut self, block: &Block) {
        for (at, statement) in block.stmts.iter().enumerate() {
            let is_last = at + 1 == block.stmts.len();
            match statement {
                Stmt::Expr(_, None) | Stmt::Macro(syn::StmtMacro { semi_token: None, .. })
                    if is_last =>
                {
                    self.add(span_of(statement), Form::Tail);
                }
                Stmt::Expr(..) => self.add(span_of(statement), Form::Statement),
                Stmt::Macro(it) if parse::is_output(&it.mac) => {
                    self.add(span_of(statement), Form::Statement);
                }
                Stmt::Local(syn::Local { init: Some(init), .. }) if init.diverge.is_none() => {
                    self.value(&init.expr);
                }
                // A macro may declare names for the statements after it.
                _ => {}
            }
            self.visit_stmt(statement);
        }
    }

    /// For an expression whose temporaries end with it anyway.
    fn value(&mut self, expr: &Expr) {
        if !is_place(expr) && !binds(expr) && !matches!(expr, Expr::Block(_)) {
            self.add(span_of(expr), Form::Expression);
        }
    }

    /// A `bool` is copied, so here a place will do too.
    fn condition(&mut self, expr: &Expr) {
        if !binds(expr) && !matches!(expr, Expr::Block(_)) {
            self.add(span_of(expr), Form::Expression);
            self.test(expr);
        }
    }

    /// For an expression whose temporaries, if it has any, outlive it.
    fn part(&mut self, expr: &Expr) {
        if matches!(expr, Expr::Binary(_) | Expr::Unary(_) | Expr::Lit(_)) && is_simple(expr) {
            self.value(expr);
        }
    }

    fn looping(&mut self, body: &Block) {
        if let Some(function) = self.function {
            self.loops.push((parse::span(body.brace_token.span.open()), function));
        }
    }
}

impl Visit<'_> for Sites {
    fn visit_item(&mut self, item: &syn::Item) {
        self.under(None, |this| visit::visit_item(this, item));
    }

    fn visit_item_fn(&mut self, it: &syn::ItemFn) {
        self.enter(span_of(it), &it.sig, &it.block);
    }

    fn visit_impl_item_fn(&mut self, it: &syn::ImplItemFn) {
        self.enter(span_of(it), &it.sig, &it.block);
    }

    fn visit_trait_item_fn(&mut self, it: &syn::TraitItemFn) {
        if let Some(body) = &it.default {
            self.enter(span_of(it), &it.sig, body);
        }
    }

    fn visit_block(&mut self, block: &Block) {
        self.add(parse::span(block.brace_token.span.join()), Form::Block);
        self.statements(block);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Const(_) => return,
            // It lives for ever only as long as it holds no switch.
            Expr::Reference(it) if is_constant(&it.expr) => return,
            Expr::Repeat(it) => return self.visit_expr(&it.expr),
            Expr::If(it) => self.condition(&it.cond),
            Expr::While(it) => {
                self.condition(&it.cond);
                self.looping(&it.body);
            }
            Expr::Loop(it) => self.looping(&it.body),
            Expr::ForLoop(it) => self.looping(&it.body),
            Expr::Closure(it) => self.value(&it.body),
            Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) => {
                for operand in [&it.left, &it.right].into_iter().filter(|it| !binds(it)) {
                    self.add(span_of(operand), Form::Operand);
                    self.test(operand);
                }
            }
            Expr::Binary(_) if is_comparison(expr) => self.test(expr),
            Expr::Call(it) => it.args.iter().for_each(|argument| self.part(argument)),
            Expr::MethodCall(it) => it.args.iter().for_each(|argument| self.part(argument)),
            Expr::Array(it) => it.elems.iter().for_each(|element| self.part(element)),
            Expr::Tuple(it) => it.elems.iter().for_each(|element| self.part(element)),
            Expr::Struct(it) => it.fields.iter().for_each(|field| self.part(&field.expr)),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        if let Pat::Guard(it) = &arm.pat {
            self.condition(&it.guard);
            self.visit_expr(&it.guard);
        } else {
            self.add(span_of(arm), Form::Arm(span_of(&arm.pat).end));
        }
        self.value(&arm.body);
        self.visit_expr(&arm.body);
    }

    fn visit_pat(&mut self, _: &Pat) {}

    fn visit_type(&mut self, _: &syn::Type) {}

    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}

struct Opaque(bool);

impl Visit<'_> for Opaque {
    fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
        self.0 = true;
    }
}

/// A switch would move out of it, where a pattern may only have borrowed.
fn is_place(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(it) => matches!(it.op, UnOp::Deref(_)),
        Expr::Paren(it) => is_place(&it.expr),
        _ => false,
    }
}

fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Path(it) => parse::last_name(&it.path).starts_with(char::is_uppercase),
        Expr::Array(it) => it.elems.iter().all(is_constant),
        Expr::Tuple(it) => it.elems.iter().all(is_constant),
        Expr::Call(it) => is_constant(&it.func) && it.args.iter().all(is_constant),
        Expr::Struct(it) => it.fields.iter().all(|field| is_constant(&field.expr)),
        Expr::Unary(it) => is_constant(&it.expr),
        Expr::Reference(it) => is_constant(&it.expr),
        _ => false,
    }
}

/// It calls nothing, so it makes no guard or other temporary whose end could be noticed.
fn is_simple(expr: &Expr) -> bool {
    match expr {
        Expr::Path(_) | Expr::Lit(_) => true,
        Expr::Field(it) => is_simple(&it.base),
        Expr::Index(it) => is_simple(&it.expr) && is_simple(&it.index),
        Expr::Binary(it) => is_simple(&it.left) && is_simple(&it.right),
        Expr::Unary(it) => is_simple(&it.expr),
        Expr::Paren(it) => is_simple(&it.expr),
        Expr::Cast(it) => is_simple(&it.expr),
        _ => false,
    }
}
