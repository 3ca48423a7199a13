//! Blanks out the parts of TypeScript's types that an older grammar may not know.

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    TSInterfaceBody, TSType, TSTypeParameterDeclaration, TSTypeParameterInstantiation,
};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, SourceType, Span};

use super::parse::program;
use crate::ParseError;

/// Every offset and line stays where it is.
pub fn with_plain_types(text: &str, dialect: SourceType) -> Result<String, ParseError> {
    let allocator = Allocator::default();
    let mut blanker = Blanker(text.as_bytes().to_vec());
    blanker.visit_program(&program(&allocator, text, dialect)?);
    Ok(String::from_utf8_lossy(&blanker.0).into_owned())
}

struct Blanker(Vec<u8>);

impl Blanker {
    fn bytes(&mut self, span: Span) -> &mut [u8] {
        &mut self.0[span.start as usize..span.end as usize]
    }

    fn blank(&mut self, span: Span) {
        for byte in self.bytes(span).iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
    }
}

impl<'a> Visit<'a> for Blanker {
    fn visit_ts_type(&mut self, it: &TSType<'a>) {
        // Rules may read a plain name, as in `as string`.
        if !self.bytes(it.span()).iter().all(u8::is_ascii_alphanumeric) {
            self.blank(it.span());
            self.bytes(it.span())[0] = b'_';
        }
    }

    fn visit_ts_type_parameter_declaration(&mut self, it: &TSTypeParameterDeclaration<'a>) {
        self.blank(it.span);
    }

    fn visit_ts_type_parameter_instantiation(&mut self, it: &TSTypeParameterInstantiation<'a>) {
        self.blank(it.span);
    }

    fn visit_ts_interface_body(&mut self, it: &TSInterfaceBody<'a>) {
        self.blank(it.span.shrink(1));
    }
}
