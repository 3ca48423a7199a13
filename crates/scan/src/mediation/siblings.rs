//! Without rules: finds the one caller of a function that lacks the guard all the others pass.

use std::collections::BTreeMap;

use incisor_syntax::outline::{Function, FunctionId, Module, Node};
use incisor_syntax::words;

use super::entries::Entry;
use super::guards::{Identity, called_parameters};
use super::machine::{Edge, Machine, To};
use super::passed::{GuardId, Passed};
use super::value::FrameId;
use super::vocabulary::{has_word, is_refusal, starts_with_word};
use super::{Analysis, Breach};
use incisor_project::graph::FileId;

const CHECKS: &str =
    "require requires assert ensure check verify must enforce guard with is has can only needs";
const ACCESS: &str = "auth authn authz authenticated authentication authorized authorised \
    authorization admin owner ownership owns permission permissions role roles login logged \
    signed access member membership tenant staff superuser allowed acl privilege";
const CHANGES: &str = "delete remove destroy drop purge wipe erase update modify edit patch create \
    insert save transfer refund charge pay withdraw grant revoke promote ban approve cancel \
    publish archive export void rename";
/// What anybody may call.
const PLUMBING: &str = "log logger format parse render validate serialize json response error \
    errors respond redirect result url path config settings connection client db session id token \
    hash date time string to from is has schema context wrap handler";
/// Where requests come from people who cannot have passed a guard yet.
const PUBLIC: &str = "login logout signin signup sign register registration reset forgot recover \
    webhook webhooks callback health public seed init setup install migrate cron confirm verify";
/// How many siblings make a convention, for a function that changes something and for any other.
const FEWEST_FOR_CHANGES: usize = 2;
const FEWEST_OTHERWISE: usize = 3;

type FunctionKey = (FileId, FunctionId);

pub fn check(machine: &mut Machine, files: &[FileId]) -> Analysis {
    let guards = machine.guess_guards(files);
    let mut analysis = Analysis::default();
    if guards.is_empty() {
        return analysis;
    }
    let candidates = machine.candidates(files);
    let entries = machine.entries(&candidates, &|_| true);
    for (callee, callers) in machine.callers_of_each(&entries) {
        let name = &machine.function_at(callee).1.name;
        let changes = starts_with_word(name, CHANGES);
        let is_plumbing = name.is_empty()
            || name.ends_with("constructor")
            || name.ends_with("__")
            || words(name.rsplit('.').next().unwrap_or(name)).iter().any(|it| {
                PLUMBING.split_whitespace().any(|word| word == it) && !(changes && it == "id")
            });
        let fewest = if changes { FEWEST_FOR_CHANGES } else { FEWEST_OTHERWISE };
        if callers.len() < fewest || is_plumbing || guards.contains(&callee) {
            continue;
        }
        let mut counts = BTreeMap::<GuardId, usize>::new();
        callers
            .values()
            .flat_map(Passed::guards)
            .for_each(|it| *counts.entry(*it).or_default() += 1);
        analysis.needs_imports |= changes && counts.values().any(|count| *count >= fewest);
        let Some((&guard, &count)) =
            counts.iter().find(|(_, count)| **count + 1 == callers.len() && **count >= fewest)
        else {
            continue;
        };
        let Some((&odd, own)) = callers.iter().find(|(_, passed)| !passed.has(guard)) else {
            continue;
        };
        let (module, function) = machine.function_at(odd);
        // It may be guarded in a way of its own.
        if own.guards().iter().any(|it| counts[it] == 1)
            || guards.contains(&odd)
            || refuses(module, function)
        {
            continue;
        }
        let key = |frame| (machine.frame(frame).file, machine.frame(frame).function);
        let is_sought = |frame: Option<FrameId>, edge: &Edge| {
            frame.map(key) == Some(odd) && matches!(edge.to, To::Frame(it) if key(it) == callee)
        };
        let paths = machine.unguarded(&entries, guard, &is_sought);
        let has_routes = !machine.routers.routes.is_empty();
        let Some(path) = paths.into_iter().find(|it| {
            (it.entry.is_route || !has_routes && odd.1 != 0)
                && !has_word(&it.entry.label, PUBLIC)
                && !has_word(&function.name, PUBLIC)
        }) else {
            continue;
        };
        let guard = &machine.guard_name(guards[guard as usize]);
        let (entry, file) = (&path.entry.label, machine.graph.path(path.entry.file));
        analysis.breaches.push(Breach {
            text: format!("{entry} in {file} reaches `{name}` without passing `{guard}`, which its {count} other callers pass."),
            subject: name.clone(),
            steps: path.steps,
        });
    }
    analysis
}

