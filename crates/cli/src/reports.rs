//! The stored mutation reports: that of the last run, and the whole project's after a run of a part.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use incisor_lab::file_digest;
use incisor_model::{Inputs, Kind, Report, Result, Status, Summary, Update, tidy_path};
use incisor_project::Files;
use incisor_report::{
    ACCEPTED_FILE, Accepted, first_of_gap, mark_gaps, read_facts, read_report, read_summary,
};

use crate::attempt::{Attempt, failure_after};
use crate::config::Config;
use crate::destination::Destination;
use crate::inputs;
use crate::output;
use crate::project::Project;

const WHOLE_FILE: &str = "whole.json";

/// The report that a gate or a view reads.
pub struct Chosen {
    pub path: PathBuf,
    /// The file that a run would replace.
    of_last_run: PathBuf,
    is_from_elsewhere: bool,
}

impl Chosen {
    /// The one that was named; or else the whole project's; or else the last run's.
    pub fn new(project: &Project, named: Option<&Path>) -> Self {
        let whole = named.is_none().then(|| updated(project)).flatten();
        let of_last_run = project.report_path(named);
        let path = whole.filter(|(_, was_whole)| *was_whole).map_or(of_last_run.clone(), |it| it.0);
        Self { path, of_last_run, is_from_elsewhere: named.is_some() }
    }

    /// Compared with the project as it is now.
    pub fn summary(&self, project: &Project, config: &Config) -> Result<Summary> {
        let mut summary = read_summary(&self.path, &project.root)?;
        let changed = inputs::changed_since_report(&summary, project, config)?;
        summary.stale = failure_after(project, &self.of_last_run).or(changed).or(summary.stale);
        if summary.is_ours {
            self.follow_equivalents(project, &mut summary)?;
        }
        Ok(summary)
    }

    /// A mutant leaves the score, or returns to it, as soon as the file of accepted survivors says so.
    fn follow_equivalents(&self, project: &Project, summary: &mut Summary) -> Result<()> {
        let accepted = accepted_today(project, summary.inputs.as_ref(), self.is_from_elsewhere)?;
        if let Some(accepted) =
            accepted.filter(|it| it.has_equivalents() || summary.has_equivalents)
        {
            let mut report = read_report(&self.path)?;
            accepted.mark(&mut report);
            let files = report.files.iter().filter(|(_, it)| !it.mutants.is_empty());
            summary.files = files.map(|(path, it)| (tidy_path(path), it.tallies())).collect();
        }
        Ok(())
    }
}

/// The joined verdicts, if they belong to the last run's report, and whether they were ever whole.
fn updated(project: &Project) -> Option<(PathBuf, bool)> {
    let path = project.output_dir().join(WHOLE_FILE);
    let update = read_facts(&path).ok()?.update?;
    (file_digest(&project.report_path(None))? == update.last_run)
        .then_some((path, update.was_whole))
}

/// All the verdicts that are known. `None` if there are none to trust.
pub fn earlier(project: &Project) -> Option<Report> {
    let mut report = match updated(project) {
        // It holds no verdict of a void run.
        Some((path, _)) => read_report(&path).ok(),
        None => read_report(&project.report_path(None)).ok().filter(|it| !it.incisor.is_void()),
    }?;
    report.restore_verdicts();
    Some(report)
}

/// The last run's report, or the whole project's if the last run did not judge these mutants.
pub fn holding(project: &Project, named: Option<&Path>, ids: &[String]) -> Result<Report> {
    let last = read_report(&project.report_path(named))?;
    let judged = || last.mutants().filter(|(_, it)| it.status != Status::Pending);
    let has =
        |id: &String| judged().any(|(_, it)| it.id.to_lowercase().starts_with(&id.to_lowercase()));
    // A run of a few lines or mutants may hold only a part of a gap.
    let is_enough = ids.iter().all(|id| first_of_gap(id).is_none() && has(id));
    let whole = (named.is_none() && !is_enough).then(|| updated(project)).flatten();
    whole.map_or(Ok(last), |(path, _)| read_report(&path))
}

/// Marks the survivors that are accepted today, and the gaps.
pub fn mark_accepted(
    project: &Project,
    report: &mut Report,
    is_from_elsewhere: bool,
) -> Result<()> {
    let is_ours = report.incisor.format_version > 0;
    let today = || accepted_today(project, report.incisor.inputs.as_ref(), is_from_elsewhere);
    match is_ours.then(today).transpose()?.flatten() {
        Some(accepted) => accepted.apply(report),
        None => mark_gaps(report),
    }
    Ok(())
}

