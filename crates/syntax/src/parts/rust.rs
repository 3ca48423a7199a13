//! The parts of a Rust file.

use incisor_model::{Body, Parts, TestText};
use syn::visit::Visit;
use syn::{Attribute, Block, Signature};

use super::mentions;
use crate::ParseError;
use crate::rust::parse::{self, last_name, span_of, statements_of};

/// What a body can hold that counts without a call.
const GLOBAL: [&str; 5] = ["impl ", "impl<", "macro_export", "no_mangle", "link_section"];

pub(super) fn parts(text: &str) -> Result<Parts, ParseError> {
    let mut finder = Finder { text, parts: Parts::default() };
    finder.visit_file(&parse::file(text)?.1);
    let titles = finder.parts.tests.iter().flat_map(|it| it.title.as_deref());
    let titles = std::collections::HashSet::<_>::from_iter(titles);
    let mentions = mentions(text, &["fn"], |word| titles.contains(word));
    Ok(Parts { mentions, ..finder.parts })
}

struct Finder<'t> {
    text: &'t str,
    parts: Parts,
}

impl Finder<'_> {
    fn function(&mut self, signature: &Signature, body: &Block) {
        let is_local = |code: &str| !GLOBAL.iter().any(|it| code.contains(it));
        if let Some(span) = statements_of(body)
            && signature.constness.is_none()
            && is_local(&self.text[span.range()])
        {
            self.parts.bodies.push(Body { span, openings: vec![span, span_of(&body.stmts[0])] });
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        let is_mark = |it: &Attribute| ["test", "rstest"].contains(&&*last_name(it.path()));
        if !function.attrs.iter().any(is_mark) {
            self.function(&function.sig, &function.block);
        } else if matches!(function.vis, syn::Visibility::Inherited) {
            let title = Some(function.sig.ident.to_string());
            self.parts.tests.push(TestText { span: span_of(function), title });
        }
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.function(&function.sig, &function.block);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        function.default.iter().for_each(|body| self.function(&function.sig, body));
    }
}
