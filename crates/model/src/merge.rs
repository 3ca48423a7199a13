//! Joins the shards of a run into one report.

use std::collections::BTreeMap;

use crate::{Error, FileResult, Inputs, Report, Result, RunFacts, Shard, Share, TestNumbers};

const REMEDY: &str = "Name the report of each shard once, all from the same commit and flags.";

/// Joins shards, each given with its file's name, into the report that one run would have written.
pub fn merge(mut parts: Vec<(String, Report)>) -> Result<Report> {
    parts.sort_by_key(|(_, part)| part.incisor.shard.as_ref().map(|it| it.shard.index));
    check(&parts)?;
    let (first, inputs) = (parts[0].1.incisor.clone(), joined_inputs(&parts)?);
    let facts = RunFacts { shard: None, catchers: None, flaky_tests: vec![], inputs, ..first };
    let mut whole = Report::new(facts, BTreeMap::new(), BTreeMap::new());
    let (mut tests, mut mutants) = (TestNumbers::default(), Vec::new());
    for (_, mut part) in parts {
        let ids = tests.take(&part.test_files);
        let mut positions = part.incisor.shard.take().into_iter().flat_map(|it| it.positions);
        for (path, mut file) in part.files {
            for (mut mutant, position) in file.mutants.drain(..).zip(&mut positions) {
                ids.apply(&mut mutant.covered_by);
                ids.apply(&mut mutant.killed_by);
                mutants.push((position, path.clone(), mutant));
            }
            whole.files.entry(path).or_insert(file);
        }
        ids.apply(&mut part.incisor.flaky_tests);
        take_facts(&mut whole.incisor, part.incisor);
    }
    whole.test_files = tests.files;
    mutants.sort_by_key(|(position, ..)| *position);
    for (_, path, mutant) in mutants {
        whole.files.entry(path).and_modify(|file: &mut FileResult| file.mutants.push(mutant));
    }
    Ok(whole)
}

fn check(parts: &[(String, Report)]) -> Result<()> {
    let refuse = |message: String| Err(Error::input(message, REMEDY));
    let mut seen: Vec<(&String, &Share, &RunFacts)> = Vec::new();
    for (name, part) in parts {
        let facts = &part.incisor;
        let Some(share) = &facts.shard else {
            return refuse(format!("{name}: this is not the report of a shard"));
        };
        if part.mutants().count() != share.positions.len() {
            return refuse(format!("{name}: some of its shard's mutants are missing"));
        }
        if let Some((other, known, theirs)) = seen.last() {
            let differs = [
                (share.shard.count != known.shard.count, "another number of shards"),
                (share.plan != known.plan, "other code, tests or mutants"),
                (facts.catchers.is_some() != theirs.catchers.is_some(), "other detectors"),
                (facts.runner_args != theirs.runner_args, "other arguments for the runner"),
                (facts.inputs.is_some() != theirs.inputs.is_some(), "another version of incisor"),
                (facts.engine != theirs.engine, "another engine"),
                (facts.break_threshold != theirs.break_threshold, "another break score"),
            ];
            if let Some((_, what)) = differs.iter().find(|(differs, _)| *differs) {
                return refuse(format!("{name}: its run had {what} than that of {other}"));
            }
            if share.shard == known.shard {
                return refuse(format!(
                    "{name}: shard {} is given twice, with {other}",
                    share.shard
                ));
            }
        }
        seen.push((name, share, facts));
    }
    let Some((name, Share { shard, total, .. }, _)) = seen.first() else {
        return refuse("there is no report to merge".into());
    };
    let has = |index| seen.iter().any(|(_, share, _)| share.shard.index == index);
    if let Some(index) = (1..=shard.count).find(|&index| !has(index)) {
        return refuse(format!(
            "{name}: shard {} of its run is missing",
            Shard { index, ..*shard }
        ));
    }
    let mut positions: Vec<u32> = seen.iter().flat_map(|it| it.1.positions.clone()).collect();
    positions.sort_unstable();
    if !positions.into_iter().eq(0..*total) {
        return refuse(format!("{name}: the shards do not add up to their run's {total} mutants"));
    }
    Ok(())
}

fn joined_inputs(parts: &[(String, Report)]) -> Result<Option<Inputs>> {
    let mut all = parts.iter().filter_map(|(name, it)| Some((name, it.incisor.inputs.as_ref()?)));
    let Some((first, inputs)) = all.next() else { return Ok(None) };
    let mut joined = inputs.clone();
    for (name, inputs) in all {
        joined.join(inputs).map_err(|path| {
            let message = format!(
                "{name}: its run had another tree than that of {first}: they differ in {path}"
            );
            Error::input(message, REMEDY)
        })?;
    }
    Ok(Some(joined))
}

/// What is wrong with any part is wrong with the whole.
fn take_facts(whole: &mut RunFacts, part: RunFacts) {
    fn add_new<T: PartialEq>(list: &mut Vec<T>, mut more: Vec<T>) {
        more.retain(|it| !list.contains(it));
        list.extend(more);
    }
    whole.started_at = part.started_at.min(std::mem::take(&mut whole.started_at));
    whole.duration_ms = whole.duration_ms.max(part.duration_ms);
    whole.test_commands.extend(part.test_commands);
    whole.confinement = whole.confinement.max(part.confinement);
    if part.tree.has_changed() && !whole.tree.voids_the_run() {
        let earlier = std::mem::replace(&mut whole.tree, part.tree);
        add_new(&mut whole.tree.changed, earlier.changed);
        add_new(&mut whole.tree.stale, earlier.stale);
    }
    if let Some(catchers) = part.catchers {
        whole.catchers.get_or_insert_default().add(catchers);
    }
    add_new(&mut whole.unmeasured, part.unmeasured);
    add_new(&mut whole.flaky_tests, part.flaky_tests);
    add_new(&mut whole.notices, part.notices);
    whole.interrupted |= part.interrupted;
    whole.void = whole.void.take().or(part.void);
}