/// `None` if a report keeps its own marks, as one from elsewhere does where there is no such file.
fn accepted_today(
    project: &Project,
    inputs: Option<&Inputs>,
    is_from_elsewhere: bool,
) -> Result<Option<Accepted>> {
    let path = project.policy_path(ACCEPTED_FILE)?;
    // What a branch accepts for itself does not count in a run that took its policy from elsewhere.
    let had_policy = inputs.is_some_and(|it| it.own_settings.is_some());
    let is_same_policy = project.policy.is_some() || !had_policy;
    // A policy without such a file accepts nothing.
    let is_in_force = path.exists() || !is_from_elsewhere || project.policy.is_some();
    (is_same_policy && is_in_force).then(|| Accepted::read(&path)).transpose()
}

/// Writes a run's report. In the usual place, it also brings the whole project's up to date.
pub fn store(
    project: &Project,
    config: &Config,
    report: &mut Report,
    destination: &Destination,
    attempt: Attempt,
) -> Result<()> {
    let is_usual = destination.is_at(&project.report_path(None));
    let facts = &report.incisor;
    let is_slice = facts.since.is_some() || facts.is_one_of_several();
    let is_complete = facts.limits().is_none() && !facts.interrupted && !facts.is_void();
    let mut earlier = (is_usual && !is_complete).then(|| earlier(project)).flatten();
    let is_wanted =
        !facts.is_void() && (earlier.is_some() || !is_slice && facts.limits().is_some());
    let today = is_wanted.then(|| listing(project, config, earlier.as_ref(), report));
    let today = attempt.step(today.transpose())?;
    report.incisor.whole_project |=
        !is_slice && today.as_ref().is_some_and(|it| has_all(report, it));
    if let Some((then, now)) = earlier.as_mut().zip(report.incisor.inputs.as_mut()) {
        inputs::reader(project)
            .add(now, then.incisor.inputs.iter().flat_map(Inputs::read_in_one_state));
        then.incisor.void = attempt.earlier_failure.clone().or(then.incisor.void.take());
    }
    attempt.step(destination.write_with(|file| Ok(serde_json::to_writer(file, report)?)))?;

    let path = project.output_dir().join(WHOLE_FILE);
    let is_complete = is_complete || report.incisor.whole_project && !report.incisor.interrupted;
    match earlier.filter(|_| !is_complete) {
        Some(earlier) => {
            let mut whole = match today {
                Some(today) => incisor_lab::bring_up_to_date(
                    &Files::list(&project.root)?,
                    today,
                    &earlier,
                    report,
                ),
                None => voided(earlier, report),
            };
            let update = whole.incisor.update.get_or_insert_default();
            update.last_run = file_digest(&project.report_path(None)).unwrap_or_default();
            if let Some(why) = update.outdated.as_ref().filter(|_| update.was_whole) {
                output::notice(&format!("the whole project's report is stale: {why}"));
            }
            mark_accepted(project, &mut whole, false)?;
            incisor_host::write_atomically_with(&path, |file| {
                Ok(serde_json::to_writer(file, &whole)?)
            })?;
        }
        // If it stays, it belongs to a report that is no longer there.
        None if is_usual => drop(incisor_host::remove(&path)),
        None => {}
    }
    attempt.finish();
    Ok(())
}

/// The earlier verdicts are kept for the next run that works, and are not shown until then.
fn voided(mut earlier: Report, run: &Report) -> Report {
    let was_whole = earlier.incisor.limits().is_none();
    let facts = &mut earlier.incisor;
    facts.update.get_or_insert_with(|| Update { was_whole, ..Update::default() });
    facts.void = run.incisor.void.clone().or(run.incisor.why_void().map(Into::into));
    earlier
}

/// Every mutant that the project has today.
fn listing(
    project: &Project,
    config: &Config,
    earlier: Option<&Report>,
    run: &Report,
) -> Result<Report> {
    let asked = earlier.filter(|it| it.incisor.limits().is_none()).unwrap_or(run);
    let mut settings = config.mutate.clone();
    // `incisor check` judges the declared mutants too, so a whole run may leave them out.
    settings.kinds.retain(|kind| *kind != Kind::Declared || asked.incisor.kinds.contains(kind));
    let plan = incisor_lab::plan(&project.root, &project.root, &[], &settings, &mut drop)?;
    Ok(plan.listing(&settings))
}

fn has_all(run: &Report, today: &Report) -> bool {
    let ids: HashSet<_> = run.mutants().map(|(_, it)| &it.id).collect();
    today.incisor.unmeasured.is_empty()
        && ids.len() == today.mutants().count()
        && today.mutants().all(|(_, it)| ids.contains(&it.id))
}
