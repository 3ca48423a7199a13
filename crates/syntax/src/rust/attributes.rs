//! What attributes say of the code they stand on: a test, skipped, or built only under a `cfg`.

use incisor_model::Span;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, Meta, Token};

use super::cfg::Cfg;
use super::parse::{self, last_name, span_of};
use crate::{ParseError, nesting};

/// Code that is compiled only if `cfg` holds.
#[derive(Debug)]
pub struct Condition {
    pub span: Span,
    pub cfg: Cfg,
}

/// Outer ones come first.
pub fn conditions(text: &str) -> Result<Vec<Condition>, ParseError> {
    nesting::with_room_for(text, || Ok(Attributes::of(&parse::file(text)?.1).conditions))
}

/// The modules that this file declares for tests only, and that have files of their own.
pub fn test_modules(text: &str) -> Result<Vec<String>, ParseError> {
    nesting::with_room_for(text, || {
        let (_, file) = parse::file(text)?;
        let attributes = Attributes::of(&file);
        let name = |item: &syn::Item| match item {
            syn::Item::Mod(it) if it.content.is_none() && attributes.is_test_code(span_of(it)) => {
                Some(it.ident.to_string())
            }
            _ => None,
        };
        Ok(file.items.iter().filter_map(name).collect())
    })
}

#[derive(Default)]
pub struct Attributes {
    /// Everything that an attribute or a comment can stand before.
    pub constructs: Vec<Span>,
    conditions: Vec<Condition>,
    tests: Vec<Span>,
    skipped: Vec<Span>,
    open: Vec<Span>,
}

impl Attributes {
    pub fn of(file: &syn::File) -> Self {
        let mut found = Self::default();
        found.visit_file(file);
        found
    }

    pub fn is_test_code(&self, span: Span) -> bool {
        self.tests.iter().any(|test| test.contains(span))
    }

    pub fn is_skipped(&self, span: Span) -> bool {
        self.skipped.iter().any(|skipped| skipped.contains(span))
    }

    /// `syn` gives a statement's attributes to its leftmost operand.
    fn subject(&self) -> Span {
        let Some(innermost) = self.open.last() else { return Span::new(0, u32::MAX) };
        *self.open.iter().find(|outer| outer.start == innermost.start).unwrap_or(innermost)
    }
}

macro_rules! constructs {
    ($($visit:ident: $node:ident),*) => {$(
        fn $visit(&mut self, node: &syn::$node) {
            let span = span_of(node);
            self.constructs.push(span);
            self.open.push(span);
            visit::$visit(self, node);
            self.open.pop();
        }
    )*};
}

impl Visit<'_> for Attributes {
    constructs!(
        visit_item: Item, visit_impl_item: ImplItem, visit_trait_item: TraitItem,
        visit_foreign_item: ForeignItem, visit_stmt: Stmt, visit_expr: Expr, visit_arm: Arm,
        visit_field_value: FieldValue, visit_field: Field, visit_variant: Variant,
        visit_fn_arg: FnArg, visit_generic_param: GenericParam, visit_pat: Pat,
        visit_field_pat: FieldPat, visit_type: Type
    );

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        // Above `.filter(...)` in a chain, a comment is about that call.
        let end = parse::span(call.paren_token.span.close()).end;
        self.constructs.push(Span::new(span_of(&call.dot_token).start, end));
        visit::visit_expr_method_call(self, call);
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        let span = self.subject();
        let name = last_name(attribute.path());
        if let Some(cfg) = Cfg::of(attribute) {
            self.tests.extend(cfg.needs_test().then_some(span));
            self.conditions.push(Condition { span, cfg });
        } else if ["test", "bench", "rstest", "test_case", "quickcheck"].contains(&name.as_str()) {
            self.tests.push(span);
        } else if says_skip(&attribute.meta) {
            self.skipped.push(span);
        }
    }
}

/// Under `cfg_attr` the predicate is only there to keep the compiler from seeing the attribute.
fn says_skip(meta: &Meta) -> bool {
    match meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") => list
            .parse_args_with(|input: syn::parse::ParseStream| {
                input.parse::<Expr>()?;
                input.parse::<Token![,]>()?;
                Punctuated::<Meta, Token![,]>::parse_terminated(input)
            })
            .is_ok_and(|inner| inner.iter().any(says_skip)),
        other => {
            other.path().segments.iter().map(|it| it.ident.to_string()).eq(["mutants", "skip"])
        }
    }
}
