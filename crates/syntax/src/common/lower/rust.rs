//! Rust. The arguments of a macro are read as expressions, where they parse as such.

use std::collections::HashSet;

use incisor_model::Span;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Lit, Pat, Stmt, Token, UnOp};

use crate::common::tree::{Shape, Tree};
use crate::ignore::Comment;
use crate::rust::attributes::Attributes;
use crate::rust::comments;
use crate::rust::parse::{self, binds, last_name, span_of};
use crate::{Language, Options, ParseError};

pub fn lower(tree: &mut Tree) -> Result<Vec<Comment>, ParseError> {
    let text = tree.text;
    let (tokens, file) = parse::file(text)?;
    let attributes = Attributes::of(&file);
    Lowering { tree, attributes: &attributes, results: HashSet::new() }.visit_file(&file);
    Ok(comments::all(text, tokens, &attributes.constructs))
}

/// Of a file that is parsed already.
pub fn tree_of<'a>(
    text: &'a str,
    file: &syn::File,
    attributes: &Attributes,
    options: &'a Options,
) -> Tree<'a> {
    let mut tree = Tree::new(Language::Rust, text, options);
    tree.open(Shape::Other, Span::new(0, text.len() as u32), "");
    Lowering { tree: &mut tree, attributes, results: HashSet::new() }.visit_file(file);
    tree.close();
    tree
}

struct Lowering<'t, 'a> {
    tree: &'t mut Tree<'a>,
    attributes: &'t Attributes,
    /// The expressions that functions end with.
    results: HashSet<Span>,
}

impl<'a> Lowering<'_, 'a> {
    fn under(&mut self, shape: Shape, span: Span, name: &str, fill: impl FnOnce(&mut Self)) {
        if self.attributes.is_test_code(span) {
            return;
        }
        self.tree.open(shape, span, name);
        self.tree
            .ignore(self.attributes.is_skipped(span).then(|| "Marked #[mutants::skip]".into()));
        fill(self);
        self.tree.close();
    }

    fn source(&self, span: Span) -> &'a str {
        &self.tree.text[span.range()]
    }

    fn path(&mut self, path: &syn::Path) {
        let names: Vec<_> = path.segments.iter().map(|it| it.ident.to_string()).collect();
        let shape = if names == ["None"] { Shape::Null } else { Shape::Name };
        self.under(shape, span_of(path), &names.join("."), |_| {});
    }

    fn function(
        &mut self,
        span: Span,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        body: &Block,
    ) {
        if matches!(signature.output, syn::ReturnType::Type(..)) {
            self.note_result_of(body);
        }
        self.under(Shape::Function, span, &signature.ident.to_string(), |this| {
            for it in attributes {
                this.under(Shape::Decorator, span_of(it), "", |this| this.path(it.path()));
            }
            this.visit_block(body);
        });
    }

    fn note_result_of(&mut self, block: &Block) {
        if let Some(Stmt::Expr(last, None)) = block.stmts.last() {
            self.note_result(last);
        }
    }

    fn note_result(&mut self, expr: &Expr) {
        match expr {
            Expr::Block(it) => self.note_result_of(&it.block),
            Expr::Match(it) => it.arms.iter().for_each(|arm| self.note_result(&arm.body)),
            Expr::If(it) => {
                self.note_result_of(&it.then_branch);
                it.else_branch.iter().for_each(|(_, other)| self.note_result(other));
            }
            Expr::Return(_) => {}
            _ => drop(self.results.insert(span_of(expr))),
        }
    }

    fn expression(&mut self, expr: &Expr, outer: Span) {
        let (shape, name) = match expr {
            Expr::Paren(it) => return self.expression(&it.expr, outer),
            Expr::Reference(it) => return self.expression(&it.expr, outer),
            Expr::Block(it) => return self.visit_block(&it.block),
            Expr::Macro(it) => return self.visit_macro(&it.mac),
            Expr::Path(it) if span_of(&it.path) == outer => return self.path(&it.path),
            Expr::Path(it) => (Shape::Name, last_name(&it.path)),
            Expr::Field(it) => (Shape::Member, self.source(span_of(&it.member)).to_owned()),
            Expr::Assign(it) => (Shape::Binding, self.source(span_of(&it.left)).to_owned()),
            _ => (unnamed(expr), String::new()),
        };
        let span = span_of(expr);
        self.under(shape, span, &name, |this| {
            this.tree.widen(outer);
            let Expr::MethodCall(call) = expr else { return visit::visit_expr(this, expr) };
            let callee = Span::new(span.start, span_of(&call.method).end);
            this.under(Shape::Member, callee, &call.method.to_string(), |this| {
                this.visit_expr(&call.receiver)
            });
            call.args.iter().for_each(|it| this.visit_expr(it));
        });
    }

    fn binding(&mut self, span: Span, name: &str, value: &Expr) {
        self.under(Shape::Binding, span, name, |this| this.visit_expr(value));
    }
}

