//! `incisor payloads`

use clap::ValueEnum;
use incisor_host::history::MergeBase;
use incisor_lab::{Payloads, Progress};
use incisor_model::{Answered, Error, Gate, Outcome, PayloadRun, Removal, Result};
use incisor_project::CONFIG_FILE;
use incisor_report::{past_cases, terminal};
use serde_json::{Value, json};

use super::check::Checked;
use crate::config::{self, Config};
use crate::confinement;
use crate::help;
use crate::inputs::{self, Subject};
use crate::output::{self, Output};
use crate::project::Project;
use crate::stored::{Origin, store};

pub const RESULT_FILE: &str = "payloads.json";
pub const FORMAT_VERSION: u32 = 1;

const EXAMPLES: &str = "\
Examples:
  incisor payloads                        Put every case to its guard
  incisor payloads --since origin/main    Also fail if a case was deleted or weakened
  incisor payloads --starter url          Print cases to start from";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Fail if a case was deleted or weakened since the merge base with REF
    #[arg(long, value_name = "REF", help_heading = help::GATE)]
    since: Option<String>,

    /// Print a set of starter cases, and run nothing
    #[arg(long, value_enum, value_name = "NAME", ignore_case = true, conflicts_with = "since", help_heading = help::OUTPUT)]
    starter: Option<Starter>,

    #[command(flatten)]
    confinement: confinement::Args,
}

#[derive(Clone, Copy, ValueEnum)]
enum Starter {
    Url,
    Path,
    Html,
    Svg,
    Prototype,
}

impl Starter {
    fn text(self) -> &'static str {
        match self {
            Self::Url => include_str!("../../starters/url.json"),
            Self::Path => include_str!("../../starters/path.json"),
            Self::Html => include_str!("../../starters/html.json"),
            Self::Svg => include_str!("../../starters/svg.json"),
            Self::Prototype => include_str!("../../starters/prototype.json"),
        }
    }
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    if let Some(starter) = args.starter {
        return output::verbatim(starter.text()).map(|()| Outcome::Pass);
    }
    let mut config = Config::of(project)?;
    args.confinement.set_up(&mut config.mutate);
    let checked = check(project, &config, args.since.as_deref())?;
    output.result(&checked.document, || checked.view.clone())?;
    Ok(checked.gate.outcome)
}

pub fn check(project: &Project, config: &Config, since: Option<&str>) -> Result<Checked> {
    let payloads = config.mutate.payloads.as_ref().ok_or_else(|| {
        Error::input(
            format!(
                "{}: no payload cases are configured",
                project.root.join(CONFIG_FILE).display()
            ),
            "Add [payloads] with `cases`, and `harness` or `command`.",
        )
    })?;
    // An earlier result must not outlive a run that gave none. If it cannot go, nor can ours be written.
    let path = project.output_dir().join(RESULT_FILE);
    incisor_host::remove(&path).ok();
    payloads.cases()?;
    let removals = since.map(|it| removals(project, payloads, it)).transpose()?.unwrap_or_default();
    incisor_host::output_dir(&project.root)?;
    incisor_host::interrupt::install()?;
    let hear = |event| {
        if let Progress::Notice(text) = event {
            output::notice(&text);
        }
    };
    let mut inputs = inputs::today(project, config, Subject::Tests)?;
    let run = incisor_lab::run_payloads(&project.root, &config.mutate, payloads, &hear)?;
    let run = PayloadRun { removals, ..run };
    let gate = run.gate();
    let document = document(&run, &gate, payloads, since);
    inputs::reader(project).add_run(&mut inputs, &run.tree);
    store(project, RESULT_FILE, &document, &Origin { inputs: Some(inputs), ..Origin::default() });
    Ok(Checked { view: terminal::payloads(&run, &gate), gate, document })
}

fn removals(project: &Project, payloads: &Payloads, since: &str) -> Result<Vec<Removal>> {
    let base = MergeBase::find(&project.root, since)?;
    // Moving the file must not hide what left it.
    let then = base.read(CONFIG_FILE)?.and_then(|config| config::cases_path(&config));
    let file = then.as_ref().unwrap_or(&payloads.file);
    let Some(bytes) = base.read(file)? else {
        output::notice(&format!("{file} is not in the merge base with {since}: every case is new"));
        return Ok(Vec::new());
    };
    let (past, today) = (past_cases(&format!("{}:{file}", base.id), &bytes)?, payloads.cases()?);
    let reason = |id| payloads.removed.get(id).map(String::as_str);
    Ok(past.iter().filter_map(|(id, was)| Removal::of(id, *was, today, reason(id))).collect())
}

fn document(run: &PayloadRun, gate: &Gate, payloads: &Payloads, since: Option<&str>) -> Value {
    let row = |it: &Answered| {
        json!({
            "id": it.case.id,
            "target": it.case.target,
            "expected": it.case.expected,
            "actual": it.answer.as_ref().ok(),
            "ok": it.complaint().is_none(),
            "error": it.answer.as_ref().err(),
        })
    };
    json!({
        "formatVersion": FORMAT_VERSION,
        "ok": gate.outcome == Outcome::Pass,
        "exitCode": gate.outcome.exit_code(),
        "reasons": gate.reasons,
        "file": payloads.file,
        "targets": run.rows(),
        "cases": run.answers.iter().map(row).collect::<Vec<_>>(),
        "since": since,
        "removed": run.removals,
        "confinement": run.confinement,
        "changedFiles": run.tree.changed,
    })
}
