//! Finds the paths from entry points to a place that do not pass a guard.

use std::collections::VecDeque;

use incisor_model::Step;
use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::Entry;
use super::machine::{Edge, Machine, To};
use super::passed::GuardId;
use super::value::FrameId;

pub struct Unguarded<'e> {
    pub entry: &'e Entry,
    /// Where the last call leads.
    pub to: To,
    /// Those that make the calls: one for each step but the first.
    pub frames: Vec<FrameId>,
    /// From the entry on. The last is the call.
    pub steps: Vec<Step>,
}

impl Machine<'_> {
    /// For each entry, the shortest path without `guard` to each call that `is_sought`.
    pub fn unguarded<'e>(
        &self,
        entries: &'e [Entry],
        guard: GuardId,
        is_sought: &dyn Fn(Option<FrameId>, &Edge) -> bool,
    ) -> Vec<Unguarded<'e>> {
        let leading = self.leading(guard, is_sought);
        let mut all = Vec::new();
        for entry in entries {
            let mut callers: FxHashMap<FrameId, (Option<FrameId>, &Edge)> = FxHashMap::default();
            let (mut pending, mut places) = (VecDeque::from([None]), FxHashSet::default());
            while let Some(frame) = pending.pop_front() {
                let edges = frame.map_or(&entry.edges, |it| &self.frame(it).edges);
                self.budget.spend(edges.len());
                for edge in edges.iter().filter(|edge| !edge.passed.has(guard)) {
                    if is_sought(frame, edge)
                        && places.insert((frame.map(|it| self.frame(it).file), edge.line))
                    {
                        let calls = std::iter::successors(Some((frame, edge)), |(frame, _)| {
                            callers.get(&(*frame)?).copied()
                        });
                        let (mut frames, mut steps): (Vec<_>, Vec<_>) = calls
                            .filter_map(|(frame, edge)| Some((frame?, self.step(frame?, edge))))
                            .unzip();
                        frames.reverse();
                        let file = self.graph.path(entry.file).into();
                        steps.push(Step {
                            file,
                            line: entry.line,
                            text: format!("enters at {}", entry.label),
                        });
                        steps.reverse();
                        all.push(Unguarded { entry, to: edge.to.clone(), frames, steps });
                    }
                    if let To::Frame(callee) = edge.to
                        && leading.contains(&callee)
                        && !callers.contains_key(&callee)
                    {
                        callers.insert(callee, (frame, edge));
                        pending.push_back(Some(callee));
                    }
                }
            }
        }
        all
    }

    /// The frames from which such a path goes on.
    fn leading(
        &self,
        guard: GuardId,
        is_sought: &dyn Fn(Option<FrameId>, &Edge) -> bool,
    ) -> FxHashSet<FrameId> {
        let (mut callers, mut pending) = (vec![Vec::new(); self.frames.len()], Vec::new());
        for (id, frame) in (0..).zip(&self.frames) {
            self.budget.spend(1 + frame.edges.len());
            for edge in frame.edges.iter().filter(|edge| !edge.passed.has(guard)) {
                pending.extend(is_sought(Some(id), edge).then_some(id));
                if let To::Frame(callee) = edge.to {
                    callers[callee as usize].push(id);
                }
            }
        }
        let mut leading = FxHashSet::default();
        while let Some(frame) = pending.pop() {
            if leading.insert(frame) {
                pending.append(&mut callers[frame as usize]);
            }
        }
        leading
    }

    fn step(&self, frame: FrameId, edge: &Edge) -> Step {
        let callee = match edge.to {
            To::Frame(callee) => {
                &*self.frame(callee).module.function(self.frame(callee).function).name
            }
            _ => "",
        };
        let text =
            if callee.is_empty() { "calls a function".into() } else { format!("calls `{callee}`") };
        let file = self.graph.path(self.frame(frame).file);
        self.budget.keep::<Step>((file.len() + text.len()) / 4);
        Step { file: file.into(), line: edge.line, text }
    }
}
