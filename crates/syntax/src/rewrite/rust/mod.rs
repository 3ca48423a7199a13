//! Where Rust can be rewritten.

mod locals;

use incisor_model::Span;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Token};

use super::sites::{List, Sites, Statement, insert};
use crate::ParseError;
use crate::rust::parse::{self, binds, span, span_of};

pub fn sites(text: &str) -> Result<Sites, ParseError> {
    let (_, file) = parse::file(text)?;
    let item = |it| Statement { start: span_of(it).start, no_op: Some("const _: () = ();") };
    let statements = file.items.iter().map(item).collect();
    let mentions = locals::mentions(&file);
    let sites = Sites { comment: "//", statements, mentions, ..Sites::default() };
    let mut finder = SiteFinder { text, sites };
    finder.visit_file(&file);
    Ok(finder.sites)
}

struct SiteFinder<'a> {
    text: &'a str,
    sites: Sites,
}

impl SiteFinder<'_> {
    fn list<T: Spanned>(&mut self, items: &Punctuated<T, Token![,]>, closing: proc_macro2::Span) {
        let Some(last) = items.last() else { return };
        self.sites.lists.push(List {
            items: items.iter().map(|it| span_of(it).start).collect(),
            comma_at: (!items.trailing_punct()).then(|| span_of(last).end),
            closing_bracket: span(closing).start,
        });
    }

    fn flip(&mut self, node: &syn::ExprIf) {
        let text = |span: Span| &self.text[span.range()];
        let (test, first) = (span_of(&node.cond), span_of(&node.then_branch));
        // `!flag` compiles for a `&bool` where `flag` does not, so no `!` is dropped.
        let mut changes = vec![(test, format!("!({})", text(test)))];
        match node.else_branch.as_ref().map(|(_, it)| (&**it, span_of(it))) {
            None => changes.push(insert(first.start, "{} else ")),
            Some((branch, second)) => {
                let other = match branch {
                    Expr::Block(_) => text(second).into(),
                    _ => format!("{{ {} }}", text(second)),
                };
                changes.extend([(first, other), (second, text(first).into())]);
            }
        }
        self.sites.flips.push(changes);
    }
}

impl Visit<'_> for SiteFinder<'_> {
    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    // A block in a type, as in `[u8; { N }]`, may have to be a bare name.
    fn visit_type(&mut self, _: &syn::Type) {}

    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}

    fn visit_stmt(&mut self, node: &syn::Stmt) {
        let start = span_of(node).start;
        self.sites.statements.push(Statement { start, no_op: Some("let () = ();") });
        if let syn::Stmt::Local(syn::Local { init: Some(init), .. }) = node {
            self.sites.gaps.push(span_of(&init.expr).start);
        }
        visit::visit_stmt(self, node);
    }

    fn visit_item_const(&mut self, node: &syn::ItemConst) {
        self.sites.gaps.push(span_of(&node.expr).start);
        visit::visit_item_const(self, node);
    }

    fn visit_macro(&mut self, node: &syn::Macro) {
        if let Some((arguments, _)) = locals::standard_arguments(node) {
            self.list(&arguments, node.delimiter.span().close());
            arguments.iter().for_each(|it| self.visit_expr(it));
        }
    }

    fn visit_expr(&mut self, node: &Expr) {
        match node {
            Expr::Call(it) => self.list(&it.args, it.paren_token.span.close()),
            Expr::Array(it) => self.list(&it.elems, it.bracket_token.span.close()),
            Expr::Struct(it) => self.list(&it.fields, it.brace_token.span.close()),
            Expr::MethodCall(it) => {
                self.list(&it.args, it.paren_token.span.close());
                if matches!(*it.receiver, Expr::Call(_) | Expr::MethodCall(_)) {
                    self.sites.links.push(span_of(&it.dot_token).start);
                }
            }
            Expr::If(it) if !binds(&it.cond) => self.flip(it),
            _ => {}
        }
        visit::visit_expr(self, node);
    }
}