fn refuses(module: &Module, function: &Function) -> bool {
    function.nodes.clone().any(|node| is_refusal(module, node))
}

/// By its name, or by refusing access in a short body.
fn looks_like_guard(module: &Module, function: &Function) -> bool {
    const SHORT: u32 = 40;
    let name = function.name.rsplit('.').next().unwrap_or_default();
    let is_named_so = starts_with_word(name, "authorize authorise authenticate protect")
        || has_word(name, ACCESS)
            && (starts_with_word(name, CHECKS)
                || has_word(name, "required only guard middleware check"));
    let wraps = || !called_parameters(module, function).is_empty();
    let aborts = || {
        function.nodes.clone().any(|it| {
            matches!(module.node(it), Node::Call { .. }) && module.last_name(it) == Some("abort")
        })
    };
    let is_short = function.lines.1 - function.lines.0 < SHORT;
    !name.is_empty()
        && (is_named_so
            || is_short
                && !starts_with_word(name, CHANGES)
                && refuses(module, function)
                && (function.throws || aborts() || wraps() || starts_with_word(name, CHECKS)))
}

impl<'g> Machine<'g> {
    fn function_at(&self, (file, id): FunctionKey) -> (&'g Module, &'g Function) {
        let module = self.graph.module(file).expect("its functions were read");
        (module, module.function(id))
    }

    fn guard_name(&self, guard: FunctionKey) -> String {
        self.function_at(guard).1.name.clone()
    }

    /// Marks them. Each one's place in the list is its id.
    fn guess_guards(&mut self, files: &[FileId]) -> Vec<FunctionKey> {
        let mut all = Vec::new();
        for &file in files {
            let Ok(module) = self.graph.module(file) else { continue };
            let functions = (0..)
                .zip(&module.functions)
                .filter(|(_, it)| it.parent == 0 && looks_like_guard(module, it));
            all.extend(functions.map(|(id, _)| (file, id)));
        }
        for (guard, &(file, id)) in (0..).zip(&all) {
            self.marks.guards.insert(Identity::Function(file, id), Passed::only(guard));
        }
        self.marks.are_guessed = true;
        all
    }

    /// For each function, what each function that calls it has passed at all those calls.
    fn callers_of_each(
        &self,
        entries: &[Entry],
    ) -> BTreeMap<FunctionKey, BTreeMap<FunctionKey, Passed>> {
        let mut at_start = vec![Passed::UNREACHED; self.frames.len()];
        let mut pending: Vec<_> =
            entries.iter().flat_map(|it| &it.edges).map(|it| (it, it.passed.clone())).collect();
        while let Some((edge, passed)) = pending.pop() {
            let To::Frame(frame) = edge.to else { continue };
            let least = at_start[frame as usize].or(&passed);
            if least != at_start[frame as usize] {
                pending
                    .extend(self.frame(frame).edges.iter().map(|it| (it, it.passed.and(&least))));
                at_start[frame as usize] = least;
            }
        }
        let mut all = BTreeMap::<_, BTreeMap<_, Passed>>::new();
        for (frame, start) in self.frames.iter().zip(&at_start).filter(|(_, it)| it.is_reached()) {
            for edge in &frame.edges {
                let To::Frame(callee) = edge.to else { continue };
                let callers =
                    all.entry((self.frame(callee).file, self.frame(callee).function)).or_default();
                let known =
                    callers.entry((frame.file, frame.function)).or_insert(Passed::UNREACHED);
                *known = known.or(&start.and(&edge.passed));
            }
        }
        all
    }
}
