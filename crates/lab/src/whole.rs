//! Brings the whole project's verdicts up to date with a run of part of it.

mod edited;
#[cfg(test)]
mod tests;
mod validity;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem::take;

use incisor_model::{
    Catchers, Kind, MutantResult, Renumbering, Report, RunFacts, Status, TestId, TestNumbers,
    Update, counted,
};
use incisor_project::{Files, Layout};

use validity::Validity;

/// `whole` is a listing of today's mutants. Each gets its verdict from `part`, or else from
/// `earlier` if that one still holds. The rest stay Pending.
pub fn bring_up_to_date(
    files: &Files,
    mut whole: Report,
    earlier: &Report,
    part: &Report,
) -> Report {
    let layout = Layout::new(files);
    let validity = Validity::new(files, &layout, &whole, earlier, part);
    let mut tests = TestNumbers::default();
    let (new_ids, old_ids) = (tests.take(&part.test_files), tests.take(&earlier.test_files));
    let (fresh, old) = (by_id(part), by_id(earlier));
    let mut update = earlier.incisor.update.clone().unwrap_or_else(|| Update {
        was_whole: earlier.incisor.limits().is_none(),
        ..Update::default()
    });
    let mut former_killers = take(&mut update.former_killers);
    let unnoticed: HashSet<_> = earlier.last_unnoticed().map(|(_, it)| &it.id).collect();
    update.unnoticed.clear();
    let mut rerun_in_full = HashSet::new();

    for (path, file) in &mut whole.files {
        let doubt = validity.of_file(path, file);
        let mut is_rerun = true;
        let mut verdicts = Vec::new();
        for listed in &file.mutants {
            let key = (path.as_str(), listed.id.as_str());
            let was = old.get(&key).copied();
            let judged = fresh.get(&key).filter(|it| it.status != Status::Pending);
            is_rerun &= judged.is_some();
            let mutant = match (judged, was, listed.status) {
                (Some(judged), ..) => placed(judged, listed, &new_ids),
                (None, was, Status::Pending) => match (doubt.about(listed, was), was) {
                    (None, Some(was)) => placed(was, listed, &old_ids),
                    (cause, _) => MutantResult { status_reason: cause, ..listed.clone() },
                },
                _ => listed.clone(),
            };

            let mut former = former_killers.remove(&listed.id).unwrap_or_default();
            former.extend(was.into_iter().flat_map(MutantResult::killers));
            old_ids.apply(&mut former);
            let killers: HashSet<_> = mutant.killers().iter().collect();
            let former = BTreeSet::from_iter(former.into_iter().filter(|it| !killers.contains(it)));
            if !former.is_empty() {
                update.former_killers.insert(listed.id.clone(), Vec::from_iter(former));
            }
            if mutant.status == Status::Pending && unnoticed.contains(&listed.id) {
                update.unnoticed.insert(listed.id.clone());
            }
            verdicts.push(mutant);
        }
        file.mutants = verdicts;
        rerun_in_full.extend(is_rerun.then(|| path.clone()));
    }

    update.outdated = describe_outdated(&whole);
    update.was_whole |= part.incisor.limits().is_none() || whole.tallies().of(Status::Pending) == 0;
    let mut unmeasured = take(&mut whole.incisor.unmeasured);
    let left = earlier.incisor.unmeasured.iter().filter(|it| !rerun_in_full.contains(&it.path));
    let gaps = part.incisor.unmeasured.iter().chain(left);
    unmeasured.extend(gaps.filter(|it| whole.files.contains_key(&it.path)).cloned());
    unmeasured.sort_by(|a, b| a.path.cmp(&b.path));
    unmeasured.dedup_by(|a, b| a.path == b.path);
    let mut flaky_tests = part.incisor.flaky_tests.clone();
    new_ids.apply(&mut flaky_tests);
    let mut test_commands = earlier.incisor.test_commands.clone();
    test_commands.extend(part.incisor.test_commands.clone());
    // Only tests that ran show that the failure of the run before is over.
    let has_run = part.mutants().any(|(_, it)| it.evidence.is_some());
    let latest = if has_run { &part.incisor } else { &earlier.incisor };

    whole.test_files = tests.files;
    forget_unused_tests(&mut whole, &update, &flaky_tests);
    whole.incisor = RunFacts {
        started_at: latest.started_at.clone(),
        duration_ms: latest.duration_ms,
        engine: latest.engine,
        break_threshold: whole.incisor.break_threshold.or(earlier.incisor.break_threshold),
        runner_args: part.incisor.runner_args.clone(),
        confinement: part.incisor.confinement.max(earlier.incisor.confinement),
        tree: part.incisor.tree.clone(),
        catchers: catchers(&whole, earlier, part),
        notices: part.incisor.notices.clone(),
        void: latest.why_void().map(Into::into),
        inputs: part.incisor.inputs.clone(),
        update: Some(update),
        test_commands,
        unmeasured,
        flaky_tests,
        ..take(&mut whole.incisor)
    };
    whole
}

fn describe_outdated(whole: &Report) -> Option<String> {
    let pending = whole.mutants().filter(|(_, it)| it.status == Status::Pending);
    let outdated =
        Vec::from_iter(pending.filter_map(|(path, it)| Some((path, it.status_reason.as_ref()?))));
    let (path, cause) = outdated.first()?;
    let others = match outdated.chunk_by(|a, b| a.0 == b.0).count() as u64 - 1 {
        0 => String::new(),
        more => format!(" and {}", counted(more, "other file")),
    };
    let mutants = counted(outdated.len() as u64, "mutant");
    Some(format!("{cause}, so {mutants} in {path}{others} must be judged again"))
}

fn by_id(report: &Report) -> HashMap<(&str, &str), &MutantResult> {
    report.mutants().map(|(path, it)| ((path, it.id.as_str()), it)).collect()
}

/// The verdict of `judged`, where the mutant is today.
fn placed(judged: &MutantResult, today: &MutantResult, ids: &Renumbering) -> MutantResult {
    let mut mutant = MutantResult { location: today.location, ..judged.clone() };
    ids.apply(&mut mutant.covered_by);
    ids.apply(&mut mutant.killed_by);
    mutant
}

/// Tests that were renamed or deleted would otherwise pile up.
fn forget_unused_tests(whole: &mut Report, update: &Update, flaky: &[TestId]) {
    let named = whole.mutants().flat_map(|(_, it)| it.covered_by.iter().chain(&it.killed_by));
    let former = update.former_killers.values().flatten();
    let used: HashSet<TestId> = named.chain(former).chain(flaky).copied().collect();
    whole.test_files.retain(|_, file| {
        file.tests.retain(|test| used.contains(&test.id));
        !file.tests.is_empty()
    });
}

/// `None` unless the detectors have read every security mutant as it was last judged.
fn catchers(whole: &Report, earlier: &Report, part: &Report) -> Option<Catchers> {
    let mut kept = earlier.incisor.catchers.clone()?;
    let rerun: HashSet<_> = part.mutants().map(|(_, it)| &it.id).collect();
    let is_judged = |it: &MutantResult| !matches!(it.status, Status::Pending | Status::Ignored);
    let security = whole.mutants().filter(|(_, it)| it.kind == Kind::Security && is_judged(it));
    let mut wanted: HashSet<_> = security.map(|(_, it)| &it.id).collect();
    let mut fresh = part.incisor.catchers.clone().unwrap_or_default();
    kept.mutants.retain(|it| !rerun.contains(&it.id) && wanted.remove(&it.id));
    fresh.mutants.retain(|it| wanted.remove(&it.id));
    kept.add(fresh);
    wanted.is_empty().then_some(kept)
}
