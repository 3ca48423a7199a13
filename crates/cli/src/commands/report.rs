//! `incisor report`

mod page;

use std::io::IsTerminal;
use std::path::PathBuf;

use incisor_model::{Error, Outcome, Result};
use incisor_report::review::{self, Review};
use incisor_report::terminal::escape;
use incisor_report::{OutputKind, features, html, pretty};
use serde_json::json;

use crate::config::Config;
use crate::destination::Destination;
use crate::help;
use crate::output::{self, Output};
use crate::project::Project;
pub use page::of_run;

const EXAMPLES: &str = "\
Examples:
  incisor report --out report.html                         One page that works offline
  incisor report reports/mutation.json --out report.html   The same from Stryker's report
  incisor report --format markdown --out comment.md        For a pull-request comment
  incisor report --format github                           Annotations, in GitHub Actions
  incisor report --features traceability.json --values values.csv --format svg --out chart.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A report from incisor or another tool [default: the stored verdicts]
    report: Option<PathBuf>,

    /// What to write
    #[arg(long, value_enum, default_value = "html", ignore_case = true, help_heading = help::OUTPUT)]
    format: Format,

    /// Write here [default: stdout; in a terminal, the page goes to .incisor/report.html]
    #[arg(long, value_name = "PATH", help_heading = help::OUTPUT)]
    out: Option<PathBuf>,

    /// Score each feature of this traceability file
    #[arg(long, value_name = "PATH", help_heading = help::FEATURES)]
    features: Option<PathBuf>,

    /// Chart those scores against the values in this JSON or CSV file
    #[arg(long, value_name = "PATH", requires = "features", help_heading = help::FEATURES)]
    values: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// One page with the overview and the source view
    Html,
    /// The chart of --features
    Svg,
    /// A summary that fits a pull-request comment
    Markdown,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, with a test case for each mutant
    Junit,
    /// The score as an SVG badge
    Badge,
}

impl From<Format> for OutputKind {
    fn from(format: Format) -> Self {
        match format {
            Format::Html => Self::Page,
            Format::Svg => Self::Chart,
            Format::Markdown => Self::Markdown,
            Format::Github => Self::Annotations,
            Format::Sarif => Self::MutationSarif,
            Format::Junit => Self::Junit,
            Format::Badge => Self::Badge,
        }
    }
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    let files = destinations(args, project, output)?;
    let results = match args.format {
        Format::Html | Format::Svg => page::gather(args, project)?,
        _ if args.features.is_some() => {
            let remedy = "Use --format html or svg, or leave it out.";
            return Err(Error::input("this format does not show --features", remedy));
        }
        Format::Markdown | Format::Github | Format::Junit => page::with_scan(args, project)?,
        Format::Sarif | Format::Badge => {
            of_run(args.report.as_deref(), project, &Config::of(project)?)?
        }
    };
    let prefix = incisor_host::git::prefix(&project.root);
    let reviewed = || Review::new(&results, &prefix);
    let chart = results.features.as_ref().map(features::chart);
    let text = match args.format {
        Format::Html => html::page(&results),
        Format::Markdown => review::markdown(&reviewed()),
        Format::Github => review::annotations(&reviewed()),
        Format::Sarif => pretty(&review::sarif(&reviewed())),
        Format::Junit => review::junit(&reviewed()),
        Format::Badge => review::badge(&reviewed()),
        Format::Svg => chart.clone().ok_or_else(|| {
            Error::input("--format svg draws the features", "Name a file with --features.")
        })?,
    };
    if files.is_empty() && !output.json {
        return output::verbatim(&text).map(|()| Outcome::Pass);
    }
    for (file, content) in files.iter().zip([&text].into_iter().chain(&chart)) {
        file.write(content)?;
    }
    let written: Vec<_> = files.iter().map(|file| &file.name).collect();
    let text = files.is_empty().then_some(text);
    let document = json!({ "written": written, "text": text, "features": results.features });
    written.iter().for_each(|name| output::aside(&format!("Wrote {}", escape(name))));
    output.result(&document, String::new)?;
    Ok(Outcome::Pass)
}

/// The output's file, if it has one, and then that of the chart which goes beside a page.
fn destinations(args: &Args, project: &Project, output: Output) -> Result<Vec<Destination>> {
    let is_page = args.format == Format::Html;
    let path = match &args.out {
        Some(named) => project.cwd.join(named),
        None if is_page && (output.json || std::io::stdout().is_terminal()) => {
            project.output_dir().join("report.html")
        }
        None => return Ok(Vec::new()),
    };
    let named = args.features.iter().chain(&args.values).map(|input| project.cwd.join(input));
    let inputs: Vec<_> = named.chain([project.report_path(args.report.as_deref())]).collect();
    let mut files = vec![Destination::claim(project, &path, args.format.into(), &inputs)?];
    if is_page && args.features.is_some() && files[0].is_a_file() {
        let beside = path.with_extension("features.svg");
        files.push(Destination::claim(project, &beside, OutputKind::Chart, &inputs)?);
    }
    Ok(files)
}
