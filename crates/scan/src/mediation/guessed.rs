//! Without rules: which functions are guards, and what each asks of the caller.

use incisor_project::graph::FileId;
use incisor_syntax::outline::{Function, Module, Node};
use incisor_syntax::words;

use super::guards::{Identity, called_parameters};
use super::machine::{FunctionKey, Machine};
use super::operations::is_change;
use super::passed::{GuardId, Passed};
use super::vocabulary::{CHECKS, ROLES, has_word, is_about_access, is_refusal, starts_with_word};

/// A check with one of these in its name is about the installation or the request, not about who asks.
const NOT_ACCESS: &str = "test testing debug dev demo enabled disabled feature flag plugin mode limit \
    ratelimit throttle quota maintenance setup license time csrf origin captcha signature host";
const OWNERSHIP: &str = "owner ownership owns own member membership tenant access can";
const SHORT_LINES: u32 = 40;

pub struct Guard {
    pub name: String,
    /// None for a library's.
    pub functions: Vec<FunctionKey>,
    pub concern: Concern,
}

/// Each takes the one before it for granted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    Identity,
    Role,
    Ownership,
}

impl<'g> Machine<'g> {
    /// Marks those that the user has `named`, and those that look like one. Each one's place in the
    /// list is its id.
    pub fn guess_guards(&mut self, files: &[FileId], named: &'g [String]) -> Vec<Guard> {
        let mut all: Vec<(String, Vec<Identity>)> = Vec::new();
        all.extend(named.iter().map(|name| (name.clone(), self.identify_by_name(name, files))));
        all.retain(|(_, identities)| !identities.is_empty());
        let known: Vec<_> = all.iter().flat_map(|(_, identities)| identities.clone()).collect();
        for &file in files {
            let Ok(module) = self.graph.module(file) else { continue };
            let is_trpc = module.imports.iter().any(|it| it.specifier == "@trpc/server");
            for (id, function) in
                (0..).zip(&module.functions).skip(1).filter(|(_, it)| it.parent == 0)
            {
                let name = match function.name.as_str() {
                    "" if is_trpc && is_refusing_middleware(module, function) => {
                        self.graph.enclosing(self.graph.path(file), function.lines.0)
                    }
                    name => looks_like_guard(module, function).then(|| name.into()),
                };
                let identity = Identity::Function(file, id);
                all.extend(
                    name.filter(|_| !known.contains(&identity)).map(|it| (it, vec![identity])),
                );
            }
        }
        self.marks.are_guessed = true;
        let guard = |(id, (name, identities)): (GuardId, (String, Vec<Identity>))| {
            self.marks.guards.extend(identities.iter().map(|it| (*it, Passed::only(id))));
            let functions = identities.iter().filter_map(|identity| match identity {
                Identity::Function(file, function) => Some((*file, *function)),
                Identity::Value(_) => None,
            });
            Guard { concern: concern(&name), functions: functions.collect(), name }
        };
        let guards = (0..).zip(all).map(guard).collect();
        self.forget_values();
        guards
    }
}

fn concern(name: &str) -> Concern {
    match name {
        _ if has_word(name, OWNERSHIP) => Concern::Ownership,
        _ if has_word(name, ROLES) || has_word(name, "authorize authorise") => Concern::Role,
        _ => Concern::Identity,
    }
}

fn refuses(module: &Module, function: &Function) -> bool {
    function.nodes.clone().any(|node| is_refusal(module, node))
}

fn calls(module: &Module, function: &Function, name: &str) -> bool {
    let is_it = |node| {
        matches!(module.node(node), Node::Call { .. }) && module.last_name(node) == Some(name)
    };
    function.nodes.clone().any(is_it)
}

fn is_refusing_middleware(module: &Module, function: &Function) -> bool {
    refuses(module, function) && calls(module, function, "next")
}

/// By its name, or by refusing access in a short body.
fn looks_like_guard(module: &Module, function: &Function) -> bool {
    let name = function.name.rsplit('.').next().unwrap_or_default();
    let own = words(name);
    // `requireTenantId` only reads a value.
    if own.last().is_none_or(|word| word == "id") || has_word(&function.name, NOT_ACCESS) {
        return false;
    }
    let is_named_so = starts_with_word(name, "authorize authorise authenticate protect")
        || matches!(&own[..], [verb, noun] if verb == "require" && (noun == "user" || noun == "session"))
        || is_about_access(name)
            && (starts_with_word(name, CHECKS)
                || has_word(name, "required only guard middleware check"));
    let stops = || {
        function.throws
            || calls(module, function, "abort")
            || !called_parameters(module, function).is_empty()
            || starts_with_word(name, CHECKS)
    };
    let is_short = function.lines.1 - function.lines.0 < SHORT_LINES;
    is_named_so || is_short && !is_change(&own[0]) && refuses(module, function) && stops()
}
