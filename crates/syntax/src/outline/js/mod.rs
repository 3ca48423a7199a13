//! The outline of JavaScript and TypeScript.

mod declarations;
mod expressions;
mod modules;
mod patterns;
mod statements;

use incisor_model::Span;
use oxc_allocator::Allocator;
use oxc_ast::ast::{BindingIdentifier, IdentifierReference};
use oxc_semantic::{Scoping, SemanticBuilder};
use oxc_span::{GetSpan, SourceType};

use super::builder::Builder;
use super::{BindingId, FunctionId, Module, Node, NodeId};
use crate::component::{blocks, raw_html};
use crate::js::parse;
use crate::{Language, ParseError};

struct Reader<'t> {
    out: Builder<'t>,
    scoping: &'t Scoping,
    this: This,
    /// Where `break` and `continue` go, by the label written after them. A loop or `switch` has
    /// the empty label, and a `switch` takes no `continue`.
    exits: Vec<(String, u32, Option<u32>)>,
    /// The expressions met since the walk of a node without a rule of its own began.
    met: Vec<NodeId>,
}

/// Whose `this` is in force.
#[derive(Clone, Copy, Default)]
struct This {
    function: Option<FunctionId>,
    class: Option<NodeId>,
}

pub fn of_file(path: &str, text: &str) -> Result<Module, ParseError> {
    outline(text, parse::dialect_of(path))
}

/// The script blocks, read as one script with everything else blanked. What the template shows as
/// raw HTML stays, as the argument of a call to `$html`.
pub fn of_component(language: Language, text: &str) -> Result<Module, ParseError> {
    let blocks = blocks::find(language, text)?;
    let typed = blocks.iter().map(|block| block.dialect).rfind(|it| it.is_typescript());
    let dialect = typed.unwrap_or(SourceType::jsx().with_module(true));
    let mut parts: Vec<_> = blocks.iter().map(|block| (block.span, ";", ";")).collect();
    let is_code = |span: &Span| {
        parse::check_syntax(&format!("$html({})", &text[span.range()]), dialect).is_ok()
    };
    let shown = raw_html(language, text)?.into_iter().filter(is_code);
    parts.extend(shown.map(|span| (span, ";$html(", ")")));
    parts.sort_by_key(|(span, ..)| span.start);
    let mut script = String::new();
    for (span, before, after) in parts {
        let blank = &text.as_bytes()[script.len()..span.start as usize - before.len()];
        script.extend(blank.iter().map(|byte| if *byte == b'\n' { '\n' } else { ' ' }));
        script.extend([before, &text[span.range()], after]);
    }
    outline(&script, dialect)
}

fn outline(text: &str, dialect: SourceType) -> Result<Module, ParseError> {
    let allocator = Allocator::default();
    let program = parse::program(&allocator, text, dialect).or_else(|error| {
        parse::program(&allocator, text, dialect.with_module(true)).map_err(|_| error)
    })?;
    let semantic = SemanticBuilder::new().build(&program).semantic;
    let scoping = semantic.scoping();
    let mut out = Builder::new(text);
    for symbol in scoping.symbol_ids() {
        out.binding(scoping.symbol_name(symbol));
    }
    out.module.serves_exports = program.directives.iter().any(|it| it.directive == "use server");
    let (exits, met) = (Vec::new(), Vec::new());
    let mut reader = Reader { out, scoping, this: This::default(), exits, met };
    let mut body = Vec::new();
    for statement in &program.body {
        reader.out.statement = reader.out.lines(statement.span().start, statement.span().end);
        body.push(reader.statement(statement));
    }
    Ok(reader.out.finish(body))
}

impl Reader<'_> {
    fn declare(&mut self, name: &BindingIdentifier) -> BindingId {
        let Some(symbol) = name.symbol_id.get() else { return self.out.binding(&name.name) };
        let binding = symbol.index() as BindingId;
        self.out.module.bindings[symbol.index()].owner = self.out.function;
        self.out.define(binding);
        binding
    }

    fn binding_of(&self, name: &IdentifierReference) -> Option<BindingId> {
        let symbol = self.scoping.get_reference(name.reference_id.get()?).symbol_id()?;
        Some(symbol.index() as BindingId)
    }

    fn name(&mut self, name: &IdentifierReference) -> NodeId {
        let node = match (self.binding_of(name), name.name.as_str()) {
            (Some(binding), _) => Node::Name(binding),
            (None, "undefined") => Node::Nothing,
            (None, "exports") => Node::OwnExports,
            (None, name) => Node::Global(name.into()),
        };
        self.out.add(node)
    }

    fn this(&mut self) -> NodeId {
        let Some(function) = self.this.function else {
            return self.out.add(self.this.class.map_or(Node::OwnExports, Node::Instance));
        };
        let binding = self.out.module.function(function).receiver.unwrap_or_else(|| {
            let binding = self.out.binding("this");
            let made = &mut self.out.module.bindings[binding as usize];
            (made.owner, made.annotation) = (function, self.this.class);
            binding
        });
        self.out.module.functions[function as usize].receiver = Some(binding);
        self.out.add(Node::Name(binding))
    }

    /// Reads code that may be skipped.
    fn branch(&mut self, read: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let mark = self.out.open_branch();
        let node = read(self);
        self.out.close_branch(mark);
        node
    }

    /// The outermost expressions that `walk` comes by.
    fn parts(&mut self, walk: impl FnOnce(&mut Self)) -> Vec<NodeId> {
        let mark = self.met.len();
        walk(self);
        self.met.split_off(mark)
    }
}
