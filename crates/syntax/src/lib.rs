//! Source text in; mutations, and text with those mutations behind switches, out. No I/O.

mod aside;
mod code;
mod common;
mod component;
mod context;
mod edit;
mod endless;
mod ignore;
mod js;
mod language;
mod layers;
mod literal;
mod nesting;
pub mod outline;
mod parts;
mod proposal;
mod python;
mod rewrite;
pub mod rust;
mod security;
mod words;

use incisor_model::{Clue, Mutation, Switch};

pub use code::{Dialect, code_blocks, with_plain_types};
pub use context::{Context, Role, contexts};
pub use edit::Edit;
pub use endless::{endless_loop, endless_state};
pub use language::Language;
pub use literal::exported_literal;
pub use parts::parts;
pub use rewrite::{Rewritten, rewrites};
pub use security::{FlowGuard, Removal, SecurityMutation};
pub use words::words;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub excluded_operators: Vec<String>,
    pub mutate_logging: bool,
    /// The ends of dotted paths, in which `*` stands for any text.
    pub ignored_calls: Vec<String>,
    /// The project's own guards, each by its name or by the end of its dotted path.
    pub guards: Vec<String>,
    pub sanitisers: Vec<String>,
}

#[derive(Debug)]
pub struct ParseError {
    pub offset: u32,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Instrumented {
    pub text: String,
    /// The mutations that no switch can stand in for, each with the reason, worded for users.
    pub unplaced: Vec<(Switch, &'static str)>,
    pub clues: Vec<(Switch, Clue)>,
    /// What the runtime's infection check is to compare, in the form that its language's shim reads.
    pub checks: Vec<serde_json::Value>,
}

pub fn operator_names() -> Vec<&'static str> {
    let all = js::operator_names().chain(python::operator_names()).chain(rust::operator_names());
    all.chain(security::NAMES).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// In source order, without duplicates, and none that leaves the text unchanged. Excluded
/// operators, ignore comments, logging and the like give `ignored: Some(reason)`.
pub fn mutations(path: &str, text: &str, options: &Options) -> Result<Vec<Mutation>, ParseError> {
    let language = language_of(path)?;
    let audit_options;
    let options = if aside::logging::is_audit(path.rsplit('/').next().unwrap_or(path)) {
        audit_options = Options { mutate_logging: true, ..options.clone() };
        &audit_options
    } else {
        options
    };
    let proposals = nesting::with_room_for(text, || match language {
        Language::JavaScript | Language::TypeScript => js::propose(path, text, options),
        Language::Vue | Language::Svelte => component::propose(language, text, options),
        Language::Python => python::propose(text, options),
        Language::Rust => rust::propose(text, options),
    })?;
    Ok(proposals.into_mutations(text, options))
}

/// As [`mutations`], for the operators that take away a security guarantee, and for `guards`.
pub fn security_mutations(
    path: &str,
    text: &str,
    options: &Options,
    guards: &[FlowGuard],
) -> Result<Vec<SecurityMutation>, ParseError> {
    let language = language_of(path)?;
    nesting::with_room_for(text, || security::mutations(language, path, text, options, guards))
}

/// Puts each mutation behind its switch, and has each loop that a mutant could make endless count
/// its laps. `runtime` is the code that answers both.
///
/// Two laws hold for every mutation that is not returned as unplaced:
/// - with its switch on, the program behaves as the text with that edit spliced in, and with no
///   switch on, as the original;
/// - the edit makes no difference before its switch has been asked, so asking measures coverage.
pub fn instrument(
    path: &str,
    text: &str,
    mutations: &[(Switch, &Mutation)],
    runtime: &str,
) -> Result<Instrumented, ParseError> {
    let language = language_of(path)?;
    nesting::with_room_for(text, || match language {
        Language::JavaScript | Language::TypeScript => {
            js::instrument(path, text, mutations, runtime)
        }
        Language::Vue | Language::Svelte => {
            component::instrument(language, text, mutations, runtime)
        }
        Language::Python => python::instrument(path, text, mutations, runtime),
        Language::Rust => rust::instrument(text, mutations, runtime),
    })
}

fn language_of(path: &str) -> Result<Language, ParseError> {
    Language::of(path).ok_or_else(|| ParseError {
        offset: 0,
        message: "incisor has no operators for this kind of file".into(),
    })
}
