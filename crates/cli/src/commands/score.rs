//! `incisor score`

use std::path::{Path, PathBuf};

use incisor_model::{
    Error, Outcome, Published, Result, Row, Status, Summary, Tallies, counted, tidy_path,
};
use incisor_report::terminal::escape;
use incisor_report::{Document, OutputKind, StrykerConfig, pretty};
use serde_json::json;

use super::floors::remedy;
use crate::config::Config;
use crate::destination::{Destination, SCORE_FILE};
use crate::output::{self, Output};
use crate::project::{Project, today};
use crate::reports::Chosen;

const EXAMPLES: &str = "\
Examples:
  incisor score                        Publish the whole project's score
  incisor score --check                Exit 1 if the committed file is out of date
  incisor score --show src/cart.ts     One file's published score";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A report from incisor, Stryker, PIT or cargo-mutants [default: the stored verdicts]
    report: Option<PathBuf>,

    /// The score file [default: mutation-score.json]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,

    /// Write nothing, and exit 1 if the score file is out of date
    #[arg(long)]
    check: bool,

    /// Print the published score of a file or folder, and its date
    #[arg(long, value_name = "SOURCE_PATH", conflicts_with = "check")]
    show: Option<String>,
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    let path = args
        .out
        .as_ref()
        .map_or_else(|| project.root.join(SCORE_FILE), |out| project.cwd.join(out));
    if let Some(source) = &args.show {
        let published = match &args.report {
            Some(report) => {
                let summary = summarise(project, Some(report))?;
                if let Some(why) = summary.unsound.clone().or_else(|| summary.why_stale()) {
                    return Err(Error::unmeasured(why, remedy(&summary)));
                }
                Some(Published::new(&summary, None, &today()))
            }
            None => read(&path)?,
        };
        return show(source, published.as_ref(), project, output);
    }

    let summary = summarise(project, args.report.as_deref())?;
    if let Some(why) = summary.unsound.clone().or_else(|| summary.why_stale()) {
        return Err(Error::unmeasured(
            format!("no score can be published, as {why}"),
            remedy(&summary),
        ));
    }
    if let Some(why) = summary.why_a_part() {
        if args.out.is_none() || path.ends_with(SCORE_FILE) {
            return Err(Error::unmeasured(
                format!("{SCORE_FILE} is the whole project's score, and {why}"),
                "Run `incisor mutate` on the whole project, or name another file with --out.",
            ));
        }
        output::notice(&why);
    }
    let inputs = [project.report_path(args.report.as_deref())];
    let claim = || Destination::claim(project, &path, OutputKind::Score, &inputs);
    let out = (!args.check).then(claim).transpose()?;
    let existing = match &out {
        // It is generated, so the way to mend it is to write it again.
        Some(out) => out.holds_output().then(|| read(&path).ok()?).flatten(),
        None => read(&path)?,
    };
    let published = Published::new(&summary, existing.as_ref(), &today());
    let is_unfinished = summary.overall().of(Status::Pending) > 0;
    if let Some(why) = summary.gap.clone().or(summary.unfinished().filter(|_| is_unfinished)) {
        output.result(&published, || format!("No score is published, as {}\n", escape(&why)))?;
        if output.json {
            output::notice(&format!("no score is published, as {why}"));
        }
        return Ok(Outcome::NotMeasured);
    }
    if let Some(why) = summary.unfinished() {
        output::notice(&why);
    }

    let (name, score) = (escape(&project.shown(&path)), describe(&published.overall));
    let measured =
        if published.overall.score.is_some() { Outcome::Pass } else { Outcome::NotMeasured };
    if let Some(out) = out {
        out.write(&pretty(&published))?;
        output.result(&published, || format!("Wrote {name}: {score}\n"))?;
        return Ok(measured);
    }
    let current = existing.is_some_and(|existing| existing.says_the_same_as(&published));
    let state = if current {
        "is up to date".into()
    } else {
        format!("is out of date. Run `incisor score` to publish {score}")
    };
    output.result(&json!({ "ok": current, "overall": published.overall }), || {
        format!("{name} {state}\n")
    })?;
    Ok(if current { measured } else { Outcome::GateFailed })
}

/// Without the files that the project's policy leaves out.
fn summarise(project: &Project, report: Option<&Path>) -> Result<Summary> {
    let config = Config::of(project)?;
    let mut summary = Chosen::new(project, report).summary(project, &config)?;
    let (settings, stryker) = (config.mutate, StrykerConfig::read(&project.root)?);
    let ours = incisor_lab::ConfiguredScope::new(&settings)?;
    summary.files.retain(|path, _| !ours.excludes(path) && !stryker.excludes(path));
    if !summary.is_ours {
        summary.break_threshold =
            summary.break_threshold.or(stryker.break_threshold()).or(settings.break_score);
    }
    Ok(summary)
}

pub fn read(path: &Path) -> Result<Option<Published>> {
    let remedy = "Remove it and run `incisor score`, or name another file with --out.";
    path.exists().then(|| Document::read(path, "a score file", remedy)?.json()).transpose()
}

fn show(
    source: &str,
    published: Option<&Published>,
    project: &Project,
    output: Output,
) -> Result<Outcome> {
    let typed = tidy_path(source);
    let absolute = project.cwd.join(&typed);
    let absolute = absolute.canonicalize().unwrap_or(absolute);
    let from_root =
        absolute.strip_prefix(&project.root).map(|path| path.to_string_lossy().into_owned());
    let rows_of = |path: &String| {
        let within = |(file, _): &(&String, &Row)| Path::new(file).starts_with(path);
        let tallies: Tallies =
            published?.files.iter().filter(within).map(|(_, row)| &row.tallies).sum();
        (tallies.total() > 0).then(|| Row::from(&tallies))
    };
    let row = from_root
        .iter()
        .chain([&typed])
        .find_map(rows_of)
        .unwrap_or(Row::from(&Tallies::default()));
    let date = published.map(|published| published.generated_at.as_str());
    let document = json!({ "file": typed, "score": row.score, "mutants": row.mutants, "tallies": row.tallies, "generatedAt": date });
    let when = date
        .filter(|_| row.score.is_some())
        .map(|date| format!(", as of {}", escape(date)))
        .unwrap_or_default();
    output.result(&document, || format!("{}: {}{when}\n", escape(&typed), describe(&row)))?;
    Ok(Outcome::Pass)
}

fn describe(row: &Row) -> String {
    let scored = counted(row.tallies.detected() + row.tallies.undetected(), "mutant");
    row.score.map_or("not measured".into(), |score| format!("{score:.1}% of {scored}"))
}
