//! `--id` and `--survivors`

use std::collections::HashSet;

use incisor_lab::{Plan, Settings, plan, plan_files};
use incisor_model::{Error, Report, Result, Selection, Status, counted};
use incisor_report::{find_gap, first_of_gap};

use crate::config::Config;
use crate::project::Project;
use crate::reports::{self, Chosen};

const MOST_NAMED: usize = 4;

/// A mutant's path and id.
type Name<'a> = (&'a str, &'a str);

pub fn by_id(
    starts: &[String],
    paths: &[String],
    project: &Project,
    settings: &Settings,
) -> Result<Plan> {
    let is_free = paths.is_empty() && settings.reverts.is_empty();
    let stored = is_free.then(|| reports::earlier(project)).flatten();
    let starts = &without_gaps(starts, project)?;
    if let Some(plan) = stored.as_ref().and_then(|it| as_stored(it, starts, project, settings)) {
        return Ok(plan);
    }
    let mut plan = plan(&project.root, &project.cwd, paths, settings, &mut drop)?;
    let names = Vec::from_iter(plan.mutants().map(|(path, it)| (path, it.id.as_str())));
    let mut ids = HashSet::new();
    for start in starts {
        match matches(&names, start)[..] {
            [(_, id)] => drop(ids.insert(id.to_owned())),
            [] => return Err(unknown(start, &plan, stored.as_ref())),
            ref several => return Err(ambiguous(start, several)),
        }
    }
    plan.keep(Selection::Named, |_, it| ids.contains(&it.id));
    // Every mutant that was asked for has been found.
    plan.unmeasured.clear();
    Ok(plan)
}

/// Puts the ids of its mutants in the place of a gap's.
fn without_gaps(starts: &[String], project: &Project) -> Result<Vec<String>> {
    if starts.iter().all(|it| first_of_gap(it).is_none()) {
        return Ok(starts.to_vec());
    }
    let mut report = reports::holding(project, None, starts)?;
    reports::mark_accepted(project, &mut report, false)?;
    let mut ids = Vec::new();
    for start in starts {
        match find_gap(&report, start)? {
            Some(gap) => ids.extend(gap.mutants.iter().map(|it| it.id.clone())),
            None => ids.push(start.clone()),
        }
    }
    Ok(ids)
}

/// Spares the other files being parsed, if the stored report settles where all the mutants are.
fn as_stored(
    stored: &Report,
    starts: &[String],
    project: &Project,
    settings: &Settings,
) -> Option<Plan> {
    let names = Vec::from_iter(stored.mutants().map(|(path, it)| (path, it.id.as_str())));
    let is_whole = stored.incisor.limits().is_none();
    let find = |start: &String| match matches(&names, start)[..] {
        [name] if is_whole || name.1 == start => Some(name),
        _ => None,
    };
    let wanted: HashSet<Name<'_>> = starts.iter().map(find).collect::<Option<_>>()?;
    let mut plan = plan_files(&project.root, wanted.iter().map(|it| it.0), settings);
    plan.keep(Selection::Named, |path, it| wanted.contains(&(path, &it.id)));
    (plan.mutants().count() == wanted.len()).then_some(plan)
}

/// A declared mutant's whole id may be the start of another's.
fn matches<'a>(names: &[Name<'a>], start: &str) -> Vec<Name<'a>> {
    let fits = |id: &str| id.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    let found = Vec::from_iter(names.iter().copied().filter(|it| fits(it.1)));
    found.iter().find(|it| it.1 == start).map_or(found.clone(), |&exact| vec![exact])
}

fn unknown(start: &str, plan: &Plan, stored: Option<&Report>) -> Error {
    let earlier = stored.into_iter().flat_map(Report::mutants);
    let earlier = Vec::from_iter(earlier.map(|(path, it)| (path, it.id.as_str())));
    let remedy = "`incisor mutate --dry-run` lists today's ids.";
    let [(path, id)] = matches(&earlier, start)[..] else {
        let place =
            if plan.scope.is_empty() { "the project".into() } else { plan.scope.join(", ") };
        return Error::input(format!("--id {start}: no mutant of {place} has such an id"), remedy);
    };
    match plan.unmeasured.iter().find(|it| it.path == path) {
        Some(file) => Error::unmeasured(format!("{path} {}", file.reason), "Mend the file."),
        None => Error::input(format!("--id {start}: {path} no longer has the mutant {id}"), remedy),
    }
}

fn ambiguous(start: &str, several: &[Name<'_>]) -> Error {
    let named = several.iter().take(MOST_NAMED).map(|(path, id)| format!("{id} in {path}"));
    let (count, named) = (several.len(), Vec::from_iter(named).join(", "));
    Error::input(
        format!("--id {start}: starts {count} ids, among them {named}"),
        "Give more of the id.",
    )
}

pub fn survivors(
    paths: &[String],
    project: &Project,
    config: &Config,
    settings: &Settings,
    notice: &mut dyn FnMut(String),
) -> Result<Plan> {
    let remedy = "Run `incisor mutate` without --survivors.";
    let stored = reports::earlier(project).ok_or_else(|| {
        let name = project.shown(&project.report_path(None));
        Error::input(format!("{name}: there are no verdicts of an earlier run"), remedy)
    })?;
    let of_its_kind = stored.last_unnoticed().filter(|(_, it)| settings.kinds.contains(&it.kind));
    let wanted: HashSet<Name<'_>> = of_its_kind.map(|(path, it)| (path, it.id.as_str())).collect();
    let mut plan = match paths {
        [] => plan_files(&project.root, wanted.iter().map(|it| it.0), settings),
        _ => plan(&project.root, &project.cwd, paths, settings, notice)?,
    };
    plan.keep(Selection::Survivors, |path, it| wanted.contains(&(path, &it.id)));
    let gone = wanted.len().saturating_sub(plan.mutants().count()) as u64;
    if gone > 0 && paths.is_empty() && plan.unmeasured.is_empty() {
        notice(format!("leaving out {} whose code has changed", counted(gone, "survivor")));
    }
    // That nothing is left is good news only if the verdicts are complete and current.
    if plan.files.is_empty() && plan.unmeasured.is_empty() {
        let is_partial = stored.tallies().of(Status::Pending) > 0;
        let stale = Chosen::new(project, None).summary(project, config)?.stale;
        if let Some(why) = stale.or(is_partial.then(|| "some mutants were not tried".into())) {
            return Err(Error::unmeasured(format!("no survivor is known, but {why}"), remedy));
        }
    }
    Ok(plan)
}
