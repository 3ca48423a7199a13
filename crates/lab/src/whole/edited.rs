//! Which mutants of an edited file the edit has left alone.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use incisor_model::{FileResult, LineIndex, MutantResult};

pub struct EditedFile<'a> {
    then: Outline<'a>,
    now: Outline<'a>,
    /// The functions whose text is the same. `None` if code outside every function was rewritten.
    intact: Option<HashSet<&'a str>>,
}

struct Outline<'a> {
    lines: Vec<&'a str>,
    /// The lines of each function, from 0: those of its mutants, and its head.
    items: HashMap<&'a str, Range<usize>>,
    /// The lines of no function, other than blank ones.
    rest: Vec<&'a str>,
}

impl<'a> EditedFile<'a> {
    pub fn new(then: &'a FileResult, now: &'a FileResult) -> Self {
        let (then, now) = (Outline::new(then), Outline::new(now));
        let mut rest = now.rest.iter();
        let has_only_grown = then.rest.iter().all(|line| rest.any(|it| it == line));
        let same = then.items.keys().copied().filter(|it| then.text_of(it) == now.text_of(it));
        let intact = has_only_grown.then(|| same.collect());
        Self { then, now, intact }
    }

    pub fn is_intact(&self, was: &MutantResult, today: &MutantResult) -> bool {
        self.intact.as_ref().is_some_and(|items| match today.item.as_str() {
            "" => self.then.lines.get(lines_of(was)) == self.now.lines.get(lines_of(today)),
            item => items.contains(item),
        })
    }
}

impl<'a> Outline<'a> {
    fn new(file: &'a FileResult) -> Self {
        let index = LineIndex::new(&file.source);
        let lines: Vec<_> = (1..).map_while(|line| index.line(line)).collect();
        let mut items = HashMap::<_, Range<usize>>::new();
        for mutant in file.mutants.iter().filter(|it| !it.item.is_empty()) {
            let own = lines_of(mutant);
            let all = items.entry(mutant.item.as_str()).or_insert(own.clone());
            *all = all.start.min(own.start).min(lines.len())..all.end.max(own.end).min(lines.len());
        }
        let mut is_outside: Vec<_> = lines.iter().map(|it| !it.trim().is_empty()).collect();
        for range in items.values() {
            is_outside.get_mut(range.clone()).unwrap_or_default().fill(false);
        }
        for range in items.values_mut() {
            range.start -= is_outside[..range.start].iter().rev().take_while(|it| **it).count();
        }
        for range in items.values() {
            is_outside.get_mut(range.clone()).unwrap_or_default().fill(false);
        }
        let rest =
            lines.iter().zip(is_outside).filter_map(|(line, is)| is.then_some(*line)).collect();
        Self { lines, items, rest }
    }

    fn text_of(&self, item: &str) -> Option<&[&'a str]> {
        self.lines.get(self.items.get(item)?.clone())
    }
}

fn lines_of(mutant: &MutantResult) -> Range<usize> {
    (mutant.location.start.line as usize).saturating_sub(1)..mutant.location.end.line as usize
}
