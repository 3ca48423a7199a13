//! Without rules: finds the one caller of a function that lacks the guard all the others pass.
//! A guess that may well be wrong is not made.

use std::collections::{BTreeMap, BTreeSet};

use incisor_project::graph::FileId;
use incisor_project::path::name;

use super::entries::Entry;
use super::globals::Global;
use super::guessed::{Concern, Guard};
use super::machine::{Edge, FunctionKey, Machine, To};
use super::operations::Operation;
use super::passed::{GuardId, Passed};
use super::paths::Unguarded;
use super::vocabulary::has_word;
use super::{Analysis, Breach};

/// Where requests come from people who cannot have passed a guard yet, or concern only themselves.
const PUBLIC: &str = "login logout signin signup sign register registration reset forgot recover \
    webhook webhooks callback health public seed init setup install migrate cron confirm verify \
    invite invitation unsubscribe oauth sso guest me self";
/// A path through more named functions shares too little with its siblings to be held to their ways.
const MOST_LAYERS: usize = 3;
/// No guard has this id, so every path lacks it.
const NO_GUARD: GuardId = GuardId::MAX;

struct Project {
    guards: Vec<Guard>,
    globals: Vec<Global>,
    /// In a project that serves requests, only the entries for those.
    entries: Vec<Entry>,
}

pub fn check<'g>(machine: &mut Machine<'g>, files: &[FileId], named: &'g [String]) -> Analysis {
    let guards = machine.guess_guards(files, named);
    let mut analysis = Analysis::default();
    if guards.is_empty() {
        return analysis;
    }
    let candidates = machine.candidates(files);
    let mut entries = machine.entries(&candidates, &|_| true);
    let callers_of_each = machine.callers_of_each(&entries);
    if entries.iter().any(|entry| machine.is_request(entry)) {
        entries.retain(|entry| machine.is_request(entry));
    }
    let project = Project { guards, globals: machine.globals(files), entries };
    for (callee, callers) in callers_of_each.into_iter().filter(|(_, callers)| callers.len() > 1) {
        let (module, function) = machine.function_at(callee);
        let stem = name(machine.graph.path(callee.0)).split('.').next().unwrap_or_default();
        let Some(operation) = Operation::of(module, function, stem) else { continue };
        if project.guards.iter().any(|guard| guard.functions.contains(&callee)) {
            continue;
        }
        let mut counts = BTreeMap::<GuardId, usize>::new();
        for guard in callers.values().flat_map(Passed::guards) {
            *counts.entry(*guard).or_default() += 1;
        }
        let shared = counts.iter().filter(|(_, count)| **count >= operation.fewest_siblings());
        if operation == Operation::Change && shared.clone().next().is_some() {
            analysis.need_imports.extend(callers.keys().map(|(file, _)| *file));
        }
        let breach = shared.filter(|(_, count)| **count + 1 == callers.len()).find_map(|(&guard, count)| {
            let (_, own) = callers.iter().find(|(_, passed)| !passed.has(guard))?;
            // A guard that not all the others pass may stand in for the one that it lacks.
            let has_another = own.guards().iter().any(|other| {
                counts[other] < callers.len()
                    || project.guards[*other as usize].concern >= project.guards[guard as usize].concern
            });
            if has_another || operation == Operation::Read && !own.guards().is_empty() {
                return None;
            }
            let path = odd_path(machine, &project, callee, guard, operation)?;
            let (name, guard) = (&function.name, &project.guards[guard as usize].name);
            let (entry, file) = (&path.entry.label, machine.graph.path(path.entry.file));
            Some(Breach {
                text: format!("{entry} in {file} reaches `{name}` without passing `{guard}`, which its {count} other callers pass."),
                subject: name.clone(),
                steps: path.steps,
            })
        });
        analysis.breaches.extend(breach);
    }
    analysis
}

/// The path of the one entry that lacks the guard, if nothing explains why it does.
fn odd_path<'p>(
    machine: &mut Machine,
    project: &'p Project,
    callee: FunctionKey,
    id: GuardId,
    operation: Operation,
) -> Option<Unguarded<'p>> {
    let guard = &project.guards[id as usize];
    let is_sought =
        |_, edge: &Edge| matches!(edge.to, To::Frame(it) if machine.frame(it).key() == callee);
    let place = |path: &Unguarded<'p>| (path.entry.file, path.entry.line, &path.entry.label);
    let mut lacking = machine.unguarded(&project.entries, id, &is_sought);
    let places: BTreeSet<_> = lacking.iter().map(place).collect();
    lacking.truncate(1);
    let path = lacking.pop().filter(|_| places.len() == 1)?;

    let functions =
        |path: &Unguarded| Vec::from_iter(path.frames.iter().map(|it| machine.frame(*it).key()));
    let is_short = |path: &Unguarded| {
        let outermost =
            functions(path).into_iter().filter(|it| machine.function_at(*it).1.parent == 0);
        outermost.count() <= MOST_LAYERS
    };
    let mut siblings = machine.unguarded(&project.entries, NO_GUARD, &is_sought);
    siblings.retain(|sibling| place(sibling) != place(&path) && is_short(sibling));
    let is_convention =
        siblings.iter().map(place).collect::<BTreeSet<_>>().len() >= operation.fewest_siblings();

    let file = machine.graph.path(path.entry.file);
    let route =
        file.rsplit_once("routes/").or(file.rsplit_once("api/")).map_or(name(file), |it| it.1);
    let is_exempt = |key: FunctionKey| {
        key.1 == 0
            || has_word(&machine.function_at(key).1.name, PUBLIC)
            || project.guards.iter().any(|guard| guard.functions.contains(&key))
    };
    let is_public = [&path.entry.label, route].iter().any(|name| has_word(name, PUBLIC))
        || functions(&path).into_iter().any(is_exempt)
        || machine.is_declared_public(&path);
    // In a browser, a check protects nothing.
    let is_component = [".vue", ".svelte", "sx"].iter().any(|end| file.ends_with(end));
    if !is_convention || !is_short(&path) || is_public || is_component && !path.entry.is_route {
        return None;
    }

    let mut own_checks = machine.checks_on(&path);
    let usual: Vec<_> = siblings.iter().map(|sibling| machine.checks_on(sibling)).collect();
    own_checks
        .retain(|check| !guard.name.ends_with(check) && !usual.iter().all(|it| it.contains(check)));
    if !own_checks.is_empty() {
        return None;
    }
    let cover = machine.cover(&project.globals, &path);
    let is_covered = cover.passed.has(id)
        || guard.functions.iter().any(|function| cover.functions.contains(function))
        || match guard.concern {
            Concern::Identity => cover.signs.refuses,
            Concern::Role => cover.signs.refuses && cover.signs.names_role,
            Concern::Ownership => false,
        };
    (!is_covered).then_some(path)
}

impl Machine<'_> {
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