impl Visit<'_> for Lowering<'_, '_> {
    fn visit_item_fn(&mut self, it: &syn::ItemFn) {
        self.function(span_of(it), &it.attrs, &it.sig, &it.block);
    }

    fn visit_impl_item_fn(&mut self, it: &syn::ImplItemFn) {
        self.function(span_of(it), &it.attrs, &it.sig, &it.block);
    }

    fn visit_trait_item_fn(&mut self, it: &syn::TraitItemFn) {
        if let Some(body) = &it.default {
            self.function(span_of(it), &it.attrs, &it.sig, body);
        }
    }

    fn visit_item_impl(&mut self, it: &syn::ItemImpl) {
        let name = self.source(span_of(&it.self_ty));
        self.under(Shape::Item, span_of(it), name, |this| visit::visit_item_impl(this, it));
    }

    fn visit_item_mod(&mut self, it: &syn::ItemMod) {
        self.under(Shape::Item, span_of(it), &it.ident.to_string(), |this| {
            visit::visit_item_mod(this, it)
        });
    }

    fn visit_item_const(&mut self, it: &syn::ItemConst) {
        self.binding(span_of(it), &it.ident.to_string(), &it.expr);
    }

    fn visit_item_static(&mut self, it: &syn::ItemStatic) {
        self.binding(span_of(it), &it.ident.to_string(), &it.expr);
    }

    fn visit_block(&mut self, block: &Block) {
        let span = parse::span(block.brace_token.span.join());
        self.under(Shape::Block, span, "", |this| visit::visit_block(this, block));
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Local(syn::Local { pat, init: Some(init), .. }) => {
                let pat = if let Pat::Type(typed) = pat { &typed.pat } else { pat };
                let name = self.source(span_of(pat)).trim_start_matches("mut ");
                self.binding(span_of(statement), name, &init.expr);
            }
            Stmt::Expr(_, Some(_)) | Stmt::Macro(syn::StmtMacro { semi_token: Some(_), .. }) => {
                self.under(Shape::Statement, span_of(statement), "", |this| {
                    visit::visit_stmt(this, statement)
                });
            }
            _ => visit::visit_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let span = span_of(expr);
        if self.results.remove(&span) {
            self.under(Shape::Return, span, "", |this| this.expression(expr, span));
        } else {
            self.expression(expr, span);
        }
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        let is_error = matches!(&arm.pat, Pat::TupleStruct(it) if last_name(&it.path) == "Err");
        let shape = if is_error { Shape::Catch } else { Shape::Other };
        self.under(shape, span_of(arm), "", |this| match &arm.pat {
            Pat::Guard(it) => this.under(Shape::If, span_of(arm), "", |this| {
                this.visit_expr(&it.guard);
                this.visit_expr(&arm.body);
            }),
            _ => this.visit_expr(&arm.body),
        });
    }

    fn visit_field_value(&mut self, it: &syn::FieldValue) {
        let name = self.source(span_of(&it.member));
        self.under(Shape::Pair, span_of(it), name, |this| this.visit_expr(&it.expr));
    }

    fn visit_macro(&mut self, it: &syn::Macro) {
        let shape = match last_name(&it.path).as_str() {
            "vec" => Shape::List,
            "bail" | "panic" => Shape::Throw,
            _ => Shape::Call,
        };
        let arguments = it.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        self.under(shape, span_of(it), "", |this| {
            if shape == Shape::Call {
                this.path(&it.path);
            }
            arguments.iter().flatten().for_each(|argument| this.visit_expr(argument));
        });
    }

    fn visit_pat(&mut self, _: &Pat) {}

    fn visit_type(&mut self, _: &syn::Type) {}

    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}

fn unnamed(expr: &Expr) -> Shape {
    match expr {
        _ if binds(expr) => Shape::Let,
        Expr::Closure(_) => Shape::Function,
        Expr::If(_) => Shape::If,
        Expr::Return(_) => Shape::Return,
        Expr::Continue(_) | Expr::Break(_) => Shape::Skip,
        Expr::Call(_) | Expr::MethodCall(_) => Shape::Call,
        Expr::Struct(_) => Shape::Record,
        Expr::Array(_) => Shape::List,
        Expr::Await(_) => Shape::Await,
        Expr::Try(_) => Shape::Try,
        Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) | Expr::Match(_) => Shape::Compound,
        Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => Shape::Not,
        Expr::Lit(it) => match &it.lit {
            Lit::Str(_) | Lit::ByteStr(_) | Lit::Char(_) | Lit::Byte(_) => Shape::Text,
            Lit::Bool(it) => Shape::Bool(it.value),
            _ => Shape::Number,
        },
        Expr::Binary(it) => match it.op {
            BinOp::And(_) => Shape::And,
            BinOp::Or(_) => Shape::Or,
            BinOp::Eq(_) => Shape::Equal,
            BinOp::Ne(_) => Shape::Unequal,
            BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) => Shape::Compare,
            _ => Shape::Other,
        },
        _ => Shape::Other,
    }
}
