//! `incisor cell`

use std::path::{Path, PathBuf};

use incisor_host::objects::Repository;
use incisor_model::cells::{CellRow, CellState, Handled};
use incisor_model::{Band, Error, Outcome, Result, tidy_path};
use incisor_report::terminal;
use incisor_scan::taxonomy::{Taxonomy, cwe_number};
use incisor_workbench::cells::{self, Clones, Fix, Shape};

use crate::config::{self, Config};
use crate::help;
use crate::output::{self, Output};
use crate::project::Project;

const EXAMPLES: &str = "\
Examples:
  incisor cell add --fix 3f9a1c2 --class S12      Keep a fix as a test of the detectors
  incisor cell import fixes.json --clones ~/src   The same for each fix in a list
  incisor cell verify                             Compare every cell with its commits";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder of cells [default: corpus/]
    #[arg(long, global = true, value_name = "DIR")]
    corpus: Option<PathBuf>,

    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write the code before and after a fix as a cell
    Add(Add),
    /// Compare cells with the commits that they came from
    Verify {
        /// The cells to compare [default: every cell]
        #[arg(value_name = "CELL_ID")]
        ids: Vec<String>,
        #[command(flatten)]
        search: Search,
    },
    /// Add the fixes of a list, or of the OpenSSF CVE Benchmark, from local clones
    Import {
        /// A JSON file, or a folder of them
        path: PathBuf,
        #[command(flatten)]
        search: Search,
    },
}

#[derive(clap::Args)]
struct Search {
    /// A clone, or a folder of clones; may be repeated [default: this repository and its neighbours]
    #[arg(long, value_name = "DIR", alias = "repos", alias = "repo")]
    clones: Vec<PathBuf>,
}

#[derive(clap::Args)]
struct Add {
    /// The commit that mended the defect
    #[arg(long, value_name = "COMMIT", help_heading = help::FIX)]
    fix: String,

    /// The defect's class, such as S4, or its weakness, such as CWE-89
    #[arg(long, help_heading = help::LABEL)]
    class: String,

    /// The file in which the defect shows [default: the source file that changed most]
    #[arg(long, value_name = "PATH", help_heading = help::FIX)]
    file: Option<String>,

    /// The repository that has the commit [default: this one]
    #[arg(long, value_name = "DIR", help_heading = help::FIX)]
    repo: Option<PathBuf>,

    /// The cell's id [default: the repository's name and the commit's]
    #[arg(long, help_heading = help::LABEL)]
    id: Option<String>,

    /// What the defect is [default: the commit's subject]
    #[arg(long, value_name = "TEXT", help_heading = help::LABEL)]
    why: Option<String>,

    /// The name that a finding must mention [default: the enclosing function]
    #[arg(long, value_name = "NAME", help_heading = help::LABEL)]
    symbol: Option<String>,

    /// The band that should catch it [default: by class and shape]
    #[arg(long, value_parser = config::band, help_heading = help::LABEL)]
    band: Option<Band>,

    /// Record this shape instead of the one that is found
    #[arg(long, value_parser = ["single-file", "cross-file", "imported-insecure-default"], help_heading = help::LABEL)]
    shape: Option<String>,
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    let settings = Config::of(project)?.scan.settings.clone();
    let taxonomy = settings.read_taxonomy(&project.root)?;
    let folder =
        args.corpus.as_ref().map_or(project.root.join("corpus"), |it| project.cwd.join(it));
    let clones = |search: &Search| {
        let named: Vec<_> = search.clones.iter().map(|it| project.cwd.join(it)).collect();
        Clones::new(&project.root, &named)
    };
    let handled = match &args.action {
        Action::Add(add) => {
            let start = project.cwd.join(add.repo.as_deref().unwrap_or(Path::new("")));
            let repository = Repository::open(&start)?;
            let fix = add.fix(&taxonomy, &repository, &start)?;
            let cell = cells::extract(&repository, &fix, &settings)?;
            let written = cells::store(&folder, &cell)?;
            output::notice(&format!("wrote {}", project.shown(&written)));
            let details = cells::describe(&cell);
            Handled {
                cells: vec![CellRow { id: cell.canonical.id, state: CellState::Added, details }],
            }
        }
        Action::Verify { ids, search } => {
            let is_read = args.corpus.is_some() || folder.exists();
            let cells = if is_read { cells::load(&folder)? } else { Vec::new() };
            cells::verify(&chosen(cells, ids, &project.shown(&folder))?, &clones(search)?)
        }
        Action::Import { path, search } => {
            cells::import(&project.cwd.join(path), &folder, clones(search)?, &taxonomy)?
        }
    };
    output.result(&handled, || terminal::cells(&handled))?;
    Ok(handled.gate().outcome)
}

fn chosen(mut cells: Vec<cells::Cell>, ids: &[String], folder: &str) -> Result<Vec<cells::Cell>> {
    if let Some(id) = ids.iter().find(|id| cells.iter().all(|it| it.canonical.id != **id)) {
        let remedy = "`incisor bench --inventory` lists the cells.";
        return Err(Error::input(format!("{folder}: no cell `{id}`"), remedy));
    } else if cells.is_empty() {
        let remedy = "Add one with `incisor cell add`, or name another folder with --corpus.";
        return Err(Error::unmeasured(format!("{folder}: no cells"), remedy));
    }
    cells.retain(|it| ids.is_empty() || ids.contains(&it.canonical.id));
    Ok(cells)
}

impl Add {
    fn fix(&self, taxonomy: &Taxonomy, repository: &Repository, start: &Path) -> Result<Fix> {
        Ok(Fix {
            id: self.id.clone(),
            commit: self.fix.clone(),
            class: taxonomy.resolve(&self.class)?,
            file: self.file.as_ref().map(|it| in_repository(it, repository, start, &self.fix)),
            cwe: cwe_number(&self.class).into_iter().collect(),
            why: self.why.clone(),
            symbol: self.symbol.clone(),
            band: self.band,
            shape: self.shape.as_deref().map(Shape::parse),
            ..Fix::default()
        })
    }
}

/// A path from `start`, unless only the same path from the repository's top is in the commit.
/// The file need not exist today, so the disk is not asked.
fn in_repository(typed: &str, repository: &Repository, start: &Path, commit: &str) -> String {
    let typed = tidy_path(typed);
    let mut whole = start.canonicalize().unwrap_or(start.into());
    for part in Path::new(&typed) {
        if part == ".." {
            whole.pop();
        } else {
            whole.push(part);
        }
    }
    let Ok(inside) = whole.strip_prefix(&repository.dir) else { return typed };
    let inside = inside.to_string_lossy().into_owned();
    let files =
        repository.commit(commit).and_then(|it| repository.files(&it.id)).unwrap_or_default();
    if files.contains_key(&typed) && !files.contains_key(&inside) { typed } else { inside }
}
